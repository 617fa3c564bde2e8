"""Shares a kernel's tasks among threads.

Numba's own threads are OpenMP's: starting them resets torch's thread count and pins
multiprocessing's start method, and a call waits for the slowest of them. These are plain Python
threads inside a kernel that has released the GIL. The caller works too, and takes over the tasks
of a helper that is late.
"""

import itertools
import math
import multiprocessing
import os
import threading
import time
from collections.abc import Callable, Hashable
from queue import Empty, SimpleQueue

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.extending import intrinsic
from numba.types import Type

from .intrinsics import Lowering, Signature
from .jit import Kernel, direct, inner

# Each thread costs about as much to start as this much work, counted in vertices of a step.
WORK_PER_START = 1500
# Turns of a loop, about a tenth of a millisecond, that a thread waits before it gives up its core.
PATIENCE = 300_000
IDLE_SECONDS = 1.0  # after which a helper ends
# On a busy machine threads wait whole time slices for each other. A team keeps count of the seconds
# that its helpers have saved, up to so many, and works alone for a while once they are in debt.
MAX_SAVED, MAX_DEBT, REST_SECONDS = 0.01, 0.001, 0.2
# Handing a job over and moving its data between cores slows the caller too. So much of what seems
# to be saved is not, and a team whose jobs are shorter than this rests.
HANDOVER_SECONDS = 5e-5

# A job has a row, a cache line long, for each thread: its next task, its end, and how many it took.
NEXT, END, TAKEN = range(3)
# Its last row holds the tasks not yet finished, the job's number (0 if the caller works alone)
# and the address of `_latest_job`.
LEFT, NUMBER, LATEST = range(3)

_latest_job = np.zeros(1, np.int64)
_LATEST_ADDRESS = _latest_job.ctypes.data
_job_numbers = itertools.count(1)
_helpers: dict[int, SimpleQueue] = {}
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_helpers.clear)


def max_threads() -> int:
    """Return `NUMBA_NUM_THREADS`, or 1 in a worker process."""
    return numba.config.NUMBA_NUM_THREADS if multiprocessing.parent_process() is None else 1


class Team:
    """Runs kernels over `n_tasks` independent tasks, which together come to `work` vertices."""

    def __init__(self, n_tasks: int, work: int) -> None:
        self.n_threads = max(1, min(max_threads(), n_tasks, math.isqrt(work // WORK_PER_START)))
        ends = np.arange(self.n_threads + 1) * n_tasks // self.n_threads
        self._job = np.zeros((self.n_threads + 1, 8), np.int64)
        self._job[:-1, NEXT], self._job[:-1, END] = ends[:-1], ends[1:]
        self._job[-1, LEFT], self._job[-1, LATEST] = n_tasks, _LATEST_ADDRESS
        self._saved = self._rests_until = 0.0
        self._loaded: dict[tuple[Kernel, Hashable], Callable[..., object]] = {}

    def run(self, kernel: Kernel, variant: Hashable, *args: object) -> None:
        """Call `kernel(job, thread, *args)` in each thread, and return once all tasks are done.

        The kernel has `nogil=True`, raises nothing, and loops over `next_task(job, thread)`. The
        types of `args` are trusted to be the same whenever `variant` is.
        """
        job, call = self._job.copy(), self._loaded.get((kernel, variant))
        if call is None:  # alone, since the first call may compile
            call = self._loaded[kernel, variant] = direct(kernel)
        elif self.n_threads > 1 and (start := time.perf_counter()) >= self._rests_until:
            seconds_alone = self._run_together(call, job, args) - HANDOVER_SECONDS
            end = time.perf_counter()
            self._saved = min(self._saved + seconds_alone - (end - start), MAX_SAVED)
            if self._saved < -MAX_DEBT:
                self._saved, self._rests_until = 0.0, end + REST_SECONDS
            return
        call(job, 0, *args)

    def _run_together(self, call: Callable[..., object], job: np.ndarray, args: tuple) -> float:
        """Run a job with the helpers, and return how long this thread would have taken alone."""
        job[-1, NUMBER] = next(_job_numbers)
        try:
            for thread in range(1, self.n_threads):
                (_helpers.get(thread) or _start_helper(thread)).put((call, job, args))
            start = time.thread_time()
            call(job, 0, *args)
            seconds = time.thread_time() - start
            _wait_for(job)
        except BaseException:  # after Ctrl-C, a helper must not write to arrays that are then freed
            if not job.item(0, TAKEN):
                call(job, 0, *args)
            _wait_for(job)
            raise
        return seconds * job.item(-2, END) / max(job.item(0, TAKEN), 1)


def _wait_for(job: np.ndarray) -> None:
    while job.item(-1, LEFT):
        time.sleep(2e-5)


@inner
def next_task(job: np.ndarray, thread: int) -> int:
    """Take a task, first of this thread's own and then of the others'. Return −1 if none is left.

    A thread gets the same tasks from call to call if it can, so their data stay in its cache.
    """
    n_threads, own, common = len(job) - 1, job[thread], job[-1]
    if common[NUMBER] and thread == 0 and own[TAKEN] == 0:
        atomic_add(common[LATEST], common[NUMBER] - atomic_read(common[LATEST]))
    for offset in range(n_threads):
        row = job[(thread + offset) % n_threads]
        if atomic_read(address_of(row, NEXT)) < row[END]:
            task = atomic_add(address_of(row, NEXT), 1)
            if task < row[END]:
                own[TAKEN] += 1
                return task
    atomic_add(address_of(common, LEFT), -own[TAKEN])
    # The caller waits for the others' last tasks. A helper waits until the caller is inside its
    # next kernel: the GIL is then free, and neither sleeps for it.
    for _ in range(PATIENCE):
        if (
            atomic_read(common[LATEST]) > common[NUMBER]
            if thread
            else not atomic_read(address_of(common, LEFT))
        ):
            break
    return -1


def _start_helper(thread: int) -> SimpleQueue:
    jobs = _helpers[thread] = SimpleQueue()

    def help_out() -> None:
        while True:
            try:
                call, job, args = jobs.get(timeout=IDLE_SECONDS)
            except Empty:
                _helpers.pop(thread, None)
                return
            call(job, thread, *args)
            del args

    threading.Thread(target=help_out, name=f"graphoba-{thread}", daemon=True).start()
    return jobs


@inner
def address_of(row: np.ndarray, place: int) -> np.int64:
    """Return the address of an entry of an int64 array."""
    return np.int64(row.ctypes.data) + 8 * place


@intrinsic
def atomic_add(typing_context: object, address: Type, amount: Type) -> Lowering:
    """Add to the int64 at an address atomically, and return what it was."""

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: list[ir.Value]
    ) -> ir.Value:
        pointer = builder.inttoptr(args[0], cgutils.intp_t.as_pointer())
        return builder.atomic_rmw("add", pointer, args[1], "acq_rel")

    return numba.intp(numba.intp, numba.intp), generate


@intrinsic
def atomic_read(typing_context: object, address: Type) -> Lowering:
    """Read the int64 at an address, which another thread may be writing."""

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: list[ir.Value]
    ) -> ir.Value:
        pointer = builder.inttoptr(args[0], cgutils.intp_t.as_pointer())
        return builder.load_atomic(pointer, "acquire", 8)

    return numba.intp(numba.intp), generate
