"""The linear algebra of the labelled vertices: W = (K + diag(1/precision))⁻¹.

Both systems work with I + √precision·K·√precision, whose eigenvalues are all at least 1.
"""

from functools import cached_property

import numpy as np
from scipy.linalg import blas, lapack

from .basis import ALL, Prior, random_signs
from .blas_threads import one_blas_thread
from .preconditioner import Preconditioner

MOST_EXACT = 3000
N_SAMPLES = 32
TOLERANCE = 2e-3
MOST_ITERATIONS = 100


class ExactSystem:
    """By a Cholesky factor: cubic in the number of labelled vertices.

    Attributes:
        root: upper triangular, with root·rootᵀ = W.
        cavity_variance: (n,) the variance of the field at a vertex without its own answers.
    """

    def __init__(self, prior: Prior, precision: np.ndarray) -> None:
        self.prior, self.precision = prior, precision
        scale = np.sqrt(precision, dtype=np.float32)
        factor = prior.times(np.diag(scale)) * scale[:, None]
        factor[np.diag_indices_from(factor)] += 1
        if len(factor):
            with one_blas_thread():
                factor, failed = lapack.spotrf(factor.T, overwrite_a=True)
                if failed:
                    raise np.linalg.LinAlgError("the field's covariance is not positive definite")
                factor, _ = lapack.strtri(factor, overwrite_c=True)
        self.root = np.ascontiguousarray(factor * scale[:, None])
        variance = 1 / np.einsum("ij,ij->i", self.root, self.root) - 1 / precision
        self.cavity_variance = np.clip(variance, 0, prior.diagonal)

    def solve(self, values: np.ndarray) -> np.ndarray:
        """W·values."""
        values, lower = values.astype(np.float32), self.root.T
        if values.shape[1] == 1 and len(values):  # bound by memory, so read only the triangle
            with one_blas_thread():
                half = blas.strmv(lower, values[:, 0], lower=True)
                return blas.strmv(lower, half, lower=True, trans=True)[:, None]
        return self.root @ (lower @ values)


class SampledSystem:
    """By conjugate gradients, in linear time. Solutions are exact; the attributes, which are
    those of `ExactSystem`, are estimated from samples drawn with a fixed seed.
    """

    def __init__(self, prior: Prior, precision: np.ndarray) -> None:
        self.prior, self.precision = prior, precision
        self._scale = np.sqrt(precision, dtype=np.float32)[:, None]
        self._preconditioned = Preconditioner(prior, precision)

    def solve(self, values: np.ndarray) -> np.ndarray:
        """W·values."""
        residual = values.astype(np.float32) * self._scale
        solution, direction = np.zeros_like(residual), self._preconditioned(residual)
        error = _dots(residual, direction)
        enough = TOLERANCE**2 * error
        for _ in range(MOST_ITERATIONS):
            if (error <= enough).all():
                break
            image = direction + self._scale * self.prior.times(self._scale * direction)
            step = error / (_dots(direction, image) + 1e-30)
            solution += step * direction
            residual -= step * image
            towards = self._preconditioned(residual)
            before, error = error, _dots(residual, towards)
            direction = towards + error / (before + 1e-30) * direction
        return solution * self._scale

    @property
    def root(self) -> np.ndarray:
        return self._samples[0] / N_SAMPLES**0.5

    @cached_property
    def cavity_variance(self) -> np.ndarray:
        variance = np.mean(self._samples[1] ** 2, axis=1)
        variance = variance / np.maximum(1 - self.precision * variance, 0.2)
        return np.minimum(variance, self.prior.diagonal)

    @cached_property
    def _samples(self) -> tuple[np.ndarray, np.ndarray]:
        return posterior_samples(self.prior, ALL, self)


System = ExactSystem | SampledSystem


def system_of(prior: Prior, precision: np.ndarray, most_exact: int = MOST_EXACT) -> System:
    """`prior` is that of the labelled vertices alone."""
    return (ExactSystem if len(precision) <= most_exact else SampledSystem)(prior, precision)


def posterior_samples(
    prior: Prior, labelled: np.ndarray | slice, system: System
) -> tuple[np.ndarray, np.ndarray]:
    """Samples with covariance W, and samples of the field about its posterior mean."""
    rng = np.random.default_rng(0)
    field = prior.sample(N_SAMPLES, rng)
    noise = random_signs(rng, len(system.precision), N_SAMPLES)
    solved = system.solve(field[labelled] + noise / np.sqrt(system.precision)[:, None])
    field -= prior.times(solved, labelled)
    return solved, field


def _dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", left, right)
