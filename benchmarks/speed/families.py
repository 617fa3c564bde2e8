"""Families of graphs, from 200 to a million vertices."""

import time

import gymnasium as gym
import numpy as np

import graphoba_env as oba

from .peers import NumpyBP, needs_full_solves
from .timing import (
    agent_time,
    in_own_process,
    peak_megabytes,
    peer_time,
    random_actions,
    rounded,
    show,
    step_time,
)

WEAK, STRONG = 0.51, 0.8


def grid(rng, n):
    side, v = round(n**0.5), np.arange(n)
    right, down = np.stack([v, v + 1], axis=1), np.stack([v, v + side], axis=1)
    edges = np.concatenate([right[(v + 1) % side > 0], down])
    return edges[edges[:, 1] < n]


def power_law(rng, n):
    """Mean degree 6, and degrees with the exponent 3."""
    return (n * rng.random((3 * n, 2)) ** 2).astype(int)


def dense_social(rng, n):
    """Mean degree near 40: circles of 100, with one tie in ten leading outside."""
    first = rng.integers(n, size=25 * n)
    inside = np.minimum(first // 100 * 100 + rng.integers(100, size=len(first)), n - 1)
    outside = rng.integers(n, size=len(first))
    return np.stack([first, np.where(rng.random(len(first)) < 0.1, outside, inside)], axis=1)


def small_components(rng, n):
    first = rng.integers(n, size=2 * n)
    return np.stack([first, first // 10 * 10 + rng.integers(10, size=len(first))], axis=1)


def uniformly_random(rng, n):
    return rng.integers(n, size=(5 * n, 2))


SIZES = {
    grid: (200, 10_000, 1_000_000),
    power_law: (200, 10_000, 1_000_000),
    dense_social: (200, 10_000, 100_000),
    small_components: (200, 10_000, 1_000_000),
}


def build(family, n, coupling, budget):
    """The env, and the seconds from an edge list to its first observation."""
    rng = np.random.default_rng(0)
    edges, theta = family(rng, n), np.where(np.arange(n) < n / 2, 0.9, 0.1)
    start = time.perf_counter()
    problem = oba.Problem.from_edges(edges, coupling=coupling, theta=theta)
    env = gym.make("GraphOBA-v0", problem=problem, budget=budget)
    env.reset(seed=0)
    return env, time.perf_counter() - start


def load_kernels():
    for n in (200, 10_000):  # small and large graphs have kernels of their own
        agent_time(build(uniformly_random, n, WEAK, budget=2)[0], "exp")


def measure(family, n, coupling):
    load_kernels()
    env, building = build(family, n, coupling, budget=10_000)
    cold_start = needs_full_solves(env)
    n_steps = min(n // 4, 1000)
    if cold_start and family is not small_components:
        n_steps = min(n_steps, max(2, 200_000 // n))
    actions = random_actions(env, n_steps)
    step = step_time(env, actions)
    decision = agent_time(env, "exp", min(n_steps, 200))
    memory, graph = peak_megabytes(), env.unwrapped.problem.graph
    peer = peer_time(NumpyBP(graph, cold_start), env, actions[: max(2, 200_000 // n)])
    kind = f"{coupling}, full solve" if cold_start else str(coupling)
    name = family.__name__.replace("_", " ")
    times = show(building), show(step), show(peer), rounded(peer / step), show(decision)
    return (
        name,
        f"{n:,}",
        f"{graph.n_edges:,}",
        kind,
        *times,
        rounded(decision / peer),
        f"{memory:,.0f}",
    )


def rows():
    yield (
        "Graph",
        "Vertices",
        "Edges",
        "Coupling",
        "Build",
        "Step",
        "NumPy",
        "Times as fast",
        "`exp`",
        "In NumPy steps",
        "Peak MB",
    )
    for family, sizes in SIZES.items():
        for n in sizes:
            for coupling in (WEAK, STRONG):
                yield in_own_process(measure, family, n, coupling)


def measure_build(n):
    load_kernels()
    return build(uniformly_random, n, WEAK, budget=10_000)[1]


def measure_episode(n):
    load_kernels()
    env, _ = build(uniformly_random, n, WEAK, budget=10_000)
    return env.unwrapped.problem.graph.n_edges, 10_000 * agent_time(env, "exp"), peak_megabytes()


def growth_rows():
    yield "Vertices", "Edges", "Build, best", "Build, worst", "`exp`, 10,000 labels", "Peak MB"
    measured = []
    for n in (100_000, 1_000_000):
        builds = [in_own_process(measure_build, n) for _ in range(5)]
        edges, episode, memory = in_own_process(measure_episode, n)
        times = min(builds), max(builds), episode
        measured.append((edges, *times, memory))
        yield f"{n:,}", f"{edges:,}", *map(show, times), f"{memory:,.0f}"
    yield "Growth", *(f"{large / small:.1f}×" for small, large in zip(*measured, strict=True))


def soak_rows():
    """Ten million labels in one episode, against a fresh solve."""
    yield "Labels", "Largest error in a marginal", "Peak MB"
    env, _ = build(power_law, 2000, WEAK, budget=10_000_000)
    beliefs, rng = env.unwrapped.beliefs, np.random.default_rng(0)
    for labels in (10_000, 100_000, 1_000_000, 10_000_000):
        while beliefs.step < labels:
            for action in rng.integers(2000, size=10_000).tolist():
                env.step(action)
        peer = NumpyBP(beliefs.graph, cold_start=True)
        peer.counts += beliefs.counts
        peer.own = peer.counts[:, 1] / peer.counts[:, 0]
        error = np.abs(peer.solve() - beliefs.marginals[:, 1]).max()
        yield f"{labels:,}", f"{error:.1e}", f"{peak_megabytes():,.0f}"
