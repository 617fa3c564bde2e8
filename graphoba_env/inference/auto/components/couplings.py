"""A kernel component from the couplings that a graph comes with.

The field is a Gaussian Markov chain down a spanning forest of the strongest edges: each vertex is
its parent times a correlation, plus noise of its own. On a forest, the ends of each edge then
agree in sign as often as its coupling says.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, connected_components, minimum_spanning_tree

from ....graph import DEFAULT_COUPLING, Graph
from .csr import Csr, from_scipy

MAX_ANCESTORS, MIN_ENTRY = 32, 0.03


def correlations(graph: Graph) -> np.ndarray | None:
    """Return the field's (E,) correlation along each edge, or None if no coupling says anything."""
    agreement = graph.couplings
    if agreement.ndim == 3:
        same = np.einsum("ekk->e", agreement)
        different = (agreement.sum(axis=(1, 2)) - same) / (graph.n_classes - 1)
        agreement = same / (same + different)
    if np.abs(agreement - 0.5).max() <= DEFAULT_COUPLING - 0.5 + 1e-9:
        return None
    return np.sin(np.pi * (agreement - 0.5))


def chain_functions(graph: Graph, correlation: np.ndarray) -> Csr:
    """Return (N, N) basis functions: what the noise of each ancestor adds to a vertex."""
    n, (first, second) = graph.n_vertices, graph.edges.T
    forest = minimum_spanning_tree(
        sparse.csr_array((2 - abs(correlation), (first, second)), (n, n))
    )
    # One more vertex joins the trees, so that a single search orders them all.
    by_degree = np.argsort(-graph.degrees, kind="stable")
    roots = by_degree[np.unique(connected_components(forest)[1][by_degree], return_index=True)[1]]
    forest.resize((n + 1, n + 1))
    forest += sparse.csr_array((np.ones(len(roots)), (np.full(len(roots), n), roots)), forest.shape)
    parent = breadth_first_order(forest, n, directed=False)[1][:n]
    child = np.flatnonzero(parent < n)
    by_edge = sparse.csr_array((correlation, (first, second)), (n, n))
    to_parent = np.zeros(n)
    to_parent[child] = (by_edge + by_edge.T)[child, parent[child]]
    step = sparse.csr_array((to_parent[child], (child, parent[child])), (n, n))

    reach, total = sparse.eye_array(n, format="csr"), sparse.csr_array((n, n))
    noise = sparse.diags_array(np.sqrt(1 - to_parent**2))
    for _ in range(MAX_ANCESTORS):
        total += reach @ noise
        reach = reach @ step
        reach.data[abs(reach.data) < MIN_ENTRY] = 0
        reach.eliminate_zeros()
        if not reach.nnz:
            break
    return from_scipy(total + reach)
