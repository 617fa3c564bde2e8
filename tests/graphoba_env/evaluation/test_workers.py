import os
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest

import graphoba_env as oba
from graphoba_env.evaluation.episodes import Failure, agent_seed
from graphoba_env.evaluation.workers import Pool, SeedBatch, _survive


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Agents of three kinds: by name, from the current folder, and one that no module holds."""
    source = "def second_likeliest(observation):\n    return observation[:, 1].argsort()[-2]\n"
    (tmp_path / "local_agents.py").write_text(source)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    agents = [
        "exp:candidates=5",
        "uniform",
        "local_agents:second_likeliest",
        lambda observation: np.random.randint(len(observation)),  # noqa: NPY002
    ]
    yield lambda **where: oba.evaluate(agents, "GraphOBA-Random-v0", 6, budget=10, **where).curves
    sys.modules.pop("local_agents", None)


def test_two_jobs_give_the_results_of_one(run):
    serial = run()
    assert serial["agent"].nunique() == 4
    pd.testing.assert_frame_equal(run(jobs=2), serial, check_exact=True)


def test_a_dask_cluster_gives_the_results_of_one_job(run, tmp_path):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        host="127.0.0.1",
        n_workers=1,
        threads_per_worker=2,
        dashboard_address=None,
        worker_dashboard_address=None,
    ) as cluster:
        serial = run()
        (tmp_path / "local_agents.py").unlink()  # the cluster does not have the user's files
        pd.testing.assert_frame_equal(
            run(cluster=cluster.scheduler_address), serial, check_exact=True
        )


def test_a_dead_worker_is_reported():
    fatal = agent_seed(0)

    class Fatal:
        def reset(self, seed):
            if seed == fatal:
                os._exit(1)

        def act(self, beliefs):
            return 0

    with pytest.warns(RuntimeWarning, match="Fatal failed on seed 0: its worker process died"):
        oba.evaluate(Fatal(), seeds=1, budget=1, jobs=2)


def test_only_the_episode_that_kills_its_worker_is_lost():
    def run(batches):
        for batch in batches:
            if batch.agent == "b" and 6 in batch.seeds:
                return  # as when a pool breaks: all that follows is lost too
            yield [Failure(batch.agent, seed, "played") for seed in batch.seeds]

    batches = [
        SeedBatch(a, seeds, b"", ()) for a in "abc" for seeds in [(0, 1, 2, 3), (4, 5, 6, 7)]
    ]
    outcomes = list(_survive(Pool(2, run), batches))
    assert sorted((o.agent, o.seed) for o in outcomes) == [(a, s) for a in "abc" for s in range(8)]
    assert [(o.agent, o.seed) for o in outcomes if o.error != "played"] == [("b", 6)]


def test_an_agent_that_cannot_travel_is_named():
    class Locked:
        def __init__(self):
            self.lock = threading.Lock()

        def act(self, beliefs):
            return 0

    with pytest.raises(ValueError, match="Locked cannot be sent to another process"):
        oba.evaluate(Locked(), jobs=2)


def test_workers_end_with_a_killed_parent():
    code = (
        "import time, graphoba_env as oba\n"
        "def endless(observation): print('playing', flush=True); time.sleep(100)\n"
        "oba.evaluate(endless, seeds=1, jobs=2)"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        children = psutil.Process(parent.pid).children()
        parent.kill()
    assert len(children) >= 2  # one plays, and one has had no work

    def is_alive(child):
        try:
            return child.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 60
    while any(map(is_alive, children)) and time.monotonic() < deadline:
        time.sleep(0.1)
    left = list(filter(is_alive, children))
    for child in left:
        child.kill()
    assert not left


RAY_ERRORS = (
    *("WorkerCrashedError", "OutOfMemoryError", "NodeDiedError"),
    *("LocalRayletDiedError", "ObjectLostError"),
)


@pytest.mark.parametrize("error", RAY_ERRORS)
def test_what_ray_loses_with_a_worker_or_node_is_played_again(monkeypatch, error):
    errors = SimpleNamespace(**{name: type(name, (Exception,), {}) for name in RAY_ERRORS})
    mishaps = [getattr(errors, error)()]

    def get(task):
        if mishaps:
            raise mishaps.pop()
        return task()

    ray = SimpleNamespace(
        exceptions=errors,
        is_initialized=lambda: True,
        cluster_resources=lambda: {"CPU": 1},
        remote=lambda **_: lambda play: SimpleNamespace(remote=lambda batch: lambda: play(batch)),
        wait=lambda waiting: (waiting[:1], waiting[1:]),
        get=get,
    )
    monkeypatch.setitem(sys.modules, "ray", ray)
    results = oba.evaluate("uniform", seeds=4, budget=2, cluster="ray")
    assert (results.finished_seeds("uniform"), mishaps) == ([0, 1, 2, 3], [])
