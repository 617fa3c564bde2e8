"""Products of sparse matrices with a few dense columns, all in float32.

Unlike SciPy's they take some rows without copying them, and ask for memory ahead of need, which
on a million vertices halves the time.
"""

import numpy as np
from scipy import sparse

from ....compiled.jit import inner, kernel
from ....compiled.prefetch import prefetch

ENTRIES_AHEAD = 24


def compact(matrix: sparse.sparray) -> sparse.csr_array:
    """Return the matrix as these products need it."""
    matrix = matrix.tocsr().astype(np.float32, copy=False)
    matrix.indices, matrix.indptr = sparse.safely_cast_index_arrays(matrix, np.int32)
    return matrix


def scaled(rows: np.ndarray, matrix: sparse.csr_array, columns: np.ndarray) -> sparse.csr_array:
    """Return diag(rows)·matrix·diag(columns)."""
    entries = np.repeat(rows, np.diff(matrix.indptr)) * matrix.data * columns[matrix.indices]
    return compact(sparse.csr_array((entries, matrix.indices, matrix.indptr), matrix.shape))


def times(
    matrix: sparse.csr_array, values: np.ndarray, rows: np.ndarray | None = None
) -> np.ndarray:
    """Return matrix[rows]·values, with all rows by default."""
    rows = np.arange(matrix.shape[0]) if rows is None else rows
    out = np.zeros((len(rows), values.shape[1]), np.float32)
    values = np.ascontiguousarray(values, np.float32)
    _gather(matrix.indptr, matrix.indices, matrix.data, rows, values, out)
    return out


def add_transposed(
    out: np.ndarray, matrix: sparse.csr_array, values: np.ndarray, rows: np.ndarray | None = None
) -> None:
    """Add matrix[rows]ᵀ·values to `out`. Rows of zeros in `values` cost next to nothing."""
    rows = np.arange(matrix.shape[0]) if rows is None else rows
    _scatter(matrix.indptr, matrix.indices, matrix.data, rows, values, out)


def add_outer(
    out: np.ndarray, matrix: sparse.csr_array, targets: np.ndarray, scales: np.ndarray
) -> None:
    """Add each row's outer product with itself, times its scale, to `out[target]`."""
    _add_outer(matrix.indptr, matrix.indices, matrix.data, targets, scales, out)


@kernel(fastmath=True)
def deflate(vectors: np.ndarray, constant: np.ndarray, part: np.ndarray) -> None:
    """Project out of each column the unit vectors that `constant` makes on each `part`."""
    n_parts = 0
    for row in range(len(part)):
        n_parts = max(n_parts, part[row] + 1)
    overlap = np.zeros((n_parts, vectors.shape[1]))
    for row in range(len(part)):
        for p in range(vectors.shape[1]):
            overlap[part[row], p] += constant[row] * vectors[row, p]
    for row in range(len(part)):
        for p in range(vectors.shape[1]):
            vectors[row, p] -= constant[row] * overlap[part[row], p]


@kernel(allocates=False)
def _add_outer(
    starts: np.ndarray,
    columns: np.ndarray,
    entries: np.ndarray,
    targets: np.ndarray,
    scales: np.ndarray,
    out: np.ndarray,
) -> None:
    for i in range(len(targets)):
        for at in range(starts[i], starts[i + 1]):
            row, entry = out[targets[i], columns[at]], np.float32(scales[i] * entries[at])
            for other in range(np.uint64(starts[i]), np.uint64(starts[i + 1])):
                row[np.uint32(columns[other])] += entry * entries[other]


@inner
def _prefetch_row(dense: np.ndarray, columns: np.ndarray, at: np.uint64) -> None:
    row = columns[min(at + np.uint64(ENTRIES_AHEAD), np.uint64(len(columns) - 1))]
    size = np.uint64(dense.strides[0])
    start = np.uint64(dense.ctypes.data) + np.uint64(row) * size
    prefetch(start)
    prefetch(start + size - np.uint64(1))


# Unsigned indices, here and below, spare the test for negative ones.
@kernel(allocates=False, fastmath=True)
def _gather(
    starts: np.ndarray,
    columns: np.ndarray,
    entries: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    out: np.ndarray,
) -> None:
    for i in range(len(rows)):
        for at in range(np.uint64(starts[rows[i]]), np.uint64(starts[rows[i] + 1])):
            _prefetch_row(values, columns, at)
            column, entry = np.uint32(columns[at]), entries[at]
            for p in range(values.shape[1]):
                out[i, p] += entry * values[column, p]


@kernel(allocates=False, fastmath=True)
def _scatter(
    starts: np.ndarray,
    columns: np.ndarray,
    entries: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    out: np.ndarray,
) -> None:
    width = values.shape[1]
    for i in range(len(rows)):
        size = np.float32(0)
        for p in range(width):
            size += abs(values[i, p])
        if size == 0:
            continue
        for at in range(np.uint64(starts[rows[i]]), np.uint64(starts[rows[i] + 1])):
            column, entry = np.uint32(columns[at]), entries[at]
            if width == 1:
                out[column, 0] += entry * values[i, 0]
            else:
                _prefetch_row(out, columns, at)
                for p in range(width):
                    out[column, p] += entry * values[i, p]
