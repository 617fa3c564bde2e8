"""Graphs and counts at the edge of sense give finite, sensible beliefs."""

import gymnasium as gym
import networkx as nx
import numpy as np
import pytest
from reference import total_confidence

import graphoba_env as oba

LOOP = [(0, 1), (1, 2), (2, 0), (2, 3), (3, 0)]
CONTRARY = [1, 0, 1, 0]
PROBLEMS = {
    "no edges": ([], [0.9, 0.1], 0.51),
    "one vertex": ([], [0.9], 0.51),
    "isolated vertices": ([(0, 1)], [0.9, 0.8, 0.1, 0.2], 0.51),
    **{f"path at {c}": ([(0, 1), (1, 2), (2, 3)], CONTRARY, c) for c in (0, 0.5, 1)},
    **{f"loops at {c}": (LOOP, CONTRARY, c) for c in (0, 0.5, 0.99995, 1)},
    "tables with zeros": (LOOP, CONTRARY, [[1, 0], [1, 1]]),
}


def play(env, agent):
    env.reset(seed=0)
    beliefs, total, terminated = env.unwrapped.beliefs, 0.0, False
    first = total_confidence(beliefs)
    while not terminated:
        observation, reward, terminated, *_ = env.step(agent.act(beliefs))
        total += reward
    assert observation in env.observation_space
    assert total == pytest.approx(total_confidence(beliefs) - first, abs=1e-6)
    return beliefs


@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize("evidence", ["mean", "tail"])
def test_small_odd_problems(name, evidence):
    edges, theta, coupling = PROBLEMS[name]
    problem = oba.Problem.from_edges(edges, coupling=coupling, theta=theta)
    env = gym.make("GraphOBA-v0", problem=problem, budget=30, evidence=evidence)
    for agent in ("uniform", "optkg", "exp", "opt", "exp:predictive=posterior"):
        assert play(env, oba.make_agent(agent, seed=0)).n_labels.sum() == 30


@pytest.mark.parametrize("coupling", [0.51, 0.9])
def test_a_hub_of_100000_neighbours(coupling):
    star = np.stack([np.zeros(100_000, int), np.arange(1, 100_001)], axis=1)
    problem = oba.Problem.from_edges(star, coupling=coupling, theta=np.ones(100_001))
    env = gym.make("GraphOBA-v0", problem=problem, budget=2)
    assert (play(env, oba.make_agent("exp", seed=0)).marginals[:, 1] > 0.5).all()


def test_a_hub_comes_back_from_odds_that_no_float_can_hold():
    beliefs = gym.make(
        "GraphOBA-v0",
        problem=oba.Problem.from_networkx(nx.star_graph(2001), 1.0, coupling=0.9),
        budget=2001,
    ).unwrapped.beliefs
    for leaf in range(1, 2002):
        beliefs.observe(leaf, int(leaf <= 1000))
    # All but one cancel, which leaves a single leaf's message.
    assert beliefs.marginals[0, 0] == pytest.approx(0.9 * 11 / 12 + 0.1 / 12, abs=2e-5)


@pytest.mark.parametrize(("evidence", "theta"), [("mean", 1), ("tail", 1), ("tail", 0.5)])
def test_100000_labels_on_one_vertex(evidence, theta):
    problem = oba.Problem.from_edges([(0, 1), (1, 2)], coupling=0.8, theta=[theta] * 3)
    env = gym.make("GraphOBA-v0", problem=problem, budget=100_000, evidence=evidence)

    class First:
        def act(self, beliefs):
            return 0

    beliefs = play(env, First())
    own = beliefs.marginals[0, 1]
    assert beliefs.marginals[1, 1] == pytest.approx(0.8 * own + 0.2 * (1 - own), abs=2e-5)
    assert np.isfinite(beliefs.gains()).all()
