"""The native vector env as a Stable-Baselines3 `VecEnv`."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import VectorEnv, VectorWrapper
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvObs, VecEnvStepReturn

from ..envs.vector import GraphOBAVectorEnv

# On a vector env these describe the whole batch, so a copy's own are not found there.
_OF_THE_BATCH = {"env", *dir(VectorWrapper)}


class SB3VecEnv(VecEnv):
    """A `VecEnv` whose attributes and methods are looked up from the outermost wrapper inwards.

    What no vector wrapper has, such as `beliefs`, is that of each single copy. A wrapper's method,
    such as `action_masks`, is called once, and each copy gets its row of the result.
    """

    def __init__(self, env: VectorEnv) -> None:
        if not isinstance(env.unwrapped, GraphOBAVectorEnv):
            raise ValueError(f"env must be a native GraphOBA vector env, got {env.unwrapped}")
        self.env, self._copies = env, env.unwrapped.envs
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)

    def reset(self) -> VecEnvObs:
        observations, info = self.env.reset(seed=self._seeds)  # type: ignore[arg-type]
        self.reset_infos = self._by_copy(info)
        self._reset_seeds()
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, info = self.env.step(self._actions)
        infos = self._by_copy(info | {"TimeLimit.truncated": truncated & ~terminated})
        dones = terminated | truncated
        if dones.any():  # SB3 wants the next episode's first observation now
            last = self._by_copy(observations) if isinstance(observations, dict) else observations
            options = None if dones.all() else {"reset_mask": dones.copy()}
            observations, info = self.env.reset(options=options)
            reset_infos = self._by_copy(info)
            for index in np.flatnonzero(dones):
                infos[index]["terminal_observation"] = last[index]
                self.reset_infos[index] = reset_infos[index]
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

    def get_images(self) -> list[Any]:
        return list(self.env.render() or ())

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        chosen = self._get_indices(indices)
        if attr_name in ("observation_space", "action_space"):
            return [getattr(self, attr_name) for _ in chosen]
        if (wrapper := self._wrapper_with(attr_name)) is None:
            return [getattr(self._copies[index], attr_name) for index in chosen]
        value = getattr(wrapper, attr_name)
        if callable(value):
            return [functools.partial(self._call_for, index, value) for index in chosen]
        return [self._share(value, index) for index in chosen]

    def set_attr(self, attr_name: str, value: object, indices: VecEnvIndices = None) -> None:
        chosen = list(self._get_indices(indices))
        if (wrapper := self._wrapper_with(attr_name)) is None:
            for index in chosen:
                setattr(self._copies[index], attr_name, value)
        elif self._has_rows(rows := getattr(wrapper, attr_name)):
            rows[chosen] = value
        elif len(set(chosen)) == self.num_envs:
            setattr(wrapper, attr_name, value)
        else:
            raise ValueError(f"{type(wrapper).__name__} has one {attr_name} for all copies")

    def env_method(
        self, method_name: str, *args: object, indices: VecEnvIndices = None, **kwargs: object
    ) -> list[Any]:
        if (wrapper := self._wrapper_with(method_name)) is None:
            return [method(*args, **kwargs) for method in self.get_attr(method_name, indices)]
        result = getattr(wrapper, method_name)(*args, **kwargs)
        rows = np.asarray(result) if method_name == "action_masks" else result
        return [self._share(rows, index) for index in self._get_indices(indices)]

    def env_is_wrapped(
        self, wrapper_class: type[gym.Wrapper], indices: VecEnvIndices = None
    ) -> list[bool]:
        wrapped = any(isinstance(wrapper, wrapper_class) for wrapper in self._wrappers())
        return [wrapped for _ in self._get_indices(indices)]

    def _wrappers(self) -> Iterator[VectorWrapper]:
        env = self.env
        while isinstance(env, VectorWrapper):
            yield env
            env = env.env

    def _wrapper_with(self, name: str) -> VectorWrapper | None:
        if name in _OF_THE_BATCH:
            return None
        return next((wrapper for wrapper in self._wrappers() if hasattr(wrapper, name)), None)

    def _has_rows(self, value: object) -> bool:
        return isinstance(value, np.ndarray) and value.shape[:1] == (self.num_envs,)

    def _share(self, value: Any, index: int) -> object:
        """Return a copy's row of an array that has one for each, and anything else whole."""
        return value[index] if self._has_rows(value) else value

    def _call_for(
        self, index: int, method: Callable[..., object], *args: object, **kwargs: object
    ) -> object:
        return self._share(method(*args, **kwargs), index)
