"""GraphOBA-EXP and GraphOBA-OPT (Kulkarni, Chakraborty, Xie and Li, UAI 2023)."""

from abc import abstractmethod

import numpy as np

from graphoba_env import Agent, Beliefs, checks

from .lazy_table import LazyTable
from .score_table import TIE, ScoreTable

LAZY_EDGES = 100_000


class LookAhead(Agent):
    """Tries each label an action could bring, and takes the action that does most for Σ h.

    A score below zero counts as zero, and scores within 1e-5 tie. Without that rule, which is
    not in the paper, the policy can stick to one settled vertex for ever. With prices a score is
    divided by its price, and in rounds an item that waits for an answer is passed over.

    Args:
        seed: For breaking ties and drawing candidates.
        candidates: Evaluate only so many random actions a step, as the paper does with 10.
        lazy: Settle for a nearly best action, which is far cheaper; by default on graphs of over
            100,000 edges.
    """

    def __init__(
        self, seed: int | None = None, candidates: int | None = None, lazy: bool | None = None
    ) -> None:
        super().__init__(seed)
        self.lazy = checks.one_of("lazy", lazy, (None, False, True))
        self.candidates = (
            None if candidates is None else checks.whole_number("candidates", candidates)
        )

    @abstractmethod
    def score(self, beliefs: Beliefs, actions: np.ndarray, gains: np.ndarray) -> np.ndarray:
        """Return a number for each action, from its row of gains."""

    def rescore(self, table: ScoreTable) -> None:
        """Update the scores that depend on more than the gains and the item's own labels."""

    def act(self, beliefs: Beliefs) -> int:
        """Return the action of highest score."""
        if self.candidates is not None:
            return self._best_of(beliefs, self.random_actions(beliefs, self.candidates))
        if self.is_new_episode(beliefs):
            self._table = self._new_table(beliefs)
        allowed = self.allowed(beliefs, skip_pending=True)
        if isinstance(self._table, LazyTable):
            return self._table.best_action(allowed)
        self.rescore(self._table)
        scores = self._table.refresh(allowed, self.rng)
        return self.best_action(beliefs, scores, TIE, skip_pending=True)

    def _new_table(self, beliefs: Beliefs) -> ScoreTable | LazyTable:
        if beliefs.graph.n_edges > LAZY_EDGES if self.lazy is None else self.lazy:
            return LazyTable(beliefs, self._value, self.rng)
        return ScoreTable(beliefs, self._value)

    def _value(self, beliefs: Beliefs, actions: np.ndarray, gains: np.ndarray) -> np.ndarray:
        """Return the scores for the price of the cheapest answer."""
        scores = self.score(beliefs, actions, gains)
        if beliefs.prices is None:
            return scores
        # Scaled by at most 1, so that a bound on a gain still bounds the score.
        return scores * (beliefs.prices[beliefs.prices > 0].min() / beliefs.action_prices[actions])

    def _best_of(self, beliefs: Beliefs, actions: np.ndarray) -> int:
        if len(beliefs.pending) and (is_free := self.allowed(beliefs, True)[actions] != 0).any():
            actions = actions[is_free]
        scores = np.maximum(self._value(beliefs, actions, beliefs.gains(actions)), 0)
        tied = actions[scores >= scores.max() - TIE]
        # They are in random order already.
        return int(tied[beliefs.n_labels[beliefs.items_of(tied)].argmin()])


class Exp(LookAhead):
    """Takes the action of largest expected gain over the whole graph (Eq. 14).

    Args:
        seed: For breaking ties and drawing candidates.
        candidates: Evaluate only so many random actions a step, as the paper does with 10.
        predictive: The chance of each label, from the vertex's "own" labels (Eq. 6) or from its
            "posterior", which listens to the neighbours.
        lazy: Settle for a nearly best action; by default on graphs of over 100,000 edges.

    Examples:
        >>> import gymnasium as gym, graphoba_env as oba
        >>> star = oba.Problem.from_edges([(2, 0), (2, 1), (2, 3)], theta=[0.9] * 4)
        >>> env = gym.make("GraphOBA-v0", problem=star)
        >>> oba.make_agent("exp", seed=0).act(env.unwrapped.beliefs)
        2
    """

    def __init__(
        self,
        seed: int | None = None,
        candidates: int | None = None,
        predictive: str = "own",
        lazy: bool | None = None,
    ) -> None:
        super().__init__(seed, candidates, lazy)
        self.predictive = checks.one_of("predictive", predictive, ("own", "posterior"))

    def score(self, beliefs: Beliefs, actions: np.ndarray, gains: np.ndarray) -> np.ndarray:
        return np.vecdot(beliefs.predictive(actions, self.predictive), gains)

    def rescore(self, table: ScoreTable) -> None:
        if self.predictive == "posterior":
            table.rescore_moved()


class Opt(LookAhead):
    """Takes the action whose luckiest label would gain most over the whole graph (Eq. 15)."""

    def score(self, beliefs: Beliefs, actions: np.ndarray, gains: np.ndarray) -> np.ndarray:
        return gains.max(axis=1)
