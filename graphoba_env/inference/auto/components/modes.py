"""Smooth basis functions: a graph's leading eigenvectors."""

import numpy as np

from ....compiled.fusing import fusable, fusable_kernel
from ....compiled.pool import long_kernel
from .csr import Csr, row_sums, scaled
from .spectrum import Deflated, leading_eigenvectors, unit_rows

# The degrees of the filters that find eigenvectors. On few vertices, eigenvalues lie far apart.
FILTERS, FILTERS_IF_LARGE = np.array([4, 8, 12, 16, 16]), np.array([4, 8, 8])
FILTERS_IF_FEW, FEW = np.array([4, 8, 12]), 400
NO_PART = -1


def modes(
    matrix: Csr, mass: np.ndarray, part: np.ndarray, rank: int, offset: float, large: bool
) -> np.ndarray:
    """Return leading solutions of matrix·x = λ·mass·x, each divided by its rank plus `offset`.

    The constant of each `part` is left out. A vertex of infinite mass takes no part at all.
    """
    if len(mass) <= FEW:
        return _fused_modes(matrix, mass, part, rank, offset, FILTERS_IF_FEW)
    return _modes(matrix, mass, part, rank, offset, FILTERS_IF_LARGE if large else FILTERS)


@fusable
def _modes(
    matrix: Csr, mass: np.ndarray, part: np.ndarray, rank: int, offset: float, degrees: np.ndarray
) -> np.ndarray:
    operator, scale = _normalised(matrix, mass, part)
    values, vectors = leading_eigenvectors(operator, len(mass), rank, degrees)
    return unit_rows(_weighted(values, vectors, scale, offset))


_fused_modes = long_kernel(_modes)


@fusable_kernel
def _normalised(matrix: Csr, mass: np.ndarray, part: np.ndarray) -> tuple[Deflated, np.ndarray]:
    """The symmetric operator, and what turns its eigenvectors into the solutions."""
    n, n_parts, sums = len(mass), 1, row_sums(matrix, matrix.entries)
    scale, squares, constant = np.empty(n), np.zeros(n), np.empty(n, np.float32)
    rows, places = np.empty(n, np.int64), np.empty(n, np.int64)
    for v in range(n):
        rows[v], places[v], scale[v] = v, max(part[v], 0), 1 / np.sqrt(mass[v])
        sums[v] = abs(sums[v]) * scale[v] * (part[v] != NO_PART)
        squares[places[v]] += sums[v] ** 2
        n_parts = max(n_parts, places[v] + 1)
    for v in range(n):
        constant[v] = sums[v] / np.sqrt(squares[places[v]] + 1e-30)
    return Deflated(scaled(scale, matrix, scale), constant, places, n_parts, rows), scale


@fusable_kernel
def _weighted(
    values: np.ndarray, vectors: np.ndarray, scale: np.ndarray, offset: float
) -> np.ndarray:
    """Weights fall with the rank, which unlike the eigenvalue means the same on any graph."""
    weights, width = np.empty(len(values), np.float32), 0
    for column in range(len(values)):
        rank = -1
        for other in range(len(values)):  # ties share a rank, since their order is an accident
            rank += values[other] > max(values[column] - 1e-5, 1e-3)
        weights[column] = 1 / (rank + offset)
        width += values[column] > 1e-3
    out = np.empty((len(scale), width), np.float32)
    for v in range(len(scale)):
        for column in range(width):
            out[v, column] = np.float32(scale[v]) * vectors[v, column] * weights[column]
    return out
