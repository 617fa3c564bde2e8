"""The one place that chooses between exact and iterative algebra, by size.

A kernel only ever meets the exact kind.
"""

import numpy as np

from ....compiled.fusing import fusable, in_kernels
from ..components.basis import Basis, Prior
from .covariance import Covariance
from .exact import ExactSystem, exact_product, exact_solution, exact_system
from .gram import MAX_DENSE, Gram, Parts, weighted_sum
from .iterative import IterativeSystem, System

# Answered items up to which the system is factorised.
MAX_EXACT = 3000
# Vertices × answered items up to which posterior variances are exact, and not sampled.
MAX_EXACT_VARIANCES = 100_000_000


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
    basis: Basis, variances: np.ndarray, answered: np.ndarray, system: System
) -> Covariance:
    """Return the posterior covariance of the field over all vertices, unless `is_small`."""
    exact = basis.n_rows * len(answered) <= MAX_EXACT_VARIANCES
    root = system.lower.T if exact and isinstance(system, ExactSystem) else None
    return Covariance(Prior(basis, variances), answered, system, root, system_of)


def is_small(basis: Basis) -> bool:
    """Return whether a graph's fit is one compiled call, which gives a `DenseCovariance`."""
    return basis.n_rows <= MAX_DENSE
