"""NumPy and SciPy each bring a BLAS whose idle threads spin. Called in turn, they starve each
other and `auto` runs up to five times as long, so SciPy's routines get one thread."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache

from threadpoolctl import ThreadpoolController

# No BLAS starts threads for a smaller matrix, and setting the limit would cost more than the work.
MIN_THREADED = 64
# Up to so many vertices, threads gain nothing, and on a busy machine each product waits for them.
MAX_UNTHREADED = 1000

_UNLIMITED = nullcontext()
_pools = cache(ThreadpoolController)
# The limit holds for the whole process, and two at once would restore the wrong number.
_limiting = threading.RLock()


def one_blas_thread(size: int) -> AbstractContextManager[None]:
    """Return a context for SciPy's routines, or a lone product, on a matrix of this size."""
    return _limited() if size >= MIN_THREADED else _UNLIMITED


def blas_threads_for(n_vertices: int) -> AbstractContextManager[None]:
    """Return a context for a run of products that have a row a vertex."""
    return _limited() if n_vertices <= MAX_UNTHREADED else _UNLIMITED


@contextmanager
def _limited() -> Iterator[None]:
    with _limiting, _pools().limit(limits=1, user_api="blas"):
        yield
