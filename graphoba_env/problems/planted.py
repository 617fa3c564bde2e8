"""Draws items of planted classes, with edges and features that say more or less about them.

Only `rng.random` is called here: NumPy may change the streams of its other methods.
"""

from typing import NamedTuple

import numpy as np

from .. import checks
from ..graph import Graph
from ..limits import check_limit

MAX_CLUSTERS_A_CLASS = 3
MAX_EDGES_A_VERTEX = 6
N_FEATURES = 16
N_NUISANCE_FACTORS = 2


class Planted(NamedTuple):
    """N items in random order, whose classes are a few of the graph's K."""

    graph: Graph
    truth: np.ndarray  # (N,)
    classes: np.ndarray  # those that occur in this draw
    cluster: np.ndarray  # (N,) items of one cluster are alike in edges, features and mostly class
    position: np.ndarray  # (N,) from 0 to 1 along the cluster; near items are more alike still


def between(rng: np.random.Generator, low: float, high: float) -> float:
    """Draw a number uniformly from a range."""
    return low + (high - low) * rng.random()


def below(rng: np.random.Generator, high: int, size: int | tuple[int, ...]) -> np.ndarray:
    """Draw whole numbers uniformly from 0 to `high` − 1."""
    return (high * rng.random(size)).astype(np.int64)


def normal(rng: np.random.Generator, size: int | tuple[int, ...]) -> np.ndarray:
    """Draw standard normal numbers."""
    from scipy.special import ndtri

    return ndtri(rng.random(size) + 2.0**-55)


def planted(
    rng: np.random.Generator, n_vertices: int, n_classes: int, blank_chance: float = 0.0
) -> Planted:
    """Draw items of 2 to `n_classes` uneven classes.

    Args:
        rng: The source of chance.
        n_vertices: The number of items.
        n_classes: The graph's number of classes. Some may not occur.
        blank_chance: The chance that there are no edges and the features are noise.
    """
    n = checks.whole_number("n_vertices", n_vertices)
    n_classes = checks.whole_number("n_classes", n_classes, least=2)
    check_limit("vertices", n)
    check_limit("classes", n_classes)
    k = 2 + int((n_classes - 1) * rng.random() ** 1.3)
    classes = np.argsort(rng.random(n_classes))[:k]

    # Items stand in a row, class by class and cluster by cluster.
    n_parts = 1 + below(rng, 1 + int(MAX_CLUSTERS_A_CLASS * rng.random()), k)
    class_of = np.repeat(np.arange(k), n_parts)
    shares = np.exp(between(rng, 0.1, 0.9) * normal(rng, k).clip(-2, 2)) / n_parts
    ends = np.cumsum(shares[class_of] * (0.5 + rng.random(len(class_of))))
    place = np.interp((np.arange(n) + 0.5) / n, np.append(0, ends / ends[-1]), range(len(ends) + 1))
    cluster = place.astype(np.int64)
    own = class_of[cluster]
    is_stray = rng.random(n) < 0.12 * rng.random() ** 2
    truth = np.where(is_stray, own[below(rng, n, n)], own)

    is_blank = rng.random() < blank_chance
    has_edges = not is_blank and rng.random() < 0.88
    edges = _edges(rng, cluster, own, k) if has_edges else np.empty((0, 2), np.int64)
    is_noise = is_blank or (has_edges and rng.random() < 0.2)
    separation = 0.0 if is_noise else 0.2 * 6 ** rng.random()
    features = _features(rng, separation, truth, k, place)

    # Shuffled, so that a vertex's number says nothing of its class.
    order = np.argsort(rng.random(n))
    graph = Graph.from_edges(
        np.argsort(order)[edges], n, n_classes=n_classes, features=features[order]
    )
    return Planted(graph, classes[truth[order]], classes, cluster[order], place[order] % 1)


def _edges(rng: np.random.Generator, cluster: np.ndarray, own: np.ndarray, k: int) -> np.ndarray:
    """Draw both ends by a heavy-tailed weight. A telling edge ends close by, in its own cluster
    or, where neighbours are unlike, in its class's partner. Any other ends anywhere."""
    n = len(cluster)
    weights = ((1 - rng.random(n)) ** -between(rng, 0.15, 0.75)).clip(max=max(n / 6, 1))
    bounds = np.append(0, np.cumsum(weights))

    def by_weight(low: np.ndarray, high: np.ndarray) -> np.ndarray:
        places = bounds[low] + rng.random(len(low)) * (bounds[high] - bounds[low])
        return (np.searchsorted(bounds, places, side="right") - 1).clip(max=n - 1)

    n_edges = int(n * MAX_EDGES_A_VERTEX * 5 ** (rng.random() - 1))
    first = by_weight(np.zeros(n_edges, int), np.full(n_edges, n))
    kind = rng.random()
    if kind < 0.2:
        groups, target = own, (own[first] + 1 + int((k - 1) * rng.random())) % k
    else:
        groups, target = cluster, cluster[first]
    low, high = np.searchsorted(groups, target), np.searchsorted(groups, target, side="right")
    if kind >= 0.2:
        is_close = rng.random(n_edges) < between(rng, -0.3, 1.0)
        radius = (between(rng, 3, 9) * np.sqrt(weights[first])).astype(int)
        low = np.where(is_close, np.maximum(low, first - radius), low)
        high = np.where(is_close, np.minimum(high, first + radius + 1), high)
    telling_share = 0.0 if kind > 0.88 else between(rng, 0.35, 0.97)
    is_telling = rng.random(n_edges) < telling_share
    second = by_weight(np.where(is_telling, low, 0), np.where(is_telling, high, n))
    return np.stack([first, second], axis=1)


def _features(
    rng: np.random.Generator, separation: float, truth: np.ndarray, k: int, place: np.ndarray
) -> np.ndarray:
    """Add a centre for the class, a curve for the cluster, nuisance factors and noise."""
    cluster, angle = place.astype(np.int64), np.pi * (place[:, None] % 1)
    centre, sine, cosine = normal(rng, (3, cluster[-1] + 1, N_FEATURES))[:, cluster]
    curves = centre + between(rng, 0, 1) * (np.sin(angle) * sine + np.cos(angle) * cosine)
    curved = rng.random()
    signal = (1 - curved) ** 0.5 * normal(rng, (k, N_FEATURES))[truth] + curved**0.5 * curves
    noise = normal(rng, (len(place), N_FEATURES + N_NUISANCE_FACTORS))
    loadings = between(rng, 0, 0.7) * normal(rng, (N_NUISANCE_FACTORS, N_FEATURES))
    nuisance = (noise[:, N_FEATURES:, None] * loadings).sum(axis=1)
    features = separation * signal + nuisance + noise[:, :N_FEATURES]
    return features / features.std()
