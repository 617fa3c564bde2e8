"""Checks edges and couplings, and brings them into one canonical form."""

import math
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..limits import check_limit

Edges = ArrayLike | Iterable[Sequence[int]]


def checked_edges(edges: Edges, n_vertices: int | None) -> tuple[np.ndarray, int]:
    """Return the edges as an E×2 integer array, and the number of vertices."""
    try:
        edges = np.asarray(edges if hasattr(edges, "shape") else list(edges))  # type: ignore[arg-type]
    except (TypeError, ValueError) as error:
        raise ValueError(f"edges must be pairs of vertices: {error}") from None
    if edges.size == 0:
        edges = np.empty((0, 2), dtype=np.int64)
    if edges.ndim != 2 or edges.shape[1] != 2:
        raise ValueError(f"edges must be pairs of vertices, shape (E, 2), got shape {edges.shape}")
    check_limit("edges", len(edges))
    if n_vertices is None:
        n_vertices = int(checks.numbers("edges", edges, 0, math.inf).max(initial=-1)) + 1
    n_vertices = checks.whole_number("n_vertices", n_vertices)
    check_limit("vertices", n_vertices)
    return checks.indices("edges", edges, n_vertices, "a vertex"), n_vertices


def checked_couplings(coupling: ArrayLike, n_edges: int, n_classes: int) -> np.ndarray:
    """Return one number, or one table, for each edge."""
    values = checks.numbers("coupling", coupling, 0, math.inf)
    table = (n_classes, n_classes)
    if values.shape in ((), (n_edges,)):
        checks.require("coupling", values, values <= 1, "must be from 0 to 1")
        return np.broadcast_to(values, (n_edges,))
    if values.shape not in (table, (n_edges, *table)):
        raise ValueError(
            f"coupling must be a number or a {n_classes}×{n_classes} table, or one of those for "
            f"each of the {n_edges} edges, got shape {values.shape}"
        )
    check_limit("entries in coupling tables", n_edges * n_classes**2)
    totals = values.sum(axis=(-2, -1))
    checks.require("coupling", totals, totals > 0, "must be a table whose sum is above 0")
    return np.broadcast_to(values, (n_edges, *table))


def without_repeats(
    edges: np.ndarray, couplings: np.ndarray, names: Sequence[Hashable]
) -> tuple[np.ndarray, np.ndarray]:
    """Sorted edges, each once and lower vertex first, with their couplings. Self loops go."""
    n_vertices = len(names)
    first, second = edges.T
    keys = np.minimum(first, second)
    keys *= n_vertices - 1  # in place, since fresh memory costs more than the sums do
    keys += first
    keys += second
    if couplings.strides == (0,):  # one number for all, so the keys can be sorted alone
        keys = keys[first != second]
        keys.sort()
        keys = keys[_is_new(keys)]
        return _edges_of(keys, n_vertices), couplings[: len(keys)].copy()

    order = np.flatnonzero(first != second)
    order = order[np.argsort(keys[order])]
    keys, couplings = keys[order], couplings[order]
    comparable = couplings
    if couplings.ndim == 3:
        turned = first[order] > second[order]
        couplings[turned] = couplings[turned].transpose(0, 2, 1)
        comparable = couplings / couplings.sum(axis=(1, 2), keepdims=True)

    is_new = _is_new(keys)
    repeats = np.flatnonzero(~is_new)
    clashes = np.argwhere(np.abs(comparable[repeats] - comparable[repeats - 1]) > 1e-12)
    if len(clashes):
        at = repeats[clashes[0, 0]]
        ends = tuple(names[end] for end in divmod(int(keys[at]), n_vertices))
        raise ValueError(
            f"the edge {ends} is repeated with couplings that disagree: "
            f"{couplings[at - 1].tolist()} and {couplings[at].tolist()}"
        )
    return _edges_of(keys[is_new], n_vertices), couplings[is_new]


def merged_weights(edges: np.ndarray, weights: ArrayLike, n_vertices: int) -> np.ndarray:
    """Return the mean weight of each edge, in the order that `without_repeats` gives them."""
    values = checks.numbers("weights", weights, -math.inf, math.inf)
    if values.shape != (len(edges),):
        raise ValueError(f"weights must have shape ({len(edges)},), got {values.shape}")
    low, high = edges.min(axis=1), edges.max(axis=1)
    _, place = np.unique((low * n_vertices + high)[low != high], return_inverse=True)
    return np.bincount(place, values[low != high]) / np.bincount(place)


def _is_new(sorted_keys: np.ndarray) -> np.ndarray:
    is_new = np.ones(len(sorted_keys), dtype=bool)
    is_new[1:] = sorted_keys[1:] != sorted_keys[:-1]
    return is_new


def _edges_of(keys: np.ndarray, n_vertices: int) -> np.ndarray:
    edges = np.empty((len(keys), 2), dtype=np.int32)
    np.divmod(keys, n_vertices, out=(edges[:, 0], edges[:, 1]), casting="unsafe")
    return edges
