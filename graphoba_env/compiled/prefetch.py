"""Asks the processor for memory before a kernel needs it."""

import numpy as np

from .intrinsics import prefetch
from .jit import inner

CACHE_LINE = 64
AHEAD = 16  # turns of a short loop that a fetch from memory takes


def aligned_zeros(size: int, dtype: np.dtype) -> np.ndarray:
    """Return an array of zeros that begins where a cache line does."""
    block = np.zeros(size * dtype.itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(size, dtype, block, -block.ctypes.data % CACHE_LINE)


@inner
def prefetch_row(array: np.ndarray, row: int) -> None:
    """Start to load the first cache line of a row."""
    prefetch(array.ctypes.data + np.uintp(row * array.strides[0]))
