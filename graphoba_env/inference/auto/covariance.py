"""The posterior covariance of the field over all vertices, applied without being formed."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np

from .basis import ALL, Prior, random_signs
from .block import Block, Column
from .systems import ExactSystem, System, posterior_samples, system_of

# Vertices × labelled vertices up to which variances are exact, and not sampled.
EXACT_VARIANCES = 100_000_000
CHUNK = 4_000_000
# So many terms for later answers are folded into a new system, or their cost would be cubic.
MOST_LATER = 512


class Covariance:
    """C = K − K[:, rows]·W·K[rows], where W is a fit's, plus a term for each later answer.

    Attributes:
        diagonal: (N,) the variance of each vertex.
        latest: the column and the weight of the last `shrink`.
    """

    latest: tuple[Column, float]
    _later: np.ndarray  # (answers, rows) the coefficients of each later answer's column
    _unstacked: tuple[np.ndarray, ...]  # those that join `_later` when it is next needed
    _later_weights: np.ndarray
    _precisions: np.ndarray  # what each of the rows added

    def __init__(self, prior: Prior, labelled: np.ndarray, system: System) -> None:
        self._prior = prior
        self._start_from(labelled, system)
        n = prior.basis.n_rows
        if isinstance(system, ExactSystem) and n * len(labelled) <= EXACT_VARIANCES:
            variance, width = prior.diagonal.copy(), max(CHUNK // n, 16)
            for start in range(0, len(labelled), width):
                part = prior.times(system.root[:, start : start + width], labelled)
                variance -= np.einsum("ij,ij->i", part, part)
        else:
            variance = np.mean(posterior_samples(prior, labelled, system)[1] ** 2, axis=1)
        variance = np.clip(variance, 1e-6 * prior.diagonal, prior.diagonal)
        cavity = np.maximum(system.cavity_variance, variance[labelled] * 1e-3)
        variance[labelled] = cavity / (1 + system.precision * cavity)
        self.diagonal = variance

    def times(self, values: np.ndarray, rows: Any) -> np.ndarray:
        """(N, P) C[:, rows]·values."""
        weights = self._prior.weights(values, rows)
        weights -= self._prior.weights(self._explained(weights), self._rows)
        return self._prior.basis.expand(weights)

    def block(self, vertices: np.ndarray) -> Block:
        """C[:, vertices], through only the patterns that touch them or an answer."""
        basis, kept = self._prior.basis.restricted_and_kept(np.append(self._rows, vertices))
        prior = Prior(basis, self._prior.variances)
        answered, own = np.split(np.arange(basis.n_rows), [len(self._rows)])
        weights = prior.weights(np.eye(len(vertices)), own)
        explained = self._solve(basis.expand_at(weights, answered))
        weights -= prior.weights(explained, answered)
        return Block(vertices, self._prior.basis.expand(weights, kept), -explained, self._system)

    def sketch(self, weights: np.ndarray, width: int, rng: np.random.Generator) -> np.ndarray:
        """(N,) an unbiased guess at Σᵤ weights[u]·C[u, v]², from `width` random products."""
        values = random_signs(rng, len(weights), width)
        values *= np.sqrt(weights / width, dtype=np.float32)[:, None]
        values = self.times(values, ALL)
        return np.einsum("ij,ij->i", values, values)

    def column(self, vertex: int, block: Block | None = None) -> Column:
        """C[:, vertex]. A `block` that has followed every `shrink` since its start may have it."""
        if block and block.origin is self._system and (known := block.column(vertex, self._rows)):
            return known
        own = self._prior.weights(np.ones((1, 1)), np.array([vertex]))
        coefficients = np.append(-self._explained(own), np.float32(1))
        rows = np.append(self._rows, vertex)
        return Column(self._prior.times(coefficients[:, None], rows)[:, 0], rows, coefficients)

    def shrink(self, column: Column, weight: float) -> None:
        """C −= weight·column·columnᵀ. No array is changed in place, so copies may share them."""
        self._rows, self._unstacked = column.rows, (*self._unstacked, column.coefficients)
        self._later_weights = np.append(self._later_weights, np.float32(weight))
        self.diagonal, self.latest = self.diagonal_after(column, weight), (column, weight)
        variance = float(column.values[column.rows[-1]])
        self._precisions = np.append(self._precisions, weight / max(1 - weight * variance, 1e-3))
        if len(self._later_weights) >= MOST_LATER:
            rows, places = np.unique(self._rows, return_inverse=True)
            prior = Prior(self._prior.basis.restricted(rows), self._prior.variances)
            precision = np.maximum(np.bincount(places, self._precisions), 1e-9)
            self._start_from(rows, system_of(prior, precision))

    def diagonal_after(self, column: Column, weight: float) -> np.ndarray:
        """The floor only matters where the variances were sampled."""
        return np.maximum(self.diagonal - weight * column.values**2, 0.1 * self.diagonal)

    def copy(self) -> Covariance:
        return copy.copy(self)

    def _start_from(self, labelled: np.ndarray, system: System) -> None:
        self._system, self._rows, self._precisions = system, labelled, system.precision
        self._later, self._unstacked = np.zeros((0, len(labelled)), np.float32), ()
        self._later_weights = np.zeros(0, np.float32)

    def _explained(self, weights: np.ndarray) -> np.ndarray:
        """W·F[rows]·weights."""
        return self._solve(self._prior.basis.expand_at(weights, self._rows))

    def _solve(self, values: np.ndarray) -> np.ndarray:
        """W·values."""
        if self._unstacked:
            later = np.zeros((len(self._later_weights), len(self._rows)), np.float32)
            later[: len(self._later), : self._later.shape[1]] = self._later
            for row, coefficients in enumerate(self._unstacked, len(self._later)):
                later[row, : len(coefficients)] = coefficients
            self._later, self._unstacked = later, ()
        result = self._later.T @ (self._later_weights[:, None] * (self._later @ values))
        n_fitted = len(self._system.precision)
        result[:n_fitted] += self._system.solve(values[:n_fitted])
        return result
