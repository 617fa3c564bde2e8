"""The kernel among the answered items."""

from functools import cached_property

import numpy as np

from ....compiled.jit import kernel
from ..components.basis import Basis

# Up to this many vertices, each component's matrix over all of them is kept with the graph.
MAX_DENSE = 320


class Gram:
    """The kernel among some `rows` of a basis, for any variances of its components.

    Attributes:
        row_energy: (n, G) the diagonal of each component's matrix.
    """

    def __init__(self, basis: Basis, rows: np.ndarray, by_component: bool = False) -> None:
        self.basis, self.rows, self.row_energy = basis, rows, basis.row_energy[rows]
        self._by_component = by_component or basis.n_rows <= MAX_DENSE

    @cached_property
    def restricted(self) -> Basis:
        """The basis at the rows alone."""
        if not self._by_component and np.array_equal(self.rows, np.arange(self.basis.n_rows)):
            return self.basis
        return self.basis.restricted(self.rows)[0]

    @cached_property
    def parts(self) -> np.ndarray:
        """(G, n, n) each component's own matrix."""
        if self.basis.n_rows <= MAX_DENSE:
            return _among(self.basis.grams, self.rows)
        return self.restricted.grams

    def dense(self, variances: np.ndarray) -> np.ndarray:
        """Return the (n, n) kernel matrix."""
        if self._by_component:
            return weighted_sum(variances, self.parts)
        return self.restricted.summed_grams(np.zeros(len(variances), int), variances)[0]


def weighted_sum(weights: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """Return Σ weights[j]·parts[j] in float32, several times faster than `tensordot` if small."""
    n_parts, height, width = parts.shape
    flat = weights.astype(np.float32).dot(parts.reshape(n_parts, height * width))
    return flat.reshape(height, width)


@kernel
def _among(parts: np.ndarray, rows: np.ndarray) -> np.ndarray:
    out = np.empty((len(parts), len(rows), len(rows)), np.float32)
    for part in range(len(parts)):
        for i in range(len(rows)):
            row = parts[part, rows[i]]
            for j in range(len(rows)):
                out[part, i, j] = row[np.uint64(rows[j])]
    return out
