"""Products of sparse matrices with a few dense columns, all in float32.

Unlike SciPy's they take some rows without copying them, and ask for memory ahead of need, which
on a million vertices halves the time.
"""

import copy

import numpy as np
from scipy import sparse

from ....compiled.jit import inner, kernel
from ....compiled.lanes import load_at, store_at
from ....compiled.prefetch import prefetch

ENTRIES_AHEAD = 24
# The floats in a cache line, and in half of one.
LINE, HALF = 16, 8
# Fewer floats than these stay in the first and in the second level of the cache.
MIN_ALIGNED, MIN_PREFETCHED = 16_384, 400_000


def zeros(n_rows: int, width: int) -> np.ndarray:
    """Return a matrix that starts on a cache line. NumPy's own short rows would straddle two."""
    if (size := n_rows * width) < MIN_ALIGNED:
        return np.zeros((n_rows, width), np.float32)
    memory = np.zeros(size + LINE, np.float32)
    start = -memory.ctypes.data // memory.itemsize % LINE
    return memory[start : start + size].reshape(n_rows, width)


def compact(matrix: sparse.sparray) -> sparse.csr_array:
    """Return the matrix as these products need it."""
    matrix = matrix.tocsr().astype(np.float32, copy=False)
    if not matrix.indices.dtype == matrix.indptr.dtype == np.int32:
        matrix.indices, matrix.indptr = sparse.safely_cast_index_arrays(matrix, np.int32)
    return matrix


def with_entries(matrix: sparse.csr_array, entries: np.ndarray) -> sparse.csr_array:
    """Return a matrix that shares this one's pattern, without SciPy's checks of that pattern."""
    twin = copy.copy(matrix)
    twin.data = entries.astype(np.float32, copy=False)
    return compact(twin)


def scaled(rows: np.ndarray, matrix: sparse.csr_array, columns: np.ndarray) -> sparse.csr_array:
    """Return diag(rows)·matrix·diag(columns)."""
    entries = rows.astype(np.float32).repeat(np.diff(matrix.indptr))
    entries *= matrix.data
    entries *= columns.astype(np.float32).take(matrix.indices)
    return with_entries(matrix, entries)


def with_loops(adjacency: sparse.csr_array) -> sparse.csr_array:
    """Return the matrix plus the identity, whose entry comes first in each row."""
    starts, vertices = adjacency.indptr, np.arange(adjacency.shape[0] + 1, dtype=np.int32)
    entries = np.insert(adjacency.data, starts[:-1], 1)
    columns = np.insert(adjacency.indices, starts[:-1], vertices[:-1])
    return sparse.csr_array((entries, columns, starts + vertices), adjacency.shape)


def row_sums(matrix: sparse.csr_array, entries: np.ndarray) -> np.ndarray:
    """Return the sum in each row of `entries`, which stand in for the matrix's own."""
    filled = np.flatnonzero(np.diff(matrix.indptr))
    sums = np.zeros(matrix.shape[0], entries.dtype)
    sums[filled] = np.add.reduceat(entries, matrix.indptr[filled])
    return sums


def times(
    matrix: sparse.csr_array, values: np.ndarray, rows: np.ndarray | None = None
) -> np.ndarray:
    """Return matrix[rows]·values, with all rows by default."""
    out = zeros(matrix.shape[0] if rows is None else len(rows), values.shape[1])
    add_product(out, matrix, values, rows)
    return out


def add_product(
    out: np.ndarray, matrix: sparse.csr_array, values: np.ndarray, rows: np.ndarray | None = None
) -> None:
    """Add matrix[rows]·values to `out`."""
    rows = np.arange(len(out)) if rows is None else rows
    values = np.ascontiguousarray(values, np.float32)
    _gather(matrix.indptr, matrix.indices, matrix.data, rows, values, out)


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


@kernel
def deflate(vectors: np.ndarray, constant: np.ndarray, part: np.ndarray, n_parts: int) -> None:
    """Project out of each column the unit vectors that `constant` makes on each `part`."""
    overlap = np.zeros((n_parts, vectors.shape[1]), np.float32)
    for row in range(len(part)):
        _add_row(overlap, part[row], constant[row], vectors, row)
    for row in range(len(part)):
        _add_row(vectors, row, -constant[row], overlap, part[row])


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
def _add_row(out: np.ndarray, i: int, factor: np.float32, values: np.ndarray, j: int) -> None:
    """out[i] += factor·values[j]. The compiler's own vectors serve only much longer rows."""
    width = values.shape[1]
    for chunk in range(width // HALF):
        to, source = i * width + chunk * HALF, j * width + chunk * HALF
        store_at(out, to, load_at(out, to, HALF) + factor * load_at(values, source, HALF), 0)
    for back in range(width % HALF):
        p = np.uint64(width - 1 - back)
        out[np.uint64(i), p] += factor * values[np.uint64(j), p]


@inner
def _prefetch_row(dense: np.ndarray, columns: np.ndarray, at: np.uint64) -> None:
    row = columns[min(at + np.uint64(ENTRIES_AHEAD), np.uint64(len(columns) - 1))]
    size = np.uint64(dense.strides[0])
    start = np.uint64(dense.ctypes.data) + np.uint64(row) * size
    prefetch(start)
    prefetch(start + size - np.uint64(1))
    if dense.shape[1] > 2 * LINE:
        for share in range(1, 4):
            prefetch(start + np.uint64(share) * size // np.uint64(4))


# Here and below, a row goes a line at a time, then half a line, then one float at a time.
# Unsigned indices spare the test for negative ones.
@kernel(allocates=False)
def _gather(
    starts: np.ndarray,
    columns: np.ndarray,
    entries: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    out: np.ndarray,
) -> None:
    width = values.shape[1]
    for i in range(len(rows)):
        first, last = np.uint64(starts[rows[i]]), np.uint64(starts[rows[i] + 1])
        if values.size >= MIN_PREFETCHED:
            for at in range(first, last):
                _prefetch_row(values, columns, at)
        for chunk in range(width // LINE):
            line = load_at(out, i * width + chunk * LINE, LINE)
            for at in range(first, last):
                line += entries[at] * load_at(values, columns[at] * width + chunk * LINE, LINE)
            store_at(out, i * width + chunk * LINE, line, 0)
        if width & HALF:
            done = width - width % LINE
            half = load_at(out, i * width + done, HALF)
            for at in range(first, last):
                half += entries[at] * load_at(values, columns[at] * width + done, HALF)
            store_at(out, i * width + done, half, 0)
        for p in range(width - width % HALF, width):
            total = np.float32(0)
            for at in range(first, last):
                total += entries[at] * values[np.uint32(columns[at]), np.uint64(p)]
            out[i, p] += total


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
        first, last = np.uint64(starts[rows[i]]), np.uint64(starts[rows[i] + 1])
        if out.size >= MIN_PREFETCHED:
            for at in range(first, last):
                _prefetch_row(out, columns, at)
        for chunk in range(width // LINE):
            line = load_at(values, i * width + chunk * LINE, LINE)
            for at in range(first, last):
                to = columns[at] * width + chunk * LINE
                store_at(out, to, load_at(out, to, LINE) + entries[at] * line, 0)
        if width & HALF:
            done = width - width % LINE
            half = load_at(values, i * width + done, HALF)
            for at in range(first, last):
                to = columns[at] * width + done
                store_at(out, to, load_at(out, to, HALF) + entries[at] * half, 0)
        for p in range(width - width % HALF, width):
            value = values[i, p]
            for at in range(first, last):
                out[np.uint32(columns[at]), np.uint64(p)] += entries[at] * value
