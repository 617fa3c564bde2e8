"""Columns of the field's covariance C that are kept up to date as it shrinks."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ....compiled.fusing import fusable_kernel
from ....compiled.jit import kernel
from ..components.basis import random_signs

_NONE = np.zeros(0, np.float32)


class Column(NamedTuple):
    """The column of C at a vertex.

    Attributes:
        coefficients: where C is not formed, values = K[:, (*rows, vertex)]·coefficients, for the
            rows of the `Covariance` that made it.
    """

    vertex: int
    values: np.ndarray
    coefficients: np.ndarray = _NONE

    def as_columns(self) -> Columns:
        """Return it as a round of one."""
        return Columns(np.array([self.vertex]), self.values[None], self.coefficients[None])


class Columns(NamedTuple):
    """The columns of C at P vertices, as the rows of `values` and `coefficients`.

    Attributes:
        coefficients: as in `Column`, over (*rows, *vertices).
    """

    vertices: np.ndarray
    values: np.ndarray
    coefficients: np.ndarray

    def last(self) -> Column:
        """Return the last of them."""
        return Column(self.vertices.item(-1), self.values[-1], self.coefficients[-1])


@fusable_kernel(fastmath=True)
def shrink_diagonal(diagonal: np.ndarray, values: np.ndarray, weights: np.ndarray) -> None:
    """Turn the diagonal of C into that of C − valuesᵀ·diag(weights)·values.

    No term takes more than nine tenths of it, which only matters where it was sampled.
    """
    for term in range(len(weights)):
        for vertex in range(len(diagonal)):
            less = diagonal[vertex] - weights[term] * values[term, vertex] ** 2
            diagonal[vertex] = max(less, np.float32(0.1) * diagonal[vertex])


def sketched_squares(
    times: Callable[[np.ndarray], np.ndarray],
    weights: np.ndarray,
    width: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Estimate Σᵤ weights[u]·C[u, v]² for every v, where `times` multiplies by C."""
    values = random_signs(rng, len(weights), width)
    values *= np.sqrt(weights / width, dtype=np.float32)[:, None]
    values = times(values)
    return np.einsum("ij,ij->i", values, values)


class Block:
    """C[:, vertices] = K[:, vertices] + K[:, rows]·coefficients.

    Attributes:
        origin: what the rows are numbered by. `column` holds only while that stays the same.
    """

    def __init__(
        self,
        vertices: np.ndarray,
        values: np.ndarray,
        coefficients: np.ndarray = _NONE,
        origin: object = None,
    ) -> None:
        self.vertices, self.origin = vertices, origin
        self._values, self._coefficients = values, coefficients
        self._terms: list[tuple[np.ndarray, np.ndarray]] = []
        self._waiting: list[tuple[np.ndarray, np.ndarray]] = []

    def shrink(self, column: Column, weight: float) -> None:
        """Follow C −= weight·column·columnᵀ. The pass over the values waits for the next use."""
        shares = np.float32(weight) * column.values[self.vertices]
        self._waiting.append((column.values, shares))
        self._terms.append((column.coefficients, shares))

    def weighted_squares(self, weights: np.ndarray) -> np.ndarray:
        """Return Σᵤ weights[u]·C[u, v]² for each of the vertices v."""
        nothing = np.zeros(len(weights), np.float32), np.zeros(len(self.vertices), np.float32)
        for left, right in self._waiting or [nothing]:
            squares = np.zeros(len(self.vertices), np.float32)
            _subtract_and_sum(self._values, left, right, weights, squares)
        self._waiting = []
        return squares

    def column(self, vertex: int, n_rows: int) -> Column | None:
        """Return C[:, vertex] if it is here, without a solve. C has `n_rows` by now."""
        places = np.flatnonzero(self.vertices == vertex)
        if self._waiting or not len(places):
            return None
        coefficients = np.zeros(n_rows + 1, np.float32)
        coefficients[: len(self._coefficients)] = self._coefficients[:, places[0]]
        coefficients[-1] = 1
        for term, shares in self._terms:
            coefficients[: len(term)] -= shares[places[0]] * term
        return Column(vertex, self._values[:, places[0]].copy(), coefficients)


@kernel(allocates=False, fastmath=True)
def _subtract_and_sum(
    matrix: np.ndarray, left: np.ndarray, right: np.ndarray, weights: np.ndarray, out: np.ndarray
) -> None:
    """Subtract left·rightᵀ and sum weighted squares in one pass, which is bound by memory."""
    for row in range(len(left)):
        factor, weight = left[row], weights[row]
        for place in range(len(right)):
            value = matrix[row, place] - factor * right[place]
            matrix[row, place] = value
            out[place] += weight * value * value
