"""Finding and making the env that agents are to play."""

from collections.abc import Mapping
from typing import Any, cast

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec

from ..envs.env import GraphOBAEnv
from .options import import_attribute


def find_env(env_id: str) -> EnvSpec:
    """Look up an env's spec, which unlike its id means the same in every process."""
    if not isinstance(env_id, str):
        raise ValueError(
            f"env must be an id such as 'GraphOBA-v0', with its options as keywords, got {env_id!r}"
        )
    module, _, name = env_id.rpartition(":")
    if module:
        import_attribute(module)
    if name not in gym.registry:
        known = ", ".join(name for name in gym.registry if name.startswith("GraphOBA"))
        raise ValueError(f"unknown env {name!r}; known: {known}")
    return gym.registry[name]


def make_env(spec: EnvSpec, options: Mapping[str, Any]) -> gym.Env:
    """Make an env with no wrappers but those that its spec adds."""
    if isinstance(model := options.get("inference"), str) and ":" in model:
        options = {**options, "inference": import_attribute(model)}
    if "max_episode_steps" in options:
        raise ValueError("every episode is played to its end: set budget, not max_episode_steps")
    try:
        env = gym.make(spec, disable_env_checker=True, **options)
    except TypeError as error:  # Gymnasium appends every argument, however large
        cause = str(error).partition(" was raised from")[0]
        raise ValueError(f"{spec.id} cannot take the options {list(options)}: {cause}") from error
    if not hasattr(env.unwrapped, "score"):
        raise ValueError(f"{spec.id} is not a GraphOBA env: it has no beliefs to score")
    return env if spec.additional_wrappers else env.unwrapped


def core_of(env: gym.Env) -> GraphOBAEnv:
    """Return the env inside the wrappers of one that `make_env` made."""
    return cast(GraphOBAEnv, env.unwrapped)
