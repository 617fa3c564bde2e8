"""The kernel components that features offer: linear ones, nearest neighbours, and with edges."""

from typing import TypeAlias

import numpy as np
from scipy import sparse

from ..priors import PRIORS, LogNormal
from . import products
from .basis import Component
from .edges import weighted_functions
from .neighbours import nearest_neighbours
from .spectrum import Operator, leading_eigenvectors, unit_rows

Matrix: TypeAlias = sparse.csr_array | np.ndarray

SMOOTHING_HOPS = 3
POWER_STEPS = 3
# Each principal component is multiplied by its variance to this power.
LEANING = 0.25


def feature_components(
    kind: str, features: Matrix, adjacency: sparse.csr_array, large: bool
) -> list[Component]:
    """Return the components of an (N, D) matrix. `kind` is what their names call it."""
    rank, table = 24 if large else 64, _comparable(features)
    scores = _principal_scores(table, lambda values: values, rank)
    if not scores.shape[1]:
        return []
    scale = 1.0 if adjacency.nnz else PRIORS.features_without_edges

    def component(name: str, functions: Matrix, prior: LogNormal) -> Component:
        return Component(name, functions, prior.times(scale), kind)

    own, is_sparse = _functions(scores), sparse.issparse(table)
    nearest = nearest_neighbours(unit_rows(scores) if is_sparse else scores)
    local, regions = weighted_functions(nearest, large)
    found = [
        component(f"own {kind}", own, PRIORS.own_features),
        component(f"nearest {kind}", local, PRIORS.nearest_neighbours),
        component(f"regions of {kind}", regions, PRIORS.feature_regions),
    ]
    if is_sparse and not large:  # rare words lie outside any few principal components
        found.append(component(f"all {kind}", table, PRIORS.sparse_features))
    if adjacency.nnz:
        nearby = _functions(_principal_scores(table, _smoother(adjacency), rank))
        around = products.times(adjacency, own[:, : rank // 2])
        around /= np.maximum(np.diff(adjacency.indptr), 1)[:, None]
        found.append(component(f"nearby {kind}", nearby, PRIORS.smoothed_features))
        found.append(component(f"neighbours' {kind}", _unit(around), PRIORS.neighbours_features))
    return found


def _comparable(features: Matrix) -> Matrix:
    """TF-IDF for features that are mostly zero, else centred columns in comparable units."""
    n, width = features.shape
    is_sparse = sparse.issparse(features)
    if np.count_nonzero(features.data if is_sparse else features) < 0.25 * n * width:
        return _tf_idf(sparse.csr_array(features))
    table = sparse.csr_array(features).toarray() if is_sparse else np.array(features)
    table -= table[0].copy()  # so that a constant column is exactly 0
    table -= table.mean(axis=0, dtype=float)
    variances = np.einsum("ij,ij->j", table, table, dtype=float) / n + 1e-300
    # An embedding spreads its variance over many columns, and their sizes mean something. Where a
    # few columns hold it all, the columns are in different units.
    shares, n_varying = variances / variances.sum(), np.count_nonzero(variances > 1e-300)
    one_unit = 1 / (shares @ shares) - 1 >= (n_varying - 1) / 5
    table *= (variances > 1e-300) / np.sqrt(variances.mean() if one_unit else variances)
    return table.astype(np.float32, copy=False)


def _tf_idf(features: sparse.csr_array) -> sparse.csr_array:
    n, width = features.shape
    present = np.bincount(features.indices, features.data != 0, width)
    total = np.bincount(features.indices, np.abs(features.data), width)
    rarity = np.log((1 + n) / (1 + present)) + 1
    features = products.scaled(np.ones(n), features, rarity * present / np.maximum(total, 1e-300))
    lengths = np.sqrt(products.row_sums(features, features.data**2))
    return products.scaled(1 / np.maximum(lengths, 1e-30), features, np.ones(width))


def _smoother(adjacency: sparse.csr_array) -> Operator:
    scale = (np.diff(adjacency.indptr) + 1) ** -0.5
    step = products.scaled(scale, products.with_loops(adjacency), scale)

    def smooth(values: np.ndarray) -> np.ndarray:
        for _ in range(SMOOTHING_HOPS):
            values = products.times(step, values)
        return values

    return smooth


def _principal_scores(features: Matrix, smooth: Operator, rank: int) -> np.ndarray:
    """(N, at most rank) principal components of smooth(features)."""

    is_sparse = isinstance(features, sparse.csr_array)

    def scores(directions: np.ndarray) -> np.ndarray:
        values = products.times(features, directions) if is_sparse else features @ directions
        return _centred(smooth(_centred(values)))

    def covariance(directions: np.ndarray) -> np.ndarray:
        values = _centred(smooth(scores(directions)))
        if not is_sparse:
            return features.T @ values
        image = products.zeros(*directions.shape)
        products.add_transposed(image, features, values)
        return image

    return scores(leading_eigenvectors(covariance, features.shape[1], rank, [1] * POWER_STEPS)[1])


def _centred(values: np.ndarray) -> np.ndarray:
    values -= values.mean(axis=0)
    return values


def _functions(scores: np.ndarray) -> np.ndarray:
    """Principal components as basis functions, leaning further to the leading ones."""
    functions = scores * np.mean(scores**2, axis=0) ** np.float32(LEANING)
    # Among few components a row's length is information, not noise.
    return _unit(functions) if functions.shape[1] < 16 else unit_rows(functions)


def _unit(functions: np.ndarray) -> np.ndarray:
    return functions / np.sqrt(np.mean(functions**2, axis=0).sum() + 1e-30)
