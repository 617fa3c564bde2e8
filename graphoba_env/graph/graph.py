"""The graph that a requester knows."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..limits import check_limit
from .edges import Edges, checked_couplings, checked_edges, merged_weights, without_repeats

if TYPE_CHECKING:
    import networkx as nx
    from scipy import sparse

DEFAULT_COUPLING = 0.51
Features: TypeAlias = "ArrayLike | sparse.sparray | sparse.spmatrix"


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """An undirected graph with a coupling on each edge. Build one with a `from_` method.

    Attributes:
        edges: (E, 2), sorted, each edge once and its lower vertex first.
        couplings: (E,) numbers, or (E, K, K) tables whose rows belong to the first vertex.
        features: (N, D) sparse, or None.
        names: what the user calls each vertex.
        weights: (E,) the strength of each edge in the user's own units, or None. A negative
            weight marks ends that tend to differ. Only the belief model `auto` reads them.

    Examples:
        >>> import graphoba_env as oba
        >>> graph = oba.Graph.from_edges([(1, 0), (0, 1), (1, 2)])
        >>> graph, graph.degrees.tolist()
        (Graph(3 vertices, 2 edges, 2 classes), [1, 2, 1])
    """

    n_vertices: int
    n_classes: int
    edges: np.ndarray
    couplings: np.ndarray
    features: sparse.csr_array | None
    names: Sequence[Hashable]
    weights: np.ndarray | None = None

    @classmethod
    def from_edges(
        cls,
        edges: Edges,
        n_vertices: int | None = None,
        coupling: ArrayLike = DEFAULT_COUPLING,
        n_classes: int = 2,
        features: Features | None = None,
        names: Sequence[Hashable] | None = None,
        weights: ArrayLike | None = None,
    ) -> Graph:
        """Build a graph from pairs of vertices counted from 0.

        Self loops are dropped. A repeated edge counts once, with the mean of its `weights`.

        Args:
            edges: (E, 2) pairs of vertices.
            n_vertices: By default one more than the largest vertex in `edges`.
            coupling: A number or a K×K table, for all edges or for each.
            n_classes: The number of classes, K.
            features: (N, D) numbers that describe each vertex, dense or sparse.
            names: What to call each vertex; by default its number.
            weights: (E,) the strength of each edge.

        Returns:
            The graph.

        Raises:
            ValueError: An argument has the wrong shape or range, or a size is past its limit.
        """
        n_classes = checks.whole_number("n_classes", n_classes, least=2)
        check_limit("classes", n_classes)
        edges, n_vertices = checked_edges(edges, n_vertices)
        check_limit("copies × classes × (vertices + edges)", n_classes * (n_vertices + len(edges)))
        names = range(n_vertices) if names is None else names
        if len(names) != n_vertices:
            raise ValueError(f"names has {len(names)} entries for {n_vertices} vertices")
        couplings = checked_couplings(coupling, len(edges), n_classes)
        if weights is not None:
            weights = checks.read_only(merged_weights(edges, weights, n_vertices))
        edges, couplings = without_repeats(edges, couplings, names)
        if features is not None:
            features = _checked_features(checks.in_vertex_order(features, names), n_vertices)
        edges, couplings = checks.read_only(edges), checks.read_only(couplings)
        return cls(n_vertices, n_classes, edges, couplings, features, names, weights)

    @classmethod
    def from_networkx(
        cls,
        graph: nx.Graph,
        coupling: ArrayLike | str = DEFAULT_COUPLING,
        n_classes: int = 2,
        features: Features | None = None,
    ) -> Graph:
        """Build a graph from a NetworkX graph, whose i-th node becomes vertex i.

        Args:
            graph: Any NetworkX graph.
            coupling: As for `from_edges`, or the name of an edge attribute.
            n_classes: The number of classes.
            features: As for `from_edges`. A DataFrame is matched to the nodes by its index.

        Returns:
            The graph, with the nodes as its `names`.

        Raises:
            ValueError: An edge lacks the attribute, or has an asymmetric table but no direction.
        """
        names = tuple(graph.nodes)
        number = {name: vertex for vertex, name in enumerate(names)}
        edges = [(number[first], number[second]) for first, second in graph.edges()]
        # A pandas index holds nodes, even if they are numbers.
        if features is not None and hasattr(features, "rename"):
            features = features.rename(index=number)
        if isinstance(coupling, str):
            attribute, coupling = coupling, []
            for first, second, value in graph.edges(data=attribute):
                if value is None:
                    raise ValueError(f"coupling: edge {first, second} has no {attribute!r}")
                if not (graph.is_directed() or np.array_equal(value, np.transpose(value))):
                    raise ValueError(
                        f"coupling: edge {first, second} has an asymmetric table, but an "
                        "undirected graph does not keep which end came first: use a DiGraph"
                    )
                coupling.append(value)
        return cls.from_edges(edges, len(names), coupling, n_classes, features, names)

    @property
    def n_edges(self) -> int:
        """The number of edges, E."""
        return len(self.edges)

    @cached_property
    def degrees(self) -> np.ndarray:
        """(N,) the number of neighbours of each vertex."""
        return checks.read_only(np.bincount(self.edges.ravel(), minlength=self.n_vertices))

    def adjacency(self, values: np.ndarray | None = None) -> sparse.csr_array:
        """Return the symmetric N×N matrix with a 1, or one of the (E,) `values`, for each edge."""
        from scipy import sparse

        values = np.ones(self.n_edges) if values is None else values
        upper = sparse.csr_array((values, tuple(self.edges.T)), shape=(self.n_vertices,) * 2)
        return (upper + upper.T).tocsr()

    def with_coupling(self, coupling: ArrayLike) -> Graph:
        """Return a copy with other couplings: one for all edges, or one for each of `edges`."""
        couplings = checked_couplings(coupling, self.n_edges, self.n_classes)
        return replace(self, couplings=checks.read_only(couplings.copy()))

    @cached_property
    def without_features(self) -> Graph:
        """The same graph with no features."""
        return replace(self, features=None)

    @cached_property
    def without_edges(self) -> Graph:
        """The same vertices with no edges."""
        return replace(self, edges=self.edges[:0], couplings=self.couplings[:0], weights=None)

    def __deepcopy__(self, memo: dict[int, object]) -> Graph:
        return self

    def __repr__(self) -> str:
        return f"Graph({self.n_vertices} vertices, {self.n_edges} edges, {self.n_classes} classes)"


def _checked_features(features: Features, n_vertices: int) -> sparse.csr_array:
    from scipy import sparse

    if not sparse.issparse(features):
        features = checks.numbers("features", features, -np.inf, np.inf)
    if len(shape := np.shape(features)) != 2 or shape[0] != n_vertices:
        raise ValueError(f"features must have shape ({n_vertices}, D), got {shape}")
    matrix = sparse.csr_array(features, dtype=float, copy=True)
    checks.require("features", matrix.data, np.isfinite(matrix.data), "must be finite")
    return matrix
