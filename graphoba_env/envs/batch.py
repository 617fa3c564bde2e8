"""Steps many copies of an env with `bp` beliefs in one threaded kernel call."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..compiled.addresses import Packed, copy_array, unpack
from ..compiled.jit import Kernel, inner, short_loop_kernel
from ..compiled.references import by_reference
from ..compiled.threads import Team, next_task
from ..inference.bp import packed_models
from ..inference.bp.kernels import Model, start_over, take_label
from ..inference.bp.trials import try_label
from ..inference.tally import Tally, item_of, label_chances
from ..problems import Problem
from ..problems.crowds import ChosenWorker, ReliableWorkers
from ..problems.draws import draw_label
from .env import NO_LABEL, GraphOBAEnv
from .outcome import IDLE, StepArrays, step_in_turn
from .rewards import REWARDS


@by_reference
class Copies(NamedTuple):
    """What the kernels read of B copies. P is 1 where all have one problem, and else B."""

    addresses: np.ndarray  # (B,) of the models
    keys: np.ndarray  # (B,) of the crowds
    # The kernel draws the answers of simulated workers itself. Other crowds answer in Python.
    chances: np.ndarray  # (P, N, K) of each label; empty for other crowds
    reliabilities: np.ndarray  # (P, W); empty where all workers are reliable
    budget: int


class Batch:
    """The beliefs of many copies, with those methods of `Beliefs` that rewards need.

    Every argument and result has a row for each copy. A copy whose action is `IDLE` or masked
    gains nothing.
    """

    def __init__(self, envs: Sequence[GraphOBAEnv]) -> None:
        first, self._envs = envs[0], envs
        self._shape = n, k = first.beliefs.counts.shape
        self._team, self._alone = Team(len(envs), len(envs) * n), Team(len(envs), work=0)
        self._reward, self._budget = REWARDS[first.reward_name], int(first.budget)
        self._draws = type(first.crowd) in (ReliableWorkers, ChosenWorker)
        self._problems: list[Problem | None] = [None] * (1 if first.source.is_fixed else len(envs))
        self._truth = np.empty((len(self._problems), n), np.int8)
        self._chances = np.empty((len(self._problems) * self._draws, n, k))
        self._reliabilities = np.empty((len(self._chances), first.beliefs.n_workers))
        self._new_luck = first.new_luck
        self._refresh()

    def _refresh(self) -> None:
        """Note each copy's episode. Without `_models`, the kernel cannot step them."""
        self._new_luck[0] = False
        self._models = models = packed_models([env.beliefs for env in self._envs])
        if not models:
            return
        self._keys = np.array([env.crowd.key for env in self._envs], np.int64)
        for index, (known, env) in enumerate(zip(self._problems, self._envs, strict=False)):
            if known is not env.problem:
                self._problems[index], self._truth[index] = env.problem, env.problem.truth
                if self._draws:
                    self._chances[index] = env.problem.label_chances
                if self._reliabilities.size:
                    self._reliabilities[index] = env.problem.reliability
        crowds = self._keys, self._chances, self._reliabilities
        self._copies = Packed(Copies(np.array(models, np.int64), *crowds, self._budget), None)

    def restart(self, seeds: Mapping[int, int | None]) -> None:
        """Start another episode in each of these copies."""
        is_as_noted = self._models and self._envs[0].source.is_fixed and not self._new_luck[0]
        if not is_as_noted or set(seeds.values()) != {None}:
            # All draws come first: the code of either half then stays in the processor's cache.
            problems = [self._envs[index].draw_problem(seed) for index, seed in seeds.items()]
            for index, problem in zip(seeds, problems, strict=True):
                self._envs[index].begin(problem)
            return
        chosen = np.zeros(len(self._envs), bool)
        chosen[list(seeds)] = True
        self._run(self._team, _restart, chosen)
        for index in seeds:
            env = self._envs[index]
            env.beliefs.episode += 1
            env.finish_reset()
            self._keys[index] = env.crowd.key
        self._new_luck[0] = False

    def step(self, actions: np.ndarray, outcome: StepArrays) -> None:
        """Take an action in each copy, and fill `outcome`."""
        if self._new_luck[0]:
            self._refresh()
        if not self._models:
            step_in_turn(self._envs, actions, outcome, range(len(actions)))
            return
        if not self._draws:
            for index, action in enumerate(actions.tolist()):
                if action != IDLE:
                    outcome.labels[index] = self._envs[index].ask(action)
        self._outcome = outcome
        rewards = self._reward(self, self._truth, actions, outcome.labels)
        if rewards is not outcome.rewards:
            outcome.rewards[:] = rewards
        del self._outcome

    def observe(self, actions: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Spend a step in each copy, and return the changes in Σ h."""
        self._run(self._team, _step, actions, labels, self._outcome)
        return self._outcome.rewards

    def gains(self, actions: np.ndarray) -> np.ndarray:
        """Return the change in Σ h that each label would bring."""
        gains = np.zeros((len(actions), self._shape[1]))
        self._run(self._team, _gains, actions, gains)
        return gains

    def predictive(self, actions: np.ndarray) -> np.ndarray:
        """Return the chance of each label, by Eq. 6."""
        chances = np.zeros((len(actions), self._shape[1]))
        self._run(self._alone, _predictive, actions, chances)
        return chances

    def predictions(self) -> np.ndarray:
        """Return the likeliest class of each vertex."""
        predictions = np.empty((len(self._envs), self._shape[0]), np.int8)
        self._run(self._alone, _predictions, predictions)
        return predictions

    def _run(self, team: Team, compiled: Kernel, *args: object) -> None:
        like = self._models[0]
        team.run(compiled, like.variant, like, self._copies, args)


def _for_each_copy(task: Callable[..., None]) -> Kernel:
    """Make a team's kernel that calls `task(copies, i, model, *args)` for each copy i."""
    compiled = inner(task)

    def share(job: np.ndarray, thread: int, like: Model, copies: Copies, args: tuple) -> None:
        while True:
            i = next_task(job, thread)
            if i < 0:
                return
            compiled(copies, i, unpack(copies.addresses[i], like), *args)

    share.__name__ = share.__qualname__ = task.__name__  # which names its file in the cache
    return short_loop_kernel(share, nogil=True)


@inner
def _brings_label(model: Model, action: int) -> bool:
    return action != IDLE and model.tally.mask[action] != 0


@inner
def _draw(copies: Copies, i: int, tally: Tally, action: int) -> int:
    own = min(i, len(copies.chances) - 1)
    rho = copies.reliabilities[own, tally.pairs[action, 1]] if len(tally.pairs) else 1.0
    item = item_of(tally, action)
    return draw_label(copies.chances[own], copies.keys[i], item, tally.n_labels, rho)


@_for_each_copy
def _step(
    copies: Copies,
    i: int,
    model: Model,
    actions: np.ndarray,
    labels: np.ndarray,
    outcome: StepArrays,
) -> None:
    state, tally, action = model.state, model.tally, actions[i]
    label, gain, invalid = NO_LABEL, 0.0, False
    if action != IDLE and tally.clock[0] < copies.budget:
        invalid = not _brings_label(model, action)
        if invalid:
            tally.clock[0] += 1
        else:
            label = _draw(copies, i, tally, action) if len(copies.chances) else labels[i]
            gain = take_label(state, tally, action, label)
    copy_array(state.observation, outcome.observations[i])
    copy_array(tally.mask, outcome.masks[i])
    outcome.labels[i], outcome.rewards[i], outcome.invalid[i] = label, gain, invalid
    outcome.terminated[i] = tally.clock[0] >= copies.budget
    outcome.converged[i] = state.status[0].n_stuck == 0


@_for_each_copy
def _restart(copies: Copies, i: int, model: Model, chosen: np.ndarray) -> None:
    if chosen[i]:
        start_over(model)


@_for_each_copy
def _gains(copies: Copies, i: int, model: Model, actions: np.ndarray, out: np.ndarray) -> None:
    if _brings_label(model, actions[i]):
        for label in range(out.shape[1]):
            out[i, label] = try_label(model.state, model.tally, actions[i], label, 0.0)[0]


@_for_each_copy
def _predictive(copies: Copies, i: int, model: Model, actions: np.ndarray, out: np.ndarray) -> None:
    if _brings_label(model, actions[i]):
        label_chances(model.tally, actions[i], out[i])


@_for_each_copy
def _predictions(copies: Copies, i: int, model: Model, out: np.ndarray) -> None:
    copy_array(model.state.predicted, out[i])
