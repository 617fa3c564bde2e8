"""NumPy and SciPy each bring a BLAS whose idle threads spin. Called in turn, they starve each
other and `auto` runs up to five times as long, so SciPy's gets one thread."""

import threading
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path
from weakref import WeakSet

import scipy.linalg
from threadpoolctl import LibController, ThreadpoolController

# Up to so many vertices, threads gain nothing, and on a busy machine each product waits for them.
MAX_UNTHREADED = 1000

# A limit holds for the whole process: the first to enter sets it, and the last to leave lifts it.
_lock = threading.Lock()
# By the file of the library. A user that Ctrl-C kept from leaving drops out by itself.
_users: defaultdict[str, WeakSet[object]] = defaultdict(WeakSet)
_usual: dict[str, int] = {}


class BlasThreadsFor:
    """A context for products that have a row a vertex."""

    def __init__(self, n_vertices: int) -> None:
        self._pools = _pools(n_vertices <= MAX_UNTHREADED)

    def __enter__(self) -> None:
        self._undone_if_interrupted(self._limit)

    def __exit__(self, *error: object) -> None:
        self._undone_if_interrupted(self._lift)

    def _undone_if_interrupted(self, change: Callable[[], None]) -> None:
        # A small graph's steps spend so much time here that Ctrl-C often comes during it.
        try:
            change()
        except BaseException:
            self._lift()
            raise

    def _limit(self) -> None:
        with _lock:
            for pool in self._pools:
                _users[pool.filepath].add(self)
                if pool.filepath not in _usual:
                    _usual[pool.filepath] = pool.get_num_threads()
                    pool.set_num_threads(1)

    def _lift(self) -> None:
        with _lock:
            for pool in self._pools:
                _users[pool.filepath].discard(self)
                if not _users[pool.filepath] and pool.filepath in _usual:
                    pool.set_num_threads(_usual[pool.filepath])
                    del _usual[pool.filepath]


@cache
def _pools(every_one: bool) -> list[LibController]:
    if every_one:
        return ThreadpoolController().select(user_api="blas").lib_controllers
    home = str(Path(scipy.__file__).resolve().parent)
    return [pool for pool in _pools(True) if pool.filepath.startswith(home)]
