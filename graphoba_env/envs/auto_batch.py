"""Steps many copies of an env with `auto` beliefs on a small graph, and fits them in threads."""

from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np

from ..compiled.pool import for_each
from ..inference.auto import AutoBeliefs
from ..inference.auto.blas_threads import BlasThreadsFor
from ..inference.auto.copies import AutoCopies
from ..problems import Problem
from .env import NO_LABEL, GraphOBAEnv
from .outcome import IDLE, StepArrays, step_in_turn
from .rewards import REWARDS


class AutoBatch:
    """Does for `auto` what `Batch` does for `bp`."""

    def __init__(self, envs: Sequence[GraphOBAEnv]) -> None:
        first, self._envs = envs[0], envs
        self._beliefs = [cast(AutoBeliefs, env.beliefs) for env in envs]
        self._one_thread = BlasThreadsFor(first.problem.n_vertices)
        self._reward, self._drawn = REWARDS[first.reward_name], dict[int, Problem]()
        is_plain = first.beliefs.prices is None and first.beliefs.round_size == 1
        in_kernel = is_plain and first.reward_name != "expected"
        self._copies = AutoCopies(self._beliefs) if in_kernel else None
        self._truth = np.empty(0)

    def restart(self, seeds: Mapping[int, int | None]) -> None:
        """Draw new problems for these copies. The next `step` starts their episodes.

        A user's function may draw them, so that is done in order and in the calling thread.
        """
        self._drawn = {i: self._envs[i].draw_problem(seed) for i, seed in seeds.items()}

    def step(self, actions: np.ndarray, outcome: StepArrays) -> None:
        """Take an action in each copy, and fill `outcome`."""
        drawn, self._drawn = self._drawn, {}
        with self._one_thread:
            if self._copies is None:
                self._step_in_threads(drawn, actions, outcome)
            else:
                for_each(lambda i: self._envs[i].begin(drawn[i]), list(drawn))
                self._step_in_kernel(self._copies, actions, outcome)

    def _step_in_threads(
        self, drawn: Mapping[int, Problem], actions: np.ndarray, outcome: StepArrays
    ) -> None:
        """Those that start or refit go first, so that the others' Python overlaps their kernels."""

        def step(copies: list[int]) -> None:
            if copies[0] in drawn:
                self._envs[copies[0]].begin(drawn[copies[0]])
            step_in_turn(self._envs, actions, outcome, copies)

        running = [i for i in range(len(actions)) if i not in drawn]
        is_slow = {i: self._beliefs[i].refits_next for i in running}
        slow = [[i] for i in (*drawn, *filter(is_slow.get, running))]
        quick = [i for i in running if not is_slow[i]]
        for_each(step, [*slow, quick] if quick else slow)

    def _step_in_kernel(self, copies: AutoCopies, actions: np.ndarray, outcome: StepArrays) -> None:
        envs = self._envs
        if envs[0].new_luck[0] or not len(self._truth):
            self._truth, envs[0].new_luck[0] = np.array([env.problem.truth for env in envs]), False
        labels = [NO_LABEL] * len(envs)
        outcome.invalid[:] = False
        for i, action in enumerate(actions.tolist()):
            if action != IDLE and self._beliefs[i].steps_left:
                labels[i] = envs[i].ask(action)
                if labels[i] == NO_LABEL:
                    outcome.invalid[i] = True
                    self._beliefs[i].skip()
        outcome.labels[:] = labels
        copies.observations, copies.masks = outcome.observations, outcome.masks
        outcome.rewards[:] = self._reward(copies, self._truth, actions, outcome.labels)
        outcome.terminated[:] = [not beliefs.steps_left for beliefs in self._beliefs]
        outcome.converged[:] = [beliefs.converged for beliefs in self._beliefs]
