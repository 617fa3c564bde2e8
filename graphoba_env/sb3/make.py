"""Making vector envs for Stable-Baselines3."""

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
    """Make the native vector env as a monitored Stable-Baselines3 `VecEnv`.

    Args:
        env_id: A registered id.
        n_envs: The number of copies.
        seed: The first copy's seed; the next has `seed + 1`, and so on.
        wrappers: Gymnasium vector wrappers, innermost first. If one has `action_masks()`,
            MaskablePPO gets its masks.
        **options: Options of the env.

    Returns:
        A `VecEnv` inside `VecMonitor`. A copy that ends is reset at once.

    Raises:
        ImportError: Stable-Baselines3 is not installed.

    Examples:
        >>> import graphoba_env as oba
        >>> oba.make_sb3_vec_env("GraphOBA-Random-v0", 4, seed=0, n_vertices=30).reset().shape
        (4, 30, 2)
    """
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
