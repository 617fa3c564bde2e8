"""The kernel among the answered items."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ....compiled.fusing import fusable_kernel
from ..components.basis import Basis
from ..components.functions import Functions, component_grams, kernel_rows

# Up to this many vertices, whole rows of the kernel cost less than picking out the answered items.
MAX_DENSE = 320


class Parts(NamedTuple):
    """A `Gram` by component, from which their variances can be learnt.

    Attributes:
        matrices: (G, n, n) each component's own.
        row_energy: (n, G) their diagonals.
        prior_variance: as in `Basis`.
        prior_precision: likewise.
    """

    matrices: np.ndarray
    row_energy: np.ndarray
    prior_variance: np.ndarray
    prior_precision: np.ndarray


class Gram:
    """The kernel among some distinct `rows` of a basis, for any variances of its components."""

    def __init__(self, basis: Basis, rows: np.ndarray) -> None:
        self.basis, self.rows = basis, rows

    @cached_property
    def restricted(self) -> Basis:
        """The basis at the rows alone."""
        if np.array_equal(self.rows, np.arange(self.basis.n_rows)):
            return self.basis
        return self.basis.restricted(self.rows)[0]

    def diagonal(self, variances: np.ndarray) -> np.ndarray:
        """Return the (n,) diagonal of the kernel matrix."""
        return self.basis.row_energy.take(self.rows, axis=0).dot(variances)

    def parts(self) -> Parts:
        """Return each component's own matrix."""
        basis, rows = self._cheapest()
        return parts_of(basis.functions, rows)

    def dense(self, variances: np.ndarray) -> np.ndarray:
        """Return the (n, n) kernel matrix."""
        basis, rows = self._cheapest()
        matrix = kernel_rows(basis.functions, variances, rows)
        return matrix.take(rows, axis=1) if rows is self.rows else matrix

    def _cheapest(self) -> tuple[Basis, np.ndarray]:
        if self.basis.n_rows <= MAX_DENSE:
            return self.basis, self.rows
        return self.restricted, np.arange(len(self.rows))


@fusable_kernel
def parts_of(functions: Functions, rows: np.ndarray) -> Parts:
    """Do `Gram.parts` for kernels."""
    matrices = component_grams(functions, rows)
    energy = np.empty((len(rows), len(matrices)), np.float32)
    for i in range(len(rows)):
        for g in range(len(matrices)):
            energy[i, g] = functions.row_energy[rows[i], g]
    return Parts(matrices, energy, functions.prior_variance, functions.prior_precision)


@fusable_kernel(fastmath=True)
def weighted_sum(weights: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """Return Σ weights[j]·parts[j], for float32 matrices."""
    out = np.zeros((parts.shape[1], parts.shape[2]), np.float32)
    for part in range(len(parts)):
        weight, source, target = np.float32(weights[part]), parts[part].flat, out.flat
        for at in range(out.size):
            target[at] += weight * source[at]
    return out
