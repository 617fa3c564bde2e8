"""How answers arise from classes: Dawid and Skene's (1979) workers, on items of uneven clarity.

With a chance equal to the item's clarity, a worker answers by their own confusion matrix;
otherwise they guess. So many split answers mean an unclear item, and not a firm majority.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import sparse

from .link import row_sums, softmax
from .workers import Pairs, confusions, symmetric, unlikeness

CLARITIES = np.array([0.15, 0.4, 0.65, 0.85, 1.0])
CLARITY_PRIOR = np.array([0.05, 0.08, 0.14, 0.25, 0.48])
CLARITY_PRIOR_ITEMS = 20.0
CLEAR_ACCURACY = 0.99
GUESS_PRIOR_ITEMS = 30
# Real workers are often misled together, which no model of independent answers can see. So the
# log-odds from n of them are divided by n to this power.
DISCOUNT = 0.25


class Answers(NamedTuple):
    """`counts` has a row for each of the sorted `vertices`, and a column a label or a pair."""

    vertices: np.ndarray
    counts: np.ndarray | sparse.csr_array
    pairs: Pairs | None = None


class Crowd(NamedTuple):
    """The workers and the items that they face.

    Attributes:
        clarity_shares: (C,) the share of items at each of the `CLARITIES`.
        confusion: (K, K) the chance of a label (last axis) for a clear item of a class, from
            whoever answers next.
        guesses: (K,) the chance of a label that owes nothing to the item.
        by_pair: (P, K) the chance of each pair's label, from its worker, for each class.
    """

    clarity_shares: np.ndarray
    confusion: np.ndarray
    guesses: np.ndarray
    by_pair: np.ndarray | None = None

    @classmethod
    def unseen(cls, n_classes: int, pairs: Pairs | None) -> Crowd:
        confusion = symmetric(CLEAR_ACCURACY, n_classes)
        by_pair = None if pairs is None else confusion.T[pairs.labels]
        return cls(CLARITY_PRIOR, confusion, np.full(n_classes, 1 / n_classes), by_pair)

    def likelihood(self, counts: np.ndarray | sparse.csr_array) -> np.ndarray:
        """(n, K, C) the chance of each item's class and clarity, from its answers alone."""
        n_classes = len(self.guesses)
        chances = self._column_chances()
        logs = counts @ np.log(chances, out=chances)
        logs += np.tile(np.log(self.clarity_shares), n_classes)
        return softmax(logs, np.ones(len(logs))).reshape(-1, n_classes, len(CLARITIES))

    def with_answer(self, likelihood: np.ndarray, label: int) -> np.ndarray:
        """One item's (K, C) likelihood after one more answer."""
        likelihood = likelihood * self._answer_chances()[label]
        return np.maximum(likelihood / likelihood.sum(), 1e-100)

    def refitted(self, answers: Answers, posterior: np.ndarray) -> Crowd:
        """One step of EM, given the (n, K, C) `posterior` of each item's class and clarity."""
        flat, n_classes = posterior.reshape(len(posterior), -1), len(self.guesses)
        shares = flat.sum(axis=0).reshape(n_classes, -1).sum(axis=0)
        shares += CLARITY_PRIOR_ITEMS * CLARITY_PRIOR
        crowd = self._replace(clarity_shares=shares / shares.sum())
        if answers.pairs is not None and self.by_pair is not None:
            weights = answers.counts.T @ flat
            weights /= self._column_chances()
            meant = (weights.reshape(-1, len(CLARITIES)) @ CLARITIES).reshape(-1, n_classes)
            confusion, by_pair = confusions(answers.pairs, meant * self.by_pair)
            return crowd._replace(confusion=confusion, by_pair=by_pair)
        # Unknown workers' guesses follow the labels in use, as far as items have several answers.
        # Fitted freely they trade off against the class shares, and overrule noisy majorities.
        n_answers = answers.counts.sum(axis=1)
        in_use = (1 / n_answers) @ answers.counts / len(n_answers)
        share = np.count_nonzero(n_answers > 1) / (len(n_answers) + GUESS_PRIOR_ITEMS)
        return crowd._replace(guesses=share * in_use + (1 - share) / n_classes)

    def next_accuracy(self, clarity: np.ndarray) -> np.ndarray:
        """The chance that the next answer is right, given (..., C) chances of the clarity."""
        return clarity @ (self._answer_chances().trace() / len(self.guesses))

    def _answer_chances(self) -> np.ndarray:
        """(label, class, C)."""
        meant = self.confusion.T[..., None]
        return CLARITIES * meant + (1 - CLARITIES) * self.guesses[:, None, None]

    def _column_chances(self) -> np.ndarray:
        """(columns of the counts, K·C). Named workers guess evenly."""
        n_classes = len(self.guesses)
        if self.by_pair is None:
            return self._answer_chances().reshape(n_classes, -1)
        # As a matrix product, since broadcasting over rows this short is several times slower.
        terms = np.stack([self.by_pair.ravel(), np.ones(self.by_pair.size)], axis=1)
        chances = terms @ np.stack([CLARITIES, (1 - CLARITIES) / n_classes])
        return chances.reshape(len(self.by_pair), -1)


def discounted(likelihood: np.ndarray, posterior: np.ndarray, n_answers: np.ndarray) -> np.ndarray:
    """A likelihood that gives the same classes less firmly where an item has many answers."""
    likelihood = likelihood * (posterior ** (n_answers[:, None] ** -DISCOUNT - 1))[:, :, None]
    return likelihood / row_sums(by_class(likelihood))[:, None, None]


def checkable(answers: Answers, chances: np.ndarray) -> np.ndarray:
    """(n,) how much each item should teach about the crowd, given `chances` from all else.

    An item's only answer can be checked just as far as the field tells classes apart, or as
    workers differ in their use of the labels. Beyond that, EM would explain the rarer classes away
    as mistakes.
    """
    shares = chances.mean(axis=0)
    explained = chances.var(axis=0).sum() / max(1 - shares @ shares, 1e-9)
    if answers.pairs is not None:
        explained = max(explained, unlikeness(answers.pairs, answers.counts.sum(axis=0)))
    return np.where(answers.counts.sum(axis=1) > 1, 1.0, min(explained, 1.0))


def by_class(joint: np.ndarray) -> np.ndarray:
    """(n, K) sums of (n, K, C) chances over the clarities."""
    return row_sums(joint.reshape(-1, len(CLARITIES))).reshape(joint.shape[:2])


def posterior_of(likelihood: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """(n, K, C) an item's own `likelihood` joined with the (n, K) `chances` from all else."""
    joint = likelihood * chances[:, :, None]
    return joint / row_sums(by_class(joint))[:, None, None]
