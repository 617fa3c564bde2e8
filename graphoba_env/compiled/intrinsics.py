"""Processor instructions that Numba does not offer to kernels."""

from collections.abc import Callable

import numba
from llvmlite import ir
from numba.core.base import BaseContext
from numba.core.typing import Signature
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
