"""How answers arise from classes: Dawid and Skene's (1979) workers, on items of uneven clarity.

With a chance equal to the item's clarity, a worker answers by their own confusion matrix;
otherwise they guess. So many split answers mean an unclear item, and not a firm majority.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import sparse

from .answers import Answers
from .link import row_sums, softmax
from .workers import Pairs, confusions, slipping

CLARITIES = np.array([0.15, 0.4, 0.65, 0.85, 1.0])
CLARITY_PRIOR = np.array([0.05, 0.08, 0.14, 0.25, 0.48])
CLARITY_PRIOR_ITEMS = 20.0
CLEAR_ACCURACY = 0.99
GUESS_PRIOR_ITEMS = 30
# A guess falls on a label at most so many times as often as an answer does. With a fifth of the
# answers guessed, most uses of any label are then meant.
MOST_GUESSED = 1.7
# Real workers are often misled together, which no model of independent answers can see. So the
# log-odds from n of them are divided by n to this power.
DISCOUNT = 0.25


class Crowd(NamedTuple):
    """The workers and the items that they face.

    Attributes:
        clarity_shares: (C,) the share of items at each of the `CLARITIES`.
        confusion: (K, K) the chance of a label (last axis) for a clear item of a class, from
            whoever answers next.
        guesses: (K,) the chance of a label that owes nothing to the item.
        by_pair: (P, K) the chance of each pair's label, from its worker, for each class.
        pairs: the workers and labels of those rows.
    """

    clarity_shares: np.ndarray
    confusion: np.ndarray
    guesses: np.ndarray
    by_pair: np.ndarray | None = None
    pairs: Pairs | None = None

    @classmethod
    def unseen(cls, n_classes: int) -> Crowd:
        wrong = (1 - CLEAR_ACCURACY) / (n_classes - 1)
        confusion = np.where(np.eye(n_classes, dtype=bool), CLEAR_ACCURACY, wrong)
        return cls(CLARITY_PRIOR, confusion, np.full(n_classes, 1 / n_classes))

    def sparing_rare_labels(self, answers: Answers) -> Crowd:
        """This crowd, with no more mistakes on a label than its use allows.

        Spread evenly, they could account for every use of a rare label, and leave its class empty.
        """
        in_use = answers.uses + 1
        in_use /= in_use.sum()
        guesses = np.minimum(self.guesses, MOST_GUESSED * in_use)
        room = np.maximum(in_use - guesses, 1e-12)
        guesses += (1 - guesses.sum()) * room / room.sum()
        confusion, pairs = slipping(CLEAR_ACCURACY, guesses), answers.pairs
        by_pair = None if pairs is None else confusion.T[pairs.labels]
        return Crowd(self.clarity_shares, confusion, guesses, by_pair, pairs)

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
        """One step of EM for unknown workers, given the (n, K, C) `posterior` of each item."""
        # Their guesses follow the labels in use, as far as items have several answers.
        # Fitted freely they trade off against the class shares, and overrule noisy majorities.
        n_answers = answers.n_answers
        in_use = answers.uses / len(n_answers)
        share = np.count_nonzero(n_answers > 1) / (len(n_answers) + GUESS_PRIOR_ITEMS)
        guesses = share * in_use + (1 - share) / len(self.guesses)
        return self._replace(clarity_shares=_clarity_shares(posterior), guesses=guesses)

    def refitted_with_guard(
        self, answers: Answers, likelihood: np.ndarray, chances: np.ndarray
    ) -> Crowd:
        """One step of EM in which an item's only answer counts just as far as it can be checked.

        `chances` are each item's from all else. Where they foresee no answer, or a worker is like
        the rest, EM could only trade class shares for mistakes.
        """
        posterior, repeated = posterior_of(likelihood, chances), answers.n_answers > 1
        checked = np.where(repeated, 1.0, answers.foreseen_by(chances))
        if answers.pairs is None:
            posterior *= checked[:, None, None]
            return self.refitted(answers, posterior).sparing_rare_labels(answers)
        shares = _clarity_shares(np.tensordot(checked[None], posterior, 1))
        checked = np.maximum(checked, answers.counts @ answers.oddness / answers.n_answers)
        posterior *= checked[:, None, None]
        weights = answers.counts.T @ posterior.reshape(len(posterior), -1)
        weights /= self._column_chances()
        seen = (weights.reshape(-1, len(CLARITIES)) @ CLARITIES).reshape(len(weights), -1)
        seen *= self.by_pair
        # Matrices fitted to single answers would take in the field's errors. Nor may a few
        # repeated items decide the class shares of all the rest.
        compared = (repeated @ answers.counts) / (checked @ answers.counts + 1e-30)
        compared *= repeated.mean()
        confusion, by_pair = confusions(
            answers.pairs, seen, compared, answers.oddness, self.guesses
        )
        return self._replace(clarity_shares=shares, confusion=confusion, by_pair=by_pair)

    def next_accuracy(self, clarity: np.ndarray) -> np.ndarray:
        """The chance that the next answer is right, given (..., C) chances of the clarity."""
        return clarity @ (self._answer_chances().trace() / len(self.guesses))

    def _answer_chances(self) -> np.ndarray:
        """(label, class, C)."""
        meant = self.confusion.T[..., None]
        return CLARITIES * meant + (1 - CLARITIES) * self.guesses[:, None, None]

    def _column_chances(self) -> np.ndarray:
        """(columns of the counts, K·C)."""
        n_classes = len(self.guesses)
        if self.by_pair is None or self.pairs is None:
            return self._answer_chances().reshape(n_classes, -1)
        # As a matrix product, since broadcasting over rows this short is several times slower.
        guessed = self.guesses[self.pairs.labels].repeat(n_classes)
        terms = np.stack([self.by_pair.ravel(), guessed], axis=1)
        chances = terms @ np.stack([CLARITIES, 1 - CLARITIES])
        return chances.reshape(len(self.by_pair), -1)


def discounted(likelihood: np.ndarray, posterior: np.ndarray, n_answers: np.ndarray) -> np.ndarray:
    """A likelihood that gives the same classes less firmly where an item has many answers."""
    likelihood = likelihood * (posterior ** (n_answers[:, None] ** -DISCOUNT - 1))[:, :, None]
    return likelihood / row_sums(by_class(likelihood))[:, None, None]


def by_class(joint: np.ndarray) -> np.ndarray:
    """(n, K) sums of (n, K, C) chances over the clarities."""
    return row_sums(joint.reshape(-1, len(CLARITIES))).reshape(joint.shape[:2])


def posterior_of(likelihood: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """(n, K, C) an item's own `likelihood` joined with the (n, K) `chances` from all else."""
    joint = likelihood * chances[:, :, None]
    return joint / row_sums(by_class(joint))[:, None, None]


def _clarity_shares(posterior: np.ndarray) -> np.ndarray:
    totals = posterior.reshape(len(posterior), -1).sum(axis=0)
    shares = totals.reshape(-1, len(CLARITIES)).sum(axis=0) + CLARITY_PRIOR_ITEMS * CLARITY_PRIOR
    return shares / shares.sum()
