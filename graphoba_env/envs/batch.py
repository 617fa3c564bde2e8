"""Steps many copies of an env with `bp` beliefs in one threaded kernel call."""

from collections.abc import Sequence

import numpy as np

from ..compiled.addresses import Packed, copy_array, unpack
from ..compiled.jit import Kernel, inner, kernel
from ..compiled.threads import Team, next_task
from ..inference.bp import packed_models
from ..inference.bp.kernels import Model, take_label
from ..inference.bp.trials import try_label
from ..inference.tally import label_chances
from ..problems import Problem
from ..problems.crowds import ReliableWorkers
from ..problems.draws import draw_label
from .env import NO_LABEL, GraphOBAEnv
from .outcome import IDLE, StepArrays
from .rewards import REWARDS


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
        # The kernel draws the answers of reliable workers itself. Other crowds answer in Python.
        self._draws = type(first.crowd) is ReliableWorkers
        self._problems: list[Problem | None] = [None] * (1 if first.source.is_fixed else len(envs))
        self._truth = np.empty((len(self._problems), n), np.int8)
        self._chances = np.empty((len(self._problems) * self._draws, n, k))
        self._models: list[Packed] = []

    def refresh(self) -> bool:
        """Note each copy's episode, and return whether the kernel can step them all."""
        self._models = packed_models([env.beliefs for env in self._envs])
        if not self._models:
            return False
        self._addresses = np.array(self._models, np.int64)
        self._keys = np.array([env.crowd.key for env in self._envs], np.int64)
        for index, (known, env) in enumerate(zip(self._problems, self._envs, strict=False)):
            if known is not env.problem:
                self._problems[index], self._truth[index] = env.problem, env.problem.truth
                if self._draws:
                    self._chances[index] = env.problem.label_chances
        return True

    def step(self, actions: np.ndarray, outcome: StepArrays) -> None:
        """Take an action in each copy, and fill `outcome`."""
        if not self._draws:
            asked = zip(self._envs, actions.tolist(), strict=True)
            outcome.labels[:] = [NO_LABEL if a == IDLE else env.ask(a) for env, a in asked]
        self._outcome = outcome
        outcome.rewards[:] = self._reward(self, self._truth, actions, outcome.labels)
        del self._outcome

    def observe(self, actions: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Spend a step in each copy, and return the changes in Σ h."""
        self._run(
            self._team,
            _step,
            actions,
            labels,
            self._keys,
            self._chances,
            self._budget,
            self._outcome,
        )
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
        team.run(compiled, like.variant, like, self._addresses, *args)


@inner
def _brings_label(model: Model, action: int) -> bool:
    return action != IDLE and model.tally.mask[action] != 0


@kernel(allocates=False, nogil=True)
def _step(
    job: np.ndarray,
    thread: int,
    like: Model,
    addresses: np.ndarray,
    actions: np.ndarray,
    labels: np.ndarray,
    keys: np.ndarray,
    chances: np.ndarray,
    budget: int,
    outcome: StepArrays,
) -> None:
    while True:
        i = next_task(job, thread)
        if i < 0:
            return
        model, action = unpack(addresses[i], like), actions[i]
        state, tally = model.state, model.tally
        label, gain, invalid = NO_LABEL, 0.0, False
        if action != IDLE and tally.clock[0] < budget:
            invalid = not _brings_label(model, action)
            if invalid:
                tally.clock[0] += 1
            else:
                label = labels[i]
                if len(chances):
                    own = chances[min(i, len(chances) - 1)]
                    label = draw_label(own, keys[i], action, tally.n_labels, 1.0)
                gain = take_label(state, tally, action, label)
        copy_array(state.observation, outcome.observations[i])
        copy_array(tally.mask, outcome.masks[i])
        outcome.labels[i], outcome.rewards[i], outcome.invalid[i] = label, gain, invalid
        outcome.terminated[i] = tally.clock[0] >= budget
        outcome.converged[i] = state.status[0].n_stuck == 0


@kernel(allocates=False, nogil=True)
def _gains(
    job: np.ndarray,
    thread: int,
    like: Model,
    addresses: np.ndarray,
    actions: np.ndarray,
    out: np.ndarray,
) -> None:
    while True:
        i = next_task(job, thread)
        if i < 0:
            return
        model = unpack(addresses[i], like)
        if _brings_label(model, actions[i]):
            for label in range(out.shape[1]):
                out[i, label] = try_label(model.state, model.tally, actions[i], label, 0.0)[0]


@kernel(allocates=False, nogil=True)
def _predictive(
    job: np.ndarray,
    thread: int,
    like: Model,
    addresses: np.ndarray,
    actions: np.ndarray,
    out: np.ndarray,
) -> None:
    while True:
        i = next_task(job, thread)
        if i < 0:
            return
        model = unpack(addresses[i], like)
        if _brings_label(model, actions[i]):
            label_chances(model.tally, actions[i], out[i])


@kernel(allocates=False, nogil=True)
def _predictions(
    job: np.ndarray, thread: int, like: Model, addresses: np.ndarray, out: np.ndarray
) -> None:
    while True:
        i = next_task(job, thread)
        if i < 0:
            return
        copy_array(unpack(addresses[i], like).state.predicted, out[i])
