"""Named workers' confusion matrices, held only at the labels that each worker has given."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import sparse

from .link import normalised, row_sums

# A worker's accuracy leans to the crowd's, and each row of their matrix to that accuracy.
CROWD_PRIOR_ANSWERS = 50.0
WORKER_PRIOR_ANSWERS = 3.0
ROW_PRIOR_ANSWERS = 5.0
USUAL_ACCURACY = 0.95


class Pairs(NamedTuple):
    """The (worker, label) pairs that occur, in sorted order."""

    workers: np.ndarray
    labels: np.ndarray

    @property
    def n_workers(self) -> int:
        return int(self.workers[-1]) + 1


def confusions(
    pairs: Pairs, seen: np.ndarray, compared: np.ndarray, odd: np.ndarray, guesses: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The workers' mean (K, K) matrix, and each one's own at the pairs, as (P, class).

    `seen` counts each pair's answers by class. A worker seen little is like the rest. All of it
    tells how accurate a worker is; only the (P,) share `compared` with other answers tells how
    accurate the crowd is, and which classes a worker confuses, unless that worker is `odd`.
    """
    workers, labels = pairs
    n_classes, given = seen.shape[1], (np.arange(len(labels)), labels)
    usual = CROWD_PRIOR_ANSWERS / n_classes * slipping(USUAL_ACCURACY, guesses)
    right, total = np.bincount(workers, seen[given]), np.bincount(workers, row_sums(seen))
    crowd = normalised(_sums(labels, seen * compared[:, None], n_classes).T + usual)
    crowd_accuracy = crowd.trace() / n_classes
    accuracy = _leaning(right, total, crowd_accuracy)
    # The prior of a row is the crowd's, with the odds of a right answer moved to the worker's.
    odds = (accuracy / (1 - accuracy) * (1 - crowd_accuracy) / crowd_accuracy)[:, None]
    seen = seen * np.maximum(compared, odd)[:, None]
    totals = _sums(workers, seen, pairs.n_workers) + ROW_PRIOR_ANSWERS
    weights = ROW_PRIOR_ANSWERS / (1 + (odds - 1) * crowd.diagonal()) / totals
    from_seen, from_prior = seen / totals[workers], weights[workers] * crowd.T[labels]
    from_prior[given] *= odds[workers, 0]
    mean = crowd * weights.sum(axis=0)[:, None]
    np.fill_diagonal(mean, crowd.diagonal() * (odds * weights).sum(axis=0))
    mean += _sums(labels, from_seen, n_classes).T
    return mean / pairs.n_workers, from_seen + from_prior


def reliabilities(pairs: Pairs, seen: np.ndarray) -> np.ndarray:
    """(W,) each worker's expected share of right answers. `seen` is as in `confusions`.

    A worker with few answers leans to the crowd's share.
    """
    right = np.bincount(pairs.workers, seen[np.arange(len(seen)), pairs.labels])
    total = np.bincount(pairs.workers, row_sums(seen))
    return _leaning(right, total, right.sum() / total.sum())


def oddness(pairs: Pairs, counts: np.ndarray) -> np.ndarray:
    """(W,) how far, beyond chance, each worker's use of the labels is from the crowd's: 0 to 1."""
    by_worker, by_label = (np.bincount(side, counts) for side in pairs)
    shares = counts**2 / (by_worker[pairs.workers] * by_label[pairs.labels])
    chi_squared = counts.sum() * np.bincount(pairs.workers, shares) - by_worker
    freedom = np.count_nonzero(by_label) - 1
    by_chance = freedom + 3 * np.sqrt(2 * freedom)
    return np.clip((chi_squared - by_chance) / np.maximum(by_worker, 1), 0, 1)


def slipping(accuracy: float, guesses: np.ndarray) -> np.ndarray:
    """The (K, K) matrix of a worker of this mean accuracy, whose mistakes fall like guesses."""
    slips = (1 - accuracy) / (1 - 1 / len(guesses))
    return (1 - slips) * np.eye(len(guesses)) + slips * guesses


def _leaning(right: np.ndarray, total: np.ndarray, usual: float) -> np.ndarray:
    return (right + WORKER_PRIOR_ANSWERS * usual) / (total + WORKER_PRIOR_ANSWERS)


def _sums(groups: np.ndarray, rows: np.ndarray, n_groups: int) -> np.ndarray:
    """The sum of the rows of each group."""
    n = len(groups)
    return sparse.csc_array((np.ones(n), groups, np.arange(n + 1)), (n_groups, n)) @ rows
