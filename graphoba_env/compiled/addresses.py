"""Keeps a tuple of arrays in a row of bytes, where a kernel reads it without counting references.

A row holds bare addresses. Whoever writes one must keep the arrays alive.
"""

from collections.abc import Callable

import numba
from llvmlite import ir
from numba.core.base import BaseContext
from numba.core.registry import cpu_target
from numba.extending import intrinsic
from numba.types import Type

from .intrinsics import Lowering, Signature
from .jit import Kernel


def row_bytes(value_type: Type) -> int:
    """Return the length of a row that holds a value of this Numba type."""
    context = cpu_target.target_context
    return int(context.get_abi_sizeof(context.get_value_type(value_type)))


@intrinsic
def write_row(typing_context: object, value: Type, row: Type) -> Lowering:
    """Inside a kernel, `write_row(value, row)` copies a tuple into a uint8 array."""

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: list[ir.Value]
    ) -> ir.Value:
        builder.store(args[0], _pointer(context, builder, row, args[1], value))
        return context.get_dummy_value()

    return numba.void(value, row), generate


def row_reader(type_for: Callable[[Type], Type]) -> Kernel:
    """Make `read(row, like)`, with which a kernel gets back what `write_row` wrote.

    `type_for` gives the Numba type of the stored value from that of `like`.
    """

    @intrinsic
    def read(typing_context: object, row: Type, like: Type) -> Lowering:
        value = type_for(like)

        def generate(
            context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: list[ir.Value]
        ) -> ir.Value:
            return builder.load(_pointer(context, builder, row, args[0], value))

        return value(row, like), generate

    return read


def _pointer(
    context: BaseContext, builder: ir.IRBuilder, row_type: Type, row: ir.Value, value_type: Type
) -> ir.Value:
    data = context.make_array(row_type)(context, builder, row).data
    return builder.bitcast(data, context.get_value_type(value_type).as_pointer())
