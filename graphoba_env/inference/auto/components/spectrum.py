"""Leading eigenvectors at a fixed cost. ARPACK's cost has no bound where eigenvalues crowd."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ....compiled.blas import N, U, V, fortran
from ....compiled.fusing import fusable, fusable_kernel, in_kernels
from . import products
from .csr import Csr

Operator = Callable[[np.ndarray], np.ndarray]
# The share of its square that a column must have outside the span of the others.
MIN_NEW = 5e-5


class Deflated(NamedTuple):
    """A symmetric `matrix` as an operator, without the unit vectors of `products.deflate`."""

    matrix: Csr
    constant: np.ndarray
    part: np.ndarray
    n_parts: int
    rows: np.ndarray

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return _deflated_product(self, vectors)


@fusable
def _deflated_product(operator: Deflated, vectors: np.ndarray) -> np.ndarray:
    image = products.zeros(len(vectors), vectors.shape[1])
    products.add_product(image, operator.matrix, vectors, operator.rows)
    products.deflate(image, operator.constant, operator.part, operator.n_parts)
    return image


@in_kernels(_deflated_product)
def _applied(operator: Operator, vectors: np.ndarray) -> np.ndarray:
    return operator(vectors)


@fusable
def leading_eigenvectors(
    operator: Operator, size: int, rank: int, degrees: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return at most `rank` of the largest eigenvalues of a symmetric operator, and their vectors.

    Subspace iteration, each round with a Chebyshev filter of one of the `degrees`, which needs
    eigenvalues in [-1, 1]; degree 1 is a plain power step. Short of convergence the vectors are
    random mixtures of the leading ones, which serve a prior nearly as well.
    """
    vectors = products.zeros(size, rank)
    _fill_with_signs(vectors)
    cutoff, image = 0.0, _applied(operator, vectors)
    for done in range(len(degrees)):
        vectors = _filtered(operator, vectors, image, degrees[done], cutoff)
        vectors = vectors @ _orthonormalising(vectors.T @ vectors)
        image = _applied(operator, vectors)
        values, rotation = eigenvectors(vectors.T @ image)
        vectors = vectors @ rotation
        if done == len(degrees) - 1 or not len(values):
            break
        cutoff, image = max(float(values[-1]), 0.0), image @ rotation
    return values, vectors


@fusable
def _filtered(
    operator: Operator, vectors: np.ndarray, image: np.ndarray, degree: int, cutoff: float
) -> np.ndarray:
    """Keep the eigenvalues in [-1, cutoff] small, and raise the rest as fast as can be.

    `image` is operator(vectors), and is overwritten.
    """
    if degree == 1:
        return image
    centre, radius = (cutoff - 1) / 2, (cutoff + 1) / 2
    before, now = vectors, image
    _chebyshev(now, before, before, centre, 1 / radius, 0.0)
    for _ in range(1, degree):
        after = _applied(operator, now)
        _chebyshev(after, now, before, centre, 2 / radius, 1.0)
        before, now = now, after
    return now


@fusable_kernel(fastmath=True)
def _chebyshev(
    image: np.ndarray, now: np.ndarray, before: np.ndarray, centre: float, gain: float, back: float
) -> None:
    """Turn the `image` of `now` into the next term of Chebyshev's recurrence."""
    after, latest, earlier = image.flat, now.flat, before.flat
    for at in range(image.size):
        shifted = after[at] - np.float32(centre) * latest[at]
        after[at] = np.float32(gain) * shifted - np.float32(back) * earlier[at]


@fusable_kernel
def _fill_with_signs(matrix: np.ndarray) -> None:
    """The signs are a hash of the place, so that a graph always has the same basis."""
    flat = matrix.flat
    for at in range(matrix.size):
        bits = np.uint64(at + 1) * np.uint64(0x9E3779B97F4A7C15)
        bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
        bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
        flat[at] = 1 if bits >> np.uint64(63) else -1


@fusable_kernel
def _orthonormalising(gram: np.ndarray) -> np.ndarray:
    """Mixes columns into a basis of their span, but for directions that rounding alone gives."""
    n = len(gram)
    scale, factor, order = np.zeros(n), np.empty((n, n)), np.zeros(n + 1, np.int32)
    for i in range(n):
        if gram[i, i] > 1e-10:
            scale[i] = 1 / np.sqrt(gram[i, i])
    for i in range(n):
        for j in range(n):
            factor[i, j] = scale[i] * gram[i, j] * scale[j]
    fortran("dpstrf", (U, n, factor, n, order, order[n:], MIN_NEW, np.empty(2 * n)))
    rank = np.int64(order[n])
    fortran("dtrtri", (U, N, rank, factor, n))
    mixing = np.zeros((n, rank), np.float32)
    for i in range(rank):
        for j in range(i, rank):
            mixing[order[i] - 1, j] = factor[j, i] * scale[order[i] - 1]
    return mixing


@fusable_kernel
def eigenvectors(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a symmetric float32 matrix's eigenvalues, descending, and vectors. It is destroyed."""
    n = len(matrix)
    values, vectors = np.empty(n, np.float32), np.empty((n, n), np.float32)
    reals, integers = np.empty(2 * n * (n + 3) + 1, np.float32), np.empty(5 * n + 3, np.int32)
    workspace = reals, len(reals), integers, len(integers)
    fortran("ssyevd", (V, U, n, matrix, max(n, 1), values, *workspace))
    for i in range(n):
        if 2 * i < n:
            values[i], values[n - 1 - i] = values[n - 1 - i], values[i]
        for j in range(n):
            vectors[j, i] = matrix[n - 1 - i, j]
    return values, vectors


@fusable_kernel(fastmath=True)
def unit_rows(matrix: np.ndarray) -> np.ndarray:
    """Scale float32 rows to length 1, so that no vertex starts out surer. Tiny rows stay tiny."""
    n, width = matrix.shape
    squares, out, floor = np.zeros(n, np.float32), np.empty((n, width), np.float32), 1e-30
    for row in range(n):
        for column in range(width):
            squares[row] += matrix[row, column] ** 2
        floor += 1e-6 * squares[row] / n
    for row in range(n):
        scale = np.float32(1 / np.sqrt(squares[row] + floor))
        for column in range(width):
            out[row, column] = scale * matrix[row, column]
    return out
