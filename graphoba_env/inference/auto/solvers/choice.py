"""The one place that chooses between exact and iterative algebra, by size."""

import numpy as np

from ..components.basis import Basis, Prior
from .covariance import Covariance
from .dense import DenseCovariance
from .gram import MAX_DENSE, Gram
from .systems import ExactSystem, IterativeSystem, System

# Answered items up to which the system is factorised.
MAX_EXACT = 3000
# Vertices × answered items up to which posterior variances are exact, and not sampled.
MAX_EXACT_VARIANCES = 100_000_000

AnyCovariance = Covariance | DenseCovariance


def system_of(gram: Gram, variances: np.ndarray, precision: np.ndarray) -> System:
    """Return the system of the answered items, whose sites have this `precision`."""
    kind = ExactSystem if len(precision) <= MAX_EXACT else IterativeSystem
    return kind(gram, variances, precision)


def covariance_of(
    basis: Basis, variances: np.ndarray, answered: np.ndarray, system: System
) -> AnyCovariance:
    """Return the posterior covariance of the field over all vertices."""
    if basis.n_rows <= MAX_DENSE:
        return DenseCovariance(basis, variances, answered, system)
    exact = basis.n_rows * len(answered) <= MAX_EXACT_VARIANCES
    root = system.root if exact and isinstance(system, ExactSystem) else None
    return Covariance(Prior(basis, variances), answered, system, root, system_of)
