"""Made-up problems of many shapes, to train policies that must carry over to real graphs.

A seed gives the same problem in every release, so the order of the draws is fixed.
"""

import numpy as np

from ..compiled.jit import direct, inner, kernel
from .generators import checked_size, forest, made_up
from .problem import Problem

LABELABLE_SHARES = (1.0, 1.0, 0.8, 0.8, 0.8, 0.5, 0.1)


def mixed(rng: np.random.Generator, n_vertices: int = 200) -> Problem:
    """Draw a forest with strong couplings, or else a graph with weak ones.

    The graph's degrees, communities, clustering, islands, workers and labelable share all vary.
    """
    n = checked_size(n_vertices)
    if rng.random() < 0.2:
        return forest(rng, n)
    theta, edges = _draw_row(rng, n)
    share = LABELABLE_SHARES[int(len(LABELABLE_SHARES) * rng.random())]
    labelable = np.zeros(n, bool)
    labelable[rng.random(n).argsort()[: max(1, int(share * n))]] = True
    coupling = 0.51 if rng.random() < 0.8 else rng.uniform(0.502, 0.54)
    # Shuffled, so that a vertex's number says nothing of its class.
    place, shuffled = rng.random(n).argsort(), np.empty(n)
    shuffled[place] = theta
    return made_up(place[edges], coupling, shuffled, shuffled >= 0.5, labelable)


@direct
@kernel
def _draw_row(rng: np.random.Generator, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Draw the θ and the edges of vertices that stand in a row.

    The row's first part, the mainland, is cut into communities, and the rest into islands.
    """
    n_mainland = n - int(n * rng.uniform(0, 0.5)) if rng.random() < 0.4 else n
    n_communities = int(2 * 6 ** rng.random() ** 2)
    is_first = np.empty(n + 1, np.bool_)
    for v in range(n):
        is_first[v] = (rng.random() < 0.25) & (v >= n_mainland)
    for cut in range(1, n_communities):
        is_first[int((cut + rng.random() / 2 - 0.25) / n_communities * n_mainland)] = True
    is_first[n_mainland], is_first[n], is_first[0] = True, True, False

    is_positive = rng.random() < 0.5
    flips, flip_rate = rng.random(n), rng.uniform(0, 0.06)
    theta, hardness = rng.random(n), 0.5 / rng.uniform(0.03, 0.17) - 1
    groups, start = np.empty((n, 2), np.int64), 0  # where each vertex's group starts and ends
    for v in range(n):
        is_positive ^= is_first[v]
        error = 0.5 * theta[v] ** hardness
        theta[v] = 1 - error if is_positive ^ (flips[v] < flip_rate) else error
        if is_first[v + 1]:
            for member in range(start, v + 1):
                groups[member, 0], groups[member, 1] = start, v + 1
            start = v + 1
    return theta, _draw_edges(rng, groups, n_mainland)


@kernel
def _draw_edges(rng: np.random.Generator, groups: np.ndarray, n_mainland: int) -> np.ndarray:
    """Let each vertex start an edge, and heavy ones more.

    An edge ends close by in the row, anywhere in its group, or anywhere on the mainland: always
    at a vertex drawn by weight.
    """
    n = len(groups)
    weights, tail, bounds = rng.random(n), rng.uniform(0.2, 0.9), np.zeros(n + 1)
    for v in range(n):
        weights[v] = min((1 - weights[v]) ** -tail, n / 3) if v < n_mainland else 0.5
        bounds[v + 1] = bounds[v] + weights[v]
    n_edges = n + int(n_mainland * rng.uniform(0.2, 2.2))
    edges = np.empty((n_edges, 2), np.int64)
    places = rng.random(n_edges - n)
    for extra in range(len(places)):
        places[extra] *= bounds[n]
    _search(bounds, places, edges[n:, 0])
    close, close_rate, spread = rng.random(n_edges), rng.uniform(-0.3, 1.3), rng.uniform(2, 8)
    far, far_rate, places = rng.random(n_edges), rng.uniform(0.02, 0.45), rng.random(n_edges)
    for edge in range(n_edges):  # without branches on the draws, which would be mispredicted
        v = edges[edge, 0] = edge if edge < n else edges[edge, 0]
        radius = int(spread * np.sqrt(weights[v])) + n * (close[edge] >= close_rate)
        low, high = max(groups[v, 0], v - radius), min(groups[v, 1], v + radius + 1)
        is_far = (far[edge] < far_rate) & (v < n_mainland)
        low, high = low - is_far * low, high + is_far * (n_mainland - high)
        places[edge] = _between(bounds[low], bounds[high], places[edge])
    _search(bounds, places, edges[:, 1])
    return edges


@inner
def _between(low: float, high: float, share: float) -> float:
    return low + share * (high - low)


@inner
def _search(bounds: np.ndarray, places: np.ndarray, found: np.ndarray) -> None:
    """Find the vertex at each place among the cumulative weights.

    The searches halve their ranges together, so that the processor overlaps them.
    """
    for row in range(len(places)):
        found[row] = 0
    size = np.uint64(len(bounds) - 1)
    while size > 1:
        half = size >> np.uint64(1)
        for row in range(len(places)):
            first = np.uint64(found[row])
            found[row] = first + half * np.uint64(bounds[first + half] <= places[row])
        size -= half
