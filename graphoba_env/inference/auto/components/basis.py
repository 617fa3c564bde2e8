"""Kernel components as basis functions, and the prior covariance that they give."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from ...pickling import KeptWritable
from ..priors import PRIORS, LogNormal
from . import csr, products
from .csr import Csr
from .functions import Functions

ALL = slice(None)
Rows = np.ndarray | slice


class Component(NamedTuple):
    """Basis functions whose weights share one variance.

    Attributes:
        functions: (N, M), dense or sparse, with rows of length about 1.
        group: the components of one group have correlated priors. An empty name is no group.
        broad: whether sparse functions are few and each cover many vertices.
    """

    name: str
    functions: np.ndarray | Csr
    prior: LogNormal
    group: str = "edges"
    broad: bool = False


@dataclass(frozen=True, eq=False)
class Basis(KeptWritable):
    """A matrix F with a row a vertex and a column a basis function: dense ones, then sparse ones.

    A field is F·w. With independent weights w its covariance is F·diag(variances)·Fᵀ.

    Attributes:
        owner: (M,) the component of each function.
        row_energy: (N, G) the squared length of each row within each component.
        prior_variance: (G,) the median of each component's variance.
        prior_precision: (G, G) of the logarithms of those variances.
        broad: (G,) as in `Component`.
    """

    wide: np.ndarray
    local: Csr
    owner: np.ndarray
    row_energy: np.ndarray
    names: tuple[str, ...]
    prior_variance: np.ndarray
    prior_precision: np.ndarray
    broad: np.ndarray

    @classmethod
    def of(cls, components: Sequence[Component]) -> Basis:
        """Join components, leaving out those without functions."""
        kept = [component for component in components if component.functions.shape[1]]
        kept.sort(key=lambda component: isinstance(component.functions, Csr))
        names, blocks, priors, groups, broad = zip(*kept, strict=True)
        n_rows, local = len(blocks[0]), [block for block in blocks if isinstance(block, Csr)]
        energy = np.empty((n_rows, len(blocks)), np.float32)
        for at, block in enumerate(blocks):
            energy[:, at] = csr.row_squares(block)
        widths, n_dense = [block.shape[1] for block in blocks], len(blocks) - len(local)
        wide = np.empty((n_rows, sum(widths[:n_dense])), np.float32)
        return cls(
            np.concatenate(blocks[:n_dense], axis=1, out=wide),
            csr.side_by_side(n_rows, local),
            np.arange(len(blocks)).repeat(widths),
            energy,
            names,
            np.array([prior.median for prior in priors]),
            _prior_precision(tuple(prior.spread for prior in priors), groups).copy(),
            np.array(broad),
        )

    def with_component(self, component: Component) -> Basis:
        """Return this basis with one more dense component, which belongs to no group."""
        functions, n_wide = np.asarray(component.functions, np.float32), self.wide.shape[1]
        precision = np.pad(self.prior_precision, (0, 1))
        precision[-1, -1] = component.prior.spread**-2
        return Basis(
            np.ascontiguousarray(np.hstack([self.wide, functions])),
            self.local,
            np.insert(self.owner, n_wide, [len(self.names)] * functions.shape[1]),
            np.column_stack([self.row_energy, np.einsum("ij,ij->i", functions, functions)]),
            (*self.names, component.name),
            np.append(self.prior_variance, component.prior.median),
            precision,
            np.append(self.broad, False),
        )

    def restricted(self, rows: np.ndarray) -> tuple[Basis, np.ndarray]:
        """Return the basis of some vertices, and which sparse functions touch them and are kept."""
        local, n_wide = self.local.to_scipy()[rows], self.wide.shape[1]
        used = np.flatnonzero(np.bincount(local.indices, minlength=local.shape[1]))
        basis = replace(
            self,
            wide=self.wide[rows],
            local=csr.from_scipy(local[:, used]),
            owner=np.concatenate([self.owner[:n_wide], self.owner[n_wide + used]]),
            row_energy=self.row_energy[rows],
        )
        return basis, used

    @property
    def n_rows(self) -> int:
        """The number of vertices."""
        return len(self.wide)

    @cached_property
    def functions(self) -> Functions:
        """What kernels need of it."""
        priors = self.row_energy, self.prior_variance, self.prior_precision
        return Functions(self.wide, self.local, self.by_function, self.owner, *priors)

    def project(self, values: np.ndarray, rows: Rows = ALL) -> np.ndarray:
        """Return the (M, P) matrix F[rows]ᵀ·values."""
        values = np.ascontiguousarray(values, dtype=np.float32)
        weights = products.zeros(len(self.owner), values.shape[1])
        n_wide = self.wide.shape[1]
        np.matmul(self.wide[rows].T, values, out=weights[:n_wide])
        if isinstance(rows, slice):
            products.add_product(weights[n_wide:], self.by_function, values)
        else:
            products.add_transposed(weights[n_wide:], self.local, values, rows)
        return weights

    def expand(self, weights: np.ndarray, kept: np.ndarray | None = None) -> np.ndarray:
        """Return (N, P) F·weights. Sparse weights of zero cost little, or are not among `kept`."""
        n_wide = self.wide.shape[1]
        field, local = products.zeros(self.n_rows, weights.shape[1]), weights[n_wide:]
        np.matmul(self.wide, weights[:n_wide], out=field)
        if kept is None and 2 * np.count_nonzero(local[::64, :1]) > len(local) // 64:
            products.add_product(field, self.local, local)  # reading is cheaper than writing
        else:
            products.add_transposed(field, self.by_function, local, kept)
        return field

    def expand_at(self, weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return F[rows]·weights."""
        n_wide = self.wide.shape[1]
        local = products.times(self.local, weights[n_wide:], rows)
        return self.wide[rows] @ weights[:n_wide] + local

    @cached_property
    def by_function(self) -> Csr:
        """The sparse functions, a row each."""
        return csr.transposed(self.local)

    def __getstate__(self) -> dict[str, object]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __deepcopy__(self, memo: dict[int, object]) -> Basis:
        return self


class Prior:
    """The covariance K of the field before any answer. It is applied, and never formed."""

    def __init__(self, basis: Basis, variances: np.ndarray) -> None:
        self.basis, self.variances = basis, variances
        self.diagonal = basis.row_energy @ variances.astype(np.float32)
        self.weight_variances = variances.astype(np.float32)[basis.owner, None]

    def times(self, values: np.ndarray, rows: Rows = ALL) -> np.ndarray:
        """Return the (N, P) matrix K[:, rows]·values."""
        return self.basis.expand(self.weights(values, rows))

    def weights(self, values: np.ndarray, rows: Rows = ALL) -> np.ndarray:
        """Return the (M, P) weights of the basis functions in K[:, rows]·values."""
        weights = self.basis.project(values, rows)
        weights *= self.weight_variances
        return weights

    def sample(self, n_samples: int, rng: np.random.Generator) -> np.ndarray:
        """Return (N, n_samples) fields with covariance K."""
        weights = random_signs(rng, len(self.weight_variances), n_samples)
        weights *= np.sqrt(self.weight_variances)
        return self.basis.expand(weights)


@lru_cache(maxsize=64)
def _prior_precision(spreads: tuple[float, ...], groups: tuple[str, ...]) -> np.ndarray:
    group = np.array(groups)
    together = PRIORS.group_spread**2 * ((group[:, None] == group) & (group != ""))
    return np.linalg.inv(np.diag(np.square(spreads)) + together)


def random_signs(rng: np.random.Generator, n_rows: int, n_columns: int) -> np.ndarray:
    """Return noise of variance 1, several times cheaper than Gaussian noise."""
    size = n_rows * n_columns
    bits = np.unpackbits(np.frombuffer(rng.bytes(size // 8 + 1), np.uint8), count=size)
    signs = products.zeros(n_rows, n_columns)
    signs[:] = (2 * bits.view(np.int8) - 1).reshape(signs.shape)
    return signs
