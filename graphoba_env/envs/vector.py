"""The native vector env behind `gym.make_vec`."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from .. import checks
from ..inference import Beliefs
from ..limits import check_limit
from .batch import Batch, Outcome, new_outcome
from .env import NO_LABEL, GraphOBAEnv


class GraphOBAVectorEnv(gym.vector.VectorEnv):
    """Copies of `GraphOBAEnv`, which give its trajectories seed for seed.

    All have the same budget, so they start and end together. "bp" and "independent" are
    stepped in one threaded kernel call, and other belief models in a loop.

    Args:
        autoreset_mode: Gymnasium's "NextStep", "SameStep" or "Disabled".
        options: those of `GraphOBAEnv`.
    """

    metadata = {**GraphOBAEnv.metadata, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        self.envs: list[GraphOBAEnv] = []  # Gymnasium closes even an env that was refused
        self.num_envs = num_envs = checks.whole_number("num_envs", num_envs)
        check_limit("copies", num_envs)
        modes = [mode.value for mode in AutoresetMode]
        mode = getattr(autoreset_mode, "value", autoreset_mode)
        self.autoreset_mode = AutoresetMode(checks.one_of("autoreset_mode", mode, modes))
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        first = GraphOBAEnv(**options)
        graph = first.problem.graph
        size = graph.n_classes * (graph.n_edges + first.beliefs.n_actions)
        check_limit("copies × classes × (vertices + edges)", num_envs * size)
        # The space's bounds are larger than an observation, so the copies share it.
        shared = {id(first.observation_space): first.observation_space}
        self.envs = [first, *(deepcopy(first, shared.copy()) for _ in range(num_envs - 1))]
        for env in self.envs:
            env.new_luck = first.new_luck
        self.render_mode, self.budget = first.render_mode, first.budget
        self.single_observation_space = first.observation_space
        self.single_action_space = first.action_space
        self.observation_space = batch_space(first.observation_space, num_envs)
        self.action_space = batch_space(first.action_space, num_envs)
        # A wrapper that reads the beliefs gets its last look at an episode here.
        self.before_autoreset: list[Callable[[], None]] = []
        self._all = np.ones(num_envs, bool)
        self._batch: Batch | None = None
        self._in_kernel = False
        self._last_actions: np.ndarray | None = None
        self._steps_left: int | None = None

    @property
    def beliefs(self) -> list[Beliefs]:
        """Each copy's live beliefs."""
        return [env.beliefs for env in self.envs]

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """One seed s gives the copies s, s + 1 and so on."""
        options = dict(options or {})
        if not np.all(options.pop("reset_mask", True)) or options:
            raise ValueError("reset takes no options, and resets all copies: they end together")
        if seed is None:
            seed = [None] * self.num_envs
        elif not isinstance(seed, Sequence | np.ndarray):
            super().reset(seed=int(seed))
            seed = range(seed, seed + self.num_envs)
        if len(seed) != self.num_envs:
            raise ValueError(f"seed must be one number or {self.num_envs}, got {len(seed)}")
        for env, its_seed in zip(self.envs, seed, strict=True):
            env.start_episode(None if its_seed is None else int(its_seed))
        outcome = self._new_outcome()
        # On one fixed problem, every copy starts alike.
        alike = self.envs[0].source.is_fixed
        for index, env in [(slice(None), self.envs[0])] if alike else enumerate(self.envs):
            outcome.observations[index] = env.beliefs.observation()
            outcome.masks[index] = env.beliefs.tally.mask
            outcome.converged[index] = env.beliefs.converged
        outcome.labels[:] = NO_LABEL
        self._steps_left, self._last_actions = self.budget, None
        return outcome.observations, self._info(outcome, np.zeros(self.num_envs, bool))

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict]:
        n = self.num_envs
        if self._steps_left == 0 and self.autoreset_mode == AutoresetMode.NEXT_STEP:
            observations, info = self.reset()
            return observations, np.zeros(n), np.zeros(n, bool), np.zeros(n, bool), info
        if not self._steps_left:
            raise gym.error.ResetNeeded("step was called with no episode running: call reset")
        if np.shape(actions) != (n,):
            raise ValueError(f"actions must have shape ({n},), got {np.shape(actions)}")
        actions = self.envs[0].beliefs.checked_actions(actions)

        outcome, self._last_actions = self._new_outcome(), actions
        if self._batch is None or self.envs[0].new_luck[0]:
            self._follow_copies()
        if self._batch and self._in_kernel:
            self._batch.step(self._last_actions, outcome)
        else:
            self._step_in_loop(actions, outcome)
        self._steps_left -= 1
        observations, info = outcome.observations, self._info(outcome, outcome.labels == NO_LABEL)
        terminated = np.zeros(n, bool) if self._steps_left else np.ones(n, bool)
        if self._steps_left == 0 and self.autoreset_mode == AutoresetMode.SAME_STEP:
            final = {"final_obs": np.fromiter(observations, object, n), "final_info": info}
            for callback in self.before_autoreset:
                callback()
            observations, info = self.reset()
            info |= self._for_all(final)
        return observations, outcome.rewards, terminated, np.zeros(n, bool), info

    def action_masks(self) -> np.ndarray:
        return np.array([env.beliefs.tally.mask for env in self.envs], dtype=bool)

    def score(self) -> dict[str, np.ndarray]:
        """Each copy's `GraphOBAEnv.score`."""
        scores = [env.score() for env in self.envs]
        return {name: np.array([score[name] for score in scores]) for name in scores[0]}

    def render(self) -> tuple[Any, ...]:
        if self._last_actions is not None:
            for env, action in zip(self.envs, self._last_actions.tolist(), strict=True):
                env.last_action = action
        return tuple(env.render() for env in self.envs)

    def close_extras(self, **kwargs: Any) -> None:
        for env in self.envs:
            env.close()

    def __getstate__(self) -> dict[str, Any]:
        # A batch holds the addresses of this object's arrays.
        return self.__dict__ | {"_batch": None}

    def _follow_copies(self) -> None:
        if any(env.beliefs.steps_left != self._steps_left for env in self.envs):
            raise gym.error.ResetNeeded("a copy was reset or stepped alone: reset the vector env")
        self._batch = self._batch or Batch(self.envs)
        self._in_kernel = self._batch.refresh()
        self.envs[0].new_luck[0] = False

    def _step_in_loop(self, actions: np.ndarray, outcome: Outcome) -> None:
        for index, (env, action) in enumerate(zip(self.envs, actions.tolist(), strict=True)):
            outcome.observations[index], outcome.rewards[index], _, _, info = env.step(action)
            outcome.masks[index], outcome.labels[index] = info["action_mask"], info["label"]
            outcome.converged[index] = info["converged"]

    def _new_outcome(self) -> Outcome:
        beliefs = self.envs[0].beliefs
        return new_outcome(self.num_envs, beliefs.tally.counts.shape, beliefs.n_actions)

    def _info(self, outcome: Outcome, invalid: np.ndarray) -> dict[str, Any]:
        return self._for_all(
            {
                "label": outcome.labels,
                "invalid_action": invalid,
                "converged": outcome.converged,
                "action_mask": outcome.masks,
            }
        )

    def _for_all(self, info: dict[str, Any]) -> dict[str, Any]:
        """Add Gymnasium's flags that say which copies have each key."""
        return info | {"_" + key: self._all.copy() for key in info}
