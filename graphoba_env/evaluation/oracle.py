"""The benchmark's privileged row: a greedy agent that is told the truth and each skill."""

import copy

import numpy as np

from ..inference import Beliefs
from ..policy import Agent

N_CANDIDATES = 8


class Oracle(Agent):
    """Tries a right answer on some items, and buys the one that mends most errors for the money.

    It is not told the answers that it will get, and its answers go through the same belief model
    as anyone's. Being greedy, it shows room that is left, and is no upper bound.
    """

    NAME = "oracle"
    GIVEN = "beliefs + truth and skills"

    def reveal(self, truth: np.ndarray, accuracies: np.ndarray) -> None:
        """Take each item's class, and the chance that each action's answer is right."""
        self._truth, self._accuracies = truth, accuracies
        self._known = np.flatnonzero(truth >= 0)

    def act(self, beliefs: Beliefs) -> int:
        """Return the candidate of largest expected gain for its price."""
        chance = 1 / beliefs.graph.n_classes
        skills = (self._accuracies - chance) / (1 - chance)
        if len(beliefs.pending):
            beliefs = copy.deepcopy(beliefs)
            beliefs.receive(self._truth[beliefs.items_of(beliefs.pending)].clip(0))
        candidates = self._candidates(beliefs, skills)
        before, gains = self._rightness(beliefs), []
        for action, item in zip(candidates, beliefs.items_of(candidates), strict=True):
            trial = copy.deepcopy(beliefs)
            trial.observe(action, max(self._truth[item], 0))
            gains.append(self._rightness(trial) - before)
        worth = np.array(gains) * skills[candidates].clip(0) / beliefs.action_prices[candidates]
        return int(candidates[worth.argmax()])

    def _candidates(self, beliefs: Beliefs, skills: np.ndarray) -> np.ndarray:
        allowed = np.flatnonzero(beliefs.action_mask)
        items = beliefs.items_of(allowed)
        wrong = 1 - beliefs.marginals[items, self._truth[items]]
        weights = wrong * skills[allowed].clip(0) ** 4 / beliefs.action_prices[allowed]
        keys = self.rng.exponential(size=len(allowed)) / (weights + 1e-12)
        return allowed[np.argsort(keys)[:N_CANDIDATES]]

    def _rightness(self, beliefs: Beliefs) -> float:
        truth = self._truth[self._known]
        return float(np.sum(beliefs.predictions()[self._known] == truth))
