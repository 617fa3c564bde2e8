"""Made-up problems. Those that take `rng` give a new one at each reset."""

from functools import cache, lru_cache

import numpy as np

from .. import checks
from ..compiled.jit import direct, inner, kernel
from ..graph import DEFAULT_COUPLING, Graph
from ..graph.edges import without_repeats
from ..limits import check_limit, check_memory
from .problem import Problem

MEAN_DEGREE = 4
SHARE_INSIDE = 0.87
WORKER_ERROR = 0.08
BYTES_A_VERTEX = 350  # at the peak of a draw


def checked_size(n_vertices: int) -> int:
    """Return the number of vertices, or raise a ValueError that says what is wrong with it."""
    n_vertices = checks.whole_number("n_vertices", n_vertices)
    check_limit("vertices", n_vertices)
    check_memory("drawing so many vertices", BYTES_A_VERTEX * n_vertices)
    return n_vertices


def made_up(
    edges: np.ndarray,
    coupling: float | np.ndarray,
    theta: np.ndarray,
    truth: np.ndarray,
    labelable: np.ndarray | None = None,
) -> Problem:
    """Build a problem of two classes as `Problem.from_edges` would, but trusting the arrays.

    Its checks would take longer than drawing a small problem does.
    """
    n = len(theta)
    if isinstance(coupling, float):  # `np.broadcast_to`, without its own checks
        coupling = np.ndarray(len(edges), float, np.array(coupling), strides=(0,))
    edges, couplings = map(checks.read_only, without_repeats(edges, coupling, range(n)))
    hidden = truth.astype(np.int8), np.ones(n, bool) if labelable is None else labelable, theta
    return Problem(Graph(n, 2, edges, couplings, None, range(n)), *map(checks.read_only, hidden))


def communities(rng: np.random.Generator, n_vertices: int = 200) -> Problem:
    """Draw two equal communities with uneven degrees, from a degree-corrected block model."""
    n = checked_size(n_vertices)
    # Only `random` is called: NumPy may change the streams of its other methods.
    order = np.argsort(rng.random(n))
    truth = np.empty(n, dtype=int)
    truth[order] = (np.arange(n) + (rng.random() < 0.5)) % 2
    by_class = np.argsort(truth, kind="stable")
    ends = np.cumsum((1 - rng.random(n)) ** -0.4)  # Pareto weights, in the order of `by_class`
    split = np.append(0, ends)[n - truth.sum()]

    # Draw more edges than are wanted, and keep the first distinct ones.
    n_edges = MEAN_DEGREE * n // 2
    draws = rng.random((3, n_edges + n_edges // 8 + 16))
    edges = _draw_edges(draws, ends, split, by_class, truth, n_edges)

    # Most items are easy and a few are near a coin toss.
    error = 0.5 * rng.random(n) ** (0.5 / WORKER_ERROR - 1)
    theta = np.where(truth, 1 - error, error)
    return made_up(edges, DEFAULT_COUPLING, theta, truth)


@kernel
def _draw_edges(
    draws: np.ndarray,
    ends: np.ndarray,
    split: float,
    by_class: np.ndarray,
    truth: np.ndarray,
    n_edges: int,
) -> np.ndarray:
    """Turn each column of `draws` into an edge, up to `n_edges` distinct ones without loops."""
    edges, found, total = np.empty((n_edges, 2), np.int64), 0, ends[-1]
    # Each vertex has a chain of its edges to higher ones. Links count from 1, and 0 ends a chain.
    latest, before = np.zeros(len(truth), np.int64), np.empty(n_edges, np.int64)
    for at in range(draws.shape[1]):
        first = by_class[_first_reaching(ends, draws[0, at] * total)]
        positive = truth[first] != (draws[1, at] > SHARE_INSIDE)
        place = split + draws[2, at] * (total - split) if positive else draws[2, at] * split
        second = by_class[_first_reaching(ends, place)]
        low, high = min(first, second), max(first, second)
        link = latest[low]
        while link and edges[link - 1, 1] != high:
            link = before[link - 1]
        if found < n_edges and low < high and not link:
            edges[found, 0], edges[found, 1], before[found] = low, high, latest[low]
            latest[low] = found = found + 1
    return edges[:found]


@inner
def _first_reaching(ends: np.ndarray, place: float) -> int:
    """`np.searchsorted`, at most the last index, with no branch on the data."""
    found, size = 0, len(ends)
    while size > 1:
        half = size >> 1
        found, size = found + half * (ends[found + half - 1] < place), size - half
    return found


@cache
def builtin() -> Problem:
    """Return the fixed problem of `GraphOBA-v0`."""
    return communities(np.random.default_rng([2023, 0x0BA]))


def forest(
    rng: np.random.Generator, n_vertices: int = 100, alpha: float = 0.1, beta: float = 0.1
) -> Problem:
    """Draw a forest with strong couplings of both signs, and classes and θ from the model."""
    from scipy.special import betainc, betaincinv

    n = checked_size(n_vertices)
    negative = float(betainc(alpha, beta, 0.5))
    parents, couplings, truth, quantiles = _draw_forest(rng, n, negative)
    # Shuffled, so that a vertex's number says nothing of its place in the tree.
    place = rng.permutation(n)
    order, children = place.argsort(), (couplings != 0.5).nonzero()[0]
    edges = np.array([place[children], place[parents[children]]]).T
    theta = betaincinv(alpha, beta, quantiles[order])
    return made_up(edges, couplings[children], theta, truth[order])


@direct
@kernel
def _draw_forest(
    rng: np.random.Generator, n: int, negative: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Draw each vertex's parent, its coupling to it, its class and the quantile of its θ.

    A parent comes before its child, and a root has coupling ½. `negative` is the prior of class 0.
    """
    parents, truth = np.empty(n, np.int64), np.zeros(n, np.bool_)
    for v in range(n):
        parents[v] = rng.random() * v
    rooting, couplings, positive = rng.random(n), rng.uniform(0.75, 0.95, n), np.empty(n)
    for v in range(n):
        strong = couplings[v] if rng.random() < 0.5 else 1 - couplings[v]
        couplings[v], positive[v] = 0.5 if v == 0 or rooting[v] < 0.1 else strong, 1 - negative

    # An exact draw: gather each subtree's belief upwards, then draw a class given its parent's.
    for v in range(n - 1, 0, -1):
        message = couplings[v] * positive[v] + (1 - couplings[v]) * (1 - positive[v])
        positive[parents[v]] = _combine(positive[parents[v]], message)
    for v in range(n):
        message = couplings[v] if truth[parents[v]] else 1 - couplings[v]
        truth[v] = rng.random() < _combine(positive[v], message)
    quantiles = rng.random(n)
    for v in range(n):
        u = quantiles[v]
        quantiles[v] = negative + u * (1 - negative) if truth[v] else u * negative
    return parents, couplings, truth, quantiles


@inner
def _combine(p: float, q: float) -> float:
    return p * q / (p * q + (1 - p) * (1 - q))


def coins(
    rng: np.random.Generator, n_vertices: int = 50, theta_prior: tuple[float, float] = (1.0, 1.0)
) -> Problem:
    """Draw unrelated items whose θ is from Beta(*theta_prior)."""
    alpha, beta = checks.beta_parameters("theta_prior", theta_prior)
    return Problem.from_graph(
        _unrelated(checked_size(n_vertices)), rng.beta(alpha, beta, n_vertices)
    )


@lru_cache(maxsize=4)
def _unrelated(n_vertices: int) -> Graph:
    return Graph.from_edges((), n_vertices)
