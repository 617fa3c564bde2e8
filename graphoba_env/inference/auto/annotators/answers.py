"""The log of answers, arranged for fitting."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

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
        oddness: (P,) how far, beyond chance, the use of labels by each pair's annotator is from
            everyone's. It is 1 for one who always gives the same label among several.
    """

    items: np.ndarray
    gold: np.ndarray
    starts: np.ndarray
    pairs: np.ndarray
    labels: np.ndarray
    first_pair: np.ndarray
    uses: np.ndarray
    compared: float
    oddness: np.ndarray


def grouped(log: Log, is_gold: np.ndarray, n_classes: int) -> Answers:
    """Group a log by item. `is_gold` is (W,), and marks the annotators known to be right."""
    keys = log.annotators * n_classes + log.labels
    order = np.lexsort((keys, log.items))
    log, keys = log.where(order), keys[order]
    items, sure = np.unique(log.items), is_gold[log.annotators]
    gold = np.full(len(items), NO_GOLD)
    gold[items.searchsorted(log.items[sure])] = log.labels[sure]
    log, keys = log.where(~sure), keys[~sure]
    distinct, uses_of_pair = np.unique(keys, return_counts=True)
    starts = np.append(log.items.searchsorted(items), len(keys))
    sizes = np.diff(starts)
    uses = np.bincount(log.labels, 1 / sizes.repeat(sizes), n_classes) + 1.0
    alone = np.count_nonzero((sizes == 1) & (gold == NO_GOLD))
    return Answers(
        items,
        gold,
        starts,
        distinct.searchsorted(keys),
        distinct % n_classes,
        distinct.searchsorted(np.arange(len(is_gold) + 1) * n_classes),
        uses / uses.sum(),
        1 - alone / max(len(keys), 1),
        _oddness(*np.divmod(distinct, n_classes), uses_of_pair),
    )


def _oddness(annotators: np.ndarray, labels: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Pearson's χ² of each pair's annotator, less what chance gives, for each of their answers."""
    by_annotator, by_label = np.bincount(annotators, counts), np.bincount(labels, counts)
    shares = counts**2 / (by_annotator[annotators] * by_label[labels])
    chi_squared = counts.sum() * np.bincount(annotators, shares) - by_annotator
    freedom = max(int(np.count_nonzero(by_label)) - 1, 0)
    excess = chi_squared - freedom - 3 * (2 * freedom) ** 0.5
    return np.clip(excess[annotators] / by_annotator[annotators], 0, 1)
