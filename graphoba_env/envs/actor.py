"""What is asked of an agent by the code that plays episodes."""

from collections.abc import Callable
from typing import Protocol

import gymnasium as gym

from ..inference import Beliefs

EnvWrapper = Callable[[gym.Env], gym.Env]


class Actor(Protocol):
    """Any object with `act`. It may also have `reset(seed)`, which starts an episode."""

    def act(self, beliefs: Beliefs, /) -> int:
        """Return the next action."""


def start_episode(agent: Actor, seed: int) -> None:
    """Reset an agent, if it has a `reset`."""
    if hasattr(agent, "reset"):
        agent.reset(seed)
