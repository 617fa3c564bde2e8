"""How well each annotator's answers agree with the beliefs: in all, by class and by region."""

import numpy as np

from ..inference.beliefs import Beliefs
from .embedding import vertex_embedding

Columns = dict[str, np.ndarray]

# The signs of so many principal components of the propagated features cut items into regions.
REGION_BITS = 3
# A record in one class or region is shrunk towards the worker's whole record by so many answers.
SHRINKAGE = 2.0


class TrackRecords:
    """The annotators' columns of `BeliefTables`, for one episode in which workers are chosen."""

    def __init__(self, beliefs: Beliefs) -> None:
        assert beliefs.pairs is not None
        self._beliefs = beliefs
        self._items, self._workers = np.array(beliefs.pairs.T, np.int64, order="C")
        signs = vertex_embedding(beliefs.graph, REGION_BITS, hops=1) > 0
        self._regions = signs @ 2 ** np.arange(REGION_BITS)
        self._pair_regions = (self._workers << REGION_BITS) + self._regions[self._items]

    def columns(self, marginals: np.ndarray) -> tuple[Columns, Columns, Columns]:
        """Return the columns of items, workers and pairs, from each pair's last answer."""
        beliefs, (n, k), w = self._beliefs, marginals.shape, self._beliefs.n_workers
        latest, gold = beliefs.latest_labels, beliefs.gold
        reliabilities, deviations = beliefs.reliabilities, beliefs.reliability_deviations
        assert latest is not None and gold is not None
        assert reliabilities is not None and deviations is not None
        bought = np.flatnonzero(latest >= 0)
        rows = [self._items[bought], self._workers[bought], latest[bought]]
        items, workers, labels = np.hstack([rows, beliefs.given.T])
        belief = marginals[items, labels]

        n_answers = np.bincount(workers, minlength=w)
        divisor = np.maximum(n_answers, 1)
        agreement = np.bincount(workers, belief, w) / divisor
        by_label = np.bincount(workers * k + labels, minlength=w * k).reshape(w, k)
        has_company = np.bincount(items, minlength=n)[items] > 1
        of_workers = {
            "reliability": reliabilities,
            "deviation": 4 * deviations,
            "answers": np.log1p(n_answers) / 3,
            "agreement": agreement,
            "compared": np.log1p(np.bincount(workers, has_company, w)) / 3,
            "habit": by_label.max(axis=1) / (n_answers + SHRINKAGE),
        }

        # An answer counts towards each class by the belief that its item is of that class.
        cells = (workers[:, None] * k + np.arange(k)).ravel()
        seen = np.bincount(cells, marginals[items].ravel(), w * k).reshape(w, k)
        right = np.bincount(workers * k + labels, belief, w * k).reshape(w, k)
        by_class = _excess(right, seen, agreement), np.log1p(seen) / 2
        cells, size = (workers << REGION_BITS) + self._regions[items], w << REGION_BITS
        seen = np.bincount(cells, minlength=size).reshape(w, -1)
        right = np.bincount(cells, belief, size).reshape(w, -1)
        by_region = _excess(right, seen, agreement), np.log1p(seen) / 2
        of_pair_items = marginals.take(self._items, axis=0)
        class_agreement, class_answers = (
            np.einsum("ak,ak->a", of_pair_items, table.take(self._workers, axis=0))
            for table in by_class
        )
        of_pairs = {
            "class_agreement": class_agreement,
            "class_answers": class_answers,
            "region_agreement": by_region[0].take(self._pair_regions),
            "region_answers": by_region[1].take(self._pair_regions),
            "answered": latest >= 0,
        }
        return {"gold_labelled": np.bincount(items, gold[workers], n) > 0}, of_workers, of_pairs


def _excess(right: np.ndarray, seen: np.ndarray, agreement: np.ndarray) -> np.ndarray:
    """Return how far each worker's shrunk record in each group lies above their whole record."""
    return (right - seen * agreement[:, None]) / (seen + SHRINKAGE)
