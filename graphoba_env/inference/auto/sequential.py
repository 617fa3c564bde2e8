"""Answers between fits: each refits its own item's site, and leaves the other sites as they are."""

from typing import NamedTuple

import numpy as np

from ...compiled.jit import inner, kernel
from .annotators.answers import NO_GOLD
from .annotators.likelihood import likelihoods
from .calibration import Calibration, seen_by_field
from .link import matched_moments

# The share of its cavity's precision that an item keeps, however rounding falls.
MIN_KEPT = np.float32(0.05)


class ItemArrays(NamedTuple):
    """The arrays of a `Posterior` that an answer changes at its own item."""

    precision: np.ndarray
    shift: np.ndarray
    likelihood: np.ndarray
    sums: np.ndarray
    gold: np.ndarray
    kept: np.ndarray


class Terms(NamedTuple):
    """What stays as the last fit left it. The names are those of `Annotators` and `Posterior`."""

    shares: np.ndarray
    ambiguous: float
    misleading: float
    calibration: Calibration
    own_power: float
    unseen: float
    unit_slope: float


@kernel
def refit_sites(
    arrays: ItemArrays,
    terms: Terms,
    mean: np.ndarray,
    items: np.ndarray,
    columns: np.ndarray,
    logs: np.ndarray,
    gold: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Take in P answers in turn, in a time that does not depend on the number of vertices.

    Args:
        arrays: They change in place.
        terms: The fit's.
        mean: (K, N) of the field before the answers.
        items: (P,) the item of each answer.
        columns: (P, N) the rows of the covariance there, before the answers.
        logs: (P, K + 1) what each adds to `Items.sums`, unless it is gold.
        gold: (P,) the class that each is known to be, or `NO_GOLD`.

    Returns:
        `mixing`, `moves` and `weights`. With c = mixing·columns, the mean rises by moves·c and the
        covariance falls by cᵀ·diag(weights)·c.
    """
    n_classes, n = len(mean), len(items)
    mixing, moves = np.zeros((n, n), np.float32), np.empty((n_classes, n), np.float32)
    weights, among = np.empty(n, np.float32), np.empty((n, n))  # among = c[:, items]
    here, dual = np.empty(n_classes), np.empty(n_classes)
    cavity, cavity_variance = np.empty((n_classes, 1)), np.empty(1)
    for j in range(n):
        item, mixing[j, j] = items[j], 1
        for other in range(n):
            among[j, other] = columns[j, items[other]]
        for k in range(n_classes):
            here[k] = mean[k, item]
        for i in range(j):
            for other in range(n):
                among[j, other] -= weights[i] * among[i, j] * among[i, other]
                mixing[j, other] -= weights[i] * among[i, j] * mixing[i, other]
            for k in range(n_classes):
                here[k] += moves[k, i] * among[i, j]

        variance, old_precision = max(among[j, j], 1e-9), arrays.precision[item]
        cavity_variance[0] = variance / max(1 - old_precision * variance, MIN_KEPT)
        for k in range(n_classes):
            dual[k] = arrays.shift[k, item] - old_precision * here[k]
            cavity[k, 0] = here[k] - cavity_variance[0] * dual[k]
        seen = seen_by_field(terms.calibration, _add_answer(arrays, terms, item, logs[j], gold[j]))
        matched, precision = matched_moments(cavity, cavity_variance, seen, terms.unit_slope)
        for k in range(n_classes):
            move = cavity_variance[0] * (matched[k, 0] - dual[k])
            arrays.shift[k, item] = matched[k, 0] + precision[0] * (here[k] + move)
            moves[k, j] = move / variance
        arrays.precision[item], added = precision[0], precision[0] - old_precision
        weights[j] = added / max(1 + added * variance, MIN_KEPT)
    return mixing, moves, weights


@inner(allocates=True)
def _add_answer(
    arrays: ItemArrays, terms: Terms, item: int, logs: np.ndarray, gold: int
) -> np.ndarray:
    """Count one more answer about an item, and return its (K, 1) likelihood."""
    if gold == NO_GOLD:
        for k in range(len(logs)):
            arrays.sums[k, item] += logs[k]
        arrays.sums[-1, item] += 1
    else:
        arrays.gold[item] = gold
    arrays.kept[item] = 1 - terms.unseen * (arrays.gold[item] == NO_GOLD)
    sums = np.empty((len(arrays.sums), 1))
    for k in range(len(sums)):
        sums[k, 0] = arrays.sums[k, item]
    known = arrays.gold[item : item + 1]
    likelihood = likelihoods(sums, known, terms.shares, terms.ambiguous, terms.misleading)[2]
    for k in range(len(likelihood)):
        arrays.likelihood[k, item] = likelihood[k, 0] ** terms.own_power
    return likelihood
