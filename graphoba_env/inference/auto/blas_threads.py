"""NumPy and SciPy each bring a BLAS whose idle threads spin. Called in turn, they starve each
other and `auto` runs up to five times as long, so SciPy's gets one thread."""

import threading
from functools import cache
from pathlib import Path

import scipy.linalg
from threadpoolctl import LibController, ThreadpoolController

# Up to so many vertices, threads gain nothing, and on a busy machine each product waits for them.
MAX_UNTHREADED = 1000

# A limit holds for the whole process: the first to enter sets it, and the last to leave lifts it.
_lock = threading.Lock()
_users: dict[LibController, int] = {}
_usual: dict[LibController, int] = {}


class BlasThreadsFor:
    """A context for products that have a row a vertex."""

    def __init__(self, n_vertices: int) -> None:
        self._pools = _pools(n_vertices <= MAX_UNTHREADED)

    def __enter__(self) -> None:
        with _lock:
            for pool in self._pools:
                _users[pool] = _users.get(pool, 0) + 1
                if _users[pool] == 1:
                    _usual[pool] = pool.get_num_threads()
                    pool.set_num_threads(1)

    def __exit__(self, *error: object) -> None:
        with _lock:
            for pool in self._pools:
                _users[pool] -= 1
                if not _users[pool]:
                    pool.set_num_threads(_usual[pool])


@cache
def _pools(every_one: bool) -> list[LibController]:
    if every_one:
        return ThreadpoolController().select(user_api="blas").lib_controllers
    home = str(Path(scipy.__file__).resolve().parent)
    return [pool for pool in _pools(True) if pool.filepath.startswith(home)]
