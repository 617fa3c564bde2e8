"""Each env, agent, belief model and wrapper, through each interface."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import gymnasium as gym
import numpy as np

import graphoba_env as oba
from graphoba_env.envs.registration import ENVS
from graphoba_env.inference.bp import BPBeliefs

from .families import power_law
from .peers import NumpyBP, needs_full_solves
from .timing import (
    agent_time,
    best_of,
    episode_time,
    peer_time,
    random_actions,
    seconds,
    show,
    vector_time,
)

N_COPIES = 32
MAX_STEPS = 500


def _through_each_interface(env_id, wrapper=None, **options):
    wrap = wrapper or (lambda env: env)
    options["budget"] = budget = min(MAX_STEPS, gym.make(env_id, **options).unwrapped.budget)
    single = best_of(3, episode_time, wrap(gym.make(env_id, **options)))
    copies = N_COPIES if single < 1e-3 else 2
    vector = wrap(gym.make_vec(env_id, copies, **options))
    sb3 = oba.make_sb3_vec_env(env_id, copies, wrappers=[wrap], **options)
    times = [single, *(best_of(2, vector_time, env, budget + 1) for env in (vector, sb3))]
    if wrapper:
        return *map(show, times), "", ""
    seeds = max(2, min(100, int(0.3 / single / budget)))
    evaluated = seconds(oba.evaluate, ["uniform"], env_id, seeds, **options) / seeds / budget
    return *map(show, times), show(evaluated), _numpy_time(gym.make(env_id, **options))


def _numpy_time(env):
    """Where the peer does the same job: BP of two classes, on a graph, for the default reward."""
    core = env.unwrapped
    env.reset(seed=0)
    graph, same = core.problem.graph, type(core.beliefs) is BPBeliefs
    if not (same and core.reward_name == "confidence" and graph.n_edges and graph.n_classes == 2):
        return ""
    actions = random_actions(env, min(core.budget, 100))
    return show(peer_time(NumpyBP(graph, needs_full_solves(env)), env, actions))


def env_rows():
    yield "Env", "Single", "Vector", "SB3", "`evaluate`", "NumPy update"
    for env_id, options in ENVS.items():
        # On real data, `auto` takes so long that the interface adds nothing to it.
        if options.get("inference") != "auto" or options["problem"] in ("attributed", "market"):
            yield f"`{env_id}`", *_through_each_interface(env_id)
    for env_id, name in (("GraphOBA-v0", "built-in"), ("GraphOBA-Cora-v0", "Cora")):
        for key, value in (
            ("inference", "independent"),
            ("inference", "auto"),
            ("reward", "accuracy"),
            ("reward", "expected"),
        ):
            yield f"{name}, `{key}={value}`", *_through_each_interface(env_id, **{key: value})
        for wrapper in (oba.FeatureObservation, oba.GraphObservation):
            yield f"{name}, `{wrapper.__name__}`", *_through_each_interface(env_id, wrapper)
    yield "Cora, seven classes", *_through_each_interface("GraphOBA-Cora-v0", original_classes=True)


def agent_rows():
    names = ("GraphOBA-v0", "GraphOBA-Cora-v0", "GraphOBA-Pubmed-v0")
    yield "Agent", *(f"`{name}`" for name in names)
    envs = [gym.make(name) for name in names]
    for agent in (*sorted(set(oba.agent_names()) - {"optimal", "sb3"}), "exp:candidates=10"):
        agent_time(envs[0], agent)
        steps = (min(MAX_STEPS, env.unwrapped.budget) for env in envs)
        yield (
            f"`{agent}`",
            *(show(agent_time(e, agent, n)) for e, n in zip(envs, steps, strict=True)),
        )
    tiny = gym.make("GraphOBA-Tiny-v0")
    yield "`optimal`, on `GraphOBA-Tiny-v0`", show(best_of(2, agent_time, tiny, "optimal")), "", ""


def _run(*args, **variables):
    command = [sys.executable, *args]
    return seconds(
        subprocess.run, command, check=True, capture_output=True, env=os.environ | variables
    )


def _import_time():
    code = (
        "import time, gymnasium; start = time.perf_counter(); import graphoba_env; "
        "print(time.perf_counter() - start)"
    )
    return float(subprocess.check_output([sys.executable, "-c", code]))


def _write_graph_and_labels(folder, n):
    """A power-law graph, with a label for every ten vertices, at most 1,000."""
    rng = np.random.default_rng(0)
    edges = power_law(rng, n)
    asked = rng.choice(edges.ravel(), min(n // 10, 1000))
    tables = {"source,target": edges, "vertex,label": np.stack([asked, asked < n / 4], axis=1)}
    paths = [folder / "edges.csv", folder / "labels.csv"]
    for path, (header, rows) in zip(paths, tables.items(), strict=True):
        np.savetxt(path, rows, "%d", ",", header=header, comments="")
    return paths


def command_rows():
    yield "Command", "Time"
    yield "`import graphoba_env`, over `import gymnasium`", show(best_of(5, _import_time))
    for command in ("--help", "compare", "compare GraphOBA-Cora-v0 --seeds 3"):
        yield (
            f"`graphoba {command}`",
            show(best_of(2, _run, "-m", "graphoba_env", *command.split())),
        )
    with tempfile.TemporaryDirectory() as folder:
        for n in (200, 100_000):
            files = _write_graph_and_labels(Path(folder), n)
            for command in ("infer", "suggest --batch 25"):
                taken = best_of(2, _run, "-m", "graphoba_env", *command.split(), *files)
                yield f"`graphoba {command}`, {n:,} vertices", show(taken)
    with tempfile.TemporaryDirectory() as empty:
        cold = _run("-m", "graphoba_env", "compare", NUMBA_CACHE_DIR=empty)
    yield "`graphoba compare`, the first time", show(cold)
