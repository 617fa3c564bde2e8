"""SciPy's BLAS and LAPACK, for kernels.

Numba's own `np.linalg` has no triangular routines, and takes a second to compile each call.
Fortran reads a C-ordered matrix as its transpose.
"""

import llvmlite.binding as llvm
import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.extending import get_cython_function_address, intrinsic

from .intrinsics import Lowering, Signature
from .jit import inner

BLAS = "sgemm", "sgemv", "strmm", "strmv"
LAPACK = "spotrf", "strtri", "slauum", "ssyevd", "dpstrf", "dtrtri", "dposv"
N, T, U, V, R = map(np.uint8, b"NTUVR")
"""The letters that the routines take as options."""

for _module, _names in ("cython_blas", BLAS), ("cython_lapack", LAPACK):
    for _name in _names:
        _address = get_cython_function_address(f"scipy.linalg.{_module}", _name)
        llvm.add_symbol(f"graphoba_{_name}", _address)


@intrinsic(prefer_literal=True)
def fortran(typing_context: object, name: types.StringLiteral, arguments: types.Tuple) -> Lowering:
    """Inside a kernel, `fortran("spotrf", (U, n, matrix, n))` calls a routine and returns its info.

    Numbers are converted to the routine's types. An array stands for the address of its data.
    """
    routine = name.literal_value
    real = numba.float32 if routine[0] == "s" else numba.float64

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: list[ir.Value]
    ) -> ir.Value:
        info, pointers = cgutils.alloca_once_value(builder, ir.IntType(32)(0)), []
        for kind, value in zip(arguments, cgutils.unpack_tuple(builder, args[1]), strict=True):
            if isinstance(kind, types.Array):
                assert kind.dtype in (real, numba.int32)
                pointers.append(context.make_array(kind)(context, builder, value).data)
                continue
            if kind != numba.uint8:
                wanted = real if isinstance(kind, types.Float) else numba.int32
                value = context.cast(builder, value, kind, wanted)
            pointers.append(cgutils.alloca_once_value(builder, value))
        pointers += [info] * (routine in LAPACK)
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t] * len(pointers))
        function = cgutils.get_or_insert_function(builder.module, shape, f"graphoba_{routine}")
        builder.call(function, [builder.bitcast(each, cgutils.voidptr_t) for each in pointers])
        return builder.load(info)

    return numba.int32(name, arguments), generate


@inner
def leading(matrix: np.ndarray) -> int:
    """Return the distance between rows. Fortran wants at least 1, even where there are none."""
    return max(matrix.strides[0] // matrix.itemsize, matrix.shape[1], 1)


@inner(inline=False)
def _add_product(
    out: np.ndarray, factor: float, left: np.ndarray, right: np.ndarray, form: np.uint8
) -> None:
    (height, width), depth, step = out.shape, left.shape[1], leading(right)
    if height == 1:  # the other routine would first copy `right`
        fortran(
            "sgemv", (form, right.shape[1], len(right), factor, right, step, left, 1, 1.0, out, 1)
        )
    else:
        operands = factor, right, step, left, leading(left), 1.0, out, leading(out)
        fortran("sgemm", (form, N, width, height, depth, *operands))


@inner
def add_times(out: np.ndarray, factor: float, left: np.ndarray, right: np.ndarray) -> None:
    """Add factor·left·right to `out`. All are float32, with rows that have no gaps."""
    _add_product(out, factor, left, right, N)


@inner
def add_times_transposed(out: np.ndarray, left: np.ndarray, right: np.ndarray) -> None:
    """Add left·rightᵀ to `out`, likewise."""
    _add_product(out, 1.0, left, right, T)


@inner
def add_transposed_times(out: np.ndarray, left: np.ndarray, right: np.ndarray) -> None:
    """Add leftᵀ·right to `out`, likewise."""
    operands = 1.0, right, leading(right), left, leading(left), 1.0, out, leading(out)
    fortran("sgemm", (N, T, out.shape[1], len(out), len(left), *operands))


@inner(allocates=True)
def narrowed(matrix: np.ndarray) -> np.ndarray:
    """Return a float32 copy of a C-ordered matrix. Numba's `astype` takes longer to compile."""
    out = np.empty(matrix.shape, np.float32)
    source, target = matrix.flat, out.flat
    for at in range(out.size):
        target[at] = source[at]
    return out
