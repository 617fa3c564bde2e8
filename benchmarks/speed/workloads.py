"""Workloads that any release can run: `python workloads.py NAME` prints one's seconds.

It uses only what the manual has always shown, and imports nothing from its own folder.
"""

import sys
import time

import gymnasium as gym
import networkx as nx
import numpy as np

import graphoba_env as oba


def copies_time(envs, episodes):
    """Seconds a step of one copy, resets included: the median of some episodes after a first."""
    rng, times = np.random.default_rng(0), []
    envs.reset(seed=100)
    for _ in range(1 + episodes):
        shape = envs.unwrapped.budget + 1, envs.num_envs
        batches = rng.integers(envs.single_action_space.n, size=shape)
        start = time.perf_counter()
        for actions in batches:
            envs.step(actions)
        times.append((time.perf_counter() - start) / batches.size)
    return np.median(times[1:])


def mixed_features():
    envs = gym.make_vec("GraphOBA-Mixed-v0", 64, reward="accuracy")
    return copies_time(oba.FeatureObservation(envs), 15)


def plain_copies():
    return copies_time(gym.make_vec("GraphOBA-v0", 256), 25)


def dense_exp():
    """Seconds for a decision and its step, over the first 50."""
    graph = nx.powerlaw_cluster_graph(400, 15, 0.6, seed=7)
    problem = oba.Problem.from_networkx(graph, np.where(np.arange(400) % 2, 0.9, 0.1))
    env = gym.make("GraphOBA-v0", problem=problem, budget=50)
    for n_steps in (3, 50):  # the first run loads the kernels
        agent = oba.make_agent("exp", seed=0)
        env.reset(seed=0)
        start = time.perf_counter()
        for _ in range(n_steps):
            env.step(agent.act(env.unwrapped.beliefs))
    return (time.perf_counter() - start) / n_steps


def forty_classes():
    """Seconds a step, over the first ten labels."""
    rng, n = np.random.default_rng(7), 50_000
    theta = 0.1 / 40 + 0.9 * np.eye(40)[rng.integers(40, size=n)]
    problem = oba.Problem.from_edges(rng.integers(n, size=(7 * n, 2)), n, theta=theta)
    env = gym.make("GraphOBA-v0", problem=problem, budget=10)
    for n_steps in (1, 10):
        env.reset(seed=0)
        start = time.perf_counter()
        for action in rng.integers(n, size=n_steps):
            env.step(action)
    return (time.perf_counter() - start) / n_steps


if __name__ == "__main__":
    print(globals()[sys.argv[1]]())
