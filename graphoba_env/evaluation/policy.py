"""Agents that act on the observation: plain functions and Stable-Baselines3 models."""

import inspect
import os
from collections.abc import Callable, Sequence
from typing import Any, Protocol, SupportsFloat

import gymnasium as gym
import numpy as np

from ..envs.actor import EnvWrapper
from ..inference import Beliefs
from ..io.files import FilePath
from ..sb3.models import Normalizer, unpack
from .options import import_attribute

Observation = np.ndarray | dict[str, np.ndarray]


class Predicts(Protocol):
    """A model with Stable-Baselines3's `predict`."""

    def predict(self, observation: Any, /, *args: Any, **kwargs: Any) -> tuple[Any, Any]:
        """Return an action and the model's next state."""


class Policy:
    """An agent made of a function of the observation, or of a model with SB3's `predict`.

    Either gets the mask too, if it has a parameter `action_masks` or `action_mask`. That is the
    mask of the outermost wrapper that has one, and otherwise the env's.

    Args:
        model: The function, the model, or the path of a model's zip.
        wrappers: What the env must be wrapped in, innermost first. Each takes an env and returns
            one, or is named as `"module:attribute"`. By default, those of a model's training env.
        deterministic: Passed to `predict`.
        normalize: A `VecNormalize` or its file. By default, that of a model's training env.
        trust: Must be True to open a file, which is a pickle and can run any code.

    Raises:
        ValueError: A file is not trusted, or a wrapper of the training env cannot be made again.

    Examples:
        >>> import graphoba_env as oba
        >>> policy = oba.Policy(lambda table: table[:, 2].argmax(), [oba.FeatureObservation])
        >>> oba.evaluate({"mine": policy}, seeds=2, budget=5).finished_seeds("mine")
        [0, 1]
    """

    def __init__(
        self,
        model: Callable[..., Any] | Predicts | FilePath,
        wrappers: Sequence[EnvWrapper | str] | EnvWrapper | str | None = None,
        *,
        deterministic: bool = True,
        normalize: Normalizer | FilePath | None = None,
        trust: bool = False,
    ) -> None:
        self.files = [item for item in (model, normalize) if isinstance(item, str | os.PathLike)]
        parts = unpack(model, normalize, wrappers is None, trust)
        self.model, self._normalizer = parts.policy, parts.normalizer
        self.trained_with = belief_settings(parts.beliefs) if parts.beliefs else {}
        if isinstance(wrappers, str) or callable(wrappers):
            wrappers = [wrappers]
        self.wrappers: list[EnvWrapper] = [
            import_attribute(wrapper) if isinstance(wrapper, str) else wrapper
            for wrapper in (parts.wrappers if wrappers is None else wrappers)
        ]
        self._deterministic = deterministic
        parameters = inspect.signature(getattr(self.model, "predict", self.model)).parameters
        self._mask_names = [name for name in ("action_masks", "action_mask") if name in parameters]
        self.reset()

    def reset(self, seed: int | None = None) -> None:
        """Start another episode, which clears the memory of a recurrent model."""
        self._memory = None
        self._starting = True

    def act(self, beliefs: Beliefs) -> int:
        """Return the action for the plain observation of these beliefs."""
        if self.wrappers:
            raise ValueError("a policy with wrappers needs its env: run it through evaluate")
        return self.decide(beliefs.observation(), lambda: beliefs.action_mask)

    def decide(self, observation: Observation, masks: Callable[[], np.ndarray]) -> int:
        """Return the action for an observation. `masks` is called if the model takes a mask."""
        mask = {name: np.array(masks(), dtype=bool) for name in self._mask_names}
        if self._normalizer is not None:
            observation = self._normalizer.normalize_obs(observation)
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


def belief_settings(beliefs: Beliefs) -> dict[str, object]:
    """Describe what gives an observation its meaning, by the names of the env's options."""
    return {
        "inference": type(beliefs),
        "features": beliefs.graph.features is not None,
        "evidence": getattr(beliefs, "evidence", None),
    }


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
        if self._meter.seeds != [seed]:
            raise ValueError("a wrapper must reset the env once, with the seed that it is given")
        self._masks = self._env.get_wrapper_attr("action_masks")

    def act(self, beliefs: Beliefs) -> int:
        """Return the policy's action for the latest observation."""
        return self._policy.decide(self._observation, self._masks)

    def step(self, action: int) -> tuple[Observation, float]:
        """Take an action, and return the wrapped observation and the env's own reward."""
        self._meter.reward = 0.0
        self._observation, *_ = self._env.step(action)
        return self._observation, self._meter.reward


def _shape(space: gym.Space) -> object:
    if isinstance(space, gym.spaces.Dict):
        return {key: _shape(part) for key, part in space.items()}
    return space.shape


class _RewardMeter(gym.Wrapper):
    def __init__(self, env: gym.Env) -> None:
        super().__init__(env)
        self.reward = 0.0
        self.seeds: list[int | None] = []

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        self.seeds.append(seed)
        return self.env.reset(seed=seed, options=options)

    def step(self, action: int) -> tuple[Observation, SupportsFloat, bool, bool, dict[str, Any]]:
        outcome = self.env.step(action)
        self.reward += float(outcome[1])
        return outcome
