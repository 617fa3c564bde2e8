"""Each annotator's confusion matrix (Dawid and Skene 1979), shrunk towards everyone's.

A matrix has a row a label and a column an apparent class. Only the expected counts are stored,
and only at the labels that an annotator has used, so memory follows the answers.
"""

from typing import NamedTuple

import numpy as np

from ....compiled.jit import inner, kernel
from ..priors import PRIORS
from .answers import Answers

ERROR, ERROR_ANSWERS = PRIORS.error, PRIORS.error_answers
POOLED_ANSWERS, SKILL_ANSWERS = PRIORS.pooled_column_answers, PRIORS.skill_answers
HABIT_ANSWERS, COLUMN_ANSWERS = PRIORS.habit_answers, PRIORS.column_answers
AMBIGUOUS_ANSWERS, MAX_SLIPS = PRIORS.ambiguous_answers, PRIORS.max_slips


class Confusions(NamedTuple):
    """The sufficient statistics of all annotators' matrices.

    Attributes:
        counts: (P, K + 1) each pair's answers on clear items of each apparent class and, in the
            last column, on ambiguous items.
        labels: (P,) the label of each pair.
        first_pair: (W + 1,) where each annotator's pairs begin.
        pooled: (K, K + 1) the matrix of all annotators together.
        shortfall: (K, K + 1) what `counts` lack of that matrix, for each answer in their column.
        checked: (P,) how far the answers of each pair's annotator can be checked, from 0 to 1.
    """

    counts: np.ndarray
    labels: np.ndarray
    first_pair: np.ndarray
    pooled: np.ndarray
    shortfall: np.ndarray
    checked: np.ndarray


def confusions_from(answers: Answers, counts: np.ndarray, weight: float) -> Confusions:
    """Return the M-step of EM.

    Args:
        answers: the answers.
        counts: (P, K + 1) the expected counts of their pairs. They are changed.
        weight: How far the answers can be checked, from 0 to 1. They count only so much towards
            the matrices, which could otherwise explain any class away.
    """
    # An odd annotator gives themselves away, and says nothing of the others.
    odd = answers.oddness[:, None] * counts
    counts -= odd
    pooled = _pooled(counts, answers.labels, answers.uses, weight)
    shortfall = _rescale(counts, answers.labels, pooled)
    checked = np.maximum(answers.oddness, weight)
    return Confusions(counts + odd, answers.labels, answers.first_pair, pooled, shortfall, checked)


@kernel
def _rescale(counts: np.ndarray, labels: np.ndarray, pooled: np.ndarray) -> np.ndarray:
    """Cut the counts that exceed the pooled matrix, and return the shortfall of the others.

    So all annotators together follow that matrix, and still differ as their counts do.
    """
    n_classes, n_states = pooled.shape
    cells, columns = np.zeros((n_classes, n_states)), np.zeros(n_states)
    for pair in range(len(labels)):
        for k in range(n_states):
            cells[labels[pair], k] += counts[pair, k]
            columns[k] += counts[pair, k]
    for pair, label in enumerate(labels):
        for k in range(n_states):
            counts[pair, k] *= min(pooled[label, k] * columns[k] / (cells[label, k] + 1e-300), 1.0)
    for k in range(n_states):
        kept = 1e-9
        for label in range(n_classes):
            share = min(cells[label, k] / (columns[k] + 1e-300), pooled[label, k])
            cells[label, k], kept = pooled[label, k] - share, kept + share
        for label in range(n_classes):
            cells[label, k] /= kept
    return cells


@kernel
def _pooled(counts: np.ndarray, labels: np.ndarray, uses: np.ndarray, weight: float) -> np.ndarray:
    n_classes = len(uses)
    matrix = np.zeros((n_classes, n_classes + 1))
    total, wrong = ERROR_ANSWERS, ERROR_ANSWERS * ERROR
    for pair in range(len(labels)):
        for k in range(n_classes):
            matrix[labels[pair], k] += weight * counts[pair, k]
            total += weight * counts[pair, k]
            wrong += weight * counts[pair, k] * (k != labels[pair])
    slips = min(wrong / total * n_classes / (n_classes - 1), 1.0)
    for k in range(n_classes):
        column, no_slip = POOLED_ANSWERS, 1.0
        for label in range(n_classes):
            # Slips fall evenly, but never so as to account for most uses of a rare label.
            slip = slips * min(1 / n_classes, MAX_SLIPS * uses[label])
            column, no_slip = column + matrix[label, k], no_slip - slip
            matrix[label, k] += POOLED_ANSWERS * slip
        matrix[k, k] += POOLED_ANSWERS * no_slip
        for label in range(n_classes):
            matrix[label, k] /= column
        # Were this learnt, the ambiguous items could come to stand for a whole class.
        matrix[k, n_classes] = 1 / n_classes
    return matrix


@kernel
def error_of_the_skilled(confusions: Confusions) -> float:
    """Return the annotators' share of errors on clear items, with most weight on the best."""
    counts, first_pair = confusions.counts, confusions.first_pair
    n_classes, usual = len(confusions.pooled), 0.0
    for k in range(n_classes):
        usual += confusions.pooled[k, k] / n_classes
    errors, weights = 1e-9 * (1 - usual), 1e-9
    for annotator in range(len(first_pair) - 1):
        right = total = 0.0
        for pair in range(first_pair[annotator], first_pair[annotator + 1]):
            right += counts[pair, confusions.labels[pair]]
            for k in range(n_classes):
                total += counts[pair, k]
        skill = (right + ERROR_ANSWERS * usual) / (total + ERROR_ANSWERS)
        weight = total * skill / (1 - skill)
        errors, weights = errors + weight * (1 - skill), weights + weight
    return errors / weights


@kernel
def confusion_of(confusions: Confusions, annotator: int) -> np.ndarray:
    """Return one annotator's (K, K + 1) matrix, whose last column is for ambiguous items."""
    n_classes = len(confusions.pooled)
    matrix = np.empty((n_classes, n_classes + 1))
    _fill(confusions, annotator, matrix, np.empty((n_classes + 2, n_classes + 1)))
    return matrix


@kernel
def pair_chances(confusions: Confusions, answers: Answers) -> np.ndarray:
    """Return (P, K + 1): for each pair of `answers`, its label's row of its annotator's matrix."""
    n_classes = len(confusions.pooled)
    rows = np.empty((len(answers.labels), n_classes + 1))
    matrix, scratch = np.empty((n_classes, n_classes + 1)), np.empty((n_classes + 2, n_classes + 1))
    for annotator in range(len(answers.first_pair) - 1):
        first, last = answers.first_pair[annotator], answers.first_pair[annotator + 1]
        if first < last:
            _fill(confusions, annotator, matrix, scratch)
        for pair in range(first, last):
            for k in range(n_classes + 1):
                rows[pair, k] = matrix[answers.labels[pair], k]
    return rows


@inner(inline=False)
def _fill(confusions: Confusions, annotator: int, matrix: np.ndarray, scratch: np.ndarray) -> None:
    """The prior is the pooled matrix, tilted by the annotator's skill and by their habits."""
    counts, labels, pooled = confusions.counts, confusions.labels, confusions.pooled
    first, last = confusions.first_pair[annotator], confusions.first_pair[annotator + 1]
    n_classes, seen, kept, own = len(pooled), scratch[0], scratch[1], scratch[2:]
    for k in range(n_classes + 1):
        seen[k] = kept[k] = 0.0
    for pair in range(first, last):
        for k in range(n_classes + 1):
            kept[k] += counts[pair, k]
    for label in range(n_classes):
        for k in range(n_classes + 1):
            own[label, k] = kept[k] * confusions.shortfall[label, k]
    for pair in range(first, last):
        for k in range(n_classes + 1):
            own[labels[pair], k] += counts[pair, k]
    for label in range(n_classes):
        for k in range(n_classes + 1):
            seen[k] += own[label, k]
    checked = confusions.checked[first] if first < last else 0.0
    right = total = usual = 0.0
    for k in range(n_classes):
        right, total = right + own[k, k], total + seen[k] + 1e-9
        usual += (seen[k] + 1e-9) * pooled[k, k]
    usual /= total
    skill = (right + SKILL_ANSWERS * usual) / (total + SKILL_ANSWERS)
    odds = skill / (1 - skill) * (1 - usual) / usual

    for label in range(n_classes):
        used = expected = 0.0
        for k in range(n_classes):
            tilt = odds if label == k else 1.0
            matrix[label, k] = pooled[label, k] * tilt / (1 + (odds - 1) * pooled[k, k])
            used, expected = used + own[label, k], expected + seen[k] * matrix[label, k]
        habit = (checked * used + HABIT_ANSWERS) / (checked * expected + HABIT_ANSWERS)
        for k in range(n_classes):
            matrix[label, k] *= habit
        matrix[label, n_classes] = pooled[label, n_classes]
    for k in range(n_classes + 1):
        weight, column = COLUMN_ANSWERS if k < n_classes else AMBIGUOUS_ANSWERS, 0.0
        for label in range(n_classes):
            column += matrix[label, k]
        for label in range(n_classes):
            usual = weight * matrix[label, k] / column
            matrix[label, k] = (usual + checked * own[label, k]) / (weight + checked * seen[k])
