"""Taking a Stable-Baselines3 model apart. Only `Policy` calls the loaders, once trusted."""

import functools
import inspect
import os
import pickle
import pkgutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import WrapperSpec

Wrapper = Callable[[gym.Env], gym.Env]

# These leave observations and actions as they are, but for VecNormalize, which `Policy` applies.
_NEED_NO_COPY = {
    *("Monitor", "RecordEpisodeStatistics", "RecordVideo", "ActionMasker", "NormalizeReward"),
    *("VecMonitor", "VecCheckNan", "VecVideoRecorder", "VecNormalize"),
}
_HOLD_WHAT_THEY_LEARNED = {"NormalizeObservation"}


def load_policy(path: str | os.PathLike[str]) -> Any:
    """The policy in a model's zip, whichever algorithm trained it."""
    try:
        from stable_baselines3.common.save_util import load_from_zip_file
    except ImportError as error:
        raise ImportError(f"a saved model needs `pip install stable-baselines3`: {error}") from None
    if not Path(path).is_file() and not Path(f"{path}.zip").is_file():
        raise FileNotFoundError(f"there is no model at {path}")
    data, weights, _ = load_from_zip_file(Path(path), device="cpu")
    if not data or "policy_class" not in data or "policy" not in weights:
        raise ValueError(f"{path} holds no Stable-Baselines3 policy whose class can be imported")
    policy = data["policy_class"](
        data["observation_space"], data["action_space"], lambda _: 0.0, **data["policy_kwargs"]
    )
    policy.load_state_dict(weights["policy"])
    return policy


def load_normalizer(path: str | os.PathLike[str]) -> Any:
    return pickle.loads(Path(path).read_bytes())


def training_wrappers(model: Any) -> list[Wrapper]:
    """The wrappers of a model's training env, innermost first, to be put on another env.

    Leaving one out would silently weaken the model, so one that cannot be made again raises.
    """
    env = model.get_env()
    if env is None:
        return []
    while hasattr(env, "venv"):
        if type(env).__name__ not in _NEED_NO_COPY:
            raise _refusal(type(env).__name__)
        env = env.venv
    if isinstance(getattr(env, "env", None), gym.vector.VectorEnv):
        return _of_vector_env(env.env)
    spec = env.get_attr("spec", [0])[0]
    if spec is None:  # made without gym.make, so that nothing lists its wrappers
        for kind in (gym.ObservationWrapper, gym.ActionWrapper):
            if env.env_is_wrapped(kind, [0])[0]:
                raise _refusal(kind.__name__)
        return []
    return [_rebuilt(w) for w in spec.additional_wrappers if w.name not in _NEED_NO_COPY]


def _of_vector_env(env: Any) -> list[Wrapper]:
    if not isinstance(env, gym.vector.VectorWrapper):
        return []
    if type(env).__name__ in _NEED_NO_COPY:
        return _of_vector_env(env.env)
    if not hasattr(env, "single_wrapper"):
        raise _refusal(type(env).__name__)
    return [*_of_vector_env(env.env), env.single_wrapper]


def _rebuilt(wrapper: WrapperSpec) -> Wrapper:
    try:
        kind = pkgutil.resolve_name(wrapper.entry_point)
    except (ImportError, AttributeError):
        raise _refusal(wrapper.name) from None
    if len(inspect.signature(kind.__init__).parameters) == len(("self", "env")):
        return kind
    if wrapper.kwargs is None or wrapper.name in _HOLD_WHAT_THEY_LEARNED:
        raise _refusal(wrapper.name)
    return functools.partial(kind, **wrapper.kwargs)


def _refusal(name: str) -> ValueError:
    return ValueError(
        f"the model was trained in the wrapper {name}, which cannot be made again from what it "
        "records; pass Policy(model, wrappers=[...]) with the wrappers that it needs"
    )
