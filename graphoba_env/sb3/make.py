"""Makes vector envs for Stable-Baselines3."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import gymnasium as gym
from gymnasium.vector import VectorEnv

if TYPE_CHECKING:
    from stable_baselines3.common.vec_env import VecEnv


def make_sb3_vec_env(
    env_id: str = "GraphOBA-v0",
    n_envs: int = 8,
    *,
    seed: int | None = None,
    wrappers: Sequence[Callable[[VectorEnv], VectorEnv]] = (),
    **options: Any,
) -> VecEnv:
    """`n_envs` monitored copies of an env, inside Gymnasium vector `wrappers`."""
    # Not at the top: without the extra, `help(graphoba_env)` must still work.
    try:
        from stable_baselines3.common.vec_env import VecMonitor
    except ImportError as error:
        raise ImportError('this needs Stable-Baselines3: install the extra "rl"') from error
    from .vec_env import SB3VecEnv

    options.pop("autoreset_mode", None)  # a VecEnv resets itself, and "SameStep" would do it twice
    env = gym.make_vec(env_id, n_envs, **options)
    for wrapper in wrappers:
        env = wrapper(env)
    vec_env = SB3VecEnv(env)
    if seed is not None:
        vec_env.seed(seed)
    return VecMonitor(vec_env)
