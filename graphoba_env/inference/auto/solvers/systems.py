"""The linear algebra of the answered items: W = (K + diag(1/precision))⁻¹.

Both systems work with I + √precision·K·√precision, whose eigenvalues are all at least 1.
"""

from functools import cached_property

import numpy as np
from scipy.linalg import blas, lapack

from ....compiled.jit import kernel
from ..blas_threads import one_blas_thread
from ..components.basis import ALL, Prior, Rows, random_signs
from .gram import Gram
from .preconditioner import Preconditioner

N_SAMPLES = 32
# A rough solve serves a sweep, whose error the next one corrects, and a random sample.
TOLERANCE, ROUGH = 2e-3, 3e-2
MAX_ITERATIONS = 200
# From this size on, products read only the triangle of the factor.
MIN_TRIANGULAR = 500


class ExactSystem:
    """Solves by a Cholesky factor, in time cubic in the number of answered items.

    Attributes:
        root: upper triangular, with root·rootᵀ = W.
        cavity_variance: (n,) the variance of the field at an item without its own answers.
    """

    converged = True

    def __init__(self, gram: Gram, variances: np.ndarray, precision: np.ndarray) -> None:
        self.gram, self.variances, self.precision = gram, variances, precision
        self._kernel = gram.dense(variances)
        factor, n = _plus_identity(self._kernel, precision).T, len(precision)
        if n:
            with one_blas_thread(n):
                factor, failed = lapack.spotrf(factor, overwrite_a=True)
                if failed:
                    raise np.linalg.LinAlgError("the field's covariance is not positive definite")
                factor, _ = lapack.strtri(factor, overwrite_c=True)
        self.cavity_variance = _to_root(factor.T, self._kernel, precision)
        self.root = factor

    def times(self, values: np.ndarray) -> np.ndarray:
        """Return K·values."""
        return self._kernel.dot(values.astype(np.float32, copy=False))

    def solve(self, values: np.ndarray, tolerance: float = 0.0) -> np.ndarray:
        """Return W·values, within any tolerance."""
        values, root = values.astype(np.float32, copy=False), self.root
        if len(values) < MIN_TRIANGULAR:
            return root.dot(root.T.dot(values))
        with one_blas_thread(len(values)):
            if values.shape[1] == 1:
                return blas.strmv(root, blas.strmv(root, values[:, 0], trans=True))[:, None]
            half = blas.strmm(1, root, values.T, side=1)  # BLAS reads the transposes as they lie
            return blas.strmm(1, root, half, side=1, trans_a=True, overwrite_b=True).T


@kernel(fastmath=True)
def _plus_identity(matrix: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """I + √precision·matrix·√precision."""
    n = len(precision)
    out, scale = np.empty((n, n), np.float32), np.empty(n, np.float32)
    for i in range(n):
        scale[i] = np.sqrt(precision[i])
    for i in range(n):
        for j in range(n):
            out[i, j] = scale[i] * matrix[i, j] * scale[j]
        out[i, i] += 1
    return out


@kernel(fastmath=True)
def _to_root(lower: np.ndarray, matrix: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """Turn that matrix's inverse factor into rootᵀ, in place, and return the cavity variances."""
    n = len(precision)
    variance, scale = np.zeros(n), np.empty(n, np.float32)
    for i in range(n):
        scale[i] = np.sqrt(precision[i])
        for j in range(i + 1):
            lower[i, j] *= scale[j]
            variance[j] += lower[i, j] ** 2
    for i in range(n):
        variance[i] = min(max(1 / variance[i] - 1 / precision[i], 0), matrix[i, i])
    return variance


class IterativeSystem:
    """Solves by preconditioned conjugate gradients, in linear time.

    Attributes:
        converged: False once a solve has stopped short of its tolerance.
    """

    def __init__(self, gram: Gram, variances: np.ndarray, precision: np.ndarray) -> None:
        self._prior, self.precision = Prior(gram.restricted, variances), precision
        self._scale = np.sqrt(precision, dtype=np.float32)[:, None]
        self._preconditioned = Preconditioner(self._prior, precision)
        self.converged = True

    def times(self, values: np.ndarray) -> np.ndarray:
        """Return K·values."""
        return self._prior.times(values)

    def solve(self, values: np.ndarray, tolerance: float = TOLERANCE) -> np.ndarray:
        """Return W·values, to a relative `tolerance`."""
        residual = values.astype(np.float32, order="C") * self._scale
        solution, direction = np.zeros_like(residual), self._preconditioned(residual)
        error = _dots(residual, direction)
        enough = tolerance**2 * error
        for _ in range(MAX_ITERATIONS):
            if (error <= enough).all():
                break
            image = self.times(self._scale * direction)
            image *= self._scale
            image += direction
            step = error / (_dots(direction, image) + 1e-30)
            solution += step * direction
            residual -= step * image
            towards = self._preconditioned(residual)
            before, error = error, _dots(residual, towards)
            direction *= error / (before + 1e-30)
            direction += towards
        else:
            self.converged = False
        return solution * self._scale

    @cached_property
    def cavity_variance(self) -> np.ndarray:
        """(n,) as in `ExactSystem`, but estimated from samples drawn with a fixed seed."""
        variance = sampled_variances(self._prior, ALL, self)
        variance = variance / np.maximum(1 - self.precision * variance, 0.2)
        return np.minimum(variance, self._prior.diagonal, dtype=float)


System = ExactSystem | IterativeSystem


def sampled_variances(prior: Prior, answered: Rows, system: System) -> np.ndarray:
    """Estimate each posterior variance from samples of the field (Matheron's rule)."""
    rng = np.random.default_rng(0)
    field = prior.sample(N_SAMPLES, rng)
    noise = random_signs(rng, len(system.precision), N_SAMPLES)
    noise /= np.sqrt(system.precision, dtype=np.float32)[:, None]
    field -= prior.times(system.solve(field[answered] + noise, ROUGH), answered)
    return np.einsum("ij,ij->i", field, field) / N_SAMPLES


def _dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", left, right)
