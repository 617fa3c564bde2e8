"""`np.empty` and `np.zeros` as intrinsics.

Numba would compile each as a function, anew for every dtype, shape and set of options.
"""

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.base import BaseContext
from numba.core.typing.npydecl import parse_dtype, parse_shape
from numba.extending import intrinsic
from numba.np.arrayobj import _empty_nd_impl, _parse_empty_args

from .intrinsics import Lowering, Signature


def _allocating(zeroed: bool, shape: types.Type, *dtype: types.Type) -> Lowering | None:
    """Type and lower an allocation. Return None for arguments that NumPy's function refuses too."""
    is_float = not dtype or dtype[0] == types.none or getattr(dtype[0], "typing_key", None) is float
    item, ndim = numba.float64 if is_float else parse_dtype(dtype[0]), parse_shape(shape)
    if item is None or ndim is None:
        return None

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: list[ir.Value]
    ) -> ir.Value:
        kind, sizes = _parse_empty_args(context, builder, signature, args)
        array = _empty_nd_impl(context, builder, kind, sizes)
        if zeroed:
            cgutils.memset(builder, array.data, builder.mul(array.itemsize, array.nitems), 0)
        return array._getvalue()

    return types.Array(item, ndim, "C")(shape, *dtype), generate


# By NumPy's function and the number of its positional arguments.
ALLOCATORS: dict[tuple[object, int], object] = {
    (np.empty, 1): intrinsic(lambda context, shape: _allocating(False, shape)),
    (np.zeros, 1): intrinsic(lambda context, shape: _allocating(True, shape)),
    (np.empty, 2): intrinsic(lambda context, shape, dtype: _allocating(False, shape, dtype)),
    (np.zeros, 2): intrinsic(lambda context, shape, dtype: _allocating(True, shape, dtype)),
}
