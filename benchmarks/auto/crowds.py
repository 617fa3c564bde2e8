"""Recorded crowds: with all their answers, and thinned with or without a graph."""

import gymnasium as gym
import numpy as np
import pandas as pd

import graphoba_env as oba
from graphoba_env.inference.auto import fit_auto
from graphoba_env.problems.datasets import load

from ..campaigns.simulation import same_items, task
from ..page import Output
from .scoring import as_labels, mean_of, outcome, three

# From the notebooks of Li, Rubinstein and Cohn (2019).
EBCC = {
    **{"cf": 0.883, "music": 0.787, "polarity": 0.944, "zencrowd": 0.862, "product": 0.935},
    **{"face": 0.635, "dog": 0.840, "rte": 0.931, "trec": 0.704, "web": 0.769},
}
N_GOLD = 50


def majority_vote(answers: np.ndarray, truth: np.ndarray) -> float:
    """Return its accuracy, where a tie is settled at random."""
    votes = np.zeros((len(truth), truth.max() + 1))
    np.add.at(votes, (answers[:, 0], answers[:, 2]), 1)
    winners = votes == votes.max(axis=1, keepdims=True)
    return float((winners[np.arange(len(truth)), truth] / winners.sum(axis=1))[truth >= 0].mean())


def all_answers(seeds: int = 3) -> Output:
    yield "Crowd", "Majority", "EBCC", "`infer`", "Claimed", "Inside", "ECE", "ECE, with gold"
    rows = []
    for name, published in EBCC.items():
        data = load(name)
        labels, truth = as_labels(data.answers), data.truth
        found, known = outcome(oba.infer(None, labels), truth), pd.Series(truth)[truth >= 0]
        with_gold = [
            outcome(oba.infer(None, labels, gold=gold), truth, gold.index)
            for gold in (known.sample(N_GOLD, random_state=seed) for seed in range(seeds))
        ]
        inside = found.low <= found.accuracy <= found.high
        peers = majority_vote(data.answers, truth), published
        errors = found.calibration_error, mean_of(with_gold).calibration_error
        rows.append((*peers, found.accuracy, *errors, inside, found))
        cells = *map(three, (*peers, found.accuracy)), found.claim, "yes" if inside else "no"
        yield name, *cells, *map(three, errors)
    *columns, inside, found = zip(*rows, strict=True)
    means = [three(np.mean(column)) for column in columns]
    yield "mean", *means[:3], mean_of(found).claim, f"{sum(inside)} of {len(inside)}", *means[3:]


def thinned(seeds: int = 5) -> Output:
    yield "Crowd", "Answers an item", "Majority", "`infer`", "With graph or features", "Claimed"
    for name in "music", "zencrowd", "product":
        items, answers = task(name), load(name).answers
        n = len(items.truth)
        bare = items._replace(inputs={"features": np.ones((n, 1))})
        for share, size in ("¼", n // 4), ("1", n), ("all", len(answers)):
            draws = range(1000, 1000 + (seeds if size < len(answers) else 1))
            logs = [np.random.default_rng(seed).permutation(answers)[:size] for seed in draws]
            found = []
            for given in bare, items:
                with same_items():
                    tables = [given.campaign(as_labels(log)).infer() for log in logs]
                found.append(mean_of([outcome(table, items.truth) for table in tables]))
            majority = np.mean([majority_vote(log, items.truth) for log in logs])
            yield name, share, three(majority), *(three(f.accuracy) for f in found), found[1].claim


def _rare_classes(rng: np.random.Generator) -> oba.Problem:
    truth = rng.choice(7, 700, p=[0.5, 0.2, 0.1, 0.08, 0.06, 0.04, 0.02])
    graph = oba.Graph.from_edges([], 700, n_classes=7)
    return oba.Problem.from_graph(graph, truth=truth, worker_accuracy=0.95)


def step_by_step(seeds: int = 5) -> Output:
    yield "Env", "Labels", "The env's beliefs", "A batch fit"
    for name, options, budget in [
        ("seven uneven classes, no edges", {"id": "GraphOBA-v0", "problem": _rare_classes}, 700),
        ("RTE", {"id": "GraphOBA-RTE-v0"}, 800),
        ("RTE", {"id": "GraphOBA-RTE-v0"}, 3200),
    ]:
        env, rows = gym.make(**options, budget=budget, inference="auto").unwrapped, []
        for seed in range(seeds):
            env.reset(seed=seed)
            beliefs = env.beliefs
            actions = np.random.default_rng(seed).permutation(beliefs.n_actions)[:budget]
            labels = [env.step(action)[-1]["label"] for action in actions]
            workers = None if beliefs.pairs is None else beliefs.pairs[actions, 1]
            batch = fit_auto(beliefs.graph, beliefs.items_of(actions), labels, workers)
            rows.append([np.mean(b.predictions() == env.problem.truth) for b in (beliefs, batch)])
        yield name, budget, *map(three, np.mean(rows, axis=0))
    results = oba.evaluate(["exp", "auto"], "GraphOBA-Tree-v0", 20 * seeds)
    exp, auto = (three(results.mean(name).mean) for name in ("exp", "auto"))
    yield f"On Tree, over {20 * seeds} seeds, `exp` with `bp` reaches {exp} and `auto` {auto}."
