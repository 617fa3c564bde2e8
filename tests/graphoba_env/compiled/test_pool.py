import signal
import threading
import time

import numpy as np
import pytest

from graphoba_env.compiled import pool
from graphoba_env.compiled.fusing import fusable
from graphoba_env.compiled.pool import for_each, long_kernel


@fusable
def total(n):
    return np.arange(n).sum()


def test_each_task_is_done_once():
    compiled, found = long_kernel(total), []
    for_each(lambda n: found.append((n, compiled(n))), range(200))
    assert sorted(found) == [(n, n * (n - 1) // 2) for n in range(200)]


@pytest.mark.parametrize("bad", range(4))
def test_an_error_in_any_thread_reaches_the_caller(bad):
    with pytest.raises(ZeroDivisionError):
        for_each(lambda n: 1 / (n - bad), range(4))


@pytest.mark.parametrize("bad", range(3))
def test_an_error_is_raised_only_once_all_calls_are_over(monkeypatch, bad):
    monkeypatch.setattr(pool, "max_threads", lambda: 3)
    all_started, done = threading.Barrier(3), []

    def task(n):
        all_started.wait()
        if n == bad:
            raise ZeroDivisionError
        time.sleep(0.05 * n)
        done.append(n)

    with pytest.raises(ZeroDivisionError):
        for_each(task, range(3))
    assert len(done) == 2


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="it sends a signal to a thread")
def test_ctrl_c_while_it_waits_leaves_no_call_running(monkeypatch):
    monkeypatch.setattr(pool, "max_threads", lambda: 2)
    caller, both_started, done = threading.get_ident(), threading.Barrier(2), []

    def task(n):
        both_started.wait()
        if threading.get_ident() != caller:
            time.sleep(0.05)
            signal.pthread_kill(caller, signal.SIGINT)
            time.sleep(0.05)
            done.append(n)

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            for_each(task, range(2))
    finally:
        signal.signal(signal.SIGINT, usual)
    assert done
