"""A graph with its hidden truth and its crowd."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .. import annotators, checks
from ..graph import DEFAULT_COUPLING, Graph
from ..limits import check_limit
from .by_vertex import ByNode, Vertices, by_node, node_mask, vertex_mask
from .edge_forms import adjacency_size, attribute_weights, edge_list
from .truth import UNKNOWN, checked_classes, checked_theta, checked_truth, count_classes, even_theta

if TYPE_CHECKING:
    import networkx as nx


@dataclass(frozen=True, eq=False, repr=False)
class Problem:
    """What an episode is played on. Build one with a `from_` method.

    Its answers come from `theta`, from `skills` or from recorded `answers`. Agents see only
    `graph`, `labelable`, `prices`, `gold` and `given`.

    Attributes:
        graph: The items and their relations.
        truth: (N,) the classes; −1 where one is not known, and the vertex is not scored.
        labelable: (N,) which vertices can be sent to a worker.
        theta: (N,) the chance that a reliable worker answers 1, or (N, K) that of each class.
        reliability: (W,) ρ of each simulated worker; None where all are reliable.
        answers: (M, 3) the item, worker and label of a recorded crowd.
        skills: (N, W) the chance that each worker is right on each item.
        mistakes: (N, W) the class that each then names if wrong, or −1 for any.
        prices: (W,) the price of each annotator's answer.
        gold: (W,) which annotators are known to be right.
        given: (M, 3) the item, annotator and label of free answers known from the start.
        test: (N,) the vertices of `test_accuracy`; by default all that are not labelable.

    Examples:
        >>> import gymnasium as gym
        >>> import graphoba_env as oba
        >>> problem = oba.Problem.from_edges([(0, 1), (1, 2)], theta=[0.9, 0.8, 0.1])
        >>> gym.make("GraphOBA-v0", problem=problem, budget=5).action_space
        Discrete(3)
    """

    graph: Graph
    truth: np.ndarray
    labelable: np.ndarray
    theta: np.ndarray | None = None
    reliability: np.ndarray | None = None
    answers: np.ndarray | None = None
    skills: np.ndarray | None = None
    mistakes: np.ndarray | None = None
    prices: np.ndarray | None = None
    gold: np.ndarray | None = None
    given: np.ndarray | None = None
    test: np.ndarray | None = None

    @classmethod
    def from_edges(
        cls,
        edges: ArrayLike,
        n_vertices: int | None = None,
        coupling: ArrayLike = DEFAULT_COUPLING,
        *,
        theta: ArrayLike | None = None,
        truth: ArrayLike | None = None,
        n_classes: int | None = None,
        features: ArrayLike | None = None,
        names: Sequence[Hashable] | None = None,
        weights: ArrayLike | None = None,
        **hidden: Any,
    ) -> Problem:
        """Build a problem with simulated workers from edges between vertices counted from 0.

        Args:
            edges: (E, 2) pairs, a (2, E) `edge_index`, or a SciPy sparse adjacency, whose
                entries are the weights. A 2×2 array is read as two pairs.
            n_vertices: By default the length of `theta` or `truth`.
            coupling: A number or a K×K table, for all edges or for each.
            theta: As for `from_graph`.
            truth: As for `from_graph`.
            n_classes: By default what `theta` or `truth` shows.
            features: (N, D), dense or sparse.
            names: What the user calls each vertex.
            weights: (E,) the strength of each edge, which the belief model `auto` reads.
            **hidden: The other keywords of `from_graph`, such as `worker_accuracy`.

        Returns:
            The problem.

        Raises:
            ValueError: An argument has the wrong shape or is out of range.

        Examples:
            >>> Problem.from_edges([(0, 1), (1, 2)], theta=[0.9, 0.8, 0.1]).truth.tolist()
            [1, 1, 0]
            >>> edge_index = np.array([[0, 1, 2], [1, 2, 3]])
            >>> Problem.from_edges(edge_index, truth=[0, 2, -1, 1], worker_accuracy=0.9)
            Problem(Graph(4 vertices, 3 edges, 3 classes), 3 labelable)
        """
        if theta is not None:
            theta = checks.numbers("theta", checks.in_vertex_order(theta, names), 0, 1)
        if n_vertices is None:
            lengths = (np.shape(values)[:1] for values in (theta, truth) if values is not None)
            n_vertices = adjacency_size(edges) or next((n for (n,) in filter(None, lengths)), None)
        if n_classes is None:
            n_classes = count_classes(theta, truth, hidden.get("known"), names)
        edges, weights = edge_list(edges, weights)
        graph = Graph.from_edges(edges, n_vertices, coupling, n_classes, features, names, weights)
        return cls.from_graph(graph, theta, truth, **hidden)

    @classmethod
    def from_networkx(
        cls,
        graph: nx.Graph,
        theta: ByNode = "theta",
        *,
        coupling: ArrayLike = DEFAULT_COUPLING,
        truth: ByNode | None = None,
        labelable: ByNode | Vertices | None = None,
        features: ByNode | None = None,
        reliability: ArrayLike | None = None,
        worker_accuracy: float | None = None,
        weights: str | None = None,
    ) -> Problem:
        """Build a problem from any NetworkX graph. Vertex i is the i-th of `graph.nodes`.

        `theta`, `truth`, `labelable` and `features` each name a node attribute, map nodes to
        values, or list the values in node order.

        Args:
            graph: The graph. Its edges are read as undirected.
            theta: As for `from_graph`. It is not read where `worker_accuracy` is given.
            coupling: As for `from_edges`, or the name of an edge attribute.
            truth: As for `from_graph`.
            labelable: A flag for each node, or the nodes themselves.
            features: A row of numbers for each node.
            reliability: As for `from_graph`.
            worker_accuracy: As for `from_graph`.
            weights: The edge attribute that holds the strength of each edge.

        Returns:
            The problem.

        Raises:
            ValueError: A node or an edge lacks a value, or a value is out of range.

        Examples:
            >>> import networkx as nx
            >>> club = nx.karate_club_graph()
            >>> truth = [data["club"] == "Officer" for data in club.nodes.values()]
            >>> Problem.from_networkx(club, truth=truth, worker_accuracy=0.8, weights="weight")
            Problem(Graph(34 vertices, 78 edges, 2 classes), 34 labelable)
        """
        chances = None
        if worker_accuracy is None or not isinstance(theta, str):
            chances = checks.numbers("theta", by_node(graph, "theta", theta), 0, 1)
        classes = by_node(graph, "truth", truth)
        n_classes = count_classes(chances, classes, None, None)
        features = by_node(graph, "features", features)
        built = Graph.from_networkx(graph, coupling, n_classes, features)
        if weights is not None:
            built = replace(built, weights=attribute_weights(graph, weights))
        return cls.from_graph(
            built,
            chances,
            truth=classes,
            labelable=node_mask(graph, labelable),
            reliability=reliability,
            worker_accuracy=worker_accuracy,
        )

    @classmethod
    def from_graph(
        cls,
        graph: Graph,
        theta: ArrayLike | None = None,
        truth: ArrayLike | None = None,
        labelable: Vertices | None = None,
        known: Vertices | None = None,
        reliability: ArrayLike | None = None,
        *,
        worker_accuracy: float | None = None,
        test: Vertices | None = None,
    ) -> Problem:
        """Build a problem whose simulated workers follow `theta` or `worker_accuracy`.

        Args:
            graph: The items and their relations.
            theta: (N,) the chance that a worker answers 1, or (N, K) that of each class.
            truth: The classes counted from 0, with −1 where unknown. By default θ ≥ ½, or the
                likeliest class.
            labelable: A boolean mask or a list of vertices; all by default.
            known: Likewise, the vertices whose `truth` counts.
            reliability: ρ of each worker, where they are unreliable.
            worker_accuracy: The chance that an answer is right, in place of `theta`. The wrong
                classes share the rest, and a vertex of unknown class cannot be labelled.
            test: Likewise a mask or a list, the vertices of `test_accuracy`.

        Returns:
            The problem.

        Raises:
            ValueError: Both or neither of `theta` and `worker_accuracy` are given, or an argument
                has the wrong shape or is out of range.

        Examples:
            >>> graph = Graph.from_edges([(0, 1)])
            >>> Problem.from_graph(graph, truth=[1, 0], worker_accuracy=0.75).theta.tolist()
            [0.75, 0.25]
        """
        k, mask = graph.n_classes, vertex_mask("labelable", labelable, graph.names)
        if (theta is None) == (worker_accuracy is None):
            raise ValueError("simulated workers need either theta, or truth with worker_accuracy")
        if worker_accuracy is None:
            chances = checked_theta(theta, graph)
            if truth is None:
                truth = chances >= 0.5 if k == 2 else chances.argmax(axis=1)
            classes = checked_truth(truth, known, graph.names, k)
        else:
            classes = checked_truth(truth, known, graph.names, k)
            chances = even_theta(classes, k, worker_accuracy)
            mask = vertex_mask("labelable", mask & (classes >= 0), graph.names)
        tested = None if test is None else vertex_mask("test", test, graph.names)
        problem = cls(graph, classes, mask, checks.read_only(chances), test=tested)
        return problem if reliability is None else problem.with_workers(reliability)

    @classmethod
    def from_skills(
        cls,
        graph: Graph,
        truth: ArrayLike,
        skills: ArrayLike,
        mistakes: ArrayLike | None = None,
        labelable: Vertices | None = None,
    ) -> Problem:
        """Build a problem whose workers each have their own skill on each item, and answer it once.

        Args:
            graph: The items and their relations.
            truth: The classes counted from 0, with −1 where unknown and not labelable.
            skills: (N, W) the chance that each worker is right on each item, or (W,) on all.
            mistakes: (N, W) the class that each names if wrong; −1, the default, for any.
            labelable: A boolean mask or a list of vertices; all by default.

        Returns:
            The problem.

        Raises:
            ValueError: An argument has the wrong shape or is out of range.

        Examples:
            >>> Problem.from_skills(Graph.from_edges([(0, 1)]), [0, 1], [0.6, 0.9]).n_workers
            2
        """
        n, classes = graph.n_vertices, checked_truth(truth, None, graph.names, graph.n_classes)
        chances = checks.numbers("skills", skills, 0, 1)
        if not chances.size or chances.shape[:-1] not in ((), (n,)) or not chances.ndim:
            raise ValueError(f"skills must have shape (W,) or ({n}, W), got {chances.shape}")
        shape = n, chances.shape[-1]
        check_limit("item-worker pairs", n * shape[1])
        mistakes = np.full(shape, UNKNOWN) if mistakes is None else mistakes
        wrong = checked_classes("mistakes", mistakes, graph.n_classes)
        if wrong.shape != shape:
            raise ValueError(f"mistakes must have shape {shape}, got {wrong.shape}")
        is_wrong = (wrong != classes[:, None]) | (wrong == UNKNOWN)
        checks.require("mistakes", wrong, is_wrong, "must differ from the truth")
        mask = vertex_mask("labelable", labelable, graph.names) & (classes >= 0)
        mask = vertex_mask("labelable", mask, graph.names)
        return cls(graph, classes, mask, skills=np.broadcast_to(chances, shape), mistakes=wrong)

    @classmethod
    def from_answers(
        cls,
        items: ArrayLike,
        workers: ArrayLike,
        labels: ArrayLike,
        *,
        truth: ArrayLike,
        known: Vertices | None = None,
        edges: ArrayLike = (),
        coupling: ArrayLike = DEFAULT_COUPLING,
        n_classes: int | None = None,
        features: ArrayLike | None = None,
        names: Sequence[Hashable] | None = None,
        weights: ArrayLike | None = None,
    ) -> Problem:
        """Build a problem that replays a recorded crowd.

        Args:
            items: Each answer's item, counted from 0.
            workers: Each answer's worker, counted from 0.
            labels: Each answer's class, counted from 0.
            truth: (N,) the classes, with −1 where unknown.
            known: A mask or a list of the vertices whose `truth` counts.
            edges: As for `from_edges`.
            coupling: A number or a K×K table, for all edges or for each.
            n_classes: By default what the answers and the truth show.
            features: (N, D), dense or sparse.
            names: What the user calls each vertex.
            weights: (E,) the strength of each edge.

        Returns:
            The problem. An item without an answer is not labelable.

        Raises:
            ValueError: An argument has the wrong shape or is out of range.

        Examples:
            >>> Problem.from_answers([0, 0, 1], [0, 1, 1], [1, 1, 0], truth=[1, 0, -1])
            Problem(Graph(3 vertices, 0 edges, 2 classes), 2 labelable)
        """
        sizes = np.size(items), np.size(workers), np.size(labels)
        if not sizes[0] == sizes[1] == sizes[2] > 0:
            got = "{}, {} and {}".format(*sizes)
            raise ValueError(f"items, workers and labels must have one length above 0, got {got}")
        n = np.size(truth)
        names = range(n) if names is None else names
        if n_classes is None:
            answered = checks.numbers("labels", labels, 0, np.inf)
            n_classes = max(1 + int(answered.max()), count_classes(None, truth, known, names))
        edges, weights = edge_list(edges, weights)
        graph = Graph.from_edges(edges, n, coupling, n_classes, features, names, weights)
        columns = [
            checks.indices("items", items, n, "a vertex"),
            checks.indices("workers", workers, annotators.MAX_WORKERS, "a worker"),
            checks.indices("labels", labels, n_classes, "a class"),
        ]
        answers = np.stack(columns, axis=1)[np.lexsort(columns[::-1])]
        labelable = vertex_mask("labelable", np.bincount(columns[0], minlength=n) > 0, names)
        classes = checked_truth(truth, known, names, n_classes)
        return cls(graph, classes, labelable, answers=checks.read_only(answers))

    @property
    def n_vertices(self) -> int:
        """The number of items, N."""
        return self.graph.n_vertices

    @property
    def n_workers(self) -> int:
        """The number of annotators, with those who only appear in `given`."""
        return self.n_hired if self.gold is None else len(self.gold)

    @cached_property
    def n_hired(self) -> int:
        """The number of workers whose answers are for sale; 0 where all are alike."""
        if self.answers is not None:
            return int(self.answers[:, 1].max()) + 1
        if self.skills is not None:
            return self.skills.shape[1]
        return 0 if self.reliability is None else len(self.reliability)

    @cached_property
    def label_chances(self) -> np.ndarray:
        """(N, K) θ with a column for every class."""
        assert self.theta is not None
        if self.theta.ndim == 2:
            return self.theta.copy()
        chances = np.empty((len(self.theta), 2))
        chances[:, 0], chances[:, 1] = 1 - self.theta, self.theta
        return chances

    def with_workers(self, reliability: ArrayLike) -> Problem:
        """Return the same problem, answered by workers of these reliabilities.

        Raises:
            ValueError: The problem has workers of its own, or a reliability is out of range.
        """
        if self.theta is None:
            kind = "a recorded crowd" if self.skills is None else "this problem"
            raise ValueError(f"{kind} has its own workers: none can be simulated for it")
        if self.gold is not None:
            raise ValueError("prices, gold and given answers number the workers: add those last")
        reliability = checks.numbers("reliability", reliability, 0, 1)
        if reliability.ndim != 1 or not len(reliability):
            raise ValueError(f"reliability must list a number a worker, got {reliability}")
        return replace(self, reliability=checks.read_only(reliability))

    def with_annotators(
        self,
        *,
        prices: ArrayLike | None = None,
        gold: ArrayLike | None = None,
        given: ArrayLike | None = None,
    ) -> Problem:
        """Return the same problem with prices, gold annotators or free answers.

        What is left None stays as it was.

        Args:
            prices: The price of an answer, as one number or one a worker. The budget is then money.
            gold: A flag for each worker, true if known to be right.
            given: (M, 3) the item, annotator and label of free answers known from the start. Give
                a source that is not for sale, such as a model, the next number after the workers.

        Returns:
            The new problem.

        Raises:
            ValueError: A price is not above 0, a length is wrong, or a gold annotator would have
                to answer against the truth or without one.

        Examples:
            >>> problem = Problem.from_skills(Graph.from_edges([(0, 1)]), [0, 1], [0.7, 1])
            >>> model = [(0, 2, 0), (1, 2, 0)]
            >>> problem.with_annotators(prices=[1, 20], gold=[0, 1], given=model).prices.tolist()
            [1.0, 20.0, 0.0]
        """
        given = next(rows for rows in (given, self.given, ()) if rows is not None)
        given = annotators.checked_given(given, self.n_vertices, self.graph.n_classes)
        n_workers = max(self.n_workers, given[:, 1].max(initial=-1) + 1)
        prices = self.prices if prices is None else prices
        if prices is not None:
            recorded = self.answers is not None
            hired = np.unique(self.answers[:, 1]) if recorded else np.arange(self.n_hired)  # type: ignore[index]
            prices = annotators.checked_prices(prices, hired, n_workers)
        gold = next(flags for flags in (gold, self.gold, np.zeros(n_workers)) if flags is not None)
        gold = annotators.checked_gold(gold, self.n_hired, n_workers)
        self._check_gold(gold, given)
        return replace(self, prices=prices, gold=gold, given=given)

    def with_coupling(self, coupling: ArrayLike) -> Problem:
        """Return the same problem with other couplings."""
        return replace(self, graph=self.graph.with_coupling(coupling))

    def _check_gold(self, gold: np.ndarray, given: np.ndarray) -> None:
        for answers in (given,) if self.answers is None else (given, self.answers):
            items, workers, labels = answers[gold[answers[:, 1]]].T
            wrong = np.flatnonzero((labels != self.truth[items]) & (self.truth[items] >= 0))
            if len(wrong):
                worker, item = workers[wrong[0]], items[wrong[0]]
                raise ValueError(f"worker {worker} is marked as gold, but is wrong on item {item}")
        simulated = self.answers is None and gold[: self.n_hired].any()
        if simulated and (self.truth[self.labelable] < 0).any():
            raise ValueError("a simulated gold worker needs the truth of every labelable vertex")

    def __deepcopy__(self, memo: dict[int, object]) -> Problem:
        return self

    def __repr__(self) -> str:
        return f"Problem({self.graph}, {np.count_nonzero(self.labelable)} labelable)"
