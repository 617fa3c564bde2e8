"""Short vectors of float32 that a kernel keeps in one register.

The compiler vectorises long loops by itself, but not a few numbers that go through the same steps.
Lanes take `+`, `-`, `*`, `/` and `abs`, with each other or with a number.
"""

import operator
from collections.abc import Callable

import numba
from llvmlite import ir
from numba import types
from numba.core.base import BaseContext
from numba.core.datamodel.manager import DataModelManager
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from .intrinsics import Lowering, Signature


class Lanes(types.Type):
    """The Numba type of `width` float32 numbers."""

    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Lanes({width})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: DataModelManager, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(ir.FloatType(), lanes.width))


@intrinsic(prefer_literal=True)
def load(
    typing_context: object, array: types.Array, row: types.Type, width: types.Type
) -> Lowering:
    """Inside a kernel, `load(array, row, WIDTH)` reads a row of a C-ordered (·, WIDTH) array."""
    return _loading(array, width, stride=width.literal_value)


@intrinsic(prefer_literal=True)
def load_at(
    typing_context: object, array: types.Array, start: types.Type, width: types.Type
) -> Lowering:
    """Inside a kernel, `load_at(array, start, WIDTH)` reads a C-ordered array from a flat index."""
    return _loading(array, width, stride=1)


def _loading(array: types.Array, width: types.Type, stride: int) -> Lowering:
    lanes = Lanes(width.literal_value)

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: list[ir.Value]
    ) -> ir.Value:
        data = context.make_array(array)(context, builder, args[0]).data
        first = builder.gep(data, [builder.mul(args[1], args[1].type(stride))])
        pointer = builder.bitcast(first, context.get_value_type(lanes).as_pointer())
        return builder.load(pointer, align=4)

    assert array.dtype == numba.float32 and array.layout == "C"
    return lanes(array, numba.intp, width), generate


@intrinsic(prefer_literal=True)
def store_at(
    typing_context: object, array: types.Array, start: types.Type, lanes: Lanes, skip: types.Type
) -> Lowering:
    """Inside a kernel, `store_at(array, start, lanes, SKIP)` writes all but the first `SKIP` lanes
    to a C-ordered array, from the flat index `start` on."""
    kept = list(range(skip.literal_value, lanes.width))

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: list[ir.Value]
    ) -> ir.Value:
        data = context.make_array(array)(context, builder, args[0]).data
        value = _shuffled(builder, args[2], kept)
        target = builder.bitcast(builder.gep(data, [args[1]]), value.type.as_pointer())
        builder.store(value, target, align=4)
        return context.get_dummy_value()

    assert array.dtype == numba.float32 and array.layout == "C"
    return numba.void(array, numba.intp, lanes, skip), generate


@intrinsic
def at_least(typing_context: object, value: types.Type, least: types.Type) -> Lowering:
    """Inside a kernel, `at_least(value, least)` is the larger of the two, in each lane."""

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: list[ir.Value]
    ) -> ir.Value:
        floor = _spread(context, builder, args[1], least, value)
        return builder.select(builder.fcmp_ordered(">", args[0], floor), args[0], floor)

    return value(value, least), generate


@intrinsic
def split_exponent(typing_context: object, value: types.Type) -> Lowering:
    """Inside a kernel, `m, e = split_exponent(x)` has x = m · 2ᵉ with m from √½ to √2.

    x is a float64 or lanes, positive and not subnormal.
    """

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: list[ir.Value]
    ) -> ir.Value:
        whole, digits, root_half = ir.IntType(64), 52, 0x3FE6A09E667F3BCD
        if isinstance(value, Lanes):
            whole, digits, root_half = ir.VectorType(ir.IntType(32), value.width), 23, 0x3F3504F3
        bits = builder.bitcast(args[0], whole)
        exponent = builder.ashr(builder.sub(bits, whole(root_half)), whole(digits))
        rest = builder.sub(bits, builder.shl(exponent, whole(digits)))
        parts = builder.bitcast(rest, args[0].type), builder.sitofp(exponent, args[0].type)
        return context.make_tuple(builder, signature.return_type, parts)

    return types.UniTuple(value, 2)(value), generate


def _shuffled(builder: ir.IRBuilder, vector: ir.Value, places: list[int]) -> ir.Value:
    return builder.shuffle_vector(
        vector, vector, ir.VectorType(ir.IntType(32), len(places))(places)
    )


def _spread(
    context: BaseContext, builder: ir.IRBuilder, value: ir.Value, kind: types.Type, to: types.Type
) -> ir.Value:
    """Convert a value to the type `to`, putting a number in every lane."""
    if isinstance(kind, Lanes) or not isinstance(to, Lanes):
        return context.cast(builder, value, kind, to)
    number = context.cast(builder, value, kind, numba.float32)
    first = builder.insert_element(context.get_value_type(to)(None), number, ir.IntType(32)(0))
    return _shuffled(builder, first, [0] * to.width)


def _lanes_among(*kinds: types.Type) -> Lanes | None:
    return next((kind for kind in kinds if isinstance(kind, Lanes)), None)


def _define(operation: Callable[..., object], instruction: str) -> None:
    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: list[ir.Value]
    ) -> ir.Value:
        pairs = zip(args, signature.args, strict=True)
        operands = [_spread(context, builder, *pair, signature.return_type) for pair in pairs]
        return getattr(builder, instruction)(*operands)

    type_callable(operation)(lambda context: lambda left, right: _lanes_among(left, right))
    for kinds in (Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes):
        lower_builtin(operation, *kinds)(generate)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define(getattr(operator, _name), _instruction)
    _define(getattr(operator, "i" + _name), _instruction)

type_callable(abs)(lambda context: lambda value: _lanes_among(value))


@lower_builtin(abs, Lanes)
def _absolute(
    context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: list[ir.Value]
) -> ir.Value:
    whole = ir.VectorType(ir.IntType(32), signature.return_type.width)
    bits = builder.and_(builder.bitcast(args[0], whole), whole(0x7FFFFFFF))
    return builder.bitcast(bits, args[0].type)
