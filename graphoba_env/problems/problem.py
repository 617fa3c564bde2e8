"""A graph with its hidden truth and its crowd."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import checks
from ..graph import DEFAULT_COUPLING, Graph
from ..limits import LIMITS
from .by_vertex import by_node, node_mask, vertex_mask

if TYPE_CHECKING:
    import networkx as nx

UNKNOWN = -1


@dataclass(frozen=True, eq=False, repr=False)
class Problem:
    """What an episode is played on. Build one with a `from_` method.

    Attributes:
        truth: (N,) the classes; −1 where one is not known, and the vertex is not scored.
        labelable: (N,) which vertices can be sent to a worker.
        theta: (N,) the chance that a reliable worker answers 1, or (N, K) that of each class.
        reliability: (W,) ρ of each simulated worker; None where all are reliable.
        answers: (M, 3) item, worker and label of a recorded crowd, in place of `theta`.
    """

    graph: Graph
    truth: np.ndarray
    labelable: np.ndarray
    theta: np.ndarray | None = None
    reliability: np.ndarray | None = None
    answers: np.ndarray | None = None

    @classmethod
    def from_edges(
        cls,
        edges: Any,
        n_vertices: int | None = None,
        coupling: Any = DEFAULT_COUPLING,
        *,
        theta: Any,
        features: Any = None,
        names: Sequence[Hashable] | None = None,
        **hidden: Any,
    ) -> Problem:
        """From pairs of vertices counted from 0. `hidden` is as for `from_graph`.

        >>> Problem.from_edges([(0, 1), (1, 2)], theta=[0.9, 0.8, 0.1]).truth.tolist()
        [1, 1, 0]
        """
        theta = checks.numbers("theta", checks.in_vertex_order(theta, names), 0, 1)
        if n_vertices is None and theta.ndim:
            n_vertices = len(theta)
        graph = Graph.from_edges(edges, n_vertices, coupling, _n_classes(theta), features, names)
        return cls.from_graph(graph, theta, **hidden)

    @classmethod
    def from_networkx(
        cls,
        graph: nx.Graph,
        theta: Any = "theta",
        *,
        coupling: Any = DEFAULT_COUPLING,
        truth: Any = None,
        labelable: Any = None,
        features: Any = None,
        reliability: Any = None,
    ) -> Problem:
        """From any NetworkX graph; vertex i is the i-th of `graph.nodes`.

        `theta`, `truth`, `labelable` and `features` each name a node attribute, map nodes to
        values, or list the values in node order. `labelable` may also list the nodes themselves.
        `coupling` may name an edge attribute.
        """
        theta = checks.numbers("theta", by_node(graph, "theta", theta), 0, 1)
        features = by_node(graph, "features", features)
        built = Graph.from_networkx(graph, coupling, _n_classes(theta), features)
        return cls.from_graph(
            built,
            theta,
            truth=by_node(graph, "truth", truth),
            labelable=node_mask(graph, labelable),
            reliability=reliability,
        )

    @classmethod
    def from_graph(
        cls,
        graph: Graph,
        theta: Any,
        truth: Any = None,
        labelable: Any = None,
        known: Any = None,
        reliability: Any = None,
    ) -> Problem:
        """With simulated workers.

        Args:
            truth: the classes, counted from 0; θ ≥ ½, or the likeliest class, by default.
            labelable: a boolean mask or a list of vertices; all by default.
            known: likewise, the vertices whose `truth` counts.
            reliability: ρ of each worker, where they are unreliable.
        """
        n, k = graph.n_vertices, graph.n_classes
        theta = checks.numbers("theta", checks.in_vertex_order(theta, graph.names), 0, 1)
        theta = theta if theta.ndim else np.full(n, theta)
        if theta.shape != (n, k) and (theta.shape, k) != ((n,), 2):
            raise ValueError(f"theta must have shape ({n},) or ({n}, {k}), got {theta.shape}")
        if theta.ndim == 2:
            totals = theta.sum(axis=1)
            checks.require("theta", totals, np.abs(totals - 1) < 1e-5, "must sum to 1")
            theta = theta[:, 1].copy() if k == 2 else theta
        if truth is None:
            truth = theta >= 0.5 if k == 2 else theta.argmax(axis=1)
        mask = vertex_mask("labelable", labelable, graph.names)
        problem = cls(graph, _truth(truth, known, graph.names, k), mask, checks.read_only(theta))
        return problem if reliability is None else problem.with_workers(reliability)

    @classmethod
    def from_answers(
        cls,
        items: Any,
        workers: Any,
        labels: Any,
        *,
        truth: Any,
        known: Any = None,
        edges: Any = (),
        coupling: Any = DEFAULT_COUPLING,
        n_classes: int | None = None,
        features: Any = None,
        names: Sequence[Hashable] | None = None,
    ) -> Problem:
        """Replay a recorded crowd: each answer's item, worker and label, all counted from 0."""
        if not len(items) == len(workers) == len(labels) > 0:
            sizes = f"{len(items)}, {len(workers)} and {len(labels)}"
            raise ValueError(f"items, workers and labels must have one length above 0, got {sizes}")
        n = len(truth)
        names = range(n) if names is None else names
        if n_classes is None:
            answered = checks.numbers("labels", labels, 0, np.inf)
            classes = _truth(truth, known, names, LIMITS["classes"])
            n_classes = 1 + int(max(1, answered.max(), classes.max()))
        graph = Graph.from_edges(edges, n, coupling, n_classes, features, names)
        columns = [
            checks.indices("items", items, n, "a vertex"),
            checks.indices("workers", workers, 10_000_000, "a worker"),
            checks.indices("labels", labels, n_classes, "a class"),
        ]
        answers = np.stack(columns, axis=1)[np.lexsort(columns[::-1])]
        labelable = vertex_mask("labelable", np.bincount(columns[0], minlength=n) > 0, names)
        truth = _truth(truth, known, names, n_classes)
        return cls(graph, truth, labelable, answers=checks.read_only(answers))

    @property
    def n_vertices(self) -> int:
        return self.graph.n_vertices

    @cached_property
    def label_chances(self) -> np.ndarray:
        """(N, K) θ with a column for every class."""
        assert self.theta is not None
        if self.theta.ndim == 2:
            return self.theta.copy()
        return np.stack([1 - self.theta, self.theta], axis=1)

    def with_workers(self, reliability: Any) -> Problem:
        """The same problem, answered by workers of these reliabilities."""
        if self.theta is None:
            raise ValueError("a recorded crowd has its own workers: none can be simulated for it")
        reliability = checks.numbers("reliability", reliability, 0, 1)
        if reliability.ndim != 1 or not len(reliability):
            raise ValueError(f"reliability must list a number a worker, got {reliability}")
        return replace(self, reliability=checks.read_only(reliability))

    def with_coupling(self, coupling: Any) -> Problem:
        return replace(self, graph=self.graph.with_coupling(coupling))

    def __deepcopy__(self, memo: dict[int, Any]) -> Problem:
        return self

    def __repr__(self) -> str:
        return f"Problem({self.graph}, {np.count_nonzero(self.labelable)} labelable)"


def _n_classes(theta: np.ndarray) -> int:
    return max(2, theta.shape[1]) if theta.ndim == 2 else 2


def _truth(truth: Any, known: Any, names: Sequence[Hashable], n_classes: int) -> np.ndarray:
    if np.shape(truth) != (len(names),):
        given = np.shape(truth) or type(truth).__name__
        raise ValueError(f"truth must have shape ({len(names)},), got {given}")
    known = vertex_mask("known", known, names)
    truth = np.array(checks.in_vertex_order(truth, names))
    truth[~known] = 0
    classes = checks.indices("truth", truth, n_classes, "a class")
    return checks.read_only(np.where(known, classes, UNKNOWN).astype(np.int8))
