"""Shares Python calls among threads, where each call spends much of its time in long kernels.

A thread that sleeps for the GIL takes about as long to wake as such a kernel runs, and NumPy would
hand it the GIL at every other line. So the threads take turns: one leaves its kernel only once the
other is inside its own, and finds the GIL free.
"""

import ctypes
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from functools import cache, partial
from queue import SimpleQueue
from typing import TypeVar

import llvmlite.binding as llvm
import numba
import numpy as np

from .jit import kernel
from .threads import address_of, atomic_add, atomic_read, max_threads

Task = TypeVar("Task")
Result = TypeVar("Result")
# The calls hold the GIL for a third of their time or more, so further threads would only queue.
MAX_THREADS = 3
# So often, which takes about 2 ms, a thread offers its core to others before it gives up waiting.
PATIENCE = 10_000

_in_python = np.zeros(1, np.int64)  # how many threads of a `for_each` are not in a long kernel

if sys.platform == "win32":
    _yield = ctypes.windll.kernel32.SwitchToThread
else:
    _yield = ctypes.CDLL(None).sched_yield
llvm.add_symbol("graphoba_yield", ctypes.cast(_yield, ctypes.c_void_p).value)
_offer_core = numba.types.ExternalFunction("graphoba_yield", numba.int32())


def for_each(function: Callable[[Task], object], tasks: Sequence[Task]) -> None:
    """Call `function` on each task, in any order. It returns or raises once all calls are over."""
    left, n_threads = iter(tasks), min(len(tasks), max_threads(), MAX_THREADS)
    if n_threads <= 1:
        for task in tasks:
            function(task)
        return

    # An executor's own locks are written in Python, and Ctrl-C can leave them held.
    helping, errors = [threading.Lock() for _ in range(1, n_threads)], list[BaseException]()

    def work() -> None:
        try:
            _count(_in_python, 1)
            for task in left:
                function(task)
        finally:
            _count(_in_python, -1)

    def help_out(lock: threading.Lock) -> None:
        with lock:
            try:
                work()
            except BaseException as error:
                errors.append(error)

    def finish() -> None:
        deque(left, maxlen=0)  # a helper that comes late finds no task
        for lock in helping:
            with lock:
                pass

    try:
        for lock in helping:
            _jobs().put(partial(help_out, lock))
        work()
        finish()
    except BaseException:
        finish()
        raise
    if errors:
        raise errors[0]


def long_kernel(function: Callable[..., Result]) -> Callable[..., Result]:
    """Compile a `fusable` function, during which another thread of a `for_each` runs Python."""

    def take_turns(in_python: np.ndarray, args: tuple) -> Result:
        count = address_of(in_python, 0)
        atomic_add(count, -1)
        result = function(*args)
        for _ in range(PATIENCE):
            if atomic_read(count) <= 0:
                break
            _offer_core()
        atomic_add(count, 1)
        return result

    take_turns.__name__ = take_turns.__qualname__ = function.__name__  # for its file in the cache
    compiled = kernel(take_turns, nogil=True)
    return lambda *args: compiled(_in_python, args)


@kernel(allocates=False)
def _count(in_python: np.ndarray, change: int) -> None:
    atomic_add(address_of(in_python, 0), change)


@cache
def _jobs() -> SimpleQueue[Callable[[], None]]:
    """Start the helpers, and return the queue that they serve."""
    jobs: SimpleQueue[Callable[[], None]] = SimpleQueue()

    def serve() -> None:
        while True:
            jobs.get()()

    for _ in range(1, MAX_THREADS):
        threading.Thread(target=serve, name="graphoba-pool", daemon=True).start()
    return jobs


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_jobs.cache_clear)
