"""The posterior covariance of a small graph's field, as a whole matrix."""

from __future__ import annotations

import copy

import numpy as np

from ....compiled.jit import kernel
from ..components.basis import Basis
from .block import Block, Column
from .gram import weighted_sum
from .systems import System


class DenseCovariance:
    """Does what `Covariance` does, with an N×N matrix C."""

    def __init__(
        self, basis: Basis, variances: np.ndarray, answered: np.ndarray, system: System
    ) -> None:
        prior = weighted_sum(variances, basis.grams)
        self._across = prior[answered]
        self._matrix = prior - self._across.T @ system.solve(self._across)
        self.diagonal = np.maximum(self._matrix.diagonal(), 1e-6 * prior.diagonal())
        self.latest: tuple[Column, float]

    def fitted_mean(self, dual: np.ndarray) -> np.ndarray:
        """Return the (K, N) matrix dual·K[answered]."""
        return dual.astype(np.float32) @ self._across

    def block(self, vertices: np.ndarray) -> Block:
        """Return C[:, vertices]."""
        return Block(vertices, self._matrix.take(vertices, axis=1))

    def weighted_squares(self, weights: np.ndarray, width: int, rng: object) -> np.ndarray:
        """Return Σᵤ weights[u]·C[u, v]² for every v, exactly."""
        return weights @ np.square(self._matrix)

    def column(self, vertex: int, block: Block | None = None) -> Column:
        """Return C[:, vertex]."""
        return Column(vertex, self._matrix[vertex])

    def shrink(self, column: Column, weight: float) -> None:
        """Subtract weight·column·columnᵀ. No array changes in place, so copies may share them."""
        self._matrix = _minus_outer(self._matrix, column.values, np.float32(weight))
        self.diagonal = np.maximum(self._matrix.diagonal(), np.float32(0.1) * self.diagonal)
        self.latest = column, weight

    def copy(self) -> DenseCovariance:
        """Return a copy that can `shrink` without changing this one."""
        return copy.copy(self)


@kernel(fastmath=True)
def _minus_outer(matrix: np.ndarray, vector: np.ndarray, weight: np.float32) -> np.ndarray:
    out = np.empty((len(vector), len(vector)), np.float32)
    for row in range(len(vector)):
        factor = weight * vector[row]
        for column in range(len(vector)):
            out[row, column] = matrix[row, column] - factor * vector[column]
    return out
