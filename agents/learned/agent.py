"""The agent `learned`."""

import os
import re
from functools import cache
from pathlib import Path

import numpy as np

from graphoba_env import Agent, AutoBeliefs, Beliefs, VertexFeatures

from .corrections import CorrectedAuto, Corrections
from .network import Network
from .weights import Weights

SHIPPED = Path(__file__).parent
# Far above float32 rounding, far below any difference that the network means.
TIE = 1e-4


class Learned(Agent):
    """Plays trained weights of either kind.

    A `Network` scores each vertex, and after a label only those whose features changed. Where
    workers are chosen, it picks the item and the most reliable worker is asked. `Corrections`
    choose both, on `auto` beliefs.

    Three sets of weights ship, and the beliefs decide which plays: `Corrections` from Market for
    `auto` beliefs with a choice of annotator, those from Attributed for other `auto` beliefs, and a
    `Network` from Mixed for the rest.

    Args:
        seed: For breaking ties.
        path: A folder that `graphoba train` wrote; by default, the weights that ship.
        network: Weights in memory, instead.

    Attributes:
        network: The weights that were given, or else the `Network` that ships.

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

    _features: VertexFeatures | None
    _corrected: CorrectedAuto | None

    def __init__(
        self,
        seed: int | None = None,
        path: str | os.PathLike[str] | None = None,
        network: Weights | None = None,
    ) -> None:
        super().__init__(seed)
        if path is not None and network is not None:
            raise ValueError("give path or network, not both")
        self.network = network or Weights.load(SHIPPED if path is None else path)
        self._is_shipped = path is None and network is None
        trained_on = re.search(r"--set inference=(\w+)", str(self.network.origin.get("command")))
        self.made_for = trained_on[1] if trained_on else None
        if isinstance(self.network, Corrections):
            self.made_for = "auto"

    def scores(self, beliefs: Beliefs) -> np.ndarray:
        """Return the `Network`'s score of each vertex, as a live (N,) array."""
        if not isinstance(self.network, Network):
            raise ValueError("only a Network has scores of vertices, and these weights are not one")
        self._follow(beliefs)
        if self._features is None:
            self._features = VertexFeatures(beliefs)
            self._scores = np.empty(beliefs.graph.n_vertices)
        rows = self._features.update()
        self.network.score(self._features.table, rows, self._scores)
        return self._scores

    def act(self, beliefs: Beliefs) -> int:
        """Return the allowed action of highest score."""
        self._follow(beliefs)
        if self._corrected:
            return self._corrected.act(beliefs)
        scores, pairs, reliabilities = self.scores(beliefs), beliefs.pairs, beliefs.reliabilities
        if pairs is None or reliabilities is None:
            return self.best_action(beliefs, scores, TIE)
        items, workers = pairs.T
        item = items[self.best_action(beliefs, scores[items], TIE)]
        return self.best_action(beliefs, np.where(items == item, reliabilities[workers], -1.0))

    def _follow(self, beliefs: Beliefs) -> None:
        """At the start of an episode, choose the weights that play it."""
        if not self.is_new_episode(beliefs):
            return
        self._features = None
        weights = self.network
        if self._is_shipped and isinstance(beliefs, AutoBeliefs):
            weights = _shipped("graphs" if beliefs.pairs is None else "crowds")
        self._corrected = CorrectedAuto(weights) if isinstance(weights, Corrections) else None
        if self._corrected:
            self._corrected.rng = self.rng


@cache
def _shipped(track: str) -> Corrections:
    return Corrections.load(SHIPPED / f"{track}.json")
