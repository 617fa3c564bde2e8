"""The benchmark's privileged row: a greedy agent that is told the truth and each skill."""

import copy

import numpy as np

from ..inference import Beliefs
from ..policy import Agent

# Trials are shared out among an episode's steps, which bounds its time.
TRIALS_AN_EPISODE, MIN_TRIALS, MAX_TRIALS = 3200, 2, 16
# A wrong answer misleads where no answer would not, so an answer's worth falls steeply with skill.
SKILL_POWER = 4
# Among trials that mend as many errors, the one that raises the true classes' marginals wins.
WEIGHT_OF_MARGINALS = 0.1


class Oracle(Agent):
    """Tries a right answer on some items, and buys the one that mends most errors for the money.

    It is not told the answers that it will get, and its answers go through the same belief model
    as anyone's. Being greedy, it shows room that is left, and is no upper bound.
    """

    NAME = "oracle"
    GIVEN = "beliefs + truth and skills"

    _planned: Beliefs  # as they would be if the pending answers were right

    def reveal(self, truth: np.ndarray, accuracies: np.ndarray) -> None:
        """Take each item's class, and the chance that each action's answer is right."""
        self._known = np.flatnonzero(truth >= 0)
        self._truth, self._accuracies = truth.clip(0), accuracies

    def act(self, beliefs: Beliefs) -> int:
        """Return the candidate of largest gain, weighted by its annotator's skill and price."""
        if self.is_new_episode(beliefs):
            chance, prices = 1 / beliefs.graph.n_classes, beliefs.action_prices
            skills = ((self._accuracies - chance) / (1 - chance)).clip(1e-3)
            self._worth = skills**SKILL_POWER / prices
            trials = TRIALS_AN_EPISODE * prices.mean() / beliefs.budget
            self._n_trials = int(np.clip(trials, MIN_TRIALS, MAX_TRIALS))
        planned = self._planned if len(beliefs.pending) else beliefs
        before, best, chosen = self._rightness(planned), -np.inf, 0
        for action in self._candidates(beliefs, planned):
            trial = copy.deepcopy(planned)
            trial.observe(action, self._truth[beliefs.items_of(action)])
            gain = self._rightness(trial) - before
            value = gain * self._worth[action] if gain > 0 else gain
            if value > best:
                best, chosen, self._planned = value, int(action), trial
        return chosen

    def _candidates(self, beliefs: Beliefs, planned: Beliefs) -> np.ndarray:
        """Draw actions in proportion to their worth and their item's error; the best is always in.

        The best alone would not do: a model that is shown only its mistakes distrusts the graph.
        """
        allowed = np.flatnonzero(beliefs.action_mask)
        items = beliefs.items_of(allowed)
        weights = (1 - planned.marginals[items, self._truth[items]]) * self._worth[allowed]
        keys = self.rng.exponential(size=len(allowed)) / (weights + 1e-30)
        keys[weights.argmax()] = 0
        n_trials = min(self._n_trials, len(allowed))
        return allowed[np.argpartition(keys, n_trials - 1)[:n_trials]]

    def _rightness(self, beliefs: Beliefs) -> float:
        truth = self._truth[self._known]
        n_right = np.count_nonzero(beliefs.predictions()[self._known] == truth)
        return float(n_right + WEIGHT_OF_MARGINALS * beliefs.marginals[self._known, truth].sum())
