"""Answers between fits: each refits its own item's site, and leaves the other sites as they are."""

import math
from typing import NamedTuple

import numpy as np

from ...compiled.blas import add_times
from ...compiled.fusing import fusable
from ...compiled.jit import inner
from ...compiled.references import by_reference
from .annotators.answers import NO_GOLD
from .annotators.confusion import confusion_of
from .annotators.likelihood import Annotators, likelihoods
from .calibration import Calibration, seen_by_field
from .chances import MIN_KEPT, held_out_logits, join
from .link import match_moments
from .solvers.dense import LowRank, add_terms, covariance_rows
from .solvers.exact import times_lower


@by_reference
class Field(NamedTuple):
    """What kernels need of a `Posterior`, under its names. The first eleven arrays change."""

    mean: np.ndarray
    precision: np.ndarray
    shift: np.ndarray
    likelihood: np.ndarray
    sums: np.ndarray
    gold: np.ndarray
    kept: np.ndarray
    chances: np.ndarray
    later: np.ndarray
    n_later: np.ndarray
    confidence: np.ndarray
    offsets: np.ndarray
    floor: np.ndarray
    sharpness: float
    own_power: float
    unseen: float
    is_gold: np.ndarray
    annotators: Annotators
    calibration: Calibration


@fusable
def observe_low_rank(field: Field, low_rank: LowRank, answers: np.ndarray) -> None:
    """Take (P, 3) answers into a small graph's field and covariance."""
    items = np.empty(len(answers), np.int64)
    for at in range(len(answers)):
        items[at] = answers[at, 0]
    columns = covariance_rows(low_rank, items)
    add_terms(low_rank, columns, refit_sites(field, answers, columns)[1])
    sites = field.mean, low_rank.diagonal, field.precision, field.shift
    held_out_logits(*sites, field.offsets, field.sharpness, field.chances)
    field.confidence[0] = join(field.chances, field.floor, field.likelihood, field.kept)


@fusable
def refit_sites(
    field: Field, answers: np.ndarray, columns: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Take in P answers in turn. Only the last two products visit every vertex.

    Args:
        field: Its sites and its mean change.
        answers: (P, 3) the item, annotator and label of each.
        columns: (P, N) the rows of the covariance at the items. They become mixing·columns.

    Returns:
        `mixing` and `weights`. The covariance falls by columnsᵀ·diag(weights)·columns.
    """
    n_classes, n = len(field.mean), len(answers)
    mixing, moves = np.zeros((n, n), np.float32), np.empty((n_classes, n), np.float32)
    weights, among = np.empty(n, np.float32), np.empty((n, n))  # the mixed columns at the items
    here, dual = np.empty(n_classes), np.empty(n_classes)
    cavity, cavity_variance = np.empty((n_classes, 1)), np.empty(1)
    for j in range(n):
        item, mixing[j, j] = answers[j, 0], 1
        for other in range(n):
            among[j, other] = columns[j, answers[other, 0]]
        for k in range(n_classes):
            here[k] = field.mean[k, item]
        for i in range(j):
            for other in range(n):
                among[j, other] -= weights[i] * among[i, j] * among[i, other]
                mixing[j, other] -= weights[i] * among[i, j] * mixing[i, other]
            for k in range(n_classes):
                here[k] += moves[k, i] * among[i, j]

        variance, old_precision = max(among[j, j], 1e-9), field.precision[item]
        cavity_variance[0] = variance / max(1 - old_precision * variance, MIN_KEPT)
        for k in range(n_classes):
            dual[k] = field.shift[k, item] - old_precision * here[k]
            cavity[k, 0] = here[k] - cavity_variance[0] * dual[k]
        likelihood = _add_answer(field, item, answers[j, 1], answers[j, 2])
        seen = seen_by_field(field.calibration, likelihood)
        matched, precision = match_moments(cavity, cavity_variance, seen)
        for k in range(n_classes):
            move = cavity_variance[0] * (matched[k, 0] - dual[k])
            field.shift[k, item] = matched[k, 0] + precision[0] * (here[k] + move)
            moves[k, j] = move / variance
        field.precision[item], added = precision[0], precision[0] - old_precision
        weights[j] = added / max(1 + added * variance, MIN_KEPT)
    if n > 1:
        times_lower(mixing, columns, False)
    add_times(field.mean, 1.0, moves, columns)
    return mixing, weights


@inner(allocates=True)
def _add_answer(field: Field, item: int, annotator: int, label: int) -> np.ndarray:
    """Count one more answer about an item, and return its (K, 1) likelihood."""
    annotators, sums = field.annotators, np.empty((len(field.sums), 1))
    row, field.n_later[0] = field.later[field.n_later[0]], field.n_later[0] + 1
    row[0], row[1], row[2] = item, annotator, label
    if field.is_gold[annotator]:
        field.gold[item] = label
    else:
        matrix = confusion_of(annotators.confusions, annotator)
        for k in range(matrix.shape[1]):
            field.sums[k, item] += math.log(matrix[label, k])
        field.sums[-1, item] += 1
    field.kept[item] = 1 - field.unseen * (field.gold[item] == NO_GOLD)
    for k in range(len(sums)):
        sums[k, 0] = field.sums[k, item]
    shares, ambiguous, misleading = annotators.shares, annotators.ambiguous, annotators.misleading
    likelihood = likelihoods(sums, field.gold[item : item + 1], shares, ambiguous, misleading)[2]
    for k in range(len(likelihood)):
        field.likelihood[k, item] = likelihood[k, 0] ** field.own_power
    return likelihood
