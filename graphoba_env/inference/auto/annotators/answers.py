"""The log of answers, arranged for fitting."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..priors import PRIORS

NO_GOLD = -1


class Log(NamedTuple):
    """Answers as they came: one entry an answer in each array, all counted from 0.

    Answers whose annotator is not known share one number, as if one person had given them all.
    """

    items: np.ndarray
    annotators: np.ndarray
    labels: np.ndarray

    def where(self, kept: np.ndarray) -> Log:
        """Return the answers that a mask or a list of places picks."""
        return Log(self.items[kept], self.annotators[kept], self.labels[kept])

    def joined(self, other: Log) -> Log:
        """Return these answers followed by the other's."""
        return Log(*map(np.concatenate, zip(self, other, strict=True)))


class Answers(NamedTuple):
    """A log grouped by item, in an order that does not depend on the log's own.

    There are n answered items, and P distinct pairs of an annotator and a label.

    Attributes:
        items: (n,) the answered items, ascending.
        gold: (n,) the class of each that is known to be right, or `NO_GOLD`.
        starts: (n + 1,) where each item's answers begin in `pairs`. Gold is not among them.
        pairs: the pair of each answer.
        labels: (P,) the label of each pair.
        first_pair: (W + 1,) where each annotator's pairs begin.
        uses: (K,) the share of each label, where an item's answers count as one together.
        compared: the share of the answers whose item has another answer, or gold.
        volumes: (W,) each annotator's share of the answers.
        habits: (P,) the chance of each pair's label, from its annotator's other answers.
        unused: (W,) that of a label which an annotator has never used, over its share in `uses`.
        votes: (P,) each pair's share of its annotator's answers, less if those are few.
    """

    items: np.ndarray
    gold: np.ndarray
    starts: np.ndarray
    pairs: np.ndarray
    labels: np.ndarray
    first_pair: np.ndarray
    uses: np.ndarray
    compared: float
    volumes: np.ndarray
    habits: np.ndarray
    unused: np.ndarray
    votes: np.ndarray


def grouped(log: Log, is_gold: np.ndarray, n_classes: int) -> Answers:
    """Group a log by item. `is_gold` is (W,), and marks the annotators known to be right."""
    keys = log.annotators * n_classes + log.labels
    order = np.lexsort((keys, log.items))
    log, keys = log.where(order), keys[order]
    items, sure = _distinct(log.items), is_gold[log.annotators]
    gold = np.full(len(items), NO_GOLD)
    gold[items.searchsorted(log.items[sure])] = log.labels[sure]
    log, keys = log.where(~sure), keys[~sure]
    distinct, starts = _distinct(np.sort(keys)), np.full(len(items) + 1, len(keys))
    starts[:-1] = log.items.searchsorted(items)
    pairs, sizes = distinct.searchsorted(keys), starts[1:] - starts[:-1]
    annotators, labels = np.divmod(distinct, n_classes)
    alone = np.count_nonzero((sizes == 1) & (gold == NO_GOLD))

    # Doubtful items are asked about again, which must not change how common a label seems.
    weights = np.bincount(pairs, 1 / sizes.repeat(sizes))
    uses = np.bincount(labels, weights, n_classes) + 1.0
    uses /= uses.sum()
    n_answers = np.bincount(log.annotators, minlength=len(is_gold))
    own = weights / np.bincount(annotators, weights)[annotators]
    others = np.maximum(n_answers - 1, 0) + PRIORS.habit_answers
    unused = PRIORS.habit_answers / others
    habits = np.maximum(own * n_answers[annotators] - 1, 0) / others[annotators]
    return Answers(
        items,
        gold,
        starts,
        pairs,
        labels,
        distinct.searchsorted(np.arange(len(is_gold) + 1) * n_classes),
        uses,
        1 - alone / max(len(keys), 1),
        n_answers / max(len(keys), 1),
        habits + unused[annotators] * uses[labels],
        unused,
        own * (1 - unused[annotators]),
    )


def _distinct(ascending: np.ndarray) -> np.ndarray:
    """Several times faster than `np.unique`, which hashes and then sorts."""
    return np.concatenate([ascending[:1], ascending[1:][ascending[1:] != ascending[:-1]]])
