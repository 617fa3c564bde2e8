import copy
import gc
import sys
from types import SimpleNamespace
from typing import NamedTuple

import numba
import numpy as np
import pytest

from graphoba_env.compiled import threads
from graphoba_env.compiled.addresses import Packed, unpack
from graphoba_env.compiled.jit import kernel
from graphoba_env.compiled.references import by_reference
from graphoba_env.compiled.threads import Team, next_task


@by_reference
class Counter(NamedTuple):
    count: np.ndarray
    step: int


@by_reference
class Holder(NamedTuple):
    nothing: None
    counter: Counter


@kernel(allocates=False, nogil=True)
def count(job, thread, like, addresses):
    while True:
        task = next_task(job, thread)
        if task < 0:
            return
        counter = unpack(addresses[task], like).counter
        for place in range(len(counter.count)):
            counter.count[place] += counter.step


@pytest.mark.parametrize("n_threads", [1, 3])
def test_each_task_is_done_once_before_the_call_returns(monkeypatch, n_threads):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", n_threads)
    monkeypatch.setattr(threads, "REST_SECONDS", 0)
    counts = np.zeros((50, 5000), int)
    tasks = [Packed(Holder(None, Counter(row, step)), None) for step, row in enumerate(counts)]
    team = Team(len(tasks), work=10**6)
    assert team.n_threads == n_threads
    for calls in range(1, 100):
        team.run(count, None, tasks[0], np.array(tasks))
        assert np.array_equal(counts[:, -1], calls * np.arange(50))


def test_a_kernel_that_counts_references_returns_those_of_a_tuple():
    doubled, array = kernel(lambda holder: 2 * holder.counter.count), np.arange(3)
    holder = Holder(None, Counter(array, 1))
    assert doubled(holder).tolist() == [0, 2, 4]
    gc.collect()
    before = sys.getrefcount(array)
    doubled(holder)
    assert sys.getrefcount(array) == before


def test_an_address_cannot_be_copied():
    with pytest.raises(TypeError, match="cannot be copied"):
        copy.deepcopy(Packed(Holder(None, Counter(np.zeros(1, int), 1)), None))


@pytest.mark.parametrize(("seconds_alone", "rests"), [(2e-5, True), (2e-4, False)])
def test_a_team_rests_if_its_jobs_are_too_short_to_share(monkeypatch, seconds_alone, rests):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 2)
    monkeypatch.setattr(threads, "time", SimpleNamespace(perf_counter=lambda: 1.0))
    shared = []
    monkeypatch.setattr(Team, "_run_together", lambda *args: shared.append(1) or seconds_alone)
    tasks = [Packed(Holder(None, Counter(np.zeros(1, int), 1)), None) for _ in range(2)]
    team = Team(2, work=10**6)
    for _ in range(101):
        team.run(count, None, tasks[0], np.array(tasks))
    assert (len(shared) < 100) == rests


def test_ctrl_c_as_a_job_is_handed_over_leaves_no_task_for_later(monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 2)
    counts = np.zeros((50, 5000), int)
    tasks = [Packed(Holder(None, Counter(row, 1)), None) for row in counts]
    team, args = Team(len(tasks), work=10**6), (count, None, tasks[0], np.array(tasks))
    team.run(*args)
    monkeypatch.setattr(threads, "time", SimpleNamespace(**vars(threads.time)))
    threads.time.thread_time = interrupt
    with pytest.raises(KeyboardInterrupt):
        team.run(*args)
    assert counts[-1, -1] == counts[24, -1] == 2
