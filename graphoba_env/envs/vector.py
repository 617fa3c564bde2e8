"""The native vector env behind `gym.make_vec`."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import cached_property
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from .. import checks
from ..inference import Beliefs
from ..limits import check_limit, check_memory
from .batch import Batch
from .env import GraphOBAEnv
from .outcome import IDLE, StepArrays, new_outcome

if TYPE_CHECKING:
    from .auto_batch import AutoBatch

# Gymnasium's own type for options and infos, whose values differ from key to key.
Keywords = dict[str, Any]
# Beyond a copy's own arrays: its Python objects, the bounds and two steps' worth of an entry of its
# observation, and for each vertex and edge, a problem and a network of its own.
BYTES_A_COPY, BYTES_AN_ENTRY, BYTES_TO_DRAW = 20_000, 20, 70


class GraphOBAVectorEnv(gym.vector.VectorEnv):
    """Copies of `GraphOBAEnv`, which give its trajectories seed for seed.

    With "bp" or "independent", and without prices or rounds, one threaded kernel call steps all
    copies. With "auto" on up to 320 vertices, threads share the fits. Otherwise the copies are
    stepped in turn. With prices, copies can end at different steps.

    Args:
        num_envs: The number of copies.
        autoreset_mode: Gymnasium's "NextStep", "SameStep" or "Disabled".
        **options: Those of `GraphOBAEnv`. With `render_mode="human"`, the first copy is shown.

    Attributes:
        envs: The copies.

    Raises:
        ValueError: An option is wrong, or the copies together are over a limit of size.

    Examples:
        >>> import gymnasium as gym
        >>> envs = gym.make_vec("graphoba_env:GraphOBA-v0", num_envs=4)
        >>> observations, info = envs.reset(seed=0)
        >>> observations, rewards, terminated, truncated, info = envs.step([0, 1, 2, 3])
        >>> observations.shape, rewards.shape
        ((4, 200, 2), (4,))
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
        self.render_mode, self.budget = first.render_mode, first.budget
        if self.render_mode == "human":  # a copy would draw by itself only if stepped in turn
            first.render_mode = None
        self.envs = _copies_of(first, num_envs)
        for env in self.envs:
            env.new_luck = first.new_luck
        self.single_observation_space = first.observation_space
        self.single_action_space = first.action_space
        self.observation_space = batch_space(first.observation_space, num_envs)
        self.action_space = batch_space(first.action_space, num_envs)
        # A wrapper that reads the beliefs gets its last look at an episode here.
        self.before_autoreset: list[Callable[[], None]] = []
        self._sizes = num_envs, first.beliefs.counts.shape, first.beliefs.n_actions
        self._all = np.ones(num_envs, bool)
        self._is_auto = options.get("inference") == "auto"
        self._last_actions = np.full(num_envs, IDLE)
        self._started = False
        self._ended: np.ndarray | None = None  # which copies wait for a reset, if any do

    @property
    def beliefs(self) -> list[Beliefs]:
        """Each copy's live beliefs."""
        return [env.beliefs for env in self.envs]

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Keywords | None = None
    ) -> tuple[np.ndarray, Keywords]:
        """Start an episode in every copy, or in some.

        Args:
            seed: One for each copy, or one number s that gives them s, s + 1 and so on.
            options: May hold "reset_mask", a boolean array of the copies to reset.

        Returns:
            The observations of all copies, and the info of those that were reset.

        Raises:
            ValueError: There is another option, or the seeds or the mask have another length.
        """
        options = dict(options or {})
        chosen = np.asarray(options.pop("reset_mask", self._all))
        if options:
            raise ValueError(f"reset takes no option but reset_mask, got {options!r}")
        if chosen.shape != self._all.shape or chosen.dtype != bool:
            raise ValueError(f"reset_mask must hold {self.num_envs} booleans, got {chosen!r}")
        if not (self._started or chosen.all()):
            raise gym.error.ResetNeeded("the first reset must be of all copies")
        if seed is None:
            seed = [None] * self.num_envs
        elif not isinstance(seed, Sequence | np.ndarray):
            super().reset(seed=int(seed))
            seed = range(seed, seed + self.num_envs)
        if len(seed) != self.num_envs:
            raise ValueError(f"seed must be one number or {self.num_envs}, got {len(seed)}")
        seeds = [None if its_seed is None else int(its_seed) for its_seed in seed]
        self._batch.restart({index: seeds[index] for index in chosen.nonzero()[0].tolist()})
        self._started = True
        outcome = self._advance(np.full(self.num_envs, IDLE))
        return outcome.observations, self._info(outcome, chosen)

    def step(
        self, actions: ArrayLike
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, Keywords]:
        """Take an action in each copy.

        Args:
            actions: One for each copy. That of a copy which "NextStep" now resets is ignored.

        Returns:
            The observations, rewards, terminations, truncations and infos.

        Raises:
            ValueError: An action is outside the action space, or their number is wrong.
            gymnasium.error.ResetNeeded: A copy has no episode running.
        """
        n, ended = self.num_envs, self._ended
        if not self._started or (
            ended is not None and self.autoreset_mode != AutoresetMode.NEXT_STEP
        ):
            raise gym.error.ResetNeeded("step was called with no episode running: call reset")
        if ended is not None and ended.all():
            actions = np.zeros(n, np.int64)
        if (shape := np.asarray(actions).shape) != (n,):
            raise ValueError(f"actions must have shape ({n},), got {shape}")
        actions = self.envs[0].beliefs.checked_actions(actions)
        if ended is not None:
            self._restart(ended)
            actions[ended] = IDLE
        outcome = self._advance(actions)
        if self._ended is not None and self.autoreset_mode == AutoresetMode.SAME_STEP:
            observations, info = self._reset_at_once(outcome, self._ended)
        else:
            observations, info = outcome.observations, self._info(outcome, self._all)
        return observations, outcome.rewards, outcome.terminated, np.zeros(n, bool), info

    def action_masks(self) -> np.ndarray:
        """Return a boolean row for each copy, true where an action would bring a label."""
        return np.array([env.beliefs.action_mask for env in self.envs], dtype=bool)

    def score(self) -> dict[str, np.ndarray]:
        """Return each entry of `GraphOBAEnv.score`, as an array over the copies."""
        scores = [env.score() for env in self.envs]
        return {name: np.array([score[name] for score in scores]) for name in scores[0]}

    def render(self) -> tuple[Any, ...] | None:
        """Return each copy's picture or text. In the mode "human", show the first copy."""
        for env, action in zip(self.envs, self._last_actions.tolist(), strict=True):
            env.last_action = env.last_action if action == IDLE or not env.beliefs.step else action
        if self.render_mode != "human":
            return tuple(env.render() for env in self.envs)
        first = self.envs[0]
        first.render_mode = "human"
        try:
            return first.render()
        finally:
            first.render_mode = None

    def close_extras(self, **kwargs: object) -> None:
        """Close the copies."""
        for env in self.envs:
            env.close()

    def __getstate__(self) -> dict[str, object]:
        # A batch holds the addresses of this object's arrays.
        return {name: value for name, value in vars(self).items() if name != "_batch"}

    @cached_property
    def _batch(self) -> "Batch | AutoBatch":
        if self._is_auto and self.envs[0].beliefs.is_small:  # type: ignore[attr-defined]
            from .auto_batch import AutoBatch  # which loads SciPy

            return AutoBatch(self.envs)
        return Batch(self.envs)

    def _advance(self, actions: np.ndarray) -> StepArrays:
        """Step the copies whose action is not `IDLE`, and look at all."""
        outcome = new_outcome(*self._sizes)
        self._batch.step(actions, outcome)
        self._ended = outcome.terminated.copy() if np.count_nonzero(outcome.terminated) else None
        self._last_actions = actions
        if self.render_mode == "human":
            self.render()
        return outcome

    def _restart(self, chosen: np.ndarray) -> None:
        self._batch.restart(dict.fromkeys(chosen.nonzero()[0].tolist()))

    def _reset_at_once(self, last: StepArrays, ended: np.ndarray) -> tuple[np.ndarray, Keywords]:
        """Reset the copies that have just ended. Return the step's observations and info."""
        for callback in self.before_autoreset:
            callback()
        final = {"final_obs": np.full(self.num_envs, None), "final_info": self._info(last, ended)}
        for index in ended.nonzero()[0].tolist():
            final["final_obs"][index] = last.observations[index]  # type: ignore[index]
        self._restart(ended)
        now = self._advance(np.full(self.num_envs, IDLE))
        np.copyto(now.labels, last.labels, where=~ended)
        np.copyto(now.invalid, last.invalid, where=~ended)
        flags = {f"_{key}": ended.copy() for key in final}
        return now.observations, self._info(now, self._all) | final | flags

    def _info(self, outcome: StepArrays, present: np.ndarray) -> Keywords:
        columns: Sequence[np.ndarray] = (
            outcome.labels,
            outcome.invalid,
            outcome.converged,
            outcome.masks,
        )
        if present is not self._all:  # as in Gymnasium, the other copies' entries are 0
            columns = tuple((column.T * present).T for column in columns)
        return {
            "label": columns[0],
            "invalid_action": columns[1],
            "converged": columns[2],
            "action_mask": columns[3],
            # Gymnasium's flags say which copies have each key.
            "_label": present.copy(),
            "_invalid_action": present.copy(),
            "_converged": present.copy(),
            "_action_mask": present.copy(),
        }


def _copies_of(first: GraphOBAEnv, n_copies: int) -> list[GraphOBAEnv]:
    """Return `first` and its deep copies, or refuse once the first copy shows their size."""
    # The space's bounds are larger than an observation, so the copies share it.
    shared: dict[int, object] = {id(first.observation_space): first.observation_space}
    envs, copied = [first], shared.copy()
    if n_copies > 1:
        envs.append(deepcopy(first, copied))
        graph = first.problem.graph
        size = sum(value.nbytes for value in copied.values() if isinstance(value, np.ndarray))
        size += BYTES_A_COPY + BYTES_AN_ENTRY * first.beliefs.counts.size
        if not first.source.is_fixed:
            size += BYTES_TO_DRAW * (graph.n_vertices + graph.n_edges)
        check_memory(f"{n_copies:,} copies of {graph}", n_copies * size)
    return envs + [deepcopy(first, shared.copy()) for _ in range(n_copies - 2)]
