"""The speed of `auto`: beside another release, beside a retrained GCN, and as inputs grow."""

import sys
import tempfile
from pathlib import Path

import gymnasium as gym
import numpy as np

import graphoba_env as oba

from .releases import pythons_with, run_in
from .timing import best_of, rounded, seconds, show

SCRIPT = Path(__file__).with_name("auto_workloads.py")


def workloads(peer, vertices=170_000):
    """`peer` is the Python of another release. It has neither Attributed nor Market."""
    then, now = pythons_with(peer)
    yield "Workload", "Peer", "Now", "Times as fast", "Peak GB, peer and now"
    for title, *job in (
        ("A step of one of 64 copies of Random", "copies", "Random"),
        (f"800 labels in rounds of 40: {vertices:,} vertices, 40 classes", "arxiv", vertices),
    ):
        (old, old_peak), (new, peak) = _measure(then, *job), _measure(now, *job)
        yield title, show(old), show(new), rounded(old / new), f"{old_peak:.2f}, {peak:.2f}"
    for name in "Attributed", "Market":
        time, peak = _measure(now, "copies", name)
        yield f"A step of one of 64 copies of {name}", "", show(time), "", f"{peak:.2f}"


def against_gcn(peer):
    """`peer` is a Python with PyTorch Geometric. Its times are scaled up from 50 epochs."""
    python, own = pythons_with(peer)[0], best_of(4, seconds, _planetoid_episode)
    problem = gym.make("GraphOBA-Planetoid-v0").unwrapped.problem
    yield "140 labels on Planetoid Cora", "Time", "Over `auto`'s"
    yield "`auto`, set-up included", show(own), "1"
    with tempfile.TemporaryDirectory() as folder:
        path, graph = Path(folder, "cora.npz"), problem.graph
        features = graph.features.toarray().astype(np.float32)
        np.savez(path, features, graph.edges.astype(np.int64), problem.truth.astype(np.int64))
        for title, dropout in ("as published", 0.5), ("without dropout of its input", 0):
            time = _measure(python, "gcn", path, dropout)[0]
            yield f"A GCN {title}, retrained after each 7 labels", show(time), rounded(time / own)


def growth(size=1_000_000):
    """The time and memory of a fit, at a tenth of the `size` and at all of it."""
    yield "Input", f"At {size // 10:,}", f"At {size:,}", "Ratio", "Peak GB"
    for title, job in (
        ("Answers, from 100 annotators", lambda n: ("crowd", n, 100)),
        ("Answers, 50 from each annotator", lambda n: ("crowd", n, n // 50)),
        ("Vertices with five edges and a prediction each", lambda n: ("predictions", n)),
    ):
        (small, _), (large, peak) = (_measure(sys.executable, *job(n)) for n in (size // 10, size))
        yield title, show(small), show(large), rounded(large / small), f"{peak:.2f}"


def _planetoid_episode():
    env, agent = gym.make("GraphOBA-Planetoid-v0"), oba.make_agent("auto", seed=0)
    env.reset(seed=0)
    while not env.step(agent.act(env.unwrapped.beliefs))[2]:
        pass


def _measure(python, *job):
    """Seconds and peak GB. In an empty folder, so that each Python imports its own release."""
    with tempfile.TemporaryDirectory() as folder:
        return tuple(map(float, run_in(folder, python, "-P", SCRIPT, *map(str, job)).split()))
