"""Checks a problem's hidden classes, and the chances θ with which workers answer."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..graph import Graph
from ..limits import LIMITS
from .by_vertex import Vertices, vertex_mask

UNKNOWN = -1


def checked_classes(name: str, values: ArrayLike, n_classes: int) -> np.ndarray:
    """Return read-only int8 classes, among which −1 stands for unknown."""
    array = np.array(values)
    unknown = array == UNKNOWN
    array[unknown] = 0
    classes = checks.indices(name, array, n_classes, "a class")
    return checks.read_only(np.where(unknown, UNKNOWN, classes).astype(np.int8))


def checked_truth(
    truth: ArrayLike | None, known: Vertices | None, names: Sequence[Hashable], n_classes: int
) -> np.ndarray:
    """Return each vertex's class, or −1 where it is unknown or outside `known`."""
    shape = () if truth is None else np.shape(truth)
    if shape != (len(names),):
        given = shape or type(truth).__name__
        raise ValueError(f"truth must have shape ({len(names)},), got {given}")
    is_known = vertex_mask("known", known, names)
    values = np.array(checks.in_vertex_order(truth, names))
    values[~is_known] = 0
    classes = np.where(is_known, checked_classes("truth", values, n_classes), np.int8(UNKNOWN))
    if classes.max() < 0:
        raise ValueError("truth must hold at least one known class, got only -1")
    if known is None and classes.min() < 0 and (np.abs(classes) == 1).all():
        raise ValueError(
            "truth holds only -1 and 1, but classes count from 0 and -1 is unknown: pass "
            "truth > 0 for two classes, or else known=truth >= 0"
        )
    return checks.read_only(classes)


def count_classes(
    theta: ArrayLike | None,
    truth: ArrayLike | None,
    known: Vertices | None,
    names: Sequence[Hashable] | None,
) -> int:
    """Return the number of classes that `theta` shows or, without it, `truth`."""
    if theta is not None:
        return max(2, np.shape(theta)[1]) if np.ndim(theta) == 2 else 2
    if truth is None:
        return 2
    names = range(np.size(truth)) if names is None else names
    return max(2, 1 + int(checked_truth(truth, known, names, LIMITS["classes"]).max()))


def checked_theta(theta: ArrayLike | None, graph: Graph) -> np.ndarray:
    """Return θ as (N,) chances of class 1 for two classes, and as (N, K) chances for more."""
    n, k = graph.n_vertices, graph.n_classes
    chances = checks.numbers("theta", checks.in_vertex_order(theta, graph.names), 0, 1)
    chances = chances if chances.ndim else np.full(n, chances)
    if chances.shape != (n, k) and (chances.shape, k) != ((n,), 2):
        raise ValueError(f"theta must have shape ({n},) or ({n}, {k}), got {chances.shape}")
    if chances.ndim == 1:
        return chances
    totals = chances.sum(axis=1)
    checks.require("theta", totals, np.abs(totals - 1) < 1e-5, "must sum to 1")
    return chances[:, 1].copy() if k == 2 else chances


def even_theta(truth: np.ndarray, n_classes: int, worker_accuracy: float) -> np.ndarray:
    """Return the θ of workers who are right with one chance, and whose mistakes fall evenly."""
    right = checks.positive_number("worker_accuracy", worker_accuracy)
    if not 1 / n_classes < right <= 1:
        raise ValueError(
            f"worker_accuracy must be above chance, 1/{n_classes}, and at most 1, got {right:g}"
        )
    theta = np.where(truth[:, None] == np.arange(n_classes), right, (1 - right) / (n_classes - 1))
    theta[truth == UNKNOWN] = 1 / n_classes
    return theta[:, 1].copy() if n_classes == 2 else theta
