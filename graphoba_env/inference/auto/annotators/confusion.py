"""Each annotator's confusion matrix, with a row a label and a column an apparent class.

With a chance equal to their *skill*, an annotator answers by a matrix that all share. Otherwise
they guess, by their own use of the labels (Hovy et al. 2013). So only agreement beyond that use
earns trust, and someone who always names the commonest class earns none. Where answers can be
checked, each cell then moves towards the annotator's own counts (Dawid and Skene 1979).

Counts are stored only at the labels that an annotator has used, so memory follows the answers.
"""

from typing import NamedTuple

import numpy as np

from ....compiled.elementary import log
from ....compiled.fusing import fusable_kernel
from ....compiled.jit import inner
from ..priors import PRIORS
from .answers import Answers

SKILL, SKILL_ANSWERS, CROWD_ANSWERS = PRIORS.skill, PRIORS.skill_answers, PRIORS.crowd_answers
SLIPS, MAX_SLIPS, SHARED_ANSWERS = PRIORS.slips, PRIORS.max_slips, PRIORS.shared_column_answers
COLUMN_ANSWERS, AMBIGUOUS_ANSWERS = PRIORS.column_answers, PRIORS.ambiguous_answers


class Confusions(NamedTuple):
    """All that makes up the annotators' matrices.

    Attributes:
        answers: those that it was fitted to.
        counts: (P, K + 1) each pair's expected answers on clear items of each apparent class and,
            in the last column, on ambiguous items.
        skills: (W,) the chance that an annotator does not guess.
        shared: (K, K) the matrix of an annotator who does not guess.
        pooled: (K, K) that of all the answers together.
        balance: (K,) what makes all annotators together use the labels evenly on ambiguous items.
            Otherwise those items could come to stand for a whole class.
        checked: how far the answers can be checked, from 0 to 1.
    """

    answers: Answers
    counts: np.ndarray
    skills: np.ndarray
    shared: np.ndarray
    pooled: np.ndarray
    balance: np.ndarray
    checked: float


@inner(allocates=True)
def prior_confusions(answers: Answers) -> Confusions:
    """Return the matrices before any answer has been compared with anything."""
    n_classes, skills = len(answers.uses), np.empty(len(answers.volumes))
    for annotator in range(len(skills)):
        skills[annotator] = SKILL
    counts, any_matrix = (
        np.zeros((len(answers.labels), n_classes + 1)),
        np.zeros((n_classes, n_classes)),
    )
    start = Confusions(answers, counts, skills, any_matrix, any_matrix, answers.uses, 0.0)
    return refitted(start, answers, counts, start.checked)


@inner(allocates=True)
def refitted(old: Confusions, answers: Answers, counts: np.ndarray, checked: float) -> Confusions:
    """Return the M-step of EM, given the expected `counts` of the pairs of `answers`."""
    n_classes, n_annotators = len(answers.uses), len(old.skills)
    shared, balance = np.zeros((n_classes, n_classes)), np.ones(n_classes)
    skilled, total = np.zeros(n_annotators), np.zeros(n_annotators)
    all_skilled = all_total = 0.0
    for annotator in range(n_annotators):
        skill = old.skills[annotator]
        for pair in range(answers.first_pair[annotator], answers.first_pair[annotator + 1]):
            label, guessed = answers.labels[pair], (1 - skill) * answers.habits[pair]
            balance[label] += counts[pair, n_classes]
            for k in range(n_classes):
                meant = skill * old.shared[label, k]
                shared[label, k] += counts[pair, k] * meant / (meant + guessed)
                skilled[annotator] += counts[pair, k] * meant / (meant + guessed)
                total[annotator] += counts[pair, k]
        # An annotator says only so much about the others, however many answers they give.
        weight = SKILL_ANSWERS / (SKILL_ANSWERS + total[annotator])
        all_skilled += weight * skilled[annotator]
        all_total += weight * total[annotator]

    skills, mean_skill, volume = np.empty(n_annotators), 1e-9 * SKILL, 1e-9
    for annotator in range(n_annotators):
        weight = SKILL_ANSWERS / (SKILL_ANSWERS + total[annotator])
        others = all_total - weight * total[annotator]
        usual = all_skilled - weight * skilled[annotator] + CROWD_ANSWERS * SKILL
        usual /= others + CROWD_ANSWERS
        # One who answers alone may be a whole crowd without names.
        strength = SKILL_ANSWERS + CROWD_ANSWERS * answers.volumes[annotator] ** 2
        skills[annotator] = (skilled[annotator] + strength * usual) / (total[annotator] + strength)
        mean_skill += total[annotator] * skills[annotator]
        volume += total[annotator]
    mean_skill /= volume

    pooled = np.empty((n_classes, n_classes))
    for k in range(n_classes):
        column, no_slip = SHARED_ANSWERS, 1.0
        for label in range(n_classes):
            # Slips fall evenly, but never so as to account for most uses of a rare label.
            slip = SLIPS * min(1 / n_classes, MAX_SLIPS * answers.uses[label])
            column, no_slip = column + shared[label, k], no_slip - slip
            shared[label, k] += SHARED_ANSWERS * slip
        shared[k, k] += SHARED_ANSWERS * no_slip
        for label in range(n_classes):
            shared[label, k] /= column
            pooled[label, k] = (
                mean_skill * shared[label, k] + (1 - mean_skill) * answers.uses[label]
            )
        balance[k] = 1 / (balance[k] + AMBIGUOUS_ANSWERS / n_classes - 1)
    return Confusions(answers, counts, skills, shared, pooled, balance, checked)


@fusable_kernel
def confusion_of(confusions: Confusions, annotator: int) -> np.ndarray:
    """Return one annotator's (K, K + 1) matrix, whose last column is for ambiguous items."""
    n_classes = len(confusions.shared)
    matrix = np.empty((n_classes, n_classes + 1))
    _fill(confusions, annotator, matrix)
    return matrix


@inner(allocates=True)
def pair_logs(confusions: Confusions, answers: Answers) -> np.ndarray:
    """Return (P, K + 1): for each pair, the log of its label's row of its annotator's matrix."""
    n_classes = len(confusions.shared)
    rows, matrix = (
        np.empty((len(answers.labels), n_classes + 1)),
        np.empty((n_classes, n_classes + 1)),
    )
    for annotator in range(len(answers.first_pair) - 1):
        first, last = answers.first_pair[annotator], answers.first_pair[annotator + 1]
        if first < last:
            _fill(confusions, annotator, matrix)
        for pair in range(first, last):
            for k in range(n_classes + 1):
                rows[pair, k] = matrix[answers.labels[pair], k]
    flat = rows.reshape(-1)
    for at in range(len(flat)):  # a loop of its own is vectorised
        flat[at] = log(flat[at])
    return rows


@inner(inline=False)
def _fill(confusions: Confusions, annotator: int, matrix: np.ndarray) -> None:
    answers, counts, skill = confusions.answers, confusions.counts, confusions.skills[annotator]
    first, last = answers.first_pair[annotator], answers.first_pair[annotator + 1]
    n_classes, unused = len(matrix), answers.unused[annotator]
    # The shared matrix already holds the counts of one who answers alone.
    checked = confusions.checked * (1 - answers.volumes[annotator])
    for k in range(n_classes):
        for label in range(n_classes):
            matrix[label, k] = unused * answers.uses[label]
        seen = 0.0
        for pair in range(first, last):
            matrix[answers.labels[pair], k] = answers.habits[pair]
            seen += checked * counts[pair, k]
        for label in range(n_classes):
            usual = skill * confusions.shared[label, k] + (1 - skill) * matrix[label, k]
            matrix[label, k] = COLUMN_ANSWERS * usual / (COLUMN_ANSWERS + seen)
        for pair in range(first, last):
            matrix[answers.labels[pair], k] += checked * counts[pair, k] / (COLUMN_ANSWERS + seen)
    for label in range(n_classes):
        matrix[label, n_classes] = AMBIGUOUS_ANSWERS / n_classes
    for pair in range(first, last):
        matrix[answers.labels[pair], n_classes] += counts[pair, n_classes]
    column = 0.0
    for label in range(n_classes):
        matrix[label, n_classes] *= confusions.balance[label]
        column += matrix[label, n_classes]
    for label in range(n_classes):
        matrix[label, n_classes] /= column
