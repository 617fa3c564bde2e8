"""The posterior covariance of a small graph's field, from whole kernel matrices."""

from __future__ import annotations

import copy

import numpy as np

from ....compiled.jit import kernel
from ..blas_threads import one_blas_thread
from ..components.basis import Basis
from .block import Block, Column, Columns, shrunk
from .systems import System

# Past so many terms, a column is cheaper to read from the whole matrix.
MAX_TERMS = 64
_ONE = np.ones(1, np.float32)


class DenseCovariance:
    """Does what `Covariance` does, with C = Σ variances[g]·parts[g] − leftᵀ·right."""

    latest: tuple[Column, float]

    def __init__(
        self, basis: Basis, variances: np.ndarray, answered: np.ndarray, system: System
    ) -> None:
        self._parts, self._variances = basis.grams, variances.astype(np.float32)
        self._left = self._across = _summed_rows(self._parts, self._variances, answered)
        self._right = system.solve(self._across)
        prior = basis.row_energy @ self._variances
        explained = np.einsum("ij,ij->j", self._left, self._right)
        self.diagonal = np.maximum(prior - explained, 1e-6 * prior)
        self._fold_if_due()

    def fitted_mean(self, dual: np.ndarray) -> np.ndarray:
        """Return the (K, N) matrix dual·K[answered]."""
        return dual.astype(np.float32) @ self._across

    def block(self, vertices: np.ndarray) -> Block:
        """Return C[:, vertices]."""
        return Block(vertices, self._rows(vertices).T.copy())

    def weighted_squares(self, weights: np.ndarray, width: int, rng: object) -> np.ndarray:
        """Return Σᵤ weights[u]·C[u, v]² for every v, exactly."""
        self._fold()
        return weights @ np.square(self._parts[0])

    def column(self, vertex: int, block: Block | None = None) -> Column:
        """Return C[:, vertex]."""
        return Column(vertex, self._rows(np.array([vertex]))[0])

    def columns(self, vertices: np.ndarray) -> Columns:
        """Return the columns of C at a round's vertices."""
        return Columns(vertices, self._rows(vertices), np.empty((len(vertices), 0), np.float32))

    def shrink(self, column: Column, weight: float) -> None:
        """Subtract weight·column·columnᵀ. No array changes in place, so copies may share them."""
        self.shrink_by(column.as_columns(), np.array([weight], np.float32))

    def shrink_by(self, columns: Columns, weights: np.ndarray) -> None:
        """`shrink` by each column in turn."""
        values = columns.values
        self._left = np.concatenate([self._left, values])
        self._right = np.concatenate([self._right, weights[:, None] * values])
        self.diagonal = shrunk(self.diagonal, values, weights)
        self.latest = columns.last(), weights.item(-1)
        self._fold_if_due()

    def copy(self) -> DenseCovariance:
        """Return a copy that can `shrink` without changing this one."""
        return copy.copy(self)

    def _rows(self, vertices: np.ndarray) -> np.ndarray:
        rows = _summed_rows(self._parts, self._variances, vertices)
        with one_blas_thread(len(vertices)):
            rows -= self._left.take(vertices, axis=1).T.dot(self._right)
        return rows

    def _fold_if_due(self) -> None:
        if len(self._left) > MAX_TERMS:
            self._fold()

    def _fold(self) -> None:
        self._parts, self._variances = self._rows(np.arange(len(self.diagonal)))[None], _ONE
        self._left = self._right = self._left[:0]


@kernel(fastmath=True)
def _summed_rows(parts: np.ndarray, variances: np.ndarray, rows: np.ndarray) -> np.ndarray:
    out = np.zeros((len(rows), parts.shape[2]), np.float32)
    for at in range(len(rows)):
        for part in range(len(parts)):
            row, variance = parts[part, rows[at]], variances[part]
            for column in range(len(row)):
                out[at, column] += variance * row[column]
    return out
