"""Processor instructions that Numba does not offer to kernels."""

import operator
from collections.abc import Callable

import numba
from llvmlite import ir
from numba.core.base import BaseContext
from numba.core.typing import Context, Signature
from numba.extending import intrinsic
from numba.types import Type

Lowering = tuple[Signature, Callable[..., ir.Value]]
"""What an intrinsic returns: its signature, and the function that emits its code."""


@intrinsic
def prefetch(typing_context: object, address: Type) -> Lowering:
    """Inside a kernel, `prefetch(address)` starts to load the cache line at an address."""

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: list[ir.Value]
    ) -> ir.Value:
        word, pointer = ir.IntType(32), ir.IntType(8).as_pointer()
        kind = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        to_read, keep_close, data = word(0), word(3), word(1)
        builder.call(function, [builder.inttoptr(args[0], pointer), to_read, keep_close, data])
        return context.get_dummy_value()

    return numba.void(numba.uintp), generate


@intrinsic
def trailing_zeros(typing_context: object, bits: Type) -> Lowering:
    """Inside a kernel, `trailing_zeros(bits)` counts the zeros below an integer's lowest one."""

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: list[ir.Value]
    ) -> ir.Value:
        return builder.cttz(args[0], ir.IntType(1)(0))

    return bits(bits), generate


@intrinsic
def seldom(typing_context: object, condition: Type) -> Lowering:
    """Inside a kernel, `if seldom(condition):` keeps that branch, and the saving of registers for
    its calls, out of the usual path."""

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: list[ir.Value]
    ) -> ir.Value:
        bit = ir.IntType(1)
        expect = builder.module.declare_intrinsic(
            "llvm.expect.i1", fnty=ir.FunctionType(bit, [bit, bit])
        )
        return builder.call(expect, [args[0], bit(0)])

    return numba.boolean(numba.boolean), generate


def _extreme(beats: Callable[[float, float], bool]) -> Callable[..., float]:
    """Make Python's `min` or `max` of two numbers: the first, unless the second beats it."""

    @intrinsic
    def extreme(typing_context: Context, first: Type, second: Type) -> Lowering:
        kind = typing_context.unify_types(first, second)

        def generate(
            context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: list[ir.Value]
        ) -> ir.Value:
            second_wins = context.get_function(beats, numba.boolean(kind, kind))
            return builder.select(second_wins(builder, args[::-1]), args[1], args[0])

        return kind(kind, kind), generate

    return extreme


# By Python's function and the number of its arguments.
EXTREMES: dict[tuple[object, int], object] = {
    (min, 2): _extreme(operator.lt),
    (max, 2): _extreme(operator.gt),
}
