"""`auto` beside graphlearning, in one run. Needs `pip install graphlearning`.

Times are CPU times. A decision includes learning from its label; what a method works out once for
a graph is timed apart.
"""

import time
from typing import Any

import gymnasium as gym
import numpy as np
from scipy import sparse

import graphoba_env as oba

from ..page import Output
from .scoring import three

STEPS = 50, 100, 250


def play_auto(env: Any, seed: int) -> list[float]:
    env.reset(seed=seed)
    agent, accuracies = oba.make_agent("auto", seed=seed), []
    for step in range(1, STEPS[-1] + 1):
        env.step(agent.act(env.beliefs))
        if step in STEPS:
            accuracies.append(env.score()["accuracy"])
    return accuracies


def play_sigma_optimal(env: Any, seed: int, weights: Any, covariance: np.ndarray) -> list[float]:
    """Laplace learning with the full covariance. It starts with one true label of each class."""
    import graphlearning as gl

    env.reset(seed=seed)
    truth, labelable = env.problem.truth, env.problem.labelable
    rng = np.random.default_rng(seed)
    first = np.array([rng.choice(np.flatnonzero(labelable & (truth == k))) for k in (0, 1)])
    model, rule = gl.ssl.laplace(weights), gl.active_learning.sigma_opt
    learner = gl.active_learning.active_learner(model, rule, first, truth[first], C=covariance)
    accuracies = []
    for step in range(3, STEPS[-1] + 1):
        fresh = learner.unlabeled_ind
        vertex = learner.select_queries(candidate_ind=fresh[labelable[fresh]])
        learner.update(vertex, np.array([env.step(vertex[0])[-1]["label"]]))
        if step in STEPS:
            accuracies.append(np.mean(model.predict() == truth))
    return accuracies


def rows(seeds: int = 10) -> Output:
    blind: Any = gym.make("GraphOBA-Cora-v0", inference="independent").unwrapped
    play_auto(gym.make("GraphOBA-v0", inference="auto", budget=250).unwrapped, 0)  # compiles
    start = time.process_time()
    env = gym.make("GraphOBA-Cora-v0", inference="auto").unwrapped
    middle = time.process_time()
    weights = sparse.csr_matrix(blind.beliefs.graph.adjacency())
    laplacian = sparse.csgraph.laplacian(weights).toarray()
    covariance = np.linalg.inv(laplacian + 0.01 * np.eye(len(laplacian)))
    set_up = middle - start, time.process_time() - middle
    players = {
        "auto": lambda seed: play_auto(env, seed),
        "graphlearning": lambda seed: play_sigma_optimal(blind, seed, weights, covariance),
    }
    runs: dict[str, list] = {name: [] for name in players}
    for seed in range(seeds):
        for name, play in players.items():
            start = time.process_time()
            runs[name].append([*play(seed), (time.process_time() - start) / STEPS[-1] * 1000])
    yield "Labels", *STEPS, "ms a decision", "s to set up"
    for (name, measured), seconds in zip(runs.items(), set_up, strict=True):
        *accuracies, milliseconds = np.mean(measured, axis=0)
        yield name, *map(three, accuracies), f"{milliseconds:.2f}", f"{seconds:.2f}"
