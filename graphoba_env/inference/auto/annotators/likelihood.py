"""The chance of an item's answers given its class, and the steps of EM that learn it.

Annotators see an item's *apparent* class. It is the true one unless the item is *misleading*,
which is how all of them can be wrong together. On an *ambiguous* item, each follows a habit of
their own, and all the answers together count as one. Arrays have a row a class.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ....compiled.jit import kernel
from ..mixture import GRID, exception_chances
from ..priors import PRIORS
from .answers import NO_GOLD, Answers
from .confusion import Confusions, pair_chances, prior_confusions, refitted

AMBIGUOUS_SHARE, AMBIGUOUS_ITEMS = PRIORS.ambiguous_share, PRIORS.ambiguous_items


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
    foreseen: float = 0.0
    expected_misleading: float = 0.0

    @classmethod
    def unseen(cls, answers: Answers) -> Annotators:
        """Return the prior, which knows only how often each label is used."""
        n_classes = len(answers.uses)
        confusions = prior_confusions(answers)
        expected, none = _expected_misleading(confusions, answers.uses), np.zeros((n_classes, 0))
        shape = PRIORS.misleading_shape
        chances = exception_chances(np.float32(none), answers.uses, none, expected, shape)
        misleading = float(chances @ GRID)
        return cls(confusions, answers.uses, AMBIGUOUS_SHARE, misleading, chances)

    @property
    def error(self) -> float:
        """The chance that an answer is not the true class, over all annotators."""
        seen = self.shares @ self.confusions.pooled.diagonal()
        by_chance = self.shares @ self.confusions.pooled @ self.shares
        return float(1 - (1 - self.misleading) * seen - self.misleading * by_chance)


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


def explain(annotators: Annotators, answers: Answers) -> Items:
    """Return what the answers say about each item, taken alone."""
    logs = np.log(pair_chances(annotators.confusions, answers))
    return items_from(annotators, _log_sums(logs, answers), answers.gold)


def items_from(annotators: Annotators, sums: np.ndarray, gold: np.ndarray) -> Items:
    """Return the likelihoods of items whose `Items.sums` and gold classes are given."""
    shares, ambiguous, misleading = annotators[1:4]
    return Items(sums, *_likelihoods(sums, gold, shares, ambiguous, misleading))


def em_step(
    annotators: Annotators, answers: Answers, items: Items, chances: np.ndarray
) -> Annotators:
    """Refit the annotators, given the (K, n) `chances` of each class from all but own answers."""
    shares = chances.mean(axis=1, dtype=float)
    # Where the field foresees little, its own errors would be taken for the annotators'.
    foreseen = _kappa(chances, items.likelihood) ** 2
    known, gold = answers.gold != NO_GOLD, items.likelihood.astype(np.float32)
    chances, blind = (
        np.where(known, gold, chances),
        np.where(known, gold, np.float32(shares[:, None])),
    )
    expected, shape = _expected_misleading(annotators.confusions, shares), PRIORS.misleading_shape
    misleading_chances = exception_chances(chances, shares, items.apparent, expected, shape)
    misleading = float(misleading_chances @ GRID)
    counts, ambiguous = _expected_counts(answers, items, chances, shares, misleading)
    counts *= foreseen
    counts += (1 - foreseen) * _expected_counts(answers, items, blind, shares, misleading)[0]
    checked = foreseen + (1 - foreseen) * answers.compared
    confusions = refitted(annotators.confusions, answers, counts, checked)
    return Annotators(
        confusions, shares, ambiguous, misleading, misleading_chances, foreseen, expected
    )


def _expected_misleading(confusions: Confusions, shares: np.ndarray) -> float:
    """The prior expects more shared mistakes of annotators who make more of their own."""
    skills, volumes = confusions.skills, confusions.answers.volumes + 1e-9
    skill = volumes @ skills**4 / (volumes @ skills**3)  # those who guess mislead nobody
    error = 1 - skill * shares @ confusions.shared.diagonal() - (1 - skill) * shares @ shares
    return PRIORS.misleading_share * -math.expm1(-error / PRIORS.misleading_error) + 1e-4


@kernel
def _log_sums(logs: np.ndarray, answers: Answers) -> np.ndarray:
    sums = np.zeros((logs.shape[1] + 1, len(answers.items)))
    for item in range(len(answers.items)):
        for answer in range(answers.starts[item], answers.starts[item + 1]):
            sums[-1, item] += 1
            for k in range(logs.shape[1]):
                sums[k, item] += logs[answers.pairs[answer], k]
    return sums


@kernel
def _likelihoods(
    sums: np.ndarray, gold: np.ndarray, shares: np.ndarray, ambiguous: float, misleading: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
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
                apparent[k, item] = math.exp((sums[k, item] - best) / n_answers)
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


@kernel
def _expected_counts(
    answers: Answers,
    items: Items,
    chances: np.ndarray,
    shares: np.ndarray,
    misleading: float,
) -> tuple[np.ndarray, float]:
    """The E-step: `Confusions.counts`, and the share of ambiguous items."""
    n_classes, n = chances.shape
    counts, state = np.zeros((len(answers.labels), n_classes + 1)), np.empty(n_classes + 1)
    ambiguous, repeated = AMBIGUOUS_ITEMS * AMBIGUOUS_SHARE, AMBIGUOUS_ITEMS
    for item in range(n):
        total, state[n_classes] = 0.0, 0.0
        for k in range(n_classes):
            prior = (1 - misleading) * chances[k, item] + misleading * shares[k]
            state[k] = prior * items.clear[k, item]
            state[n_classes] += prior * (items.apparent[k, item] - items.clear[k, item])
            total += prior * items.apparent[k, item]
        for answer in range(answers.starts[item], answers.starts[item + 1]):
            for k in range(n_classes + 1):
                counts[answers.pairs[answer], k] += state[k] / total
        if answers.starts[item + 1] - answers.starts[item] > 1:
            ambiguous, repeated = ambiguous + float(state[n_classes]) / total, repeated + 1
    return counts, ambiguous / repeated


@kernel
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
