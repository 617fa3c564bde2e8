"""Where episodes run: in this process, in local workers, or on a Dask or Ray cluster."""

import contextlib
import math
import os
import pickle
import re
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import cloudpickle
from gymnasium.envs.registration import EnvSpec

from .agent_specs import AgentSpec
from .episodes import Episode, Failure
from .making_envs import make_env
from .options import search_last

Outcome = Episode | Failure
_Item = TypeVar("_Item")
_BATCHES_A_WORKER = 4  # enough to even out the load; each batch builds its env once


@dataclass(frozen=True)
class SeedBatch:
    """Some seeds of one agent, with all that another process needs to play them."""

    agent: str
    seeds: tuple[int, ...]
    packed: bytes
    import_paths: tuple[str, ...]


@dataclass(frozen=True)
class Pool:
    """Some workers. `run` yields each batch's outcomes, but for batches whose worker died."""

    size: int
    run: Callable[[list[SeedBatch]], Iterator[list[Outcome]]]
    remote: bool = True


def play_in_pool(
    pool: Pool,
    work: Sequence[tuple[AgentSpec, Sequence[int]]],
    spec: EnvSpec,
    env_options: Mapping[str, Any],
    steps: Sequence[float],
) -> Generator[Outcome, None, None]:
    """Play each agent's seeds in batches, and yield the outcomes as they arrive."""
    batches = []
    for agent, seeds in work:
        packed = _pack(agent, (spec, {**env_options, **agent.env_options}, steps), pool.remote)
        size = math.ceil(len(seeds) / (_BATCHES_A_WORKER * pool.size))
        for start in range(0, len(seeds), size):
            some = tuple(seeds[start : start + size])
            batches.append(SeedBatch(agent.name, some, packed, tuple(sys.path)))
    return _survive(pool, batches)


def _pack(agent: AgentSpec, setting: tuple[object, ...], remote: bool) -> bytes:
    with contextlib.ExitStack() as undo:
        if remote and (module := agent.home()):  # a cluster does not have the user's file
            cloudpickle.register_pickle_by_value(module)
            undo.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            return cloudpickle.dumps((agent, *setting))
        except Exception as error:
            raise ValueError(
                f"the agent {agent.name} cannot be sent to another process ({error}); "
                "pass its class or a factory instead, or use one job"
            ) from error


def _play_batch(batch: SeedBatch) -> list[Outcome]:
    search_last(batch.import_paths)
    try:
        agent, spec, env_options, steps = pickle.loads(batch.packed)
        return list(agent.play(make_env(spec, env_options), batch.seeds, steps))
    except Exception as error:
        return [Failure.of(batch.agent, seed, error) for seed in batch.seeds]


def _survive(pool: Pool, batches: list[SeedBatch]) -> Generator[Outcome, None, None]:
    """Run batches, and bisect those lost with a worker to find the episode that kills it."""
    done = set()
    for outcomes in pool.run(batches):
        done.add((outcomes[0].agent, outcomes[0].seed))
        yield from outcomes
    lost = [batch for batch in batches if (batch.agent, batch.seeds[0]) not in done]
    if len(lost) == 1 and len(lost[0].seeds) == 1 and len(batches) == 1:
        yield Failure(lost[0].agent, lost[0].seeds[0], "its worker process died")
    elif len(lost) == 1:
        for seeds in _halves(lost[0].seeds):
            yield from _survive(pool, [replace(lost[0], seeds=tuple(seeds))])
    else:
        for half in _halves(lost):
            yield from _survive(pool, list(half))


def _halves(items: Sequence[_Item]) -> list[Sequence[_Item]]:
    return [half for half in (items[: len(items) // 2], items[len(items) // 2 :]) if half]


@contextlib.contextmanager
def open_pool(jobs: int, cluster: str | None) -> Iterator[Pool | None]:
    """Connect to the workers. Yield None where episodes are to run in this process."""
    if isinstance(jobs, bool) or not isinstance(jobs, int) or jobs == 0 or jobs < -1:
        raise ValueError(f"jobs must be a whole number above 0, or -1 for all cores, got {jobs!r}")
    if cluster is None:
        yield None if jobs == 1 else _local_pool(jobs)
        return
    if jobs != 1:
        raise ValueError("give jobs or cluster, not both: a cluster uses all its workers")
    if not isinstance(cluster, str) or not re.fullmatch(
        r"ray|((tcp|tls|ray)://)?[^/]+:\d+", cluster
    ):
        raise ValueError(
            f"cluster must be tcp://host:port for Dask, ray://host:port or ray, got {cluster!r}"
        )
    is_ray = cluster == "ray" or cluster.startswith("ray://")
    connect, package = (_ray_pool, "ray[client]") if is_ray else (_dask_pool, "dask[distributed]")
    with contextlib.ExitStack() as connection:
        try:
            pool = connect(cluster, connection)
        except ImportError as error:
            raise ImportError(f"{cluster} needs `pip install '{package}'`: {error}") from None
        yield pool


def _local_pool(jobs: int) -> Pool:
    from joblib import Parallel, delayed, effective_n_jobs

    def run(batches: list[SeedBatch]) -> Iterator[list[Outcome]]:
        parallel = Parallel(
            jobs,
            backend="loky",
            batch_size=1,
            return_as="generator_unordered",
            initializer=_exit_with,
            initargs=(os.getpid(),),
        )
        with contextlib.suppress(BrokenExecutor):
            yield from parallel(delayed(_play_batch)(batch) for batch in batches)

    return Pool(effective_n_jobs(jobs), run, remote=False)


def _exit_with(parent_id: int) -> None:
    """End this worker when its parent ends, which a killed parent cannot see to."""
    import psutil

    def watch() -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            parent = psutil.Process(parent_id)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _dask_pool(address: str, connection: contextlib.ExitStack) -> Pool:
    from distributed import Client, KilledWorker, as_completed

    client = connection.enter_context(Client(address, set_as_default=False))

    def run(batches: list[SeedBatch]) -> Iterator[list[Outcome]]:
        futures = client.map(_play_batch, batches, pure=False)
        for future in as_completed(futures, loop=client.loop):
            with contextlib.suppress(KilledWorker):
                yield future.result()

    return Pool(max(1, sum(client.nthreads().values())), run)


def _ray_pool(address: str, connection: contextlib.ExitStack) -> Pool:
    import ray

    if not ray.is_initialized():
        ray.init("auto" if address == "ray" else address, logging_level="ERROR")
        connection.callback(ray.shutdown)
    elif address != "ray":
        raise ValueError(f"Ray is already connected; pass cluster='ray' instead of {address!r}")
    task = ray.remote(max_retries=0)(_play_batch)
    errors = ray.exceptions
    lost_with_a_worker = (
        errors.WorkerCrashedError,
        errors.OutOfMemoryError,
        errors.NodeDiedError,
        errors.LocalRayletDiedError,
        errors.ObjectLostError,
    )

    def run(batches: list[SeedBatch]) -> Iterator[list[Outcome]]:
        waiting = [task.remote(batch) for batch in batches]
        while waiting:
            (ready,), waiting = ray.wait(waiting)
            with contextlib.suppress(*lost_with_a_worker):
                yield ray.get(ready)

    return Pool(max(1, int(ray.cluster_resources().get("CPU", 1))), run)
