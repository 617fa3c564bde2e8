"""The posterior covariance of the field over all vertices, applied without being formed."""

from __future__ import annotations

import copy
from collections.abc import Callable

import numpy as np

from ..blas_threads import BlasThreadsFor
from ..components.basis import ALL, Prior, Rows
from .block import Block, Column, Columns, shrink_diagonal, sketched_squares
from .gram import Gram
from .iterative import System, sampled_variances

CHUNK = 4_000_000
# So many terms for later answers are folded into a new system, or their cost would be cubic.
MAX_LATER = 512


class Covariance:
    """C = K − K[:, rows]·W·K[rows], where W is a fit's, plus a term for each later answer.

    Attributes:
        diagonal: (N,) the variance of each vertex.
        latest: the column and the weight of the last `shrink`.
    """

    latest: tuple[Column, float]
    _rows: np.ndarray
    _later: np.ndarray  # (answers, rows) the coefficients of each later answer's column
    _unstacked: tuple[np.ndarray, ...]  # those that join `_later` when it is next needed
    _later_weights: np.ndarray
    _precisions: np.ndarray  # what each of the rows added

    def __init__(
        self,
        prior: Prior,
        answered: np.ndarray,
        system: System,
        root: np.ndarray | None,
        system_of: Callable[[Gram, np.ndarray, np.ndarray], System],
    ) -> None:
        """The variances are exact if the `root` of W is given, and otherwise sampled."""
        self._prior, self._system_of = prior, system_of
        self._start_from(answered, system)
        if len(answered) == len(prior.diagonal):
            variance = prior.diagonal  # the cavities below give them all
        elif root is None:
            variance = sampled_variances(prior, answered, system)
        else:
            variance, width = prior.diagonal.copy(), max(CHUNK // prior.basis.n_rows, 16)
            for start in range(0, len(answered), width):
                part = prior.times(root[:, start : start + width], answered)
                variance -= np.einsum("ij,ij->i", part, part)
        variance = np.clip(variance, 1e-6 * prior.diagonal, prior.diagonal)
        cavity = np.maximum(system.cavity_variance, variance[answered] * 1e-3)
        variance[answered] = cavity / (1 + system.precision * cavity)
        self.diagonal = variance

    def times(self, values: np.ndarray, rows: Rows = ALL) -> np.ndarray:
        """Return the (N, P) matrix C[:, rows]·values."""
        weights = self._prior.weights(values, rows)
        weights -= self._prior.weights(self._explained(weights), self._rows)
        return self._prior.basis.expand(weights)

    def block(self, vertices: np.ndarray) -> Block:
        """Return C[:, vertices], through only the basis functions that touch them or an answer."""
        weights, kept, coefficients = self._weights_of(vertices)
        return Block(vertices, self._prior.basis.expand(weights, kept), coefficients, self._system)

    def columns(self, vertices: np.ndarray) -> Columns:
        """Return the columns of C at a round's vertices, for one pass over the basis."""
        if len(vertices) == 1:
            return self.column(vertices.item()).as_columns()
        weights, kept, coefficients = self._weights_of(vertices)
        values = np.ascontiguousarray(self._prior.basis.expand(weights, kept).T)
        own = np.eye(len(vertices), dtype=np.float32)
        return Columns(vertices, values, np.hstack([coefficients.T, own]))

    def weighted_squares(
        self, weights: np.ndarray, width: int, rng: np.random.Generator
    ) -> np.ndarray:
        """Estimate Σᵤ weights[u]·C[u, v]² for every v, from `width` random products."""
        return sketched_squares(self.times, weights, width, rng)

    def column(self, vertex: int, block: Block | None = None) -> Column:
        """Return C[:, vertex]. A `block` that has followed every `shrink` may hold it."""
        usable = block is not None and block.origin is self._system
        if block and usable and (known := block.column(vertex, len(self._rows))):
            return known
        own = self._prior.weights(np.ones((1, 1)), np.array([vertex]))
        coefficients = np.append(-self._explained(own), np.float32(1))
        values = self._prior.times(coefficients[:, None], np.append(self._rows, vertex))
        return Column(vertex, values[:, 0], coefficients)

    def shrink(self, column: Column, weight: float) -> None:
        """Subtract weight·column·columnᵀ."""
        self.shrink_by(column.as_columns(), np.array([weight], np.float32))

    def shrink_by(self, columns: Columns, weights: np.ndarray) -> None:
        """`shrink` by each column in turn. Each allows for those before it."""
        vertices, values, coefficients = columns
        self._rows = np.concatenate([self._rows, vertices])
        self._unstacked = (*self._unstacked, *coefficients)
        self._later_weights = np.concatenate([self._later_weights, weights])
        shrink_diagonal(self.diagonal, values, weights)
        self.latest = columns.last(), weights.item(-1)
        added = weights / np.maximum(1 - weights * values[:, vertices].diagonal(), 1e-3)
        self._precisions = np.concatenate([self._precisions, added])
        if len(self._later_weights) >= MAX_LATER:
            rows, places = np.unique(self._rows, return_inverse=True)
            precision = np.maximum(np.bincount(places, self._precisions), 1e-9)
            basis, variances = self._prior.basis, self._prior.variances
            with BlasThreadsFor(basis.n_rows):
                self._start_from(rows, self._system_of(Gram(basis, rows), variances, precision))

    def copy(self) -> Covariance:
        """Return a copy that can `shrink` without changing this one."""
        return copy.copy(self)

    def __setstate__(self, state: dict[str, object]) -> None:
        self.__dict__.update(state)
        self.diagonal = np.array(self.diagonal)  # no other array changes in place

    def _start_from(self, answered: np.ndarray, system: System) -> None:
        self._system, self._rows, self._precisions = system, answered, system.precision
        self._later, self._unstacked = np.zeros((0, len(answered)), np.float32), ()
        self._later_weights = np.zeros(0, np.float32)

    def _weights_of(self, vertices: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The weights in C[:, vertices], the functions that they are of, and the coefficients."""
        basis, kept = self._prior.basis.restricted(np.append(self._rows, vertices))
        prior = Prior(basis, self._prior.variances)
        answered, own = np.split(np.arange(basis.n_rows), [len(self._rows)])
        weights = prior.weights(np.eye(len(vertices)), own)
        explained = self._solve(basis.expand_at(weights, answered))
        weights -= prior.weights(explained, answered)
        return weights, kept, -explained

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
        with BlasThreadsFor(len(self.diagonal)):
            result[:n_fitted] += self._system.solve(values[:n_fitted])
        return result
