"""The methods of training, their settings, and the envs that they play."""

from collections.abc import Mapping
from importlib import import_module
from typing import cast

import gymnasium as gym
import numpy as np
from gymnasium.vector import VectorEnv

from graphoba_env import AutoBeliefs, FeatureObservation, GraphOBAEnv, checks

METHODS = ("ppo", "hindsight")
# λ = 1: the critic cannot see how many predictions are right. Where advantages lean on it, long
# runs learn to put off the best labels, which it counts as reward still to come.
DEFAULTS = {
    "learning_rate": 2e-3,
    "gamma": 0.85,
    "gae_lambda": 1.0,
    "ent_coef": 0.003,
    "clip_range": 0.2,
    "n_epochs": 1,
    "batch_size": 160,
}
MAX_COPIES, MIN_COPIES, MAX_STEPS = 64, 8, 50
# Rows of features that a rollout may score, which bounds the time between checkpoints.
ROLLOUT_ROWS = 2_000_000
MAX_VERTICES = 100_000


def checked_settings(given: Mapping[str, float]) -> dict[str, float]:
    """Return PPO's default settings, with those `given` in their place."""
    settings = dict(DEFAULTS)
    for name, value in given.items():
        if checks.one_of("PPO setting", name, DEFAULTS) in ("n_epochs", "batch_size"):
            settings[name] = checks.whole_number(name, value, least=1 + (name == "batch_size"))
        elif name in ("learning_rate", "clip_range"):
            settings[name] = checks.positive_number(name, value)
        else:
            settings[name] = checks.numbers(name, value, 0, 1).item()
    return settings


def default_method(env_id: str) -> str:
    """Return "hindsight" for an id whose own beliefs are `auto`, and else "ppo"."""
    is_auto = gym.spec(_checked_id(env_id)).kwargs.get("inference") == "auto"
    return "hindsight" if is_auto else "ppo"


def default_options(env_id: str, method: str) -> dict[str, object]:
    """Return the options of a new run. They name the belief model, for the agent's file."""
    if method == "hindsight":
        return {"inference": "auto"}
    own = gym.spec(_checked_id(env_id)).kwargs
    return {"reward": "accuracy"} | {key: own[key] for key in own.keys() & {"inference"}}


def _checked_id(env_id: str) -> str:
    module, _, name = env_id.rpartition(":")
    if module:
        import_module(module)
    ours = [key for key, spec in gym.registry.items() if "GraphOBA" in str(spec.vector_entry_point)]
    return checks.one_of("env", name, ours)


def single_env(env_id: str, options: Mapping[str, object]) -> GraphOBAEnv:
    """Return an env without wrappers, or refuse one that is too large to train on."""
    keywords: dict = dict(options)
    single = cast(GraphOBAEnv, gym.make(_checked_id(env_id), **keywords).unwrapped)
    n_vertices = single.beliefs.graph.n_vertices
    if n_vertices > MAX_VERTICES:
        raise ValueError(
            f"vertices: {n_vertices:,} is over training's limit of {MAX_VERTICES:,}; an agent "
            "trained on small graphs runs at any size"
        )
    return single


def hindsight_env(env_id: str, options: Mapping[str, object]) -> GraphOBAEnv:
    """Return the env that hindsight plays."""
    env = single_env(env_id, options)
    if not isinstance(env.beliefs, AutoBeliefs):
        raise ValueError("the method hindsight needs inference=auto; for other beliefs use ppo")
    return env


def training_env(env_id: str, options: Mapping[str, object]) -> tuple[VectorEnv, int]:
    """Return copies of an env that observe features, and the steps of each in one update."""
    name, single = _checked_id(env_id), single_env(env_id, options)
    keywords: dict = dict(options)
    n_vertices, n_steps = single.beliefs.graph.n_vertices, min(int(single.budget), MAX_STEPS)
    n_copies = int(np.clip(ROLLOUT_ROWS // (n_steps * n_vertices), MIN_COPIES, MAX_COPIES))
    copies = gym.make_vec(name, n_copies, **keywords, autoreset_mode="SameStep")
    n_steps = min(n_steps, ROLLOUT_ROWS // (n_copies * n_vertices))
    return cast(VectorEnv, FeatureObservation(copies)), n_steps
