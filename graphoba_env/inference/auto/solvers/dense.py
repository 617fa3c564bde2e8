"""The posterior covariance of the field, with a whole row for each answer."""

from __future__ import annotations

import copy
from typing import NamedTuple

import numpy as np

from ....compiled.addresses import Packed
from ....compiled.blas import add_times, narrowed
from ....compiled.fusing import fusable, fusable_kernel
from ....compiled.jit import direct, kernel
from ....compiled.references import by_reference
from ..blas_threads import BlasThreadsFor
from ..components.basis import Basis, Prior
from ..components.functions import Functions, kernel_rows
from ..components.spectrum import eigenvectors
from .block import Block, Column, shrink_diagonal, sketched_squares
from .exact import ExactSystem, times_lower
from .gram import MAX_DENSE

SPARE_TERMS = 16
UNKNOWN = -1  # a term does not note its vertex


@by_reference
class LowRank(NamedTuple):
    """C = K − Σ weights[t]·terms[t]·terms[t]ᵀ, over the first `n_terms[0]` terms."""

    functions: Functions
    variances: np.ndarray
    diagonal: np.ndarray
    terms: np.ndarray
    weights: np.ndarray
    n_terms: np.ndarray


class DenseCovariance:
    """Does what `Covariance` does, in arrays that a kernel can change by itself."""

    _packed: Packed | None = None

    def __init__(self, basis: Basis, low_rank: LowRank) -> None:
        self._basis, self._low_rank, self.diagonal = basis, low_rank, low_rank.diagonal

    @property
    def latest(self) -> tuple[Column, float]:
        """The column and the weight of the last term."""
        last = self._low_rank.n_terms.item() - 1
        return Column(UNKNOWN, self._low_rank.terms[last]), self._low_rank.weights.item(last)

    def block(self, vertices: np.ndarray) -> Block:
        """Return C[:, vertices]."""
        return Block(vertices, self._rows(vertices).T.copy())

    def weighted_squares(
        self, weights: np.ndarray, width: int, rng: np.random.Generator
    ) -> np.ndarray:
        """Return Σᵤ weights[u]·C[u, v]² for every v: exactly, or from `width` random products."""
        if len(weights) <= MAX_DENSE:
            return weights @ np.square(self._rows(np.arange(len(weights))))
        return sketched_squares(self._times, weights, width, rng)

    def column(self, vertex: int, block: Block | None = None) -> Column:
        """Return C[:, vertex]."""
        vertices = np.array([vertex], np.int64)  # the kernel trusts the type
        return Column(vertex, _covariance_rows(self.with_room(0), vertices)[0])

    def shrink(self, column: Column, weight: float) -> None:
        """Subtract weight·column·columnᵀ."""
        _add_terms(self.with_room(1), column.values[None], np.array([weight], np.float32))

    def with_room(self, n_more: int) -> Packed:
        """Return the address of the `LowRank`, which has room for so many more terms."""
        old = self._low_rank
        if (n_terms := old.n_terms.item()) + n_more > len(old.weights):
            terms, weights = self._terms()
            if n_terms > 2 * len(self.diagonal):  # no more terms than vertices are independent
                weights, vectors = eigenvectors(terms.T * weights @ terms)
                terms, old.n_terms[0] = vectors.T, len(weights)
            size = 2 * len(weights) + n_more
            spare = np.empty((size - len(terms), terms.shape[1]), np.float32)
            terms, weights = (
                np.ascontiguousarray(np.vstack([terms, spare])),
                np.resize(weights, size),
            )
            self._low_rank, self._packed = old._replace(terms=terms, weights=weights), None
        if self._packed is None:
            self._packed = Packed(self._low_rank, None)
        return self._packed

    def copy(self) -> DenseCovariance:
        """Return a copy that can `shrink` without changing this one."""
        return copy.copy(self)

    def __getstate__(self) -> tuple[Basis, tuple[np.ndarray, ...]]:
        # A copy shares the terms, which never change, and has no room beyond them.
        return self._basis, (self.diagonal, self._low_rank.variances, *self._terms())

    def __setstate__(self, state: tuple[Basis, tuple[np.ndarray, ...]]) -> None:
        self._basis, (diagonal, *shared) = state
        variances, terms, weights = (np.require(array, requirements="W") for array in shared)
        self.diagonal, n_terms = np.array(diagonal), np.array([len(weights)])
        self._low_rank = LowRank(
            self._basis.functions, variances, self.diagonal, terms, weights, n_terms
        )

    def _terms(self) -> tuple[np.ndarray, np.ndarray]:
        n_terms = self._low_rank.n_terms.item()
        return self._low_rank.terms[:n_terms], self._low_rank.weights[:n_terms]

    def _times(self, values: np.ndarray) -> np.ndarray:
        (terms, weights), prior = self._terms(), Prior(self._basis, self._low_rank.variances)
        return prior.times(values) - terms.T @ (weights[:, None] * (terms @ values))

    def _rows(self, vertices: np.ndarray) -> np.ndarray:
        with BlasThreadsFor(len(self.diagonal)):
            return _covariance_rows(self.with_room(0), vertices)


@fusable_kernel(fastmath=True)
def low_rank_of(
    functions: Functions,
    variances: np.ndarray,
    answered: np.ndarray,
    system: ExactSystem,
    dual: np.ndarray,
    mean: np.ndarray,
) -> LowRank:
    """Return the covariance of a fit, and add dual·K[answered] to the (K, N) `mean`."""
    across, size = kernel_rows(functions, variances, answered), len(answered) + SPARE_TERMS
    add_times(mean, 1.0, narrowed(dual), across)
    n, width = across.shape
    terms, weights = np.empty((size, width), np.float32), np.empty(size, np.float32)
    diagonal, n_terms = np.zeros(width, np.float32), np.empty(1, np.int64)
    times_lower(system.lower, across, False)
    for term in range(n):
        weights[term] = 1
        for v in range(width):
            terms[term, v] = across[term, v]
            diagonal[v] += across[term, v] ** 2
    for v in range(width):
        prior = 0.0
        for g in range(len(variances)):
            prior += functions.row_energy[v, g] * variances[g]
        diagonal[v] = max(prior - diagonal[v], 1e-6 * prior)
    n_terms[0] = n
    return LowRank(functions, variances, diagonal, terms, weights, n_terms)


@fusable
def covariance_rows(low_rank: LowRank, vertices: np.ndarray) -> np.ndarray:
    """Return C[vertices]."""
    n_terms, terms = low_rank.n_terms[0], low_rank.terms
    rows = kernel_rows(low_rank.functions, low_rank.variances, vertices)
    shares = np.empty((len(vertices), n_terms), np.float32)
    for term in range(n_terms):
        for at in range(len(vertices)):
            shares[at, term] = low_rank.weights[term] * terms[term, vertices[at]]
    add_times(rows, -1.0, shares, terms[:n_terms])
    return rows


@fusable
def add_terms(low_rank: LowRank, columns: np.ndarray, weights: np.ndarray) -> None:
    """Subtract columnsᵀ·diag(weights)·columns. There must be room for them."""
    shrink_diagonal(low_rank.diagonal, columns, weights)
    for at in range(len(weights)):
        term = low_rank.n_terms[0]
        low_rank.weights[term], low_rank.n_terms[0] = weights[at], term + 1
        for v in range(columns.shape[1]):
            low_rank.terms[term, v] = columns[at, v]


_covariance_rows, _add_terms = direct(kernel(covariance_rows)), direct(kernel(add_terms))
