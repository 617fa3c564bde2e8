"""Who should answer: what each pair of an item and an annotator is worth for its price."""

from typing import NamedTuple

import numpy as np

from graphoba_env import Beliefs

from .skills import Skills

# The deviation of a skill of which nothing is known.
UNKNOWN = 0.3
# An annotator's errors repeat, so the field gains little from more than so many of their answers.
TIRING_ANSWERS = 300


class Preferences(NamedTuple):
    """The weights of the terms in the logarithm of a pair's worth.

    The defaults are those of `auto`, tuned on Market by `tools/tune_preferences.py`.

    Attributes:
        skill: On the log of the annotator's expected skill.
        thrift: Against the log of their price.
        early_thrift: The same, while money is left.
        optimism: On the deviation of their skill, while money is left to use what is learnt.
        gold: For a gold annotator.
        patience: Against log(1 + their pending answers), while their skill is unknown.
        overlap: For an item that has an answer, which the new one checks and is checked by.
        early_overlap: The same, while money is left and their skill is unknown.
    """

    skill: float = 1.35
    thrift: float = 1.38
    early_thrift: float = 0.38
    optimism: float = 0.05
    gold: float = -0.3
    patience: float = 0.7
    overlap: float = 0.2
    early_overlap: float = 0.3


class Worth:
    """The factors by which annotators multiply the value of items, until more answers arrive.

    Args:
        beliefs: Beliefs with `pairs`.
        skills: What is known of the annotators.
        preferences: The weight of each term.
        trust: The log Bayes factor that edges or features carry an answer over to other items.

    Attributes:
        accuracies: (W,) the chance that each annotator's answer is right.
    """

    def __init__(
        self, beliefs: Beliefs, skills: Skills, preferences: Preferences, trust: float
    ) -> None:
        assert beliefs.pairs is not None
        (items, self._workers), self._beliefs = np.array(beliefs.pairs.T, np.int64), beliefs
        (mean, deviation), graph = skills.moments(), beliefs.graph
        self.accuracies = mean + (1 - mean) * (skills.shares @ skills.shares)
        self._impatience = preferences.patience * deviation / UNKNOWN
        share_left = beliefs.money_left / beliefs.budget
        to_learn = deviation / UNKNOWN * share_left
        logs = preferences.skill * np.log(mean + 0.01) + preferences.optimism * to_learn
        shared = (1 + np.tanh(trust / 2)) / 2 if graph.n_edges or graph.features is not None else 0
        tiredness = 2 * np.log1p((shared * beliefs.n_answers / TIRING_ANSWERS) ** 2)
        logs += np.where(skills.gold, preferences.gold, -tiredness)
        if beliefs.prices is not None:
            prices = beliefs.prices / beliefs.prices.max()
            thrift = preferences.thrift + preferences.early_thrift * (2 * share_left - 1)
            logs -= thrift * np.log(np.where(prices > 0, prices, 1))
        overlap = preferences.overlap + preferences.early_overlap * to_learn
        logs = logs[self._workers] + (beliefs.n_labels > 0)[items] * overlap[self._workers]
        self._factors = np.exp(np.maximum(logs - logs.max(), -50))

    def factors(self) -> np.ndarray:
        """Return the (A,) factors, allowing for the answers that are pending now."""
        waiting = np.bincount(self._workers[self._beliefs.pending], minlength=len(self.accuracies))
        return self._factors * ((1 + waiting) ** -self._impatience)[self._workers]
