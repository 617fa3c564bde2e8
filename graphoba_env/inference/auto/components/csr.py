"""Sparse float32 matrices that kernels can take and return.

On a small graph, making one of SciPy's takes longer than all that is then done with it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ....compiled.fusing import fusable_kernel
from ....compiled.jit import inner, kernel


class Csr(NamedTuple):
    """Row i has `entries[starts[i]:starts[i + 1]]`, in any order of their `columns`."""

    starts: np.ndarray
    columns: np.ndarray
    entries: np.ndarray
    width: int

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of columns."""
        return len(self.starts) - 1, self.width

    def to_scipy(self) -> sparse.csr_array:
        """Return SciPy's matrix of the same arrays."""
        return sparse.csr_array((self.entries, self.columns, self.starts), self.shape)


def from_scipy(matrix: sparse.sparray) -> Csr:
    """Return a matrix that shares SciPy's arrays where it can."""
    matrix = matrix.tocsr()
    columns, starts = sparse.safely_cast_index_arrays(matrix, np.int32)
    arrays = starts, columns, matrix.data.astype(np.float32, copy=False)
    starts, columns, entries = (np.require(array, requirements=("C", "W")) for array in arrays)
    return Csr(starts, columns, entries, int(matrix.shape[1]))


def looped_adjacency(n: int, edges: np.ndarray, weights: np.ndarray | None = None) -> Csr:
    """Return the identity, whose entry comes first in each row, plus a graph's adjacency."""
    weights = np.ones(len(edges), np.float32) if weights is None else weights.astype(np.float32)
    return _looped_adjacency(n, edges.astype(np.int32, order="C"), weights)


@kernel
def _looped_adjacency(n: int, edges: np.ndarray, weights: np.ndarray) -> Csr:
    sizes = np.zeros(n + 2, np.int32)
    for edge in range(len(edges)):
        sizes[edges[edge, 0] + 2] += 1
        sizes[edges[edge, 1] + 2] += 1
    for v in range(n):
        sizes[v + 2] += 1
    matrix = _to_fill(sizes, n)
    for v in range(n):
        _append(matrix, v, v, np.float32(1))
    for edge in range(len(edges)):
        _append(matrix, edges[edge, 0], edges[edge, 1], weights[edge])
        _append(matrix, edges[edge, 1], edges[edge, 0], weights[edge])
    return matrix


@kernel
def transposed(matrix: Csr) -> Csr:
    """Return the transpose, with ascending columns."""
    sizes, n_rows = np.zeros(matrix.width + 2, np.int32), len(matrix.starts) - 1
    for at in range(matrix.starts[n_rows]):
        sizes[matrix.columns[at] + 2] += 1
    out = _to_fill(sizes, n_rows)
    for row in range(n_rows):
        for at in range(matrix.starts[row], matrix.starts[row + 1]):
            _append(out, matrix.columns[at], row, matrix.entries[at])
    return out


def side_by_side(n_rows: int, blocks: Sequence[Csr]) -> Csr:
    """Return the matrix that has the columns of each block in turn."""
    starts, size = np.zeros(n_rows + 1, np.int32), sum(len(block.columns) for block in blocks)
    if size > np.iinfo(np.int32).max:
        raise ValueError(f"{size:,} entries of basis functions are over the limit of 2³¹")
    for block in blocks:
        starts[1:] += block.starts[:-1]
    joined = Csr(starts, np.empty(size, np.int32), np.empty(size, np.float32), 0)
    for block in blocks:
        _append_block(joined, block)
        joined = Csr(*joined[:3], joined.width + block.width)
    return joined


@kernel(allocates=False)
def _append_block(matrix: Csr, block: Csr) -> None:
    for row in range(len(block.starts) - 1):
        for at in range(block.starts[row], block.starts[row + 1]):
            _append(matrix, row, matrix.width + block.columns[at], block.entries[at])


@inner(allocates=True)
def _to_fill(sizes: np.ndarray, width: int) -> Csr:
    """An empty matrix, where row i will get `sizes[i + 2]` entries."""
    for at in range(2, len(sizes)):
        sizes[at] += sizes[at - 1]
    size = np.int64(sizes[-1])
    return Csr(sizes[:-1], np.empty(size, np.int32), np.empty(size, np.float32), width)


@inner
def _append(matrix: Csr, row: int, column: int, entry: np.float32) -> None:
    """While a matrix is filled, the start of the next row marks how far a row has come."""
    at = matrix.starts[row + 1]
    matrix.columns[at], matrix.entries[at], matrix.starts[row + 1] = column, entry, at + 1


@fusable_kernel
def scaled(rows: np.ndarray, matrix: Csr, columns: np.ndarray) -> Csr:
    """Return diag(rows)·matrix·diag(columns), for float64 `rows` and `columns`."""
    entries = np.empty(len(matrix.entries), np.float32)
    for row in range(len(rows)):
        for at in range(matrix.starts[row], matrix.starts[row + 1]):
            entries[at] = rows[row] * matrix.entries[at] * columns[matrix.columns[at]]
    return Csr(matrix.starts, matrix.columns, entries, matrix.width)


def with_diagonal(looped: Csr, factor: float, off_diagonal: float) -> Csr:
    """Multiply the entries that come first in their rows by `factor`, and the rest likewise."""
    entries, firsts = looped.entries * np.float32(off_diagonal), looped.starts[:-1]
    entries[firsts] = looped.entries[firsts] * np.float32(factor)
    return Csr(looped.starts, looped.columns, entries, looped.width)


@fusable_kernel
def row_sums(matrix: Csr, entries: np.ndarray) -> np.ndarray:
    """Return the float64 sum in each row of float32 `entries`, which stand in for its own."""
    sums = np.zeros(len(matrix.starts) - 1)
    for row in range(len(sums)):
        for at in range(matrix.starts[row], matrix.starts[row + 1]):
            sums[row] += entries[at]
    return sums


def row_squares(matrix: Csr | np.ndarray) -> np.ndarray:
    """Return the squared length of each row."""
    if isinstance(matrix, Csr):
        return row_sums(matrix, np.square(matrix.entries))
    return np.vecdot(matrix, matrix)
