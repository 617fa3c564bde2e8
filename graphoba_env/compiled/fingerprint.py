"""A hash of all that Numba reads when it compiles a kernel.

It is taken from the objects in memory, as the machine code is. So it cannot be misled by a file
that was edited after its import, and comments, line numbers and file dates do not enter it.
"""

import hashlib
import inspect
import sys
from collections.abc import Iterator, Mapping, Sequence
from numbers import Number
from types import CodeType, FunctionType, ModuleType

import numba
import numpy as np
from numba.extending import is_jitted

# What these define is known by its name. The cache's key holds their versions.
_LIBRARIES = {"numba", "llvmlite", "numpy", "scipy", *sys.stdlib_module_names} - {"__main__"}


def fingerprint(value: object) -> str:
    """Hash a kernel, or plain data, with every function and constant that it refers to."""
    words = _Walk().describe(value, (), in_kernel=False)
    return hashlib.sha256("\0".join(words).encode(errors="replace")).hexdigest()[:20]


class _Walk:
    def __init__(self) -> None:
        self._seen: dict[tuple[int, Sequence[str]], object] = {}

    def describe(self, value: object, names: Sequence[str], in_kernel: bool) -> Iterator[str]:
        """Yield words for a value. Of a module or an object, only the attributes `names` count."""
        if value is None or isinstance(value, Number | str | bytes | np.dtype | np.generic):
            yield repr(value)
        elif isinstance(value, np.ndarray):
            yield repr((value.dtype, value.shape, hashlib.sha256(value.tobytes()).hexdigest()))
        elif isinstance(value, numba.types.Type):
            # The name of a named tuple's type leaves out the names of its fields.
            parts = getattr(value, "types", ())
            fields = getattr(getattr(value, "instance_class", None), "_fields", ())
            yield from self.describe((str(value), fields, parts), (), in_kernel)
        elif isinstance(value, set | frozenset):
            yield repr(sorted(map(repr, value)))
        elif isinstance(value, tuple | list | dict):
            yield repr((len(value), getattr(value, "_fields", ())))
            for item in value.items() if isinstance(value, dict) else value:
                yield from self.describe(item, names, in_kernel)
        else:
            yield from self._definition(value, names, in_kernel)

    def _definition(self, value: object, names: Sequence[str], in_kernel: bool) -> Iterator[str]:
        named = value if hasattr(value, "__name__") else type(value)
        home = value.__name__ if isinstance(value, ModuleType) else _module_name(named)
        yield f"{home}:{getattr(named, '__qualname__', getattr(named, '__name__', ''))}"
        function = inspect.unwrap(value) if callable(value) else None
        key = id(value), () if isinstance(function, FunctionType) else names
        if home.partition(".")[0] in _LIBRARIES or key in self._seen:
            return
        self._seen[key] = value  # kept alive, so that its id is not used again
        if not isinstance(function, FunctionType):
            attributes = inspect.getmembers_static(value)
            wanted = {name: item for name, item in attributes if name in (*names, "_fields")}
            yield from self.describe(wanted, names, in_kernel)
            return
        yield from self.describe(getattr(value, "targetoptions", None), (), in_kernel)
        yield from self._function(function, is_jitted(value))
        if in_kernel and value is function:  # a kernel can call this only through an overload
            yield from self.describe(_implementations(function.__globals__), (), in_kernel=False)

    def _function(self, function: FunctionType, in_kernel: bool) -> Iterator[str]:
        codes = list(_nested(function.__code__))
        names = tuple(name for code in codes for name in code.co_names)
        for code in codes:
            constants = [
                None if isinstance(item, CodeType) or item is function.__doc__ else item
                for item in code.co_consts
            ]
            body = code.co_code, code.co_exceptiontable, code.co_varnames, code.co_names, constants
            yield from self.describe(body, (), in_kernel)
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        used = [function.__globals__[name] for name in names if name in function.__globals__]
        defaults = function.__defaults__, function.__kwdefaults__
        yield from self.describe((cells, used, defaults), names, in_kernel)


def _module_name(value: object) -> str:
    return getattr(value, "__module__", None) or type(value).__module__


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _implementations(namespace: Mapping[str, object]) -> list[object]:
    """List what an overload in a module can pick: the functions that the module defines, and those
    that the modules which it imports define."""
    modules = [value for value in namespace.values() if isinstance(value, ModuleType)]
    ours = [
        vars(module) for module in modules if module.__name__.partition(".")[0] not in _LIBRARIES
    ]
    return [
        value
        for names in (namespace, *ours)
        for value in names.values()
        if is_jitted(value) or (callable(value) and _module_name(value) == names["__name__"])
    ]
