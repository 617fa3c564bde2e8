"""The families of patterns that a graph offers. The labels decide how much each one counts."""

import numpy as np
from scipy import sparse
from scipy.linalg import blas
from scipy.sparse.csgraph import connected_components

from ...graph import Graph, once_a_graph
from . import products
from .basis import Basis, Family
from .blas_threads import one_blas_thread
from .features import feature_families
from .patches import patch_families
from .spectrum import leading_eigenvectors, unit_rows

# Past this many vertices and edges, fewer and rougher wide patterns bound time and memory.
LARGE = 1_000_000


@once_a_graph
def basis_of(graph: Graph) -> Basis:
    """Depends on the edges and features alone, never on the couplings."""
    return Basis.of(_families(graph))


def _families(graph: Graph) -> list[Family]:
    adjacency = products.compact(graph.adjacency())
    large = graph.n_vertices + graph.n_edges > LARGE
    families = [Family("base rate", np.ones((graph.n_vertices, 1)), 1.0, 1.0, "")]
    if graph.n_edges:
        degrees = graph.degrees.astype(np.float32)
        _, component = connected_components(adjacency, directed=False)
        families += _local_families(adjacency, degrees, component)
        families += _wide_families(adjacency, degrees, component, large)
        families += patch_families(adjacency, component)
    if graph.features is not None:
        families += feature_families(graph.features, adjacency, 24 if large else 64)
    return families


def _local_families(
    adjacency: sparse.csr_array, degrees: np.ndarray, component: np.ndarray
) -> list[Family]:
    """A pattern for each component, and two for each vertex: like its neighbours, and unlike."""
    n = len(degrees)
    size = np.bincount(component)[component]
    # The giant component's pattern would only repeat the base rate.
    height = np.sqrt(1 - size / n) * (size < 0.9 * n)
    components = sparse.csr_array((height, component.copy(), np.arange(n + 1)))
    components.eliminate_zeros()
    share = 1 / (degrees + 1)
    scales = (share + adjacency @ share) ** -0.5, np.sqrt(share)
    own = sparse.diags_array(scales[0] * scales[1], format="csr")
    others = products.scaled(scales[0], adjacency, scales[1])
    position = np.log(np.stack([degrees + 1, size], axis=1))
    position = (position - position.mean(axis=0)) / np.maximum(position.std(axis=0), 0.3)
    return [
        Family("degree and component size", position, 0.2, 1.0),
        Family("components", components, 5.0, 0.6),
        Family("like neighbours", own + others, 4.0, 0.6),
        Family("unlike neighbours", own - others, 0.1, 1.5, "unlike"),
    ]


def _wide_families(
    adjacency: sparse.csr_array, degrees: np.ndarray, component: np.ndarray, large: bool
) -> list[Family]:
    """Eigenvectors of the normalised adjacency, on the components too big for local patterns."""
    n = len(degrees)
    big = np.flatnonzero(np.bincount(component)[component] >= max(8, n / 32))
    if not len(big):
        return []
    if len(big) < n:
        adjacency, degrees = adjacency[big][:, big], degrees[big]
    _, component = np.unique(component[big], return_inverse=True)

    def modes(matrix: sparse.csr_array, mass: np.ndarray, rank: int, offset: float) -> np.ndarray:
        rounds = (4, 8, 8) if large else (4, 8, 12, 16, 16)
        values, found = _modes(matrix, mass, component, rank, rounds)
        # Weights fall with the rank, which unlike the eigenvalue means the same on sparse graphs
        # and on dense ones. Ties share a rank, since their order is an accident.
        ranks = (values > values[:, None] - 1e-5).sum(axis=1) - 1
        vectors = np.zeros((n, len(values)), np.float32)
        vectors[big] = found / (ranks + offset).astype(np.float32)
        return unit_rows(vectors)

    loops = sparse.eye_array(len(big), dtype=np.float32)
    # Extra mass keeps dangling paths from hiding a weak split (Qin and Rohe 2013).
    padded = degrees + degrees.mean()
    return [
        Family("regions", modes(adjacency + loops, degrees + 1, 16 if large else 40, 3), 6.0, 0.6),
        Family("communities", modes(adjacency, padded, 8, 0.5), 0.3, 2.0),
        Family("opposite sides", modes(-adjacency, padded, 8, 0.5), 0.1, 2.0, "unlike"),
    ]


def _modes(
    matrix: sparse.csr_array,
    mass: np.ndarray,
    component: np.ndarray,
    rank: int,
    rounds: tuple[int, ...],
) -> tuple[np.ndarray, np.ndarray]:
    """Leading solutions of matrix·x = λ·mass·x, apart from the constants of the components."""
    scale = mass**-0.5
    normalised = products.scaled(scale, matrix, scale)
    constants = np.zeros((len(mass), component.max() + 1), np.float32)
    constants[np.arange(len(mass)), component] = np.abs(matrix.sum(axis=1)) / np.sqrt(mass)
    constants /= np.linalg.norm(constants.astype(float), axis=0)

    def operator(vectors: np.ndarray) -> np.ndarray:
        result = products.times(normalised, vectors)
        overlap = result.T @ constants
        with one_blas_thread():
            return blas.sgemm(-1, overlap, constants.T, 1, result.T, overwrite_c=True).T

    values, vectors = leading_eigenvectors(operator, len(mass), rank, rounds)
    return values[values > 1e-3], scale[:, None] * vectors[:, values > 1e-3]
