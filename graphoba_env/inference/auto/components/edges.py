"""The kernel components that edges offer: local ones, and smooth ones from eigenvectors."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..priors import PRIORS
from . import products
from .basis import Component
from .patches import patch_components
from .spectrum import leading_eigenvectors, unit_rows

# The degrees of the filters that find eigenvectors. On few vertices, eigenvalues lie far apart.
FILTERS, FILTERS_IF_LARGE, FILTERS_IF_FEW, FEW = (4, 8, 12, 16, 16), (4, 8, 8), (4, 8, 12), 400


def edge_components(adjacency: sparse.csr_array, large: bool) -> list[Component]:
    """Return the components of a graph's edges, whatever their weights."""
    degrees = np.diff(adjacency.indptr).astype(np.float32)
    # The matrix is symmetric, and this way SciPy does not transpose it.
    _, part = connected_components(adjacency, connection="strong")
    looped = products.with_loops(adjacency)
    return [
        *_local_components(looped, degrees, part),
        *_smooth_components(adjacency, looped, degrees, part, large),
        *patch_components(adjacency, part),
    ]


def weighted_functions(
    adjacency: sparse.csr_array, large: bool
) -> tuple[sparse.csr_array, np.ndarray]:
    """Return local and smooth basis functions of a graph whose weights may be negative."""
    adjacency = products.with_entries(adjacency, adjacency.data / np.abs(adjacency.data).mean())
    strengths, looped = (
        products.row_sums(adjacency, abs(adjacency.data)),
        products.with_loops(adjacency),
    )
    # With repelling edges no eigenvector is constant, so none has to be left out.
    part = np.full(len(strengths), 0 if adjacency.data.min() >= 0 else -1)
    return _neighbourhoods(looped, strengths), _regions(looped, strengths, part, large)


def _neighbourhoods(looped: sparse.csr_array, strengths: np.ndarray) -> sparse.csr_array:
    """The matrix with rows of length 1, in which hubs count for less."""
    share = 1 / (strengths + 1)
    squares = products.row_sums(looped, looped.data**2 * share.take(looped.indices))
    return products.scaled(squares**-0.5, looped, np.sqrt(share))


def _local_components(
    looped: sparse.csr_array, degrees: np.ndarray, part: np.ndarray
) -> list[Component]:
    """A function for each connected part, and two a vertex: like its neighbours, and unlike."""
    n = len(degrees)
    size = np.bincount(part)[part]
    # The function of a giant part would only repeat the base rate.
    height = np.sqrt(1 - size / n) * (size < 0.9 * n)
    parts = sparse.csr_array((height, part.copy(), np.arange(n + 1)))
    parts.eliminate_zeros()
    like = _neighbourhoods(looped, degrees)
    unlike = products.with_entries(like, -like.data)
    unlike.data[like.indptr[:-1]] *= -1
    position = np.log(np.stack([degrees + 1, size], axis=1))
    position = (position - position.mean(axis=0)) / np.maximum(position.std(axis=0), 0.3)
    return [
        Component("degree and component size", position, PRIORS.position),
        Component("components", parts, PRIORS.connected_components),
        Component("like neighbours", like, PRIORS.like_neighbours),
        Component("unlike neighbours", unlike, PRIORS.unlike_neighbours, "unlike"),
    ]


def _smooth_components(
    adjacency: sparse.csr_array,
    looped: sparse.csr_array,
    degrees: np.ndarray,
    part: np.ndarray,
    large: bool,
) -> list[Component]:
    """Eigenvectors of the normalised adjacency, on the parts too big for local functions."""
    n = len(degrees)
    big = np.flatnonzero(np.bincount(part)[part] >= max(8, n / 32))
    if not len(big):
        return []
    if len(big) < n:
        adjacency, degrees = adjacency[big][:, big], degrees[big]
        looped = products.with_loops(adjacency)
    _, part = np.unique(part[big], return_inverse=True)

    def everywhere(vectors: np.ndarray) -> np.ndarray:
        functions = np.zeros((n, vectors.shape[1]), np.float32)
        functions[big] = vectors
        return functions

    # Extra mass keeps dangling paths from hiding a weak split (Qin and Rohe 2013).
    padded = degrees + degrees.mean()
    negated = products.with_entries(adjacency, -adjacency.data)
    alike, opposed = (_modes(each, padded, part, 8, 0.5, large) for each in (adjacency, negated))
    return [
        Component("regions", everywhere(_regions(looped, degrees, part, large)), PRIORS.regions),
        Component("communities", everywhere(alike), PRIORS.communities),
        Component("opposite sides", everywhere(opposed), PRIORS.opposite_sides, "unlike"),
    ]


def _regions(
    looped: sparse.csr_array, strengths: np.ndarray, part: np.ndarray, large: bool
) -> np.ndarray:
    return _modes(looped, strengths + 1, part, 16 if large else 40, 3, large)


def _modes(
    matrix: sparse.csr_array,
    mass: np.ndarray,
    part: np.ndarray,
    rank: int,
    offset: float,
    large: bool,
) -> np.ndarray:
    """Leading solutions of matrix·x = λ·mass·x, each divided by its rank plus `offset`.

    The constant of each `part` is left out. A vertex whose part is −1 belongs to none.
    """
    scale = mass**-0.5
    normalised = products.scaled(scale, matrix, scale)
    constant = np.abs(products.row_sums(matrix, matrix.data)) * scale * (part >= 0)
    part, n_parts = np.maximum(part, 0).astype(np.int64), max(int(part.max()), 0) + 1
    constant = (constant / np.sqrt(np.bincount(part, constant**2) + 1e-30)[part]).astype(np.float32)

    def operator(vectors: np.ndarray) -> np.ndarray:
        result = products.times(normalised, vectors)
        products.deflate(result, constant, part, n_parts)
        return result

    rounds = FILTERS_IF_LARGE if large else FILTERS if len(mass) > FEW else FILTERS_IF_FEW
    values, vectors = leading_eigenvectors(operator, len(mass), rank, rounds)
    values, vectors = values[values > 1e-3], vectors[:, values > 1e-3]
    # Weights fall with the rank, which unlike the eigenvalue means the same on sparse graphs and
    # on dense ones. Ties share a rank, since their order is an accident.
    ranks = (values > values[:, None] - 1e-5).sum(axis=1) - 1
    return unit_rows((scale[:, None] * vectors / (ranks + offset)).astype(np.float32))
