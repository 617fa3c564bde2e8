"""Knowledge-gradient policies, which look one label ahead at each item alone."""

from abc import abstractmethod

import numpy as np

from graphoba_env import Beliefs

from .index_policy import IndexPolicy
from .knowledge_gradient_pairs import PairTable


class KnowledgeGradient(IndexPolicy):
    """Scores an action by R₁, R₂, …: what each label would add to its item's h, from tails."""

    @abstractmethod
    def score(self, beliefs: Beliefs, actions: np.ndarray, gains: np.ndarray) -> np.ndarray:
        """Return a number for each action, from its row of gains."""

    def index(self, beliefs: Beliefs, actions: np.ndarray) -> np.ndarray:
        return self.score(beliefs, actions, beliefs.solo_gains(actions))

    def act(self, beliefs: Beliefs) -> int:
        if self.check_beliefs(beliefs).pairs is None:
            return super().act(beliefs)
        if self.is_new_episode(beliefs):
            self._table = PairTable(
                beliefs, self.score if beliefs.prices is None else self._by_price
            )
        allowed = self.allowed(beliefs, skip_pending=True)
        return self.settle_tie(beliefs, self._table.best_pairs(allowed))

    def _by_price(self, beliefs: Beliefs, actions: np.ndarray, gains: np.ndarray) -> np.ndarray:
        return self.score(beliefs, actions, gains) / beliefs.action_prices[actions]


class OptKG(KnowledgeGradient):
    """The optimistic knowledge gradient (Chen, Lin and Zhou 2013): the largest max(R₁, R₂)."""

    def score(self, beliefs: Beliefs, actions: np.ndarray, gains: np.ndarray) -> np.ndarray:
        return gains.max(axis=1)


class KG(KnowledgeGradient):
    """Takes the largest expected gain p₁R₁ + p₂R₂.

    Most are 0, so the rule for ties is most of the policy: with "index", the lowest item soon
    gets every label.
    """

    def __init__(self, seed: int | None = None, ties: str = "random") -> None:
        super().__init__(seed, ties)

    def score(self, beliefs: Beliefs, actions: np.ndarray, gains: np.ndarray) -> np.ndarray:
        expected = np.vecdot(beliefs.predictive(actions), gains)
        if beliefs.pairs is not None:
            return expected
        # Tails are a martingale: unless a label can turn the prediction, the gain is exactly 0.
        ranked = np.sort(beliefs.posterior[actions], axis=1)
        can_turn = ranked[:, -1] - ranked[:, -2] < 1 - 1e-9
        return np.where(can_turn, expected, 0.0)
