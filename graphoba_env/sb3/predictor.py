"""An agent in the shape that Stable-Baselines3's tools expect."""

import copy
from typing import Any

import numpy as np

from ..envs.actor import Actor, start_episode
from ..inference import Beliefs


class Predictor:
    """Gives an agent SB3's `predict`. Each copy of the env gets a copy of the agent.

    Args:
        agent: The agent.
        env: The env that will be stepped: an SB3 `VecEnv`, or a single or vector Gymnasium env.
        seed: The seed of the agent's random choices.
    """

    def __init__(self, agent: Actor, env: Any, seed: int) -> None:
        self._env = env
        self._agents = [copy.deepcopy(agent) for _ in range(getattr(env, "num_envs", 1))]
        self._seeds = np.random.default_rng(seed)
        self._started = False

    def predict(
        self,
        observation: object,
        state: object = None,
        episode_start: np.ndarray | None = None,
        deterministic: bool = False,
        action_masks: np.ndarray | None = None,
    ) -> tuple[np.ndarray, object]:
        """Pick an action for each copy from its beliefs. A lone observation gets a lone action."""
        actions = []
        for agent, beliefs in zip(self._agents, self._beliefs(), strict=True):
            if beliefs.step == 0 or not self._started:
                start_episode(agent, int(self._seeds.integers(2**32)))
            # A copy that has ended, and waits for its autoreset, ignores its action.
            actions.append(agent.act(beliefs) if beliefs.steps_left else 0)
        self._started = True
        lone = not hasattr(self._env, "num_envs") and observation in self._env.observation_space
        return np.array(actions[0] if lone else actions), state

    def _beliefs(self) -> list[Beliefs]:
        core = self._env.unwrapped
        if hasattr(core, "get_attr"):  # SB3's vector envs, and Gymnasium's sync and async ones
            return core.get_attr("beliefs")
        return core.beliefs if hasattr(core, "num_envs") else [core.beliefs]
