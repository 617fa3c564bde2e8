"""Our agents in the shape that Stable-Baselines3's tools expect."""

import copy
from typing import Any

import numpy as np

from .episodes import agent_seed, start_episode
from .registry import make_agent


class Predictor:
    """Has SB3's `predict`. Each copy of the env gets a copy of the agent."""

    def __init__(self, agent: Any, env: Any, seed: int) -> None:
        self._env = env
        self._agents = [copy.deepcopy(agent) for _ in range(getattr(env, "num_envs", 1))]
        self._seeds = np.random.default_rng(agent_seed(seed))
        self._started = False

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = False,
        action_masks: Any = None,
    ) -> tuple[np.ndarray, Any]:
        """One action for each copy, from its beliefs. A lone observation gets a lone action."""
        actions = []
        for agent, beliefs in zip(self._agents, self._beliefs(), strict=True):
            if beliefs.step == 0 or not self._started:
                start_episode(agent, int(self._seeds.integers(2**32)))
            actions.append(agent.act(beliefs))
        self._started = True
        lone = not hasattr(self._env, "num_envs") and observation in self._env.observation_space
        return np.array(actions[0] if lone else actions), state

    def _beliefs(self) -> list[Any]:
        core = self._env.unwrapped
        if hasattr(core, "get_attr"):  # SB3's vector envs, and Gymnasium's sync and async ones
            return core.get_attr("beliefs")
        return core.beliefs if hasattr(core, "num_envs") else [core.beliefs]


def as_sb3(agent: Any, vec_env: Any, seed: int = 0) -> Predictor:
    """Give an agent the `predict` that SB3's and sb3-contrib's `evaluate_policy` call.

    agent: anything that `make_agent` takes.
    vec_env: the very env that will be stepped: an SB3 `VecEnv`, or a Gymnasium env.
    seed: for the agent's random choices.
    """
    return Predictor(make_agent(agent), vec_env, seed)
