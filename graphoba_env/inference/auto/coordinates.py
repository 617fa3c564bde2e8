"""The items as points, near each other where the fitted prior takes them to be alike."""

import numpy as np

from .components.basis import Prior
from .components.features import POWER_STEPS
from .components.spectrum import leading_eigenvectors
from .model import AutoBeliefs


def coordinates(beliefs: AutoBeliefs, rank: int) -> np.ndarray:
    """Return (N, at most `rank`) principal components of the kernel of edges and features."""
    basis = beliefs._basis
    prior = Prior(basis, beliefs.field.fit.variances[: len(basis.names)])

    def centred_kernel(values: np.ndarray) -> np.ndarray:
        values = prior.times(values - values.mean(axis=0))
        return values - values.mean(axis=0)

    if len(basis.names) == 1:
        return np.empty((basis.n_rows, 0))
    variances, vectors = leading_eigenvectors(centred_kernel, basis.n_rows, rank, POWER_STEPS)
    return vectors * np.sqrt(np.maximum(variances, 0))
