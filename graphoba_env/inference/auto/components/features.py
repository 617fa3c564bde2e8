"""The kernel components that features offer: linear ones, nearest neighbours, and with edges."""

from typing import TypeAlias

import numpy as np
from scipy import sparse

from ..priors import PRIORS, LogNormal
from . import csr, products
from .basis import Component
from .csr import Csr
from .edges import weighted_functions
from .neighbours import nearest_neighbours
from .spectrum import Operator, eigenvectors, leading_eigenvectors, unit_rows

Matrix: TypeAlias = sparse.csr_array | np.ndarray

SMOOTHING_HOPS = 3
POWER_STEPS = np.ones(3, np.int64)
# Each principal component is multiplied by its variance to this power.
LEANING = 0.25
# As a share of the largest. Rounding alone gives components with less.
MIN_VARIANCE = 1e-5


def feature_components(kind: str, features: Matrix, looped: Csr, large: bool) -> list[Component]:
    """Return the components of an (N, D) matrix. `kind` is what their names call it."""
    rank, table = 24 if large else 64, _comparable(features)
    scores = _principal_scores(table, lambda values: values, rank)
    if not scores.shape[1]:
        return []
    has_edges = len(looped.columns) > looped.width
    scale = 1.0 if has_edges else PRIORS.features_without_edges

    def component(name: str, functions: Csr | np.ndarray, prior: LogNormal) -> Component:
        return Component(name, functions, prior.times(scale), kind)

    own, is_sparse = _functions(scores), isinstance(table, Csr)
    nearest = nearest_neighbours(unit_rows(scores) if is_sparse else scores)
    local, regions = weighted_functions(looped.width, *nearest, large)
    found = [
        component(f"own {kind}", own, PRIORS.own_features),
        component(f"nearest {kind}", local, PRIORS.nearest_neighbours),
        component(f"regions of {kind}", regions, PRIORS.feature_regions),
    ]
    if is_sparse and not large:  # rare words lie outside any few principal components
        found.append(component(f"all {kind}", table, PRIORS.sparse_features))
    if has_edges:
        nearby = _functions(_principal_scores(table, _smoother(looped), rank))
        around = products.times(csr.with_diagonal(looped, 0, 1), own[:, : rank // 2])
        around /= np.maximum(np.diff(looped.starts) - 1, 1)[:, None]
        found.append(component(f"nearby {kind}", nearby, PRIORS.smoothed_features))
        found.append(component(f"neighbours' {kind}", _unit(around), PRIORS.neighbours_features))
    return found


def _comparable(features: Matrix) -> Csr | np.ndarray:
    """TF-IDF for features that are mostly zero, else centred columns in comparable units."""
    n, width = features.shape
    is_sparse = sparse.issparse(features)
    features = _without_repeats(sparse.csr_array(features)) if is_sparse else features
    if np.count_nonzero(features.data if is_sparse else features) < 0.25 * n * width:
        return _tf_idf(csr.from_scipy(sparse.csr_array(features)))
    table = sparse.csr_array(features).toarray() if is_sparse else np.array(features)
    table = table.astype(np.promote_types(table.dtype, np.float32), copy=False)
    table -= table[0].copy()  # so that a constant column is exactly 0
    table -= table.mean(axis=0, dtype=float)
    variances = np.einsum("ij,ij->j", table, table, dtype=float) / n + 1e-300
    # An embedding spreads its variance over many columns, and their sizes mean something. Where a
    # few columns hold it all, the columns are in different units.
    shares, n_varying = variances / variances.sum(), np.count_nonzero(variances > 1e-300)
    one_unit = 1 / (shares @ shares) - 1 >= (n_varying - 1) / 5
    table *= (variances > 1e-300) / np.sqrt(variances.mean() if one_unit else variances)
    return table.astype(np.float32, copy=False)


def _without_repeats(features: sparse.csr_array) -> sparse.csr_array:
    """Sum the entries of a row that share a column, as a word's occurrences may."""
    if features.has_canonical_format:
        return features
    summed = features.copy()
    summed.sum_duplicates()
    return summed if summed.nnz < features.nnz else features


def _tf_idf(features: Csr) -> Csr:
    n, width = features.shape
    present = np.bincount(features.columns, features.entries != 0, width)
    total = np.bincount(features.columns, np.abs(features.entries), width)
    rarity = np.log((1 + n) / (1 + present)) + 1
    features = csr.scaled(np.ones(n), features, rarity * present / np.maximum(total, 1e-300))
    lengths = np.sqrt(csr.row_squares(features))
    return csr.scaled(1 / np.maximum(lengths, 1e-30), features, np.ones(width))


def _smoother(looped: Csr) -> Operator:
    scale = np.diff(looped.starts) ** -0.5
    step = csr.scaled(scale, looped, scale)

    def smooth(values: np.ndarray) -> np.ndarray:
        for _ in range(SMOOTHING_HOPS):
            values = products.times(step, values)
        return values

    return smooth


def _principal_scores(features: Csr | np.ndarray, smooth: Operator, rank: int) -> np.ndarray:
    """(N, at most rank) principal components of smooth(features)."""
    width = features.shape[1]

    def scores(directions: np.ndarray) -> np.ndarray:
        if isinstance(features, Csr):
            return _centred(smooth(_centred(products.times(features, directions))))
        return _centred(smooth(_centred(features @ directions)))

    def covariance(directions: np.ndarray) -> np.ndarray:
        values = _centred(smooth(scores(directions)))
        if not isinstance(features, Csr):
            return features.T @ values
        image = products.zeros(*directions.shape)
        products.add_transposed(image, features, values)
        return image

    if width > rank:
        return scores(leading_eigenvectors(covariance, width, rank, POWER_STEPS)[1])
    table = scores(np.eye(width, dtype=np.float32))
    variances, directions = eigenvectors(table.T @ table)
    return table @ directions[:, variances > MIN_VARIANCE * variances.max(initial=0)]


def _centred(values: np.ndarray) -> np.ndarray:
    values -= np.full(len(values), 1 / len(values), np.float32) @ values
    return values


def _functions(scores: np.ndarray) -> np.ndarray:
    """Principal components as basis functions, leaning further to the leading ones."""
    functions = scores * np.einsum("ij,ij->j", scores, scores) ** np.float32(LEANING)
    # Among few components a row's length is information, not noise.
    return _unit(functions) if functions.shape[1] < 16 else unit_rows(functions)


def _unit(functions: np.ndarray) -> np.ndarray:
    return functions / np.sqrt(np.vdot(functions, functions) / len(functions) + 1e-30)
