"""Leading eigenvectors at a fixed cost. ARPACK's cost has no bound where eigenvalues crowd."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.linalg import lapack

from ....compiled.jit import kernel
from ..blas_threads import one_blas_thread
from .basis import random_signs

Operator = Callable[[np.ndarray], np.ndarray]
# The share of its square that a column must have outside the span of the others.
MIN_NEW = 5e-5


def leading_eigenvectors(
    operator: Operator, size: int, rank: int, degrees: Sequence[int]
) -> tuple[np.ndarray, np.ndarray]:
    """Return at most `rank` of the largest eigenvalues of a symmetric operator, and their vectors.

    Subspace iteration, each round with a Chebyshev filter of one of the `degrees`, which needs
    eigenvalues in [-1, 1]; degree 1 is a plain power step. Short of convergence the vectors are
    random mixtures of the leading ones, which serve a prior nearly as well.
    """
    vectors = random_signs(np.random.default_rng(0), size, rank)
    values, image = np.zeros(1), operator(vectors)
    for remaining, degree in zip(reversed(range(len(degrees))), degrees, strict=True):
        cutoff = max(float(values[0]), 0.0)
        vectors = _orthonormal(_filtered(operator, vectors, image, degree, cutoff))
        if not vectors.shape[1]:
            return np.zeros(0), vectors
        image = operator(vectors)
        with one_blas_thread(rank):
            values, rotation, _ = lapack.ssyevd(vectors.T @ image)
        if remaining:
            vectors, image = vectors @ rotation, image @ rotation
    return values[::-1], vectors @ rotation[:, ::-1].copy()


def _filtered(
    operator: Operator, vectors: np.ndarray, image: np.ndarray, degree: int, cutoff: float
) -> np.ndarray:
    """Keep the eigenvalues in [-1, cutoff] small, and raise the rest as fast as can be.

    `image` is operator(vectors).
    """
    if degree == 1:
        return image
    centre, radius = (cutoff - 1) / 2, (cutoff + 1) / 2
    before, now = vectors, (image - centre * vectors) / radius
    for _ in range(1, degree):
        before, now = now, _chebyshev(operator(now), now, before, centre, radius)
    return now


@kernel(fastmath=True)
def _chebyshev(
    image: np.ndarray, now: np.ndarray, before: np.ndarray, centre: float, radius: float
) -> np.ndarray:
    """Turn the `image` of `now` into the next term of Chebyshev's recurrence."""
    after, middle, gain = image.reshape(-1), np.float32(centre), np.float32(2 / radius)
    latest, earlier = now.reshape(-1), before.reshape(-1)
    for at in range(len(after)):
        after[at] = gain * (after[at] - middle * latest[at]) - earlier[at]
    return image


def _orthonormal(vectors: np.ndarray) -> np.ndarray:
    """A basis of the columns' span, without the directions that rounding alone gives."""
    gram = (vectors.T @ vectors).astype(float)
    lengths = np.sqrt(gram.diagonal())
    scale = (lengths > 1e-5) / np.maximum(lengths, 1e-5)
    if not scale.any():
        return vectors[:, :0]
    with one_blas_thread(len(gram)):
        factor, order, rank, _ = lapack.dpstrf(gram * scale * scale[:, None], tol=MIN_NEW)
        inverse = np.triu(lapack.dtrtri(factor[:rank, :rank])[0])
    mixing = np.zeros((len(gram), rank), np.float32)
    mixing[order[:rank] - 1] = inverse * scale[order[:rank] - 1, None]
    return vectors @ mixing


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    """Scale rows to length 1, so that no vertex starts out surer. Tiny rows stay tiny."""
    squares = np.einsum("ij,ij->i", matrix, matrix)
    return matrix / np.sqrt(squares + 1e-6 * squares.mean() + 1e-30)[:, None]
