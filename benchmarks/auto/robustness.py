"""`auto` on graphs that break the usual assumptions: accuracy, calibration and batches."""

from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np

import graphoba_env as oba
from graphoba_env.inference.auto import fit_auto

from ..page import Output
from .scoring import calibration_error, three

STEPS = 100, 250, 500
N_VERTICES = 1000


def planted(rng: np.random.Generator, degree: int, affinity: float, share: float) -> oba.Problem:
    """A pair of one class is `affinity` times as likely to be joined as a mixed pair."""
    truth = (rng.random(N_VERTICES) < share).astype(int)
    chances = np.triu(np.where(truth[:, None] == truth, affinity, 1.0), 1)
    chances *= N_VERTICES * degree / 2 / chances.sum()
    right = 1 - rng.beta(0.5, 2.5, N_VERTICES) / 2  # 92% on average
    edges = np.argwhere(rng.random(chances.shape) < chances)
    return oba.Problem.from_edges(edges, theta=np.where(truth, right, 1 - right), truth=truth)


def synthetic(degree: int, affinity: float, share: float = 0.5) -> dict[str, Any]:
    problem = partial(planted, degree=degree, affinity=affinity, share=share)
    return {"id": "GraphOBA-v0", "problem": problem}


GRAPHS = {
    "WebKB": {"id": "GraphOBA-WebKB-v0", "coupling": 0.51},
    "dense": synthetic(40, 2),
    "imbalanced": synthetic(6, 6, share=0.15),
    "opposite": synthetic(6, 1 / 6),
    "weak": synthetic(6, 2),
    "meaningless": synthetic(6, 1),
    "meaningless-imbalanced": synthetic(6, 1, share=0.2),
    "Cora": {"id": "GraphOBA-Cora-v0"},
    "Citeseer": {"id": "GraphOBA-Citeseer-v0"},
    "Pubmed": {"id": "GraphOBA-Pubmed-v0"},
}


def play(env: Any, name: str, seed: int, budget: int, batch: int = 1) -> tuple[list, np.ndarray]:
    """The accuracy at each of the `STEPS` reached, and the (item, label) rows bought."""
    env.reset(seed=seed)
    agent: Any = oba.make_agent(name, seed=seed)
    beliefs, accuracies, rows = env.beliefs, [], []
    while beliefs.step < budget:
        for action in agent.act_batch(beliefs, batch) if batch > 1 else [agent.act(beliefs)]:
            rows.append((action, env.step(action)[-1]["label"]))
        if beliefs.step in STEPS:
            accuracies.append(env.score()["accuracy"])
    return accuracies, np.array(rows)


def error_of_a_batch_fit(env: Any, rows: np.ndarray) -> float:
    beliefs = fit_auto(env.beliefs.graph, *rows.T)
    right = beliefs.predictions() == env.problem.truth
    return calibration_error(beliefs.marginals.max(axis=1), right)


def measure(options: dict[str, Any], seeds: int) -> list[str]:
    env, blind = (
        gym.make(**options, budget=STEPS[-1], inference=model).unwrapped
        for model in ("auto", "independent")
    )
    table = []
    for seed in range(seeds):
        accuracies, rows = play(env, "auto", seed, STEPS[-1])
        errors = [error_of_a_batch_fit(env, rows[:250])]
        errors.append(error_of_a_batch_fit(env, play(blind, "uniform", seed, 250)[1]))
        commoner = np.bincount(env.problem.truth).max() / len(env.problem.truth)
        batches = play(env, "auto", seed, 250, batch=25)[0]
        table.append(
            [*accuracies, *play(blind, "optkg", seed, 500)[0], commoner, *batches, *errors]
        )
    auto, no_graph, commoner, batches, errors = np.split(np.mean(table, axis=0), [3, 6, 7, 9])
    columns = auto, np.maximum(no_graph, commoner), batches, errors
    return [three(*column) for column in columns]


def rows(seeds: int = 20, graphs: str = " ".join(GRAPHS)) -> Output:
    batches, errors = "Batches of 25, at 100, 250", "ECE chosen, random"
    yield "Graph", "`auto` at 100, 250, 500", "No graph", batches, errors
    for name in graphs.split():
        yield name, *measure(GRAPHS[name], seeds)
