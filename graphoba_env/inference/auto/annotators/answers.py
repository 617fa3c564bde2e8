"""The log of answers, arranged for fitting."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ....compiled.fusing import fusable_kernel
from ....compiled.jit import inner
from ..priors import PRIORS

NO_GOLD = -1
HABIT_ANSWERS = PRIORS.habit_answers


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

    def codes(self, n_annotators: int, n_classes: int) -> np.ndarray:
        """Return each answer as one number, in the order of items, annotators and labels."""
        codes = (self.items * n_annotators + self.annotators) * n_classes + self.labels
        codes.sort()
        return codes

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
        n_gold: how many items have gold.
        concentration: the chance that two answers are by the same annotator.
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
    n_gold: int
    concentration: float


def grouped(log: Log, is_gold: np.ndarray, n_classes: int) -> Answers:
    """Group a log by item. `is_gold` is (W,), and marks the annotators known to be right."""
    return grouped_codes(log.codes(len(is_gold), n_classes), is_gold, n_classes)


@fusable_kernel
def grouped_codes(codes: np.ndarray, is_gold: np.ndarray, n_classes: int) -> Answers:
    """Do `grouped` for kernels, which get the log as `Log.codes`."""
    n_annotators, n_keys = len(is_gold), len(is_gold) * n_classes
    items, gold = np.empty(len(codes), np.int64), np.empty(len(codes), np.int64)
    starts, pairs = np.zeros(len(codes) + 1, np.int64), np.empty(len(codes), np.int64)
    pair_of, volumes = np.zeros(n_keys, np.int64), np.zeros(n_annotators)
    n = n_answers = n_pairs = 0
    for at in range(len(codes)):
        item, key = codes[at] // n_keys, codes[at] % n_keys
        if n == 0 or item != items[n - 1]:
            items[n], gold[n], n = item, NO_GOLD, n + 1
        if is_gold[key // n_classes]:
            gold[n - 1] = key % n_classes
        else:
            pairs[n_answers], n_answers = key, n_answers + 1
            n_pairs, pair_of[key] = n_pairs + 1 - pair_of[key], 1
            volumes[key // n_classes] += 1
        starts[n] = n_answers

    labels, first_pair = np.empty(n_pairs, np.int64), np.zeros(n_annotators + 1, np.int64)
    n_pairs = 0
    for annotator in range(n_annotators):
        for label in range(n_classes):
            key = annotator * n_classes + label
            if pair_of[key]:
                pair_of[key], labels[n_pairs], n_pairs = n_pairs, label, n_pairs + 1
        first_pair[annotator + 1] = n_pairs

    # Doubtful items are asked about again, which must not change how common a label seems.
    weights, n_alone, n_gold = np.zeros(n_pairs), 0, 0
    for item in range(n):
        size = starts[item + 1] - starts[item]
        n_alone += size == 1 and gold[item] == NO_GOLD
        n_gold += gold[item] != NO_GOLD
        for at in range(starts[item], starts[item + 1]):
            pairs[at] = pair_of[pairs[at]]
            weights[pairs[at]] += 1 / size
    uses, habits, unused, votes = _habits(weights, labels, first_pair, volumes, n_classes)
    compared, concentration = 1 - n_alone / max(n_answers, 1), 0.0
    for annotator in range(n_annotators):
        volumes[annotator] /= max(n_answers, 1)
        concentration += volumes[annotator] ** 2
    by_item = items[:n], gold[:n], starts[: n + 1], pairs[:n_answers], labels, first_pair
    return Answers(*by_item, uses, compared, volumes, habits, unused, votes, n_gold, concentration)


@inner(allocates=True)
def _habits(
    weights: np.ndarray,
    labels: np.ndarray,
    first_pair: np.ndarray,
    n_answers: np.ndarray,
    n_classes: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """`uses`, `habits`, `unused` and `votes`, from the `weights` of the pairs."""
    uses, total = np.zeros(n_classes), float(n_classes)
    habits, unused, votes = np.empty(len(labels)), np.empty(len(n_answers)), np.empty(len(labels))
    for pair in range(len(labels)):
        uses[labels[pair]] += weights[pair]
        total += weights[pair]
    for label in range(n_classes):
        uses[label] = (uses[label] + 1) / total
    for annotator in range(len(n_answers)):
        others, total = max(n_answers[annotator] - 1, 0.0) + HABIT_ANSWERS, 0.0
        unused[annotator] = HABIT_ANSWERS / others
        for pair in range(first_pair[annotator], first_pair[annotator + 1]):
            total += weights[pair]
        for pair in range(first_pair[annotator], first_pair[annotator + 1]):
            own = weights[pair] / total
            habits[pair] = max(own * n_answers[annotator] - 1, 0.0) / others
            habits[pair] += unused[annotator] * uses[labels[pair]]
            votes[pair] = own * (1 - unused[annotator])
    return uses, habits, unused, votes
