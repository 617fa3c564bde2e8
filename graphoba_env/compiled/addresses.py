"""Lays a tuple of arrays out in memory once, so that a kernel gets all of them from one address.

A call then unboxes one number in place of forty arrays, and an array of such numbers stands for
many envs.
"""

from collections.abc import Callable, Hashable
from typing import NoReturn, Self

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.pythonapi import _UnboxContext
from numba.core.registry import cpu_target
from numba.extending import NativeValue, intrinsic, models, register_model, typeof_impl, unbox
from numba.types import Type

from .intrinsics import Lowering, Signature
from .jit import kernel
from .references import Reference


class Packed(int):
    """The address of a `by_reference` tuple. A kernel called through `direct` sees the tuple.

    Args:
        value: The tuple, which is kept alive.
        variant: A key that is equal for two tuples of a class only if their Numba types are.
    """

    value: tuple
    variant: Hashable
    _memory: np.ndarray
    _kind: Type

    def __new__(cls, value: tuple, variant: Hashable) -> Self:
        key = type(value), variant
        if key not in _packers:
            _packers[key] = _packer(numba.typeof(value))
        kind, size, pack = _packers[key]
        memory = np.empty(size, np.uint8)
        self = super().__new__(cls, pack(value, memory))
        self.value, self.variant, self._memory, self._kind = value, variant, memory, kind
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError("an address cannot be copied: pack the copied arrays")


@intrinsic
def unpack(typing_context: object, address: Type, like: Type) -> Lowering:
    """Inside a kernel, `unpack(address, like)` is the tuple at the address of a `Packed`, which
    must be alive and of the same variant as `like`."""

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: list[ir.Value]
    ) -> ir.Value:
        return builder.inttoptr(args[0], cgutils.voidptr_t)

    return Reference(like.instance_class, like.types)(numba.intp, like), generate


@intrinsic
def copy_array(typing_context: object, source: Type, target: Type) -> Lowering:
    """Inside a kernel, `copy_array(source, target)` fills one C-ordered array from another of the
    same size and dtype, without the checks and the temporary of `target[:] = source`."""

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: list[ir.Value]
    ) -> ir.Value:
        old = context.make_array(source)(context, builder, args[0])
        new = context.make_array(target)(context, builder, args[1])
        cgutils.raw_memcpy(builder, new.data, old.data, new.nitems, new.itemsize)
        return context.get_dummy_value()

    assert source.layout == target.layout == "C" and source.dtype == target.dtype
    return numba.void(source, target), generate


class _Address(Reference):
    """The Numba type of a `Packed`."""


register_model(_Address)(models.OpaqueModel)
typeof_impl.register(Packed)(lambda packed, context: packed._kind)
_Packer = tuple[Type, int, Callable[[tuple, np.ndarray], int]]
_packers: dict[Hashable, _Packer] = {}


@unbox(_Address)
def _unbox(kind: _Address, value: ir.Value, c: _UnboxContext) -> NativeValue:
    return NativeValue(c.pyapi.long_as_voidptr(value))


def _packer(kind: Reference) -> _Packer:
    context = cpu_target.target_context
    size = context.get_abi_sizeof(context.get_value_type(kind.layout))
    return _Address(kind.instance_class, kind.types), size, _pack.compile((kind, numba.uint8[::1]))


@kernel(allocates=False)
def _pack(value: tuple, memory: np.ndarray) -> int:
    return _copy_to(value, memory)


@intrinsic
def _copy_to(typing_context: object, value: Reference, memory: Type) -> Lowering:
    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: list[ir.Value]
    ) -> ir.Value:
        array = context.make_array(memory)(context, builder, args[1])
        cgutils.raw_memcpy(builder, array.data, args[0], array.nitems, 1)
        return builder.ptrtoint(array.data, cgutils.intp_t)

    return numba.intp(value, memory), generate
