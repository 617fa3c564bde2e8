"""Keeps torch's threads from spinning while an agent trains."""

from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager

import torch


@contextmanager
def sleeping_threads() -> Iterator[Executor]:
    """Give torch one thread, and yield a pool of as many as it had.

    Between operations torch's own threads spin on the cores that the env needs. Beside other jobs
    they also wait a time slice for each other in every operation. The pool's threads sleep.
    """
    n_threads = torch.get_num_threads()
    torch.set_num_threads(1)
    pool = ThreadPoolExecutor(n_threads, initializer=torch.set_num_threads, initargs=(1,))
    try:
        with pool:
            yield pool
    finally:
        torch.set_num_threads(n_threads)
