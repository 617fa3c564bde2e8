"""Vertex features of any width, reduced to a few principal components."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .. import checks
from ..graph import Graph, once_a_graph

if TYPE_CHECKING:
    from scipy import sparse

OVERSAMPLING, POWER_ITERATIONS = 8, 2


def vertex_embedding(graph: Graph, size: int = 16, hops: int = 0) -> np.ndarray:
    """Return the leading principal components of the vertices' features.

    The components come from a randomised SVD (Halko, Martinsson and Tropp 2011) with a fixed seed,
    which is exact for up to `size` + 8 features. They are kept for as long as the graph lives.

    Args:
        graph: The graph. If it has no features, each vertex's own indicator stands in where `hops`
            is above 0 and there are edges, and the result is otherwise 0.
        size: The number of components. Columns beyond the features' rank are 0.
        hops: How often the features are first multiplied by a GCN's normalised adjacency.

    Returns:
        A read-only (N, `size`) float32 array whose rows have a mean squared length of 1.

    Raises:
        ValueError: `size` or `hops` is out of range.

    Examples:
        >>> from graphoba_env import Graph, vertex_embedding
        >>> graph = Graph.from_edges([], 2, features=[[1, 5], [4, 9]])
        >>> abs(vertex_embedding(graph, size=2)).round(3).tolist()
        [[1.0, 0.0], [1.0, 0.0]]
    """
    size, hops = checks.whole_number("size", size), checks.whole_number("hops", hops, least=0)
    known, key = _embeddings(graph), (size, hops if graph.n_edges else 0)
    if key not in known:
        known[key] = checks.read_only(_components(graph, *key))
    return known[key]


@once_a_graph
def _embeddings(graph: Graph) -> dict[tuple[int, int], np.ndarray]:
    return {}


@once_a_graph
def gcn_adjacency(graph: Graph) -> sparse.csr_array:
    """Return (D + I)^−½ (A + I) (D + I)^−½ (Kipf and Welling 2017)."""
    from scipy import sparse

    first, second = graph.edges.T
    loops, scale = np.arange(graph.n_vertices), (1.0 + graph.degrees) ** -0.5
    rows, columns = np.concatenate([first, second, loops]), np.concatenate([second, first, loops])
    return sparse.csr_array((scale[rows] * scale[columns], (rows, columns)))


def _components(graph: Graph, size: int, hops: int) -> np.ndarray:
    from scipy import sparse

    n, width = graph.n_vertices, size + OVERSAMPLING
    result = np.zeros((n, size), np.float32)
    if graph.features is None and not hops:
        return result
    features = sparse.eye_array(n, format="csr") if graph.features is None else graph.features

    def propagated(block: np.ndarray) -> np.ndarray:
        for _ in range(hops):
            block = gcn_adjacency(graph) @ block
        return block

    if features.shape[1] <= width:
        rows = propagated(features.toarray())
    else:
        basis = np.random.default_rng(0).standard_normal((features.shape[1], width))
        for _ in range(POWER_ITERATIONS):
            rows = propagated(features @ basis)
            basis = np.linalg.qr(features.T @ propagated(rows - rows.mean(axis=0)))[0]
        rows = propagated(features @ basis)
    rounding = 1e-9 * np.abs(rows).max(initial=0)
    rows = rows - rows.mean(axis=0)
    rows = rows @ np.linalg.eigh(rows.T @ rows)[1][:, ::-1][:, :size]
    length = np.sqrt(np.vdot(rows, rows) / n)
    if length > rounding:
        result[:, : rows.shape[1]] = rows / length
    return result
