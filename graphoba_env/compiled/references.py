"""Lets kernels pass a named tuple of arrays as one pointer.

Numba passes a tuple by value: thirty arrays become two hundred arguments of every function that
takes it, and compiling those is most of a kernel's compile time.
"""

from collections.abc import Iterator
from functools import reduce
from typing import TypeVar

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.imputils import impl_ret_borrowed
from numba.core.pythonapi import _UnboxContext
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
    typeof_impl,
    unbox,
)
from numba.np.numpy_support import as_dtype

TupleClass = TypeVar("TupleClass", bound=type[tuple])


def by_reference(cls: TupleClass) -> TupleClass:
    """Mark a NamedTuple class, whose fields kernels then read by name and in no other way."""
    typeof_impl.register(cls)(
        lambda value, context: Reference(type(value), tuple(map(numba.typeof, value)))
    )
    return cls


class Reference(types.Type):
    """The Numba type of a pointer to a named tuple. Tuples inside it are stored in place."""

    def __init__(self, instance_class: type, field_types: tuple[types.Type, ...]) -> None:
        self.instance_class, self.types = instance_class, field_types
        self.places = {name: place for place, name in enumerate(vars(instance_class)["_fields"])}
        stored = [kind.layout if isinstance(kind, Reference) else kind for kind in field_types]
        self.layout: types.Type = types.Tuple(stored)
        super().__init__(f"&{instance_class.__name__}({', '.join(map(str, field_types))})")

    def type_of(self, field: str) -> types.Type | None:
        """Return the Numba type of a field, or None if there is no such field."""
        return self.types[self.places[field]] if field in self.places else None


register_model(Reference)(models.OpaqueModel)


@infer_getattr
class _Fields(AttributeTemplate):
    key = Reference

    def generic_resolve(self, reference: Reference, field: str) -> types.Type | None:
        return reference.type_of(field)


@lower_getattr_generic(Reference)
def _read_field(
    context: BaseContext, builder: ir.IRBuilder, reference: Reference, value: ir.Value, field: str
) -> ir.Value:
    fields = builder.bitcast(value, context.get_value_type(reference.layout).as_pointer())
    address = cgutils.gep_inbounds(builder, fields, 0, reference.places[field])
    kind = reference.type_of(field)
    if isinstance(kind, Reference):
        return builder.bitcast(address, cgutils.voidptr_t)
    loaded = builder.load(address)
    # No kernel writes to the tuple itself, so a field need not be read again after each store.
    loaded.set_metadata("invariant.load", builder.module.add_metadata([]))
    return impl_ret_borrowed(context, builder, kind, loaded)


@unbox(Reference)
def _unbox(reference: Reference, value: ir.Value, c: _UnboxContext) -> NativeValue:
    """Put the fields on the stack, for as long as the call lasts."""
    slot = cgutils.alloca_once(c.builder, c.context.get_value_type(reference.layout))
    fields = list(_unbox_fields(reference, value, slot, c))
    failed = reduce(c.builder.or_, [field.is_error for field in fields])
    with c.builder.if_then(failed, likely=False):
        name = reference.instance_class.__name__
        c.pyapi.err_set_string("PyExc_TypeError", f"a field of this {name} has another type")

    def clean_up() -> None:
        if c.context.enable_nrt:
            c.context.nrt.decref(c.builder, reference.layout, c.builder.load(slot))
        for field in fields:
            if field.cleanup:
                field.cleanup()

    return NativeValue(c.builder.bitcast(slot, cgutils.voidptr_t), failed, clean_up)


def _unbox_fields(
    reference: Reference, value: ir.Value, slot: ir.Value, c: _UnboxContext
) -> Iterator[NativeValue]:
    """Unbox each field into its place. Numba would build the tuple first, which compiles slowly."""
    for place, kind in enumerate(reference.types):
        field = c.pyapi.tuple_getitem(value, place)
        address = cgutils.gep_inbounds(c.builder, slot, 0, place)
        if isinstance(kind, Reference):
            yield from _unbox_fields(kind, field, address, c)
        elif isinstance(kind, types.Array) and not c.context.enable_nrt:
            array = c.context.make_array(kind)(c.context, c.builder, ref=address)
            array.meminfo = cgutils.get_null_value(array.meminfo.type)
            code = c.pyapi.numba_array_adaptor(field, c.builder.bitcast(address, cgutils.voidptr_t))
            expected = cgutils.intp_t(as_dtype(kind.dtype).itemsize)
            differs = c.builder.icmp_unsigned("!=", array.itemsize, expected)
            yield NativeValue(None, c.builder.or_(cgutils.is_true(c.builder, code), differs))
        else:
            native = c.unbox(kind, field)
            c.builder.store(native.value, address)
            yield native
