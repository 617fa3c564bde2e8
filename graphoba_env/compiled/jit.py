"""The decorators that compile kernels."""

import functools
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numba
from numba.core.compiler_lock import global_compiler_lock

from .cache import KernelCache
from .pipeline import InnerCompiler, KernelCompiler, ShortLoopCompiler

Kernel = Any
"""A Numba dispatcher. What it accepts is settled when it is compiled, not by annotations."""

INNER_OPTIONS: dict[str, object] = {
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "_nrt": False,
    "pipeline_class": InnerCompiler,
    "fastmath": {"contract"},  # fused multiply-adds, and nothing that reorders sums
}


def kernel(
    function: Callable[..., object] | None = None, *, allocates: bool = True, **options: object
) -> Kernel:
    """Compile a function with Numba, and cache the machine code on disk.

    Unlike `numba.njit(cache=True)`, it compiles again when a function or constant that the kernel
    uses has changed, in whichever file. It compiles even under `NUMBA_DISABLE_JIT=1`.

    Args:
        function: The function to compile. Leave it out to get a decorator with these options.
        allocates: Pass False if it makes no array. It then counts no references, which on short
            calls is much of the cost.
        **options: Further options of `numba.njit`.

    Returns:
        The compiled function, which Python and other kernels can call.

    Examples:
        >>> import graphoba_env as oba
        >>> @oba.kernel(allocates=False)
        ... def double(x):
        ...     return 2 * x
        >>> double(21)
        42
    """
    if function is None:
        return lambda function: kernel(function, allocates=allocates, **options)
    options.setdefault("pipeline_class", KernelCompiler)
    compiled = _njit(
        function, error_model="numpy", no_cfunc_wrapper=True, _nrt=allocates, **options
    )
    with suppress(RuntimeError):  # no source file or no writable folder: compile in each process
        compiled._cache = KernelCache(compiled)
    return compiled


# For a kernel that makes no array and whose loops are short, as over a vertex's arcs. Unrolling
# those would add branches to mispredict, and code to compile.
short_loop_kernel = functools.partial(kernel, allocates=False, pipeline_class=ShortLoopCompiler)


def inner(
    function: Callable[..., object] | None = None,
    *,
    inline: bool = True,
    reorders: bool = False,
    allocates: bool = False,
) -> Kernel:
    """Compile a function that only kernels call. Unless it `allocates`, it makes no array.

    With `reorders` it sees no NaN, and its sums and maxima may be taken in any order: as vectors.
    """
    if function is None:
        return functools.partial(inner, inline=inline, reorders=reorders, allocates=allocates)
    loose = {"fastmath": {"contract", "reassoc", "nnan", "nsz"}} if reorders else {}
    options = INNER_OPTIONS | loose | {"_nrt": allocates}
    return _njit(function, forceinline=inline and not allocates, **options)


def direct(compiled: Kernel, variant: Callable[[Any], Hashable] = type) -> Kernel:
    """Call a kernel without Numba's dispatch on argument types.

    On a tuple of thirty arrays, dispatch takes longer than a label does. Here the types are looked
    up once for each `variant` of the first argument, and trusted after that.
    """
    entries: dict[Hashable, Callable[..., object]] = {}

    def call(*args: object) -> object:
        entry = entries.get(variant(args[0]))
        if entry is None:
            entry = entries[variant(args[0])] = compiled.compile(tuple(map(numba.typeof, args)))
        return entry(*args)

    return call


def _njit(function: Callable[..., object], **options: object) -> Kernel:
    if not numba.config.DISABLE_JIT:
        return numba.njit(function, **options)
    # The interpreter cannot run kernels that read records by attribute and memory by address.
    # The setting is for the user's own functions, which it still leaves uncompiled.
    with _jit_enabled():
        compiled = numba.njit(function, **options)
    compiled.compile = _jit_enabled()(compiled.compile)
    return compiled


@contextmanager
def _jit_enabled() -> Iterator[None]:
    with global_compiler_lock:
        before, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, False
        try:
            yield
        finally:
            numba.config.DISABLE_JIT = before
