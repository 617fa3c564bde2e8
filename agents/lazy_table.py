"""Finds a good action on a graph too large for finding the best."""

import numpy as np

from graphoba_env import Beliefs

from .score_table import FEW, TIE, Score, highest

BLOCK = 256
REVISITS = 8  # actions evaluated again in each decision, whatever their old score


class LazyTable:
    """Lazy greedy search on two-hop guesses: an old score is taken for a ceiling on the new one.

    Other actions' labels can raise a score, and a hub's most of all. So each decision also revisits
    a few actions: the one of r-th highest degree with a chance in proportion to 1/r.
    """

    def __init__(self, beliefs: Beliefs, score: Score, rng: np.random.Generator) -> None:
        self._beliefs, self._score, self._rng, self._step = beliefs, score, rng, beliefs.step
        self._luck = rng.random(beliefs.n_actions)
        self._by_degree = np.argsort(-beliefs.graph.degrees[beliefs.items], kind="stable")
        self._waiting = np.empty(0, np.int64)  # passed over until their item's answer arrives
        keys = np.where(beliefs.action_mask, beliefs.watch_gains().staleness, -np.inf)
        self._keys = np.pad(keys, (0, -len(keys) % BLOCK), constant_values=-np.inf)
        # The top key of each block, so that no decision reads all keys.
        self._tops = self._blocks.max(axis=1)

    def best_action(self, allowed: np.ndarray) -> int:
        """Return a nearly best action of those in the mask `allowed`."""
        beliefs, self._allowed = self._beliefs, allowed
        ranks = (beliefs.n_actions + 1) ** self._rng.random(REVISITS)
        revisited = self._by_degree[np.unique(ranks.astype(int)) - 1]
        waited, self._waiting = self._waiting, self._waiting[:0]
        self._evaluate(np.concatenate([beliefs.answered_since(self._step), revisited, waited]))
        self._step = beliefs.step
        best, size = self._evaluate(np.array([self._top_action()])), FEW
        while len(actions := self._above(best, size)):
            best, size = max(best, self._evaluate(actions)), 4 * size
        return self._top_action()

    @property
    def _blocks(self) -> np.ndarray:
        return self._keys.reshape(-1, BLOCK)

    def _top_action(self) -> int:
        block = self._tops.argmax()
        return int(BLOCK * block + self._blocks[block].argmax())

    def _above(self, best: float, size: int) -> np.ndarray:
        """Return the `size` actions of highest key, of those above `best`."""
        blocks = (self._tops > best).nonzero()[0]
        blocks = highest(blocks, self._tops[blocks], size)
        rows, places = (self._blocks[blocks] > best).nonzero()
        actions = BLOCK * blocks[rows] + places
        return highest(actions, self._keys[actions], size)

    def _evaluate(self, actions: np.ndarray) -> float:
        """Give these actions new keys, and return the highest."""
        beliefs = self._beliefs
        scores = self._score(beliefs, actions, beliefs.estimate_gains(actions, np.inf)[0])
        # The rule for ties, as digits below those of the score.
        labels = beliefs.n_labels[beliefs.items_of(actions)]
        keys = TIE * (np.round(scores.clip(0) / TIE) + 0.5 / (1 + labels + self._luck[actions]))
        keys = self._keys[actions] = np.where(self._allowed[actions], keys, -np.inf)
        if self._allowed is not beliefs.action_mask:
            waits = beliefs.action_mask[actions] > self._allowed[actions]
            self._waiting = np.union1d(self._waiting, actions[waits])
        blocks = np.unique(actions // BLOCK)
        self._tops[blocks] = self._blocks[blocks].max(axis=1)
        return keys.max(initial=-np.inf)
