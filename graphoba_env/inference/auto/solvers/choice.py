"""The one place that chooses between exact and iterative algebra, by size.

A kernel only ever meets the exact kind.
"""

import numpy as np

from ....compiled.fusing import fusable, in_kernels
from ..components.basis import Basis, Prior
from .covariance import Covariance
from .dense import DenseCovariance, low_rank_of
from .exact import ExactSystem, exact_product, exact_solution, exact_system
from .gram import MAX_DENSE, Gram, Parts, weighted_sum
from .iterative import IterativeSystem, System

# Answered items up to which the system is factorised.
MAX_EXACT = 3000
# Vertices × answered items up to which posterior variances are exact, and not sampled.
MAX_EXACT_VARIANCES = 100_000_000
# Vertices and answered items up to which a row for each answer is cheaper than solving.
MAX_LOW_RANK = 4000, 250


@fusable
def _system_of_parts(parts: Parts, variances: np.ndarray, precision: np.ndarray) -> ExactSystem:
    return exact_system(weighted_sum(variances, parts.matrices), precision)


@in_kernels(_system_of_parts)
def system_of(gram: Gram | Parts, variances: np.ndarray, precision: np.ndarray) -> System:
    """Return the system of the answered items, whose sites have this `precision`."""
    if isinstance(gram, Parts):
        return _system_of_parts(gram, variances, precision)
    if len(precision) <= MAX_EXACT:
        return exact_system(gram.dense(variances), precision)
    return IterativeSystem(gram, variances, precision)


@in_kernels(exact_solution)
def solve(system: System, values: np.ndarray, tolerance: float) -> np.ndarray:
    """Return `system.solve` of float32 values."""
    return system.solve(values, tolerance)


@in_kernels(exact_product)
def times(system: System, values: np.ndarray) -> np.ndarray:
    """Return `system.times` of float32 values."""
    return system.times(values)


def covariance_of(
    basis: Basis, variances: np.ndarray, answered: np.ndarray, system: System, dual: np.ndarray
) -> tuple[Covariance | DenseCovariance, np.ndarray]:
    """Return the posterior covariance over all vertices, and the (K, N) dual·K[answered]."""
    root, n_vertices = None, basis.n_rows
    if isinstance(system, ExactSystem):
        if n_vertices <= MAX_LOW_RANK[0] and len(answered) <= MAX_LOW_RANK[1]:
            mean = np.zeros((len(dual), n_vertices), np.float32)
            low_rank = low_rank_of(basis.functions, variances, answered, system, dual, mean)
            return DenseCovariance(basis, low_rank), mean
        root = system.lower.T if n_vertices * len(answered) <= MAX_EXACT_VARIANCES else None
    prior = Prior(basis, variances)
    mean = np.ascontiguousarray(prior.times(dual.T, answered).T)
    return Covariance(prior, answered, system, root, system_of), mean


def is_small(basis: Basis) -> bool:
    """Return whether a graph's fit is one compiled call."""
    return basis.n_rows <= MAX_DENSE
