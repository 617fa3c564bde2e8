"""Products of sparse matrices with a few dense columns, all in float32.

Unlike SciPy's they take some rows without copying them, and ask for memory ahead of need, which
on a million vertices halves the time.
"""

import numpy as np

from ....compiled.fusing import fusable_kernel, in_kernels
from ....compiled.jit import inner, kernel
from ....compiled.lanes import load_at, store_at
from ....compiled.pool import for_each
from ....compiled.prefetch import prefetch
from .csr import Csr

ENTRIES_AHEAD = 24
ROWS_A_TASK = 20_000  # threads share a product of more
# The floats in a cache line, and in half of one.
LINE, HALF = 16, 8
# Fewer floats than these stay in the first and in the second level of the cache.
MIN_ALIGNED, MIN_PREFETCHED = 16_384, 400_000


def _small_zeros(n_rows: int, width: int) -> np.ndarray:
    return np.zeros((n_rows, width), np.float32)


@in_kernels(_small_zeros)
def zeros(n_rows: int, width: int) -> np.ndarray:
    """Return a matrix that starts on a cache line. NumPy's own short rows would straddle two."""
    if (size := n_rows * width) < MIN_ALIGNED:
        return _small_zeros(n_rows, width)
    memory = np.zeros(size + LINE, np.float32)
    start = -memory.ctypes.data // memory.itemsize % LINE
    return memory[start : start + size].reshape(n_rows, width)


def times(matrix: Csr, values: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
    """Return matrix[rows]·values, with all rows by default."""
    out = zeros(matrix.shape[0] if rows is None else len(rows), values.shape[1])
    add_product(out, matrix, values, rows)
    return out


def _add_whole_product(out: np.ndarray, matrix: Csr, values: np.ndarray, rows: np.ndarray) -> None:
    _gather(matrix.starts, matrix.columns, matrix.entries, rows, values, out)


@in_kernels(_add_whole_product)
def add_product(
    out: np.ndarray, matrix: Csr, values: np.ndarray, rows: np.ndarray | None = None
) -> None:
    """Add matrix[rows]·values to `out`."""
    rows = np.arange(len(out)) if rows is None else rows
    values = np.ascontiguousarray(values, np.float32)
    parts = [slice(start, start + ROWS_A_TASK) for start in range(0, len(rows), ROWS_A_TASK)]
    for_each(lambda part: _add_whole_product(out[part], matrix, values, rows[part]), parts)


def add_transposed(
    out: np.ndarray, matrix: Csr, values: np.ndarray, rows: np.ndarray | None = None
) -> None:
    """Add matrix[rows]ᵀ·values to `out`. Rows of zeros in `values` cost next to nothing."""
    _scatter(*matrix[:3], np.arange(matrix.shape[0]) if rows is None else rows, values, out)


@fusable_kernel
def deflate(vectors: np.ndarray, constant: np.ndarray, part: np.ndarray, n_parts: int) -> None:
    """Project out of each column the unit vectors that `constant` makes on each `part`."""
    overlap = np.zeros((n_parts, vectors.shape[1]), np.float32)
    for row in range(len(part)):
        _add_row(overlap, part[row], constant[row], vectors, row)
    for row in range(len(part)):
        _add_row(vectors, row, -constant[row], overlap, part[row])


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
@fusable_kernel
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
