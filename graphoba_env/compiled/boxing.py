"""Turns a kernel's results into Python's objects without running any Python code.

Numba runs some for each array and named tuple, and does not check for errors. A Ctrl-C that came
during the kernel is raised in that code, and would crash the interpreter.
"""

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.boxing import box_tuple
from numba.core.pythonapi import EnvironmentManager, PythonAPI, _BoxContext
from numba.np.numpy_support import as_dtype


class BoxingApi(PythonAPI):
    """Finds the classes of results among the kernel's constants, where Numba unpickles them."""

    def from_native_value(
        self, kind: types.Type, value: ir.Value, constants: EnvironmentManager | None = None
    ) -> ir.Value:
        if constants and isinstance(kind, types.BaseNamedTuple):
            return self._named_tuple(kind, value, constants)
        if constants and type(kind) is types.Array and self.context.enable_nrt:
            return self._array(kind, value, constants)
        return super().from_native_value(kind, value, constants)

    def _named_tuple(
        self, kind: types.BaseNamedTuple, value: ir.Value, constants: EnvironmentManager
    ) -> ir.Value:
        new, cls = _read(constants, tuple.__new__, kind.instance_class)
        items = box_tuple(kind, value, _BoxContext(self.context, self.builder, self, constants))
        boxed = self.call_function_objargs(new, [cls, items])
        self.decref(items)
        return boxed

    def _array(self, kind: types.Array, value: ir.Value, constants: EnvironmentManager) -> ir.Value:
        cls, dtype = _read(constants, kind.box_type, as_dtype(kind.dtype))
        address = self.builder.bitcast(cgutils.alloca_once_value(self.builder, value), self.voidptr)
        args = address, cls, cgutils.int32_t(kind.ndim), cgutils.int32_t(int(kind.mutable)), dtype
        shape = ir.FunctionType(self.pyobj, [arg.type for arg in args])
        adapt = self._get_function(shape, "NRT_adapt_ndarray_to_python_acqref")
        boxed = self.builder.call(adapt, args)
        self.context.nrt.decref(self.builder, kind, value)
        return boxed


def _read(constants: EnvironmentManager, *values: object) -> list[ir.Value]:
    return [constants.read_const(constants.add_const(value)) for value in values]
