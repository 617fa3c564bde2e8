"""Who answers: simulated workers, or a recording."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from ..limits import check_limit, check_memory
from .draws import draw_label, uniform
from .problem import Problem


class Crowd(ABC):
    """One episode's answers. Under one `key`, they do not depend on the order of asking."""

    def __init__(self, problem: Problem, key: int) -> None:
        self.problem, self.key = problem, key

    def pairs(self) -> np.ndarray | None:
        """Return the (item, worker) of each action, where workers are chosen."""
        return None

    def supply(self) -> np.ndarray | None:
        """Return how often each action can be taken, where there is an end to it."""
        return None

    @abstractmethod
    def answer(self, action: int, n_labels: np.ndarray) -> int:
        """Return the label that `action` brings, given how many each item has had."""

    @abstractmethod
    def accuracies(self) -> np.ndarray:
        """Return the hidden chance that each action's answer is right. No legal agent sees it."""


class ReliableWorkers(Crowd):
    """Workers who all answer with the item's own chances θ."""

    def answer(self, action: int, n_labels: np.ndarray) -> int:
        return draw_label(self.problem.label_chances, self.key, action, n_labels, 1.0)

    def accuracies(self) -> np.ndarray:
        return _reliable_accuracies(self.problem)


class ChosenWorker(Crowd):
    """Unreliable workers, any of whom can be asked about any item, again and again."""

    def pairs(self) -> np.ndarray | None:
        n_workers = self.problem.n_hired
        n_pairs = self.problem.n_vertices * n_workers
        check_limit("item-worker pairs", n_pairs)
        check_memory(f"{n_pairs:,} item-worker pairs", 60 * n_pairs)
        return np.stack(np.divmod(np.arange(n_pairs), n_workers), axis=1)

    def answer(self, action: int, n_labels: np.ndarray) -> int:
        problem = self.problem
        assert problem.reliability is not None
        item, worker = divmod(action, len(problem.reliability))
        if problem.gold is not None and problem.gold[worker]:
            return problem.truth.item(item)
        rho = problem.reliability[worker]
        return draw_label(problem.label_chances, self.key, item, n_labels, rho)

    def accuracies(self) -> np.ndarray:
        problem, rho = self.problem, self.problem.reliability
        assert rho is not None
        right = _reliable_accuracies(problem)[:, None]
        chances = rho * right + (1 - rho) * (1 - right) / (problem.graph.n_classes - 1)
        return _with_gold(problem, chances).ravel()


class SkilledWorkers(ChosenWorker):
    """Workers whose skill differs from item to item. Each answers an item once."""

    def supply(self) -> np.ndarray:
        return np.ones(self.problem.n_vertices * self.problem.n_hired, dtype=int)

    def answer(self, action: int, n_labels: np.ndarray) -> int:
        problem = self.problem
        assert problem.skills is not None and problem.mistakes is not None
        item, worker = divmod(action, problem.n_hired)
        truth, n_classes = problem.truth.item(item), problem.graph.n_classes
        is_gold = problem.gold is not None and problem.gold[worker]
        if is_gold or uniform(self.key, item, worker) < problem.skills.item(item, worker):
            return truth
        if (mistake := problem.mistakes.item(item, worker)) >= 0:
            return mistake
        return (truth + 1 + int(uniform(self.key ^ 1, item, worker) * (n_classes - 1))) % n_classes

    def accuracies(self) -> np.ndarray:
        assert self.problem.skills is not None
        return _with_gold(self.problem, self.problem.skills).ravel()


class AnyWorker(Crowd):
    """Simulated workers, one of whom answers at random."""

    def __init__(self, workers: ChosenWorker) -> None:
        super().__init__(workers.problem, workers.key)
        self._workers = workers

    def answer(self, action: int, n_labels: np.ndarray) -> int:
        n_workers = self.problem.n_hired
        worker = int(uniform(self.key ^ 2, action, int(n_labels[action])) * n_workers)
        return self._workers.answer(action * n_workers + worker, n_labels)

    def accuracies(self) -> np.ndarray:
        return self._workers.accuracies().reshape(self.problem.n_vertices, -1).mean(axis=1)


class AnyRecordedAnswer(Crowd):
    """An item's recorded answers, handed out in a random order."""

    @property
    def answers(self) -> np.ndarray:
        assert self.problem.answers is not None
        return self.problem.answers

    def supply(self) -> np.ndarray:
        return np.bincount(self.answers[:, 0], minlength=self.problem.n_vertices)

    @cached_property
    def _shuffled(self) -> tuple[np.ndarray, np.ndarray]:
        items = self.answers[:, 0]
        starts = np.searchsorted(items, np.arange(self.problem.n_vertices))
        return self._shuffle_within(items), starts

    def _shuffle_within(self, groups: np.ndarray) -> np.ndarray:
        """Return the labels, in a random order within each run of the ascending `groups`."""
        order = np.argsort(groups + np.random.default_rng(self.key).random(len(groups)) / 2)
        return self.answers[order, 2]

    def answer(self, action: int, n_labels: np.ndarray) -> int:
        labels, starts = self._shuffled
        return labels.item(starts.item(action) + n_labels.item(action))

    def accuracies(self) -> np.ndarray:
        totals = np.bincount(self.answers[:, 0], self._worker_accuracies(), self.problem.n_vertices)
        return totals / np.maximum(self.supply(), 1)

    def _worker_accuracies(self) -> np.ndarray:
        """Return, for each answer, its worker's share of right answers on items of known class."""
        items, workers, labels = self.answers.T
        truth = self.problem.truth[items]
        shares = np.bincount(workers, labels == truth) / np.bincount(workers, truth >= 0).clip(1)
        return shares[workers]


class ChosenRecordedAnswer(AnyRecordedAnswer):
    """Recorded answers, each of which can be bought once."""

    def pairs(self) -> np.ndarray:
        check_limit("item-worker pairs", len(self.answers))
        return self.answers[:, :2]

    def supply(self) -> np.ndarray:
        return np.ones(len(self.answers), dtype=int)

    @cached_property
    def _labels(self) -> np.ndarray:
        # A worker's repeated answers on an item are stored by label, which their order would tell.
        is_new_pair = np.diff(self.answers[:, :2], axis=0, prepend=-1).any(axis=1)
        return self._shuffle_within(is_new_pair.cumsum())

    def answer(self, action: int, n_labels: np.ndarray) -> int:
        return self._labels.item(action)

    def accuracies(self) -> np.ndarray:
        return self._worker_accuracies()


def crowd_for(problem: Problem, key: int, choose_workers: bool) -> Crowd:
    """Return the crowd that answers `problem` with the luck of `key`."""
    if problem.answers is not None:
        return (ChosenRecordedAnswer if choose_workers else AnyRecordedAnswer)(problem, key)
    if problem.reliability is None and problem.skills is None:
        return ReliableWorkers(problem, key)
    workers = (ChosenWorker if problem.skills is None else SkilledWorkers)(problem, key)
    return workers if choose_workers else AnyWorker(workers)


def _reliable_accuracies(problem: Problem) -> np.ndarray:
    return problem.label_chances[np.arange(problem.n_vertices), problem.truth]


def _with_gold(problem: Problem, chances: np.ndarray) -> np.ndarray:
    if problem.gold is None:
        return chances
    return np.where(problem.gold[: problem.n_hired], 1.0, chances)
