"""The one form in which every public set is handed over."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from scipy import sparse

SHUFFLE_SEED = 0x0BA


@dataclass(frozen=True, eq=False)
class DataSet:
    """A public set of N items. Items, workers and classes are counted from 0.

    Attributes:
        truth: (N,) the classes, with −1 where one is not known.
        edges: (E, 2) pairs of items, which may repeat or be loops.
        features: (N, D), dense or sparse.
        answers: (M, 3) the item, worker and label of each recorded answer.
        texts: (N,) strings.
        validation: The validation items of a standard split.
        test: The test items of a standard split.
    """

    truth: np.ndarray
    edges: np.ndarray = field(default_factory=lambda: np.empty((0, 2), np.int64))
    features: np.ndarray | sparse.csr_array | None = None
    answers: np.ndarray | None = None
    texts: np.ndarray | None = None
    validation: np.ndarray | None = None
    test: np.ndarray | None = None

    def shuffled(self) -> DataSet:
        """Number items and workers anew, in a fixed order that says nothing of class or skill."""
        # Only `random` is called: NumPy may change the streams of its other methods.
        rng = np.random.default_rng(SHUFFLE_SEED)
        order = np.argsort(rng.random(len(self.truth)))
        place, answers = np.argsort(order), self.answers
        if answers is not None:
            items, workers, labels = answers.T
            worker_place = np.argsort(rng.random(workers.max() + 1))
            answers = np.stack([place[items], worker_place[workers], labels], axis=1)
            answers = answers[np.lexsort(answers.T[::-1])]
        return DataSet(
            truth=self.truth[order],
            edges=place[self.edges],
            features=None if self.features is None else self.features[order],
            answers=answers,
            texts=None if self.texts is None else self.texts[order],
            validation=None if self.validation is None else place[self.validation],
            test=None if self.test is None else place[self.test],
        )
