"""Leading eigenvectors at a fixed cost. ARPACK's cost has no bound where eigenvalues crowd."""

from collections.abc import Callable, Sequence

import numpy as np

from .basis import random_signs

Operator = Callable[[np.ndarray], np.ndarray]


def leading_eigenvectors(
    operator: Operator, size: int, rank: int, degrees: Sequence[int]
) -> tuple[np.ndarray, np.ndarray]:
    """Return at most `rank` of the largest eigenvalues of a symmetric operator, and their vectors.

    Subspace iteration, each round with a Chebyshev filter of one of the `degrees`, which needs
    eigenvalues in [-1, 1]; degree 1 is a plain power step. Short of convergence the vectors are
    random mixtures of the leading ones, which serve a prior nearly as well.
    """
    vectors = random_signs(np.random.default_rng(0), size, rank)
    values = np.zeros(1)
    for degree in degrees:
        vectors = _orthonormal(_filtered(operator, vectors, degree, max(float(values[-1]), 0.0)))
        if not vectors.shape[1]:
            return np.zeros(0), vectors
        values, rotation = np.linalg.eigh(vectors.T @ operator(vectors))
        values, vectors = values[::-1], vectors @ rotation[:, ::-1]
    return values, vectors


def _filtered(operator: Operator, vectors: np.ndarray, degree: int, cutoff: float) -> np.ndarray:
    """Keep the eigenvalues in [-1, cutoff] small, and raise the rest as fast as can be."""
    if degree == 1:
        return operator(vectors)
    centre, radius = (cutoff - 1) / 2, (cutoff + 1) / 2
    before, now = np.zeros_like(vectors), vectors
    for step in range(degree):
        after = operator(now)
        after -= centre * now
        after *= (2 if step else 1) / radius
        after -= before
        before, now = now, after
    return now


def _orthonormal(vectors: np.ndarray) -> np.ndarray:
    """A basis of the columns' span, without the directions that rounding alone gives."""
    gram = (vectors.T @ vectors).astype(float)
    lengths = np.sqrt(gram.diagonal())
    scale = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 1e-5)
    values, rotation = np.linalg.eigh(gram * scale * scale[:, None])
    kept = values > 1e-5
    return vectors @ (scale[:, None] * rotation[:, kept] / np.sqrt(values[kept])).astype(np.float32)


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    """Scale rows to length 1, so that no vertex starts out surer. Tiny rows stay tiny."""
    squares = np.einsum("ij,ij->i", matrix, matrix)
    return matrix / np.sqrt(squares + 1e-6 * squares.mean() + 1e-30)[:, None]
