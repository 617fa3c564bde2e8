"""The belief model `auto`, step by step and in one batch."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from ... import checks
from ...graph import Graph
from ...limits import check_limit
from .. import tally as tallies
from ..beliefs import Beliefs
from . import link
from .answers import Answers
from .field import Field
from .fit import Fit, improved
from .patterns import basis_of
from .plan import Plan
from .workers import Pairs

# A refit is due once the labels have grown by this share, within these bounds.
REFIT_GROWTH, SHORTEST_INTERVAL, LONGEST_INTERVAL = 0.2, 8, 400
COLD_ROUNDS, WARM_ROUNDS = 10, 2
# Step by step, fits are `guarded` only past so many classes: the registered envs have up to seven,
# and their dynamics belong to their version.
MOST_UNGUARDED = 7


class AutoBeliefs(Beliefs):
    """Beliefs with nothing to tune: they learn how neighbours relate, how noisy the workers are,
    how common each class is and what the features say. Couplings, `prior` and `evidence` play
    no part in the marginals.

    Each label updates the field at once. At growing intervals everything is refitted; `gains`
    does not foresee that.

    Attributes:
        n_fits: counts the fits so far. Between two of them the covariance only shrinks.
    """

    n_fits = 0

    def _build(self) -> None:
        self._basis = basis_of(self.graph)

    def _forget(self) -> None:
        self._fit_afresh(self._answers(), guarded=self.graph.n_classes > MOST_UNGUARDED)

    def _observe(self, action: int, label: int) -> float:
        before = _confidence(self.marginals)
        vertex = int(self.items_of(np.array(action)))
        tallies.record(self.tally, action, label)
        self.field.accept(self.field.after(vertex, label, self.field.covariance.column(vertex)))
        self._until_refit -= 1
        # A refit from the counts would lose what was learnt of each worker.
        if self._until_refit <= 0 and self.field.reliabilities is None:
            self._refit(self.field.as_fit(), self._answers(), WARM_ROUNDS)
        return _confidence(self.marginals) - before

    def _gains(self, actions: np.ndarray) -> np.ndarray:
        vertices, places = np.unique(self.items_of(actions), return_inverse=True)
        gains = np.empty((len(vertices), self.graph.n_classes))
        for row, vertex in enumerate(vertices):
            column = self.field.covariance.column(vertex)
            for label in range(self.graph.n_classes):
                gains[row, label] = _confidence(self.field.after(vertex, label, column).marginals)
        return gains[places] - _confidence(self.marginals)

    @property
    def marginals(self) -> np.ndarray:
        return checks.read_only(self.field.marginals)

    @property
    def reliabilities(self) -> np.ndarray | None:
        """(W,) the chance that each worker is right; None where workers are not known."""
        if self.field.reliabilities is None:
            return super().reliabilities
        return self.field.reliabilities

    @property
    def variances(self) -> dict[str, float]:
        """How much each family of patterns counts; a vertex's own noise has variance 1."""
        variances = self.field.fit.trusted_variances.tolist()
        return dict(zip(self._basis.names, variances, strict=True))

    @property
    def trust(self) -> float:
        """The log odds, at the last fit, that edges or features say anything about the classes."""
        return self.field.fit.trust

    def plan(self) -> Plan:
        """A scratch copy on which to try sending vertices out."""
        return Plan(self.field)

    def batch_gains(self, vertices: Any) -> np.ndarray:
        """For each vertex, the right predictions that its label should add to those before it."""
        vertices = checks.indices("vertices", vertices, self.graph.n_vertices, "a vertex")
        return self.plan().gains(vertices)

    def load(self, items: Any, labels: Any, workers: Any = None) -> None:
        """Forget all labels, and fit these afresh. Their order plays no part."""
        n, n_classes = self.graph.n_vertices, self.graph.n_classes
        items = checks.indices("items", items, n, "a vertex")
        labels = checks.indices("labels", labels, n_classes, "a class")
        if workers is not None:
            workers = checks.indices("workers", workers, np.iinfo(np.int32).max, "a worker")
        for name, column in ("labels", labels), ("workers", workers):
            if column is not None and (items.ndim != 1 or column.shape != items.shape):
                raise ValueError(f"{name} has shape {column.shape} and items {items.shape}")
        if self.step:
            self.restart()
        tally = self.tally
        np.add.at(tally.counts, (items, labels), 1)
        tally.n_labels[:] = tally.counts.sum(axis=1)
        tally.posterior[:] += tally.counts
        tally.clock[0] = tally.labelled_at[items] = len(items)
        answers = self._answers()
        if workers is not None and len(workers):
            pairs, columns = np.unique(workers * n_classes + labels, return_inverse=True)
            size = max(len(pairs), int(workers.max()) + 1) * n_classes
            check_limit("worker-label pairs × classes", size)
            places = np.searchsorted(answers.vertices, items), columns
            counts = sparse.csr_array((np.ones(len(items)), places))
            answers = replace(answers, by_pair=counts, pairs=Pairs(*np.divmod(pairs, n_classes)))
        self._fit_afresh(answers, guarded=True)
        if workers is not None and not len(workers):
            self.field.reliabilities = np.zeros(0)

    def _answers(self) -> Answers:
        labelled = np.flatnonzero(self.n_labels)
        return Answers(labelled, self.counts[labelled].astype(float))

    def _fit_afresh(self, answers: Answers, guarded: bool) -> None:
        start = Fit.cold(self._basis, answers, self.graph.n_classes, guarded)
        self._refit(start, answers, COLD_ROUNDS if len(answers.vertices) else 0)

    def _refit(self, start: Fit, answers: Answers, rounds: int) -> None:
        fit, system = improved(start, self._basis, answers, rounds)
        self.field = Field(self._basis, answers, fit, system)
        self.n_fits += 1
        interval = REFIT_GROWTH * self.n_labels.sum()
        self._until_refit = np.clip(interval, SHORTEST_INTERVAL, LONGEST_INTERVAL)


def fit_auto(
    graph: Graph, items: Any, labels: Any, workers: Any = None, labelable: Any = None
) -> AutoBeliefs:
    """The beliefs that a set of answers gives, whatever their order.

    Args:
        items, labels, workers: one entry an answer, all counted from 0. With `workers`, each has
            a confusion matrix of their own, and careless ones count for little.
        labelable: (N,) which vertices can be sent out next; all by default.

    >>> graph = Graph.from_edges([(0, 1), (2, 3)])
    >>> fit_auto(graph, items=[0, 2], labels=[1, 0]).predictions().tolist()
    [1, 1, 0, 0]
    """
    beliefs = AutoBeliefs(graph, labelable=labelable)
    beliefs.load(items, labels, workers)
    return beliefs


def _confidence(marginals: np.ndarray) -> float:
    """Σ h."""
    return float(link.top_two(marginals)[0].sum())
