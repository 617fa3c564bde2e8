"""The chance of an item's answers given its class, and the steps of EM that learn it.

Annotators see an item's *apparent* class. It is the true one unless the item is *misleading*,
which is how all of them can be wrong together. On an *ambiguous* item, each follows a habit of
their own, and all the answers together count as less than one. Arrays have a row a class.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ....compiled.fusing import fusable_kernel
from ....compiled.jit import inner
from ..link import row_means
from ..mixture import exception_chances, expected_share
from ..priors import PRIORS
from .answers import NO_GOLD, Answers
from .confusion import Confusions, pair_logs, prior_confusions, refitted

AMBIGUOUS_WORTH = PRIORS.ambiguous_worth
AMBIGUOUS_SHARE, AMBIGUOUS_ITEMS = PRIORS.ambiguous_share, PRIORS.ambiguous_items
MISLEADING_SHARE, MISLEADING_ERROR = PRIORS.misleading_share, PRIORS.misleading_error
MISLEADING_SHAPE = PRIORS.misleading_shape


class Annotators(NamedTuple):
    """What has been learnt of the annotators and of the items that they face.

    Attributes:
        confusions: their matrices.
        shares: (K,) the share of each class among the answered items.
        ambiguous: the share of ambiguous items.
        misleading: the expected share of misleading items.
        misleading_chances: its posterior over `mixture.GRID`.
        foreseen: how far the field can check an item's only answer, from 0 to 1.
        expected_misleading: the prior mean of `misleading`.
    """

    confusions: Confusions
    shares: np.ndarray
    ambiguous: float
    misleading: float
    misleading_chances: np.ndarray
    foreseen: float
    expected_misleading: float

    @property
    def error(self) -> float:
        """The chance that an answer is not the true class, over all annotators."""
        return error_of(self)


class Items(NamedTuple):
    """What their own answers say about n items.

    Attributes:
        sums: (K + 2, n) Σ log P(answer) given each apparent class, then given that the item is
            ambiguous, then the number of answers.
        apparent: (K, n) the likelihood of the apparent class, whose mean under the shares is 1.
        clear: (K, n) the part of that in which the item is not ambiguous.
        likelihood: (K, n) the likelihood of the true class.
    """

    sums: np.ndarray
    apparent: np.ndarray
    clear: np.ndarray
    likelihood: np.ndarray


@fusable_kernel
def error_of(annotators: Annotators) -> float:
    """Do `Annotators.error` for kernels."""
    shares, pooled, right = annotators.shares, annotators.confusions.pooled, 0.0
    for k in range(len(shares)):
        right += (1 - annotators.misleading) * shares[k] * pooled[k, k]
        for label in range(len(shares)):
            right += annotators.misleading * shares[label] * pooled[label, k] * shares[k]
    return 1 - right


@inner(allocates=True)
def prior_annotators(answers: Answers) -> Annotators:
    """Return the prior, which knows only how often each label is used."""
    confusions, uses = prior_confusions(answers), answers.uses
    expected, none = _expected_misleading(confusions, uses), (len(uses), 0)
    chances = exception_chances(
        np.empty(none, np.float32), uses, np.empty(none), expected, MISLEADING_SHAPE
    )
    return Annotators(confusions, uses, AMBIGUOUS_SHARE, expected_share(chances), chances, 0.0, 0.0)


@fusable_kernel
def explain(annotators: Annotators, answers: Answers) -> Items:
    """Return what the answers say about each item, taken alone."""
    sums = _log_sums(pair_logs(annotators.confusions, answers), answers)
    apparent, clear, likelihood = likelihoods(
        sums, answers.gold, annotators.shares, annotators.ambiguous, annotators.misleading
    )
    return Items(sums, apparent, clear, likelihood)


@inner(allocates=True)
def em_step(
    annotators: Annotators, answers: Answers, items: Items, chances: np.ndarray
) -> Annotators:
    """Refit the annotators, given the (K, n) `chances` of each class from all but own answers.

    The chances of gold items are overwritten.
    """
    shares, blind = row_means(chances), np.empty(chances.shape, np.float32)
    # Where the field foresees little, its own errors would be taken for the annotators'.
    foreseen = _kappa(chances, items.likelihood) ** 2
    for k in range(len(shares)):
        for item in range(len(answers.gold)):
            blind[k, item] = shares[k]
            if answers.gold[item] != NO_GOLD:
                blind[k, item] = chances[k, item] = items.likelihood[k, item]
    expected = _expected_misleading(annotators.confusions, shares)
    over_grid = exception_chances(chances, shares, items.apparent, expected, MISLEADING_SHAPE)
    misleading = expected_share(over_grid)
    states = np.zeros((len(answers.gold), len(shares) + 1))
    ambiguous = _add_states(states, foreseen, answers, items, chances, shares, misleading)
    _add_states(states, 1 - foreseen, answers, items, blind, shares, misleading)
    counts = _pair_sums(states, answers)
    checked = foreseen + (1 - foreseen) * answers.compared
    confusions = refitted(annotators.confusions, answers, counts, checked)
    return Annotators(confusions, shares, ambiguous, misleading, over_grid, foreseen, expected)


@inner(inline=False)
def _expected_misleading(confusions: Confusions, shares: np.ndarray) -> float:
    """The prior expects more shared mistakes of annotators who make more of their own."""
    skilled = total = 0.0
    for annotator in range(len(confusions.skills)):
        own = confusions.skills[annotator]
        # Those who guess mislead nobody.
        weight = (confusions.answers.volumes[annotator] + 1e-9) * own * own * own
        skilled, total = skilled + weight * own, total + weight
    skill, error = skilled / total, 1.0
    for k in range(len(shares)):
        error -= shares[k] * (skill * confusions.shared[k, k] + (1 - skill) * shares[k])
    return MISLEADING_SHARE * -math.expm1(-error / MISLEADING_ERROR) + 1e-4


@inner(allocates=True)
def _log_sums(logs: np.ndarray, answers: Answers) -> np.ndarray:
    width = logs.shape[1]
    sums, own = np.empty((width + 1, len(answers.items))), np.zeros(width)
    for item in range(len(answers.items)):
        for answer in range(answers.starts[item], answers.starts[item + 1]):
            pair = np.uint64(answers.pairs[answer])
            for k in range(width):
                own[k] += logs[pair, k]
        for k in range(width):
            sums[k, item], own[k] = own[k], 0.0
        sums[width, item] = answers.starts[item + 1] - answers.starts[item]
    return sums


@fusable_kernel
def likelihoods(
    sums: np.ndarray, gold: np.ndarray, shares: np.ndarray, ambiguous: float, misleading: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the last three arrays of `Items`."""
    n_classes, n = len(shares), len(gold)
    apparent, clear = np.empty((n_classes, n)), np.empty((n_classes, n))
    likelihood = np.empty((n_classes, n))
    for item in range(n):
        n_answers, best = sums[n_classes + 1, item], -np.inf
        for k in range(n_classes):
            best = max(best, sums[k, item])
        if_clear = as_one = 0.0
        for k in range(n_classes):
            clear[k, item] = apparent[k, item] = math.exp(sums[k, item] - best)
            if n_answers > 1:
                apparent[k, item] = math.exp(AMBIGUOUS_WORTH * (sums[k, item] - best) / n_answers)
            if_clear += shares[k] * clear[k, item]
            as_one += shares[k] * apparent[k, item]
        is_clear = 1.0  # ambiguity is in how several answers go together
        if n_answers > 1:
            odds = math.exp(min(sums[n_classes, item] - best, 300.0)) / if_clear
            is_clear = (1 - ambiguous) / (1 - ambiguous + ambiguous * odds)
        for k in range(n_classes):
            clear[k, item] *= is_clear / if_clear
            apparent[k, item] = clear[k, item] + (1 - is_clear) * apparent[k, item] / as_one
            likelihood[k, item] = (1 - misleading) * apparent[k, item] + misleading
            if gold[item] != NO_GOLD:
                likelihood[k, item] = k == gold[item]
    return apparent, clear, likelihood


@inner(allocates=True)
def _add_states(
    states: np.ndarray,
    weight: float,
    answers: Answers,
    items: Items,
    chances: np.ndarray,
    shares: np.ndarray,
    misleading: float,
) -> float:
    """The E-step: add each item's weighted chances of being clear in each class, or ambiguous.

    Returns the share of ambiguous items.
    """
    n_classes, n = chances.shape
    state = np.empty(n_classes + 1)
    ambiguous, repeated = AMBIGUOUS_ITEMS * AMBIGUOUS_SHARE, AMBIGUOUS_ITEMS
    for item in range(n):
        total, state[n_classes] = 0.0, 0.0
        for k in range(n_classes):
            prior = (1 - misleading) * chances[k, item] + misleading * shares[k]
            state[k] = prior * items.clear[k, item]
            state[n_classes] += prior * (items.apparent[k, item] - items.clear[k, item])
            total += prior * items.apparent[k, item]
        share = weight / total
        for k in range(n_classes + 1):
            states[item, k] += share * state[k]
        if answers.starts[item + 1] - answers.starts[item] > 1:
            ambiguous, repeated = ambiguous + float(state[n_classes]) / total, repeated + 1
    return ambiguous / repeated


@inner(allocates=True)
def _pair_sums(states: np.ndarray, answers: Answers) -> np.ndarray:
    """`Confusions.counts`: for each pair, the sum of the `states` of the items that it answered."""
    counts = np.zeros((len(answers.labels), states.shape[1]))
    for item in range(len(states)):
        for answer in range(answers.starts[item], answers.starts[item + 1]):
            pair = np.uint64(answers.pairs[answer])
            for k in range(states.shape[1]):
                counts[pair, k] += states[item, k]
    return counts


@inner(allocates=True)
def _kappa(chances: np.ndarray, likelihood: np.ndarray) -> float:
    """Cohen's κ between the likeliest class by the cavities and by the answers, or 0 if lower."""
    n_classes, n = chances.shape
    shares, agreement = np.zeros((2, n_classes)), 0.0
    for item in range(n):
        foreseen = answered = 0
        for k in range(1, n_classes):
            foreseen = k if chances[k, item] > chances[foreseen, item] else foreseen
            answered = k if likelihood[k, item] > likelihood[answered, item] else answered
        shares[0, foreseen] += 1 / n
        shares[1, answered] += 1 / n
        agreement += (foreseen == answered) / n
    by_chance = 0.0
    for k in range(n_classes):
        by_chance += shares[0, k] * shares[1, k]
    return max(agreement - by_chance, 0.0) / (1 - by_chance + 1e-6)
