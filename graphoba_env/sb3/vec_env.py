"""The native vector env as a Stable-Baselines3 `VecEnv`."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import VectorEnv
from stable_baselines3.common.vec_env import VecEnv

from ..envs.vector import GraphOBAVectorEnv


class SB3VecEnv(VecEnv):
    """Attributes and methods asked for are those of the single copies, such as `beliefs`."""

    def __init__(self, env: VectorEnv) -> None:
        if not isinstance(env.unwrapped, GraphOBAVectorEnv):
            raise ValueError(f"env must be a native GraphOBA vector env, got {env.unwrapped}")
        self.env, self._copies = env, env.unwrapped.envs
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)

    def reset(self) -> Any:
        observations, info = self.env.reset(seed=self._seeds)  # type: ignore[arg-type]
        self.reset_infos = self._by_copy(info)
        self._reset_seeds()
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        observations, rewards, dones, truncated, info = self.env.step(self._actions)
        infos = self._by_copy(info | {"TimeLimit.truncated": truncated})
        # The copies end together, and SB3 wants the next episode's first observation now.
        if dones[0]:
            last = self._by_copy(observations) if isinstance(observations, dict) else observations
            for its_info, observation in zip(infos, last, strict=True):
                its_info["terminal_observation"] = observation
            observations = self.reset()
        return observations, rewards.astype(np.float32), dones, infos

    def _by_copy(self, columns: dict[str, Any]) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for key, column in columns.items():
            if key.startswith("_"):
                continue
            if isinstance(column, dict):
                column = self._by_copy(column)
            elif column.ndim == 1:
                column = column.tolist()
            for row, value in zip(rows, column, strict=True):
                row[key] = value
        return rows

    def close(self) -> None:
        self.env.close()

    def get_images(self) -> Any:
        return self.env.render() or ()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self._copies[index], attr_name) for index in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        for index in self._get_indices(indices):
            setattr(self._copies[index], attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> Any:
        return [method(*args, **kwargs) for method in self.get_attr(method_name, indices)]

    def env_is_wrapped(self, wrapper_class: type[gym.Wrapper], indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
