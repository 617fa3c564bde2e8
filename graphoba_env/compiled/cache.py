"""The disk cache of kernels, in which a file is named after all that went into its code."""

import functools
import inspect
import os
import pickle
import sys
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numba
import numpy as np
from numba.core.base import BaseContext
from numba.core.caching import FunctionCache
from numba.core.codegen import Codegen
from numba.core.compiler import CompileResult
from numba.core.dispatcher import Dispatcher
from numba.core.serialize import dumps

from . import libraries, pipeline, references
from .fingerprint import fingerprint

MAX_VERSIONS = 16  # of one kernel for one signature; the least recently used are deleted

_listeners: list[Callable[[], None]] = []


def on_compile(callback: Callable[[], None]) -> None:
    """Call `callback` whenever a kernel is not in the cache and must be compiled."""
    _listeners.append(callback)


@functools.cache
def _compiler_key() -> str:
    """Hash our own parts of the compiler, which no kernel refers to."""
    parts = [part for module in (libraries, pipeline, references) for part in vars(module).values()]
    ours = [part for part in parts if getattr(part, "__module__", "").startswith(__package__ or "")]
    members = [item for part in ours if inspect.isclass(part) for item in vars(part).values()]
    return fingerprint([*ours, *filter(inspect.isfunction, members)])


class KernelCache(FunctionCache):
    """Numba's cache, keyed by a kernel's `fingerprint` in place of the state of its own file."""

    def __init__(self, compiled: Dispatcher) -> None:
        super().__init__(compiled.py_func)
        self._compiled = compiled
        # No name depends on where the source lies, so installs can share a NUMBA_CACHE_DIR.
        shared = numba.config.CACHE_DIR
        folder = Path(shared, "graphoba") if shared else Path(self.cache_path)
        self._cache_file = CacheFiles(folder, compiled.py_func.__name__.strip("<>"))

    @functools.cached_property
    def _code_key(self) -> str:
        return fingerprint((self._compiled, _compiler_key()))

    def _index_key(self, sig: object, codegen: Codegen) -> tuple[str, str]:
        versions = sys.version, numba.__version__, np.__version__
        settings = numba.config.BOUNDSCHECK, int(numba.config.OPT), self._compiled.targetoptions
        where = self._compiled.py_func.__module__, codegen.magic_tuple()
        return fingerprint((sig, settings, where)), fingerprint((self._code_key, versions))

    def load_overload(self, sig: object, target_context: BaseContext) -> CompileResult | None:
        loaded = super().load_overload(sig, target_context)
        if loaded is None:
            for callback in _listeners:
                callback()
        return loaded


class CacheFiles:
    """One file for each key of (signature, version).

    Numba keeps an index of numbered files instead, through which two processes that compile one
    kernel for different types can each be handed the other's code.
    """

    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._name = folder, name

    def load(self, key: tuple[str, str]) -> object:
        path = self._path(*key)
        try:
            saved = path.read_bytes()
        except OSError:
            return None
        with suppress(OSError):
            os.utime(path)
        return pickle.loads(saved)

    def save(self, key: tuple[str, str], code: object) -> None:
        temporary = self._folder / f"{uuid.uuid4().hex}.tmp"
        with suppress(OSError):  # a full disk costs the next process a compilation, no more
            self._folder.mkdir(parents=True, exist_ok=True)
            try:
                temporary.write_bytes(dumps(code))
                temporary.replace(self._path(*key))
            finally:
                temporary.unlink(missing_ok=True)
            versions = self._folder.glob(self._path(key[0], "*").name)
            for path in sorted(versions, key=os.path.getmtime)[:-MAX_VERSIONS]:
                path.unlink()

    def flush(self) -> None:
        for path in self._folder.glob(self._path("*", "*").name):
            path.unlink(missing_ok=True)

    def _path(self, signature: str, version: str) -> Path:
        return self._folder / f"{self._name}.{signature}.{version}.nbc"
