"""Asks the processor for memory before a kernel needs it."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from .jit import inner

CACHE_LINE = 64
AHEAD = 16  # turns of a short loop that a fetch from memory takes
SMALL_ARRAY = 8192


def aligned_zeros(size: int, dtype: np.dtype) -> np.ndarray:
    """Zeros that begin where a cache line does."""
    block = np.zeros(size * dtype.itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(size, dtype, block, -block.ctypes.data % CACHE_LINE)


@intrinsic
def prefetch(typing_context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        pointer = builder.inttoptr(args[0], cgutils.voidptr_t)
        builder.call(function, [pointer, word(0), word(3), word(1)])  # data, to read, and to keep
        return context.get_dummy_value()

    return numba.void(numba.uintp), generate


@inner
def prefetch_row(array: np.ndarray, row: int) -> None:
    prefetch(array.ctypes.data + np.uintp(row * array.strides[0]))


@inner
def prefetch_if_small(array: np.ndarray) -> None:
    if array.nbytes <= SMALL_ARRAY:
        for offset in range(0, array.nbytes, CACHE_LINE):
            prefetch(array.ctypes.data + np.uintp(offset))
