"""How kernels are compiled and cached."""

import hashlib
import inspect
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from types import ModuleType
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.extending import is_jitted

_listeners: list[Callable[[], None]] = []


def on_compile(callback: Callable[[], None]) -> None:
    """Call `callback` whenever a kernel is not in the cache and must be compiled."""
    _listeners.append(callback)


def kernel(function: Any = None, **options: Any) -> Any:
    """Compile a function that Python calls, and cache it on disk.

    Pass `allocates=False` where it makes no array: it then counts no references, which on
    short calls is much of the cost.
    """
    if function is None:
        return lambda function: kernel(function, **options)
    options["_nrt"] = options.pop("allocates", True)
    compiled: Any = numba.njit(function, error_model="numpy", no_cfunc_wrapper=True, **options)
    if is_jitted(compiled):
        with suppress(RuntimeError):  # no writable folder anywhere: compile in each process
            compiled._cache = _Cache(function, repr(options))
    return compiled


def direct(compiled: Any, variant: Callable[[Any], Any] = type) -> Callable[..., Any]:
    """Call a kernel without Numba's look at each argument's type, which on a tuple of thirty
    arrays takes longer than a label does.

    Types are looked up once for each `variant` of the first argument, and trusted after that.
    """
    entries: dict[Any, Callable[..., Any]] = {}

    def call(*args: Any) -> Any:
        key = variant(args[0])
        if key not in entries:
            entries[key] = compiled.compile(tuple(map(numba.typeof, args)))
        return entries[key](*args)

    return call


def inner(function: Any = None, *, inline: bool = True) -> Any:
    """Compile a function that only kernels call, and that makes no array."""
    if function is None:
        return lambda function: inner(function, inline=inline)
    return numba.njit(function, forceinline=inline, **INNER_OPTIONS)


INNER_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "_nrt": False,
    "fastmath": {"contract"},  # fused multiply-adds, and nothing that reorders sums
}


class _Cache(FunctionCache):
    """Numba watches only a kernel's own file; this also watches those of what it calls."""

    def __init__(self, function: Any, options: str) -> None:
        super().__init__(function)
        self._options = options
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CacheFiles(self._cache_path, self._impl.filename_base, stamp)

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        files = _kernel_files(sys.modules[self._py_func.__module__], set())
        stamps = sorted(os.stat(file).st_mtime for file in files)
        return *super()._index_key(sig, codegen), self._options, tuple(stamps)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        loaded = super().load_overload(sig, target_context)
        if loaded is None:
            for callback in _listeners:
                callback()
        return loaded


class _CacheFiles(IndexDataCacheFile):
    """Numba gives new code the first free number, so two processes that compile one kernel for
    different types can each be handed the other's. Here the number comes from the types."""

    def save(self, key: Any, data: Any) -> None:
        signature, target, *_, options, _ = key
        digest = hashlib.sha256(repr((signature, target, options)).encode()).hexdigest()
        name = self._data_name(int(digest[:12], 16))
        self._save_data(name, data)
        others = {other: file for other, file in self._load_index().items() if file != name}
        self._save_index(others | {key: name})


def _kernel_files(module: ModuleType, files: set[str]) -> set[str]:
    files.add(str(module.__file__))
    for value in list(vars(module).values()):
        source = inspect.getmodule(value) if callable(value) or inspect.ismodule(value) else None
        ours = source is not None and source.__name__.startswith("graphoba")
        if source and ours and source.__file__ not in files:
            _kernel_files(source, files)
    return files
