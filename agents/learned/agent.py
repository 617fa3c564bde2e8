"""The agent `learned`."""

import os
import re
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
        seed: For breaking ties.
        path: A folder that `graphoba train` wrote; by default, the weights that ship.
        network: Weights in memory, instead.

    Raises:
        FileNotFoundError: If `path` holds no trained agent.
        ValueError: If the agent's file is damaged, or both `path` and `network` are given.

    Examples:
        >>> import gymnasium as gym
        >>> from graphoba_agents.learned import Learned
        >>> env = gym.make("graphoba_env:GraphOBA-v0")
        >>> _ = env.reset(seed=0)
        >>> Learned(seed=0).act(env.unwrapped.beliefs) in env.action_space
        True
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
        trained_on = re.search(r"--set inference=(\w+)", str(self.network.origin.get("command")))
        self.made_for = trained_on[1] if trained_on else None

    def scores(self, beliefs: Beliefs) -> np.ndarray:
        """Return each vertex's score, as a live (N,) array. Only their order matters."""
        if self.is_new_episode(beliefs):
            self._features = VertexFeatures(beliefs)
            self._scores = np.empty(beliefs.graph.n_vertices)
        rows = self._features.update()
        self.network.score(self._features.table, rows, self._scores)
        return self._scores

    def act(self, beliefs: Beliefs) -> int:
        """Return the allowed action of highest score."""
        scores, pairs, reliabilities = self.scores(beliefs), beliefs.pairs, beliefs.reliabilities
        if pairs is None or reliabilities is None:
            return self.best_action(beliefs, scores, TIE)
        items, workers = pairs.T
        item = items[self.best_action(beliefs, scores[items], TIE)]
        return self.best_action(beliefs, np.where(items == item, reliabilities[workers], -1.0))
