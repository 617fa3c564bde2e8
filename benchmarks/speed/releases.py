"""This code beside another release, whose Python is the option `peer`."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import graphoba_env as oba

from .timing import rounded, seconds, show

WORKLOADS = {
    "mixed_features": 'A step of one of 64 copies of Mixed, with features and `reward="accuracy"`',
    "plain_copies": "A step of one of 256 copies of `GraphOBA-v0`",
    "dense_exp": "A step of `exp` on a clustered power-law graph, 400 vertices of mean degree 29",
    "forty_classes": "A step with 40 classes, 50,000 vertices and 350,000 edges",
    "first_compare": "`graphoba compare`, the first time",
}
SCRIPT = Path(__file__).with_name("workloads.py")


def workloads(peer, only=None):
    """`only` names one workload."""
    pythons = pythons_with(peer)
    yield "Workload", "Peer", "Now", "Times as fast"
    for name in WORKLOADS if only is None else [oba.checks.one_of("workload", only, WORKLOADS)]:
        then, now = (_seconds_of(name, python) for python in pythons)
        yield WORKLOADS[name], show(then), show(now), rounded(then / now)


def training(peer, steps=300_000, seeds=400):
    """Each release's `graphoba train`, start-up included, and the accuracy of what it trained."""
    pythons, times = dict(zip(("Peer", "Now"), pythons_with(peer), strict=True)), {}
    with tempfile.TemporaryDirectory() as folder:
        for name, python in pythons.items():
            command = python, "-m", "graphoba_env", "train", "--overwrite", "--out", name
            run_in(folder, *command, "--steps=1")  # compiles
            times[name] = seconds(run_in, folder, *command, f"--steps={steps}")
        agents = {name: oba.make_agent("learned", path=Path(folder, name)) for name in pythons}
    results = oba.evaluate(agents, "GraphOBA-Random-v0", seeds)
    yield "Trainer", "Time", "Times as fast", "Mean accuracy", "Final accuracy"
    for name, time in times.items():
        means = (results.mean(name, metric) for metric in ("mean_accuracy", "accuracy"))
        cells = (f"{mean:.3f} [{low:.3f}, {high:.3f}]" for mean, low, high in means)
        yield name, show(time), rounded(times["Peer"] / time), *cells


def pythons_with(peer):
    found = shutil.which(os.path.expanduser(peer))
    if found is None:
        raise SystemExit(f"peer={peer} is not a program: give the Python of another release")
    return os.path.abspath(found), sys.executable


def _seconds_of(name, python):
    # In an empty folder, so that each Python imports its own release.
    with tempfile.TemporaryDirectory() as folder:
        if name == "first_compare":
            command = python, "-m", "graphoba_env", "compare"
            return seconds(run_in, folder, *command, NUMBA_CACHE_DIR=folder)
        return float(run_in(folder, python, "-P", SCRIPT, name))


def run_in(folder, *command, **variables):
    done = subprocess.run(
        command, cwd=folder, env=os.environ | variables, capture_output=True, text=True
    )
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout
