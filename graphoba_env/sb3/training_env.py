"""Making the wrappers of a model's training env again, to put them on another env."""

from __future__ import annotations

import functools
import inspect
import pkgutil
from collections.abc import Callable
from typing import TYPE_CHECKING

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import WrapperSpec
from gymnasium.vector import VectorEnv, VectorWrapper

from ..envs.actor import EnvWrapper

if TYPE_CHECKING:
    from stable_baselines3.common.vec_env import VecEnv

# These leave observations and actions as they are, but for VecNormalize, which `Policy` applies.
_NEED_NO_COPY = {
    *("Monitor", "RecordEpisodeStatistics", "RecordVideo", "NormalizeReward"),
    *("VecMonitor", "VecCheckNan", "VecVideoRecorder", "VecNormalize"),
}
_HOLD_WHAT_THEY_LEARNED = {"NormalizeObservation"}


def training_wrappers(env: VecEnv) -> list[EnvWrapper]:
    """List an env's wrappers, innermost first.

    Leaving one out would silently weaken a model, so one that cannot be made again raises.
    """
    while hasattr(env, "venv"):
        if type(env).__name__ not in _NEED_NO_COPY:
            raise _refusal(type(env).__name__)
        env = env.venv
    if isinstance(native := getattr(env, "env", None), VectorEnv):
        return _of_vector_env(native)
    # The wrapper or env whose masks the model was given.
    masks = env.get_attr("action_masks", [0])[0] if env.has_attr("action_masks") else None
    masker = getattr(masks, "__self__", None)
    spec = env.get_attr("spec", [0])[0]
    if spec is None:  # made without gym.make, so that nothing lists its wrappers
        for kind in (gym.ObservationWrapper, gym.ActionWrapper):
            if env.env_is_wrapped(kind, [0])[0]:
                raise _refusal(kind.__name__)
        return [_rebuilt_masker(masker)] if isinstance(masker, gym.Wrapper) else []
    wrappers = []
    for wrapper in reversed(spec.additional_wrappers):
        if wrapper.name == "ActionMasker":
            while isinstance(masker, gym.Wrapper) and type(masker).__name__ != wrapper.name:
                masker = masker.env
            wrappers.append(_rebuilt_masker(masker))
            masker = getattr(masker, "env", None)
        elif wrapper.name not in _NEED_NO_COPY:
            wrappers.append(_rebuilt(wrapper))
    return wrappers[::-1]


def _of_vector_env(env: VectorEnv) -> list[EnvWrapper]:
    if not isinstance(env, VectorWrapper):
        return []
    if type(env).__name__ in _NEED_NO_COPY:
        return _of_vector_env(env.env)
    if not hasattr(env, "single_wrapper"):
        raise _refusal(type(env).__name__)
    return [*_of_vector_env(env.env), env.single_wrapper]


def _rebuilt(wrapper: WrapperSpec) -> EnvWrapper:
    try:
        kind = pkgutil.resolve_name(wrapper.entry_point)
    except (ImportError, AttributeError):
        raise _refusal(wrapper.name) from None
    if len(inspect.signature(kind.__init__).parameters) == len(("self", "env")):
        return kind
    if wrapper.kwargs is None or wrapper.name in _HOLD_WHAT_THEY_LEARNED:
        raise _refusal(wrapper.name)
    return functools.partial(kind, **wrapper.kwargs)


def _rebuilt_masker(masker: object) -> EnvWrapper:
    """Make sb3-contrib's `ActionMasker` again, which records no arguments."""
    function = getattr(masker, "_action_mask_fn", None)
    if function is None:
        raise _refusal(type(masker).__name__)
    if isinstance(getattr(function, "__self__", None), gym.Env):  # a method of the training env
        function = functools.partial(_call_method, function.__name__)
    kind: Callable[..., gym.Env] = type(masker)  # type: ignore[assignment]
    return functools.partial(kind, action_mask_fn=function)


def _call_method(name: str, env: gym.Env) -> np.ndarray:
    return env.get_wrapper_attr(name)()


def _refusal(name: str) -> ValueError:
    return ValueError(
        f"the model was trained in the wrapper {name}, which cannot be made again from what it "
        "records; pass Policy(model, wrappers=[...]) with the wrappers that it needs"
    )
