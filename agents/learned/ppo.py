"""MaskablePPO, set up for `MaskableVertexPolicy` on the native vector env."""

from collections import deque
from collections.abc import Mapping
from importlib import import_module
from typing import Any, cast

import gymnasium as gym
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import ConstantSchedule

from graphoba_env import FeatureObservation, checks, make_sb3_vec_env

from .policy import MaskableVertexPolicy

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
# Rows of features that a rollout and a minibatch may hold: about 270 MB and 14 MB.
ROLLOUT_ROWS, BATCH_ROWS = 2_000_000, 100_000
MAX_VERTICES = 100_000


def checked_settings(given: Mapping[str, Any]) -> dict[str, Any]:
    """PPO's settings: the defaults, with those `given` in their place."""
    settings: dict[str, Any] = dict(DEFAULTS)
    for name, value in given.items():
        if checks.one_of("PPO setting", name, DEFAULTS) in ("n_epochs", "batch_size"):
            settings[name] = checks.whole_number(name, value, least=1 + (name == "batch_size"))
        elif name in ("learning_rate", "clip_range"):
            settings[name] = checks.positive_number(name, value)
        else:
            settings[name] = checks.numbers(name, value, 0, 1).item()
    return settings


class _LevelledBuffer(MaskableRolloutBuffer):
    """The copies are at the same step, and the first labels earn many times more than the last.
    Standardising across copies keeps their noise from drowning the rest of the episode."""

    def compute_returns_and_advantage(self, last_values: torch.Tensor, dones: np.ndarray) -> None:
        super().compute_returns_and_advantage(last_values, dones)
        self.advantages -= self.advantages.mean(axis=1, keepdims=True)
        self.advantages /= self.advantages.std(axis=1, keepdims=True) + 1e-3


def new_model(
    env_id: str, env_options: Mapping[str, Any], settings: Mapping[str, Any], seed: int, device: str
) -> MaskablePPO:
    """An untrained model, whose copies of the env get the seeds `seed`, `seed` + 1 and so on."""
    n_vertices, budget = _size(env_id, env_options)
    n_steps = min(budget, MAX_STEPS)
    n_copies = int(np.clip(ROLLOUT_ROWS // (n_steps * n_vertices), MIN_COPIES, MAX_COPIES))
    n_steps = min(n_steps, ROLLOUT_ROWS // (n_copies * n_vertices))
    largest = max(2, min(settings["batch_size"], BATCH_ROWS // n_vertices))
    batch_size = next(size for size in range(largest, 1, -1) if n_steps * n_copies % size == 0)
    wrappers: list[Any] = [FeatureObservation]
    env = make_sb3_vec_env(env_id, n_copies, wrappers=wrappers, **env_options)
    model = MaskablePPO(
        MaskableVertexPolicy,
        env,
        n_steps=n_steps,
        **{**settings, "batch_size": batch_size},
        normalize_advantage=False,
        # The actor and the critic share no weights: the critic's large errors must not scale both.
        max_grad_norm=np.inf,
        rollout_buffer_class=_LevelledBuffer,
        seed=seed,
        device=_checked_device(device),
    )
    model.set_logger(Logger(None, []))
    return model


def update(model: MaskablePPO, learning_rate: float) -> float | None:
    """Play one rollout and learn from it. Return the mean return of the episodes that ended."""
    model.lr_schedule = ConstantSchedule(learning_rate)
    model.ep_info_buffer, model.ep_success_buffer = deque(), deque()
    try:
        model.learn(model.n_steps * model.n_envs, reset_num_timesteps=False)
    finally:  # torch may notice first, and only print the NaNs
        if not all(weights.isfinite().all() for weights in model.policy.parameters()):
            raise ValueError("training diverged: start again with a lower learning_rate") from None
    returns = [episode["r"] for episode in model.ep_info_buffer]
    return round(float(np.mean(returns)), 4) if returns else None


def policy_of(model: MaskablePPO) -> MaskableVertexPolicy:
    return cast(MaskableVertexPolicy, model.policy)


def arrays_of(model: MaskablePPO) -> dict[str, np.ndarray]:
    """The weights and Adam's moments, by name."""
    tensors = {}
    for name, weights in model.policy.named_parameters():
        tensors[name] = weights
        moments = model.policy.optimizer.state.get(weights, {})
        tensors |= {f"{name}:{kind}": moments[kind] for kind in moments}
    return {name: tensor.numpy(force=True) for name, tensor in tensors.items()}


def restore(model: MaskablePPO, arrays: Mapping[str, np.ndarray], steps_done: int) -> None:
    """The reverse of `arrays_of`."""
    tensors = {name: torch.as_tensor(array) for name, array in arrays.items()}
    adam = model.policy.optimizer.state_dict()
    places = {name: place for place, (name, _) in enumerate(model.policy.named_parameters())}
    for key in [key for key in tensors if ":" in key]:
        name, kind = key.split(":")
        adam["state"].setdefault(places[name], {})[kind] = tensors.pop(key)
    model.policy.load_state_dict(tensors)
    model.policy.optimizer.load_state_dict(adam)
    model.num_timesteps = steps_done


def _checked_device(name: str) -> str:
    """SB3 would turn an absent GPU into the CPU without a word."""
    try:
        if name != "auto":
            torch.zeros(1, device=name).cpu()
    except (AssertionError, ImportError, RuntimeError) as error:
        raise ValueError(f"device {name!r} cannot be used: {str(error).splitlines()[0]}") from None
    return name


def _size(env_id: str, env_options: Mapping[str, Any]) -> tuple[int, int]:
    """The env's vertices and budget."""
    module, _, name = env_id.rpartition(":")
    if module:
        import_module(module)
    ours = [key for key, spec in gym.registry.items() if "GraphOBA" in str(spec.vector_entry_point)]
    env: Any = gym.make(checks.one_of("env", name, ours), **env_options).unwrapped
    beliefs = env.beliefs
    if beliefs.graph.n_vertices > MAX_VERTICES:
        raise ValueError(
            f"vertices: {beliefs.graph.n_vertices:,} is over training's limit of "
            f"{MAX_VERTICES:,}; an agent trained on small graphs runs at any size"
        )
    return beliefs.graph.n_vertices, beliefs.budget
