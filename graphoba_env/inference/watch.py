"""Tells an agent which of the gains that it keeps may be out of date."""

import numpy as np

from .ledger import Ledger


class GainWatch:
    """Bounds how stale an agent's kept gains are. Get one from `Beliefs.watch_gains`.

    This one serves a model that knows no better: after any label, every gain may be anything.

    Args:
        beliefs: The beliefs to follow.

    Attributes:
        staleness: (A,) how far each action's gains may be from those that the agent holds, which
            start at 0. The agent lowers an entry when it evaluates the action.
        step: The step of the last `update`.

    Examples:
        >>> import gymnasium as gym
        >>> beliefs = gym.make("graphoba_env:GraphOBA-v0").unwrapped.beliefs
        >>> watch, kept = beliefs.watch_gains(), beliefs.gains()
        >>> watch.staleness[:] = 0
        >>> _ = beliefs.observe(action=3, label=1)
        >>> watch.update()
        >>> bool((abs(beliefs.gains() - kept).max(axis=1) <= watch.staleness + 1e-3).all())
        True
    """

    def __init__(self, beliefs: Ledger) -> None:
        self._ledger = beliefs
        self.step = beliefs.step
        self.staleness = np.full(beliefs.n_actions, np.inf)

    def update(self) -> None:
        """Raise `staleness` for the labels that have arrived since the last call."""
        if self._ledger.step != self.step:
            self._raise_staleness()
            self.step = self._ledger.step

    @property
    def work(self) -> int:
        """A running count of the messages that the model has passed."""
        return 0

    def _raise_staleness(self) -> None:
        self.staleness[:] = np.inf
