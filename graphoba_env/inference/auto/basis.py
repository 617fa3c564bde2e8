"""The patterns that classes may follow, and the covariance that they give."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from . import products

ALL = slice(None)


class Family(NamedTuple):
    """Patterns whose weights share one variance, which has a log-normal prior."""

    name: str
    patterns: Any  # (N, M), dense or sparse, with rows of length about 1
    variance: float
    log_spread: float
    source: str = "edges"
    broad: bool = False  # sparse, yet few and each over many vertices


@dataclass(frozen=True, eq=False)
class Basis:
    """A matrix F with a row a vertex and a column a pattern: wide patterns first, then local ones.

    A field is F·w. With independent weights w its covariance is F·diag(variances)·Fᵀ, which is
    only ever applied, never formed.

    Attributes:
        family: (M,) the family of each pattern.
        row_energy: (N, G) the squared length of each row within each family.
        prior_variance, prior_spread, source, broad: (G,) as in `Family`.
    """

    wide: np.ndarray
    local: sparse.csr_array
    family: np.ndarray
    row_energy: np.ndarray
    names: tuple[str, ...]
    prior_variance: np.ndarray
    prior_spread: np.ndarray
    source: np.ndarray
    broad: np.ndarray

    @classmethod
    def of(cls, families: list[Family]) -> Basis:
        families = [family for family in families if family.patterns.shape[1]]
        families.sort(key=lambda family: sparse.issparse(family.patterns))
        names, blocks, variances, spreads, sources, broad = zip(*families, strict=True)
        nothing = sparse.csr_array((blocks[0].shape[0], 0))
        # In this order, and with narrow indices, the temporary copies stay small.
        energy = np.stack([(block**2).sum(axis=1) for block in blocks], axis=1, dtype=np.float32)
        local = [products.compact(block) for block in blocks if sparse.issparse(block)]
        joined = products.compact(sparse.hstack(local or [nothing], format="csr"))
        return cls(
            np.hstack([block for block in blocks if not sparse.issparse(block)], dtype=np.float32),
            joined,
            np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks]),
            energy,
            names,
            np.array(variances),
            np.array(spreads),
            np.array(sources),
            np.array(broad),
        )

    def restricted(self, rows: np.ndarray) -> Basis:
        """The basis of some vertices, without the local patterns that miss them all."""
        return self.restricted_and_kept(rows)[0]

    def restricted_and_kept(self, rows: np.ndarray) -> tuple[Basis, np.ndarray]:
        """The same, and which local patterns it has."""
        local = self.local[rows]
        used = np.flatnonzero(np.bincount(local.indices, minlength=local.shape[1]))
        n_wide = self.wide.shape[1]
        family = np.concatenate([self.family[:n_wide], self.family[n_wide + used]])
        priors = self.names, self.prior_variance, self.prior_spread, self.source, self.broad
        local = products.compact(local[:, used])
        return Basis(self.wide[rows], local, family, self.row_energy[rows], *priors), used

    @property
    def n_rows(self) -> int:
        return len(self.wide)

    def project(self, values: np.ndarray, rows: Any = ALL) -> np.ndarray:
        """(M, P) F[rows]ᵀ·values."""
        values = np.ascontiguousarray(values, dtype=np.float32)
        weights = np.zeros((len(self.family), values.shape[1]), np.float32)
        n_wide = self.wide.shape[1]
        np.matmul(self.wide[rows].T, values, out=weights[:n_wide])
        products.add_transposed(weights[n_wide:], self.local, values, None if rows is ALL else rows)
        return weights

    def expand(self, weights: np.ndarray, kept: np.ndarray | None = None) -> np.ndarray:
        """(N, P) F·weights. Local weights of zero cost little, or are left out if not `kept`."""
        n_wide = self.wide.shape[1]
        field = self.wide @ weights[:n_wide]
        products.add_transposed(field, self._local_by_pattern, weights[n_wide:], kept)
        return field

    def expand_at(self, weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """F[rows]·weights."""
        n_wide = self.wide.shape[1]
        local = products.times(self.local, weights[n_wide:], rows)
        return self.wide[rows] @ weights[:n_wide] + local

    @cached_property
    def _local_by_pattern(self) -> sparse.csr_array:
        return products.compact(self.local.T)

    def __deepcopy__(self, memo: dict[int, Any]) -> Basis:
        return self


class Prior:
    """The covariance K of the field before any label, given the (G,) variances of the families."""

    def __init__(self, basis: Basis, variances: np.ndarray) -> None:
        self.basis, self.variances = basis, variances
        self.diagonal = basis.row_energy @ variances
        self.weight_variances = variances.astype(np.float32)[basis.family, None]

    def times(self, values: np.ndarray, rows: Any = ALL) -> np.ndarray:
        """(N, P) K[:, rows]·values."""
        return self.basis.expand(self.weights(values, rows))

    def weights(self, values: np.ndarray, rows: Any = ALL) -> np.ndarray:
        """(M, P) the weights of the patterns in K[:, rows]·values."""
        weights = self.basis.project(values, rows)
        weights *= self.weight_variances
        return weights

    def sample(self, n_samples: int, rng: np.random.Generator) -> np.ndarray:
        """(N, n_samples) fields with covariance K."""
        weights = random_signs(rng, len(self.weight_variances), n_samples)
        weights *= np.sqrt(self.weight_variances)
        return self.basis.expand(weights)


def random_signs(rng: np.random.Generator, n_rows: int, n_columns: int) -> np.ndarray:
    """Noise of variance 1, several times cheaper than Gaussian noise."""
    size = n_rows * n_columns
    bits = np.unpackbits(np.frombuffer(rng.bytes(size // 8 + 1), np.uint8), count=size)
    return (2 * bits.view(np.int8) - 1).astype(np.float32).reshape(n_rows, n_columns)
