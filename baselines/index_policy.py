"""Policies that score each action by its own item and worker alone."""

from abc import abstractmethod

import numpy as np

from graphoba_env import Agent, Beliefs, checks


class IndexPolicy(Agent):
    """Takes the action of highest index for its price, and recomputes only what a label changed.

    Within a round, it passes over items that already wait for an answer.

    Args:
        ties: Who gets a tie. "fewest": the item with the fewest labels, then the worker who has
            waited longest, then chance. "random": chance alone. "index": the lowest action.
    """

    def __init__(self, seed: int | None = None, ties: str = "fewest") -> None:
        super().__init__(seed)
        self.ties = checks.one_of("ties", ties, ("fewest", "random", "index"))
        self._indices, self._step = np.empty(0), 0

    @abstractmethod
    def index(self, beliefs: Beliefs, actions: np.ndarray) -> np.ndarray:
        """Return a number of at least 0 for each of `actions`."""

    def act(self, beliefs: Beliefs) -> int:
        if self.is_new_episode(beliefs):
            self._indices = self.index(beliefs, np.arange(beliefs.n_actions))
        else:
            changed = beliefs.answered_since(self._step)
            self._indices[changed] = self.index(beliefs, changed)
        self._step = beliefs.step
        indices = self._indices if beliefs.prices is None else self._indices / beliefs.action_prices
        if self.ties == "fewest":
            return self.best_action(beliefs, indices, skip_pending=True)
        allowed = self.allowed(beliefs, skip_pending=True).nonzero()[0]
        indices = indices[allowed]
        return self.settle_tie(beliefs, allowed[indices == indices.max(initial=-np.inf)])

    def settle_tie(self, beliefs: Beliefs, tied: np.ndarray) -> int:
        """Return one of these equally good actions, which are in ascending order."""
        if not len(tied):
            raise ValueError("no action is left to choose")
        if len(tied) > 1 and self.ties == "fewest":
            tied = _least(tied, beliefs.n_labels[beliefs.items_of(tied)])
            # Chance alone favours workers with many answers on offer, and a few careless ones
            # who give most of the first labels can pass for the reliable ones.
            if (pairs := beliefs.pairs) is not None:
                tied = _least(tied, beliefs.answered_at[pairs[tied, 1]])
        return int(tied[0 if self.ties == "index" else int(self.rng.random() * len(tied))])


def _least(actions: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    return actions[amounts == amounts.min()]
