"""The agent `learned`."""

import os
from pathlib import Path

import numpy as np

from graphoba_env import Agent, Beliefs, VertexFeatures

from .network import Network

SHIPPED = Path(__file__).parent
# Far above float32 rounding, far below any difference that the network means.
TIE = 1e-4


class Learned(Agent):
    """Scores each vertex with a small trained network, and takes the best. After a label, only
    the vertices whose features changed are scored again.

    Where workers are chosen, the network picks the item, and its most reliable worker is asked.

    Args:
        path: a folder that `graphoba train` wrote; by default, the weights that ship.
        network: weights in memory, instead.
    """

    def __init__(
        self,
        seed: int | None = None,
        path: str | os.PathLike[str] | None = None,
        network: Network | None = None,
    ) -> None:
        super().__init__(seed)
        if path is not None and network is not None:
            raise ValueError("give path or network, not both")
        self.network = network or Network.load(SHIPPED if path is None else path)

    def scores(self, beliefs: Beliefs) -> np.ndarray:
        """(N,) each vertex's score, as a live array. Only their order matters."""
        if self.is_new_episode(beliefs):
            self._features = VertexFeatures(beliefs)
            self._scores = np.empty(beliefs.graph.n_vertices)
        rows = self._features.update()
        self.network.score(self._features.table, rows, self._scores)
        return self._scores

    def act(self, beliefs: Beliefs) -> int:
        scores, pairs, reliabilities = self.scores(beliefs), beliefs.pairs, beliefs.reliabilities
        if pairs is None or reliabilities is None:
            return self.best_action(beliefs, scores, TIE)
        items, workers = pairs.T
        item = items[self.best_action(beliefs, scores[items], TIE)]
        return self.best_action(beliefs, np.where(items == item, reliabilities[workers], -1.0))
