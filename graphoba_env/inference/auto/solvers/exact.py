"""The linear algebra of the answered items, W = (K + diag(1/precision))⁻¹, by a Cholesky factor.

It factorises I + √precision·K·√precision, whose eigenvalues are all at least 1.
"""

from typing import NamedTuple

import numpy as np

from ....compiled.blas import N, R, T, U, add_times, fortran, leading, narrowed
from ....compiled.fusing import fusable, fusable_kernel
from ....compiled.jit import inner


class ExactSystem(NamedTuple):
    """It takes time cubic in the number of answered items.

    Attributes:
        matrix: (n, n) the kernel K among them.
        lower: lower triangular, with lowerᵀ·lower = W.
        precision: (n,) of their sites.
        cavity_variance: (n,) the variance of the field at an item without its own answers.
        converged: as in `IterativeSystem`.
    """

    matrix: np.ndarray
    lower: np.ndarray
    precision: np.ndarray
    cavity_variance: np.ndarray
    converged: bool

    def times(self, values: np.ndarray) -> np.ndarray:
        """Return K·values."""
        return exact_product(self, np.ascontiguousarray(values, np.float32))

    def solve(self, values: np.ndarray, tolerance: float = 0.0) -> np.ndarray:
        """Return W·values, within any tolerance."""
        return exact_solution(self, np.ascontiguousarray(values, np.float32), tolerance)


@fusable
def exact_system(matrix: np.ndarray, precision: np.ndarray) -> ExactSystem:
    """Return the system of a kernel `matrix`."""
    lower, cavity_variance = _factorised(matrix, precision)
    return ExactSystem(matrix, lower, precision, cavity_variance, True)


@fusable_kernel(fastmath=True)
def _factorised(matrix: np.ndarray, precision: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    n = len(precision)
    lower, scale, variance = np.zeros((n, n), np.float32), np.empty(n, np.float32), np.zeros(n)
    for i in range(n):
        scale[i] = np.sqrt(precision[i])
        for j in range(i + 1):
            lower[i, j] = scale[i] * matrix[i, j] * scale[j]
        lower[i, i] += 1
    if fortran("spotrf", (U, n, lower, leading(lower))):
        raise np.linalg.LinAlgError("the field's covariance is not positive definite")
    fortran("strtri", (U, N, n, lower, leading(lower)))
    for i in range(n):
        for j in range(i + 1):
            lower[i, j] *= scale[j]
            variance[j] += lower[i, j] ** 2
    for i in range(n):
        variance[i] = min(max(1 / variance[i] - 1 / precision[i], 0), matrix[i, i])
    return lower, variance


@fusable_kernel
def exact_product(system: ExactSystem, values: np.ndarray) -> np.ndarray:
    """Do `ExactSystem.times` for kernels."""
    out = np.zeros(values.shape, np.float32)
    add_times(out, 1.0, system.matrix, values)
    return out


@fusable_kernel
def exact_solution(system: ExactSystem, values: np.ndarray, tolerance: float) -> np.ndarray:
    """Do `ExactSystem.solve` for kernels."""
    out = narrowed(values)
    times_lower(system.lower, out, False)
    times_lower(system.lower, out, True)
    return out


@inner(inline=False)
def _times_lower(lower: np.ndarray, values: np.ndarray, transposed: bool) -> None:
    (n, width), step = values.shape, leading(lower)
    if width == 1:  # the other routine would first copy the triangle
        fortran("strmv", (U, N if transposed else T, N, n, lower, step, values, 1))
    else:
        operands = width, n, 1.0, lower, step, values, leading(values)
        fortran("strmm", (R, U, T if transposed else N, N, *operands))


@inner
def times_lower(lower: np.ndarray, values: np.ndarray, transposed: bool) -> None:
    """Multiply `values` in place, from the left, by a lower triangle or its transpose."""
    _times_lower(lower, values, np.bool_(transposed))
