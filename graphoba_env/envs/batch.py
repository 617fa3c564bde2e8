"""Steps many copies of the env in one threaded kernel call."""

import multiprocessing
import os
import threading
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numba
import numpy as np

from ..compiled.jit import inner, kernel
from ..compiled.prefetch import prefetch_if_small
from ..inference.bp import BPBeliefs, IndependentBeliefs
from ..inference.bp.kernels import observe, try_label
from ..inference.bp.state import variant_of
from ..inference.tally import label_chances
from ..problems.crowds import ReliableWorkers
from ..problems.draws import draw_label
from .addresses import ROW_BYTES, Copy, load, store
from .env import NO_LABEL, GraphOBAEnv

# Below so many vertices in all copies, waking threads costs more than it saves.
MIN_THREADED_VERTICES = 6000
TIME_SLICE = 0.002  # seconds
# A reward as (expected, accuracy). None lets the compiler leave the trials out.
_REWARDS = {"confidence": (None, False), "expected": (True, False), "accuracy": (None, True)}


class Outcome(NamedTuple):
    """A row a copy."""

    observations: np.ndarray
    masks: np.ndarray
    labels: np.ndarray
    rewards: np.ndarray
    converged: np.ndarray


def new_outcome(n_copies: int, shape: Sequence[int], n_actions: int) -> Outcome:
    return Outcome(
        observations=np.empty((n_copies, *shape), np.float32),
        masks=np.empty((n_copies, n_actions), np.int8),
        labels=np.empty(n_copies, np.int64),
        rewards=np.empty(n_copies),
        converged=np.empty(n_copies, bool),
    )


class Batch:
    """The kernel's view of some envs."""

    def __init__(self, envs: Sequence[GraphOBAEnv]) -> None:
        self._envs = envs
        self._table = np.zeros((len(envs), ROW_BYTES), np.uint8)
        self._keys = np.zeros(len(envs), np.int64)
        # The table holds bare addresses; this keeps what they point to alive.
        self._held: list[Any] = [(None, None)] * len(envs)
        self._threaded = len(envs) * envs[0].problem.n_vertices >= MIN_THREADED_VERTICES
        self._threads_after = self._time_in_turn = self._slow_calls = 0.0

    def refresh(self) -> bool:
        """Note each copy's episode, and say whether the kernel can step them all."""
        first: Any = self._envs[0].beliefs
        if type(first) not in (BPBeliefs, IndependentBeliefs):
            return False
        variant = variant_of(first.state)
        self._like = first.state.field, first.state.marks
        self._drawn = type(self._envs[0].crowd) is ReliableWorkers
        for index, env in enumerate(self._envs):
            state, held = env.beliefs.state, self._held[index]  # type: ignore[attr-defined]
            if variant_of(state) != variant:
                return False
            if held[0] is not env.problem or held[1] is not state:
                chances = env.problem.label_chances if self._drawn else np.empty((0, 0))
                chances = np.ascontiguousarray(chances, float)
                copy = Copy(state, env.beliefs.tally, chances, np.array(env.problem.truth, np.int8))
                store(copy, self._table[index])
                self._held[index] = env.problem, state, copy
        self._keys[:] = [env.crowd.key for env in self._envs]
        return True

    def step(self, actions: np.ndarray, outcome: Outcome) -> None:
        if not self._drawn:
            outcome.labels[:] = list(map(GraphOBAEnv.ask, self._envs, actions.tolist()))
        reward = _REWARDS[self._envs[0].reward_name]
        args = self._table, self._like, self._keys, actions, *reward, *outcome
        # Numba's threads may abort if used after a fork, or by two callers at once.
        alone = self._threaded and not _forked and multiprocessing.parent_process() is None
        start = time.perf_counter()
        if alone and start >= self._threads_after and _threads.acquire(blocking=False):
            try:
                _step_in_threads(*args)
            finally:
                _threads.release()
            # On a busy machine threads wait whole time slices for each other: rest them a while.
            # One slow call alone is a hiccup.
            end = time.perf_counter()
            slow = end - start > 2 * self._time_in_turn + TIME_SLICE
            self._slow_calls = 0.9 * self._slow_calls + slow
            if slow and self._slow_calls > 1.5:
                self._threads_after = end + min(50 * (end - start), 0.5)
        else:
            n_loaded = len(_step_in_turn.overloads)
            _step_in_turn(*args)
            if n_loaded == len(_step_in_turn.overloads):
                self._time_in_turn = time.perf_counter() - start


_threads = threading.Lock()
_forked: list[bool] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _forked.append(True))


@inner
def _n_right(copy: Copy) -> int:
    n_right = 0
    for v in range(len(copy.truth)):
        n_right += copy.state.predicted[v] == copy.truth[v]
    return n_right


@inner
def _earn(copy: Copy, action: int, label: int, expected: bool | None, accuracy: bool) -> float:
    """The functions of `rewards`, on the kernels that they call."""
    reward = 0.0
    if expected is not None:
        chances = copy.tally.scratch[0]
        for other in range(len(chances)):
            gain = try_label(copy.state, copy.tally, action, other, 0.0)[0]
            label_chances(copy.tally, action, chances)  # the trial has used the scratch
            reward += chances[other] * gain
    elif accuracy:
        reward -= _n_right(copy)
    gain = observe(copy.state, copy.tally, action, label)
    if accuracy:
        reward += _n_right(copy)
    return reward if expected is not None or accuracy else gain


@inner(inline=False)
def _step_copy(
    row: np.ndarray,
    like: tuple[Any, Any],
    key: int,
    action: int,
    label: int,
    expected: bool | None,
    accuracy: bool,
    observation: np.ndarray,
    mask: np.ndarray,
) -> tuple[int, float, bool]:
    # Many copies outgrow the cache, and fetching arrays whole beats missing line by line.
    prefetch_if_small(row)
    copy = load(row, like)
    prefetch_if_small(copy.state.vertices)
    prefetch_if_small(copy.state.message)
    prefetch_if_small(copy.state.observation)
    prefetch_if_small(copy.state.changed_at)
    if copy.tally.mask[action]:
        if len(copy.chances):  # other crowds have answered already
            label = draw_label(copy.chances, key, action, copy.tally.n_labels, 1.0)
        reward = _earn(copy, action, label, expected, accuracy)
    else:
        label, reward = NO_LABEL, 0.0
        copy.tally.clock[0] += 1
    source, target = copy.state.observation.flat, observation.flat
    for index in range(observation.size):
        target[index] = source[index]
    for index in range(len(mask)):
        mask[index] = copy.tally.mask[index]
    return label, reward, copy.state.status[0].n_stuck == 0


def _step_all(
    table: np.ndarray,
    like: tuple[Any, Any],
    keys: np.ndarray,
    actions: np.ndarray,
    expected: bool | None,
    accuracy: bool,
    observations: np.ndarray,
    masks: np.ndarray,
    labels: np.ndarray,
    rewards: np.ndarray,
    converged: np.ndarray,
) -> None:
    for i in numba.prange(len(table)):
        labels[i], rewards[i], converged[i] = _step_copy(
            table[i],
            like,
            keys[i],
            actions[i],
            labels[i],
            expected,
            accuracy,
            observations[i],
            masks[i],
        )


_step_in_threads = kernel(_step_all, parallel=True, nogil=True)
_step_in_turn = kernel(_step_all, nogil=True, allocates=False)
