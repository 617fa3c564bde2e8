"""NumPy and SciPy each bring a BLAS whose idle threads spin. Called in turn, they starve each
other and `auto` runs up to five times as long, so SciPy's routines get one thread."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_pools = cache(ThreadpoolController)
# The limit holds for the whole process, and two at once would restore the wrong number.
_limiting = threading.RLock()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    with _limiting, _pools().limit(limits=1, user_api="blas"):
        yield
