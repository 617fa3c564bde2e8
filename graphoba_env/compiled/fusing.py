"""Functions that both Python and kernels call.

On large arrays an algorithm runs as NumPy code between its kernels. On small ones the calls would
cost more than the work, so one kernel takes it in whole. It is written once for both, and each
form is compiled only when it is used.
"""

from collections.abc import Callable
from functools import partial, wraps
from typing import TypeVar

from numba.extending import overload

from .jit import INNER_OPTIONS, Kernel, kernel

Function = TypeVar("Function", bound=Callable[..., object])


def in_kernels(case: Callable[..., object], **options: object) -> Callable[[Function], Function]:
    """Let kernels call a function that has several cases, of which they meet only this one."""
    source = getattr(case, "__wrapped__", case)

    def decorate(function: Function) -> Function:
        settings = INNER_OPTIONS | {"_nrt": True} | options
        overload(function, strict=False, jit_options=settings)(lambda *args: source)
        if function is not source:
            vars(function)["__wrapped__"] = source  # which a kernel's fingerprint then reads
        return function

    return decorate


def fusable(function: Function) -> Function:
    """Let kernels call a function that Python interprets."""
    return in_kernels(function)(function)


def fusable_kernel(function: Callable[..., object] | None = None, fastmath: bool = False) -> Kernel:
    """Do as `kernel` does. But for a kernel that calls it, no machine code of its own is made."""
    if function is None:
        return partial(fusable_kernel, fastmath=fastmath)
    options = {"fastmath": fastmath or INNER_OPTIONS["fastmath"]}
    compiled = kernel(function, allocates=True, nogil=True, **options)

    @wraps(function)
    def call(*args: object) -> object:
        return compiled(*args)

    vars(call)["targetoptions"] = options  # likewise for the fingerprint
    return in_kernels(function, **options)(call)
