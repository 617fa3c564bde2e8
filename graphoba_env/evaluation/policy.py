"""Agents that act on the observation: plain functions and Stable-Baselines3 models."""

import inspect
import os
from typing import Any

import gymnasium as gym
import numpy as np

from ..sb3 import models as sb3_models
from .options import import_attribute


class Policy:
    """An agent made of a function of the observation, or of a model with SB3's `predict`.

    Either gets the mask too, if it has a parameter `action_masks` or `action_mask`.

    model: the function, the model, or the path of a model's zip.
    wrappers: what the env must be wrapped in, innermost first. Each takes an env and returns
        one, or is named as `"module:attribute"`. By default, those of a model's training env.
    deterministic: passed to `predict`.
    normalize: a `VecNormalize` or its file. By default, that of a model's training env.
    trust: must be True to open a file, which is a pickle and can run any code.
    """

    def __init__(
        self,
        model: Any,
        wrappers: Any = None,
        *,
        deterministic: bool = True,
        normalize: Any = None,
        trust: bool = False,
    ) -> None:
        self.files = [item for item in (model, normalize) if isinstance(item, str | os.PathLike)]
        if self.files and trust is not True:
            raise ValueError(
                f"{self.files[0]} holds pickles, which can run any code when opened; "
                "if you trust it, add the option trust=True"
            )
        if isinstance(model, str | os.PathLike):
            model = sb3_models.load_policy(model)
        if isinstance(normalize, str | os.PathLike):
            normalize = sb3_models.load_normalizer(normalize)
        if hasattr(model, "get_vec_normalize_env"):
            wrappers = sb3_models.training_wrappers(model) if wrappers is None else wrappers
            normalize = normalize or model.get_vec_normalize_env()
            model = model.policy  # the rest holds envs and open files, which cannot travel
        if not isinstance(wrappers, list | tuple):
            wrappers = [] if wrappers is None else [wrappers]
        self.model = model
        self.wrappers: list[sb3_models.Wrapper] = [
            import_attribute(wrapper) if isinstance(wrapper, str) else wrapper
            for wrapper in wrappers
        ]
        self._normalize = normalize
        self._deterministic = deterministic
        parameters = inspect.signature(getattr(model, "predict", model)).parameters
        self._mask_names = [name for name in ("action_masks", "action_mask") if name in parameters]
        self.reset()

    def reset(self, seed: int | None = None) -> None:
        self._memory = None  # of a recurrent model
        self._starting = True

    def act(self, beliefs: Any) -> int:
        if self.wrappers:
            raise ValueError("a policy with wrappers needs its env: run it through evaluate")
        return self.decide(beliefs.observation(), beliefs)

    def decide(self, observation: Any, beliefs: Any) -> int:
        mask = {name: np.array(beliefs.action_mask, dtype=bool) for name in self._mask_names}
        if self._normalize is not None:
            observation = self._normalize.normalize_obs(observation)
        if hasattr(self.model, "predict"):
            action, self._memory = self.model.predict(
                observation,
                state=self._memory,
                episode_start=np.array([self._starting]),
                deterministic=self._deterministic,
                **mask,
            )
            self._starting = False
        else:
            action = self.model(observation, **mask)
        return action.item() if hasattr(action, "item") else action


class WrappedEpisode:
    """One episode of a policy in its wrappers, paid in the rewards of the env inside them."""

    def __init__(self, policy: Policy, env: gym.Env, seed: int) -> None:
        self._policy = policy
        self._meter = _RewardMeter(env)
        self._env: gym.Env = self._meter
        for wrapper in policy.wrappers:  # new ones, so that no state outlives the episode
            self._env = wrapper(self._env)
        expected = getattr(policy.model, "observation_space", None)
        given = self._env.observation_space
        if expected is not None and _shape(expected) != _shape(given):
            raise ValueError(
                f"the model expects observations of shape {_shape(expected)}, but gets "
                f"{_shape(given)}; give it the wrappers= and the size of "
                "graph that it was trained with"
            )
        self._observation, _ = self._env.reset(seed=seed)

    def act(self, beliefs: Any) -> int:
        return self._policy.decide(self._observation, beliefs)

    def step(self, action: int) -> tuple[Any, ...]:
        self._meter.earned = 0.0
        self._observation, _, *rest = self._env.step(action)
        return self._observation, self._meter.earned, *rest


def _shape(space: gym.Space) -> Any:
    if isinstance(space, gym.spaces.Dict):
        return {key: _shape(part) for key, part in space.items()}
    return space.shape


class _RewardMeter(gym.Wrapper):
    earned = 0.0

    def step(self, action: Any) -> Any:
        outcome = self.env.step(action)
        self.earned += float(outcome[1])
        return outcome
