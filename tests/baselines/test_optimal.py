import copy
import functools
import itertools

import gymnasium as gym
import numpy as np
import pytest
from reference import enumerate_marginals, own_terms

import graphoba_env as oba
from graphoba_baselines import optimal_size
from graphoba_baselines.optimal import Optimal
from graphoba_baselines.optimal_items import solve


def started(env_id="GraphOBA-Coins-v0", **options):
    env = gym.make(env_id, **options).unwrapped
    env.reset(seed=0)
    return env


def brute_force(beliefs, predictive="own", supply=None):
    """Every first action's value, over all sequences of actions and labels, with no symmetry."""
    graph, prior, k = beliefs.graph, beliefs.prior, beliefs.graph.n_classes

    def omega(counts):
        tail = beliefs.evidence == "tail"
        return oba.tails(counts + prior) if tail and k > 2 else own_terms(counts, prior, evidence)

    @functools.cache
    def model(flat):
        counts = np.reshape(flat, (-1, k))
        marginals = enumerate_marginals(graph, omega(counts))
        chances = own_terms(counts, prior)
        if predictive == "posterior":
            after = np.stack([omega(counts + label) for label in np.eye(k)], axis=1)
            chances = chances * np.einsum("vyk,vk->vy", after, marginals / omega(counts))
        return marginals.max(axis=1).sum(), chances

    @functools.cache
    def final(flat, steps):
        return max(by_action(flat, steps)) if steps else model(flat)[0]

    def by_action(flat, steps):
        counts, values = np.reshape(flat, (-1, k)), np.full(graph.n_vertices, -np.inf)
        for v in np.flatnonzero(beliefs.labelable & (counts.sum(axis=1) < (supply or np.inf))):
            grown = flat + np.eye(len(flat), dtype=int)[v * k : v * k + k]
            values[v] = model(flat)[1][v] @ [final(tuple(then), steps - 1) for then in grown]
        return values

    evidence, start = beliefs.evidence, tuple(beliefs.counts.ravel())
    return by_action(start, beliefs.steps_left) - model(start)[0]


def check_along_an_episode(env, agent, tolerance, **options):
    wanderer = oba.make_agent("uniform", seed=1)
    while env.beliefs.steps_left:
        expected = brute_force(env.beliefs, **options)
        np.testing.assert_allclose(agent.action_values(env.beliefs), expected, atol=tolerance)
        assert expected[agent.act(env.beliefs)] >= expected.max() - tolerance
        env.step(wanderer.act(env.beliefs))


@pytest.mark.parametrize(
    "options",
    [
        {"n_vertices": 3, "budget": 6},
        {"n_vertices": 1, "budget": 5},
        {"n_vertices": 5, "budget": 3},
        {"n_vertices": 2, "budget": 7, "alpha": 2.5, "beta": 0.7},
        {"n_vertices": 3, "budget": 5, "alpha": 0.1, "beta": 0.1, "evidence": "mean"},
        {"problem": oba.Problem.from_edges([], theta=[0.5] * 4, labelable=[1, 3]), "budget": 5},
        {"problem": oba.Problem.from_edges([], theta=np.eye(3)[:2]), "budget": 5, "beta": None},
    ],
)
def test_unrelated_items_equal_brute_force(options):
    check_along_an_episode(started(**options), Optimal(), 1e-10)


@pytest.mark.parametrize(
    ("theta", "evidence", "predictive"),
    [
        ([0.5] * 4, "mean", "own"),
        ([0.5] * 4, "tail", "posterior"),
        ([[1 / 3] * 3] * 4, "mean", "own"),
    ],
)
def test_a_tiny_tree_equals_brute_force(theta, evidence, predictive):
    edges, couplings = [(0, 1), (1, 2), (1, 3)], [0.9, 0.2, 0.7]
    problem = oba.Problem.from_edges(edges, 4, couplings, theta=theta, labelable=[0, 1, 2])
    env = started("GraphOBA-v0", problem=problem, budget=3, evidence=evidence, tolerance=1e-10)
    check_along_an_episode(env, Optimal(), 1e-7, predictive=predictive)


def test_it_knows_that_recorded_answers_run_out():
    problem = oba.Problem.from_answers([0, 0, 1, 1, 2, 2], [0, 1] * 3, [0, 1] * 3, truth=[0, 1, 1])
    env = started(problem=problem, budget=5, workers=False)
    check_along_an_episode(env, Optimal(), 1e-10, supply=2)


def test_it_plans_anew_after_a_wasted_step_or_on_another_graph():
    env, agent = started("GraphOBA-Tree-v0", n_vertices=3, budget=3, tolerance=1e-10), Optimal()
    for seed in range(3):
        env.reset(seed=seed)
        for _ in range(2):
            expected = brute_force(env.beliefs, "posterior")
            np.testing.assert_allclose(agent.action_values(env.beliefs), expected, atol=1e-7)
            env.beliefs.skip()


def expected_return(name, beliefs):
    """Exactly, over every sequence of labels, for one way of breaking the agent's ties."""
    if not beliefs.steps_left:
        return 0.0
    action, total = oba.make_agent(name, seed=beliefs.step).act(beliefs), 0.0
    for label, chance in enumerate(beliefs.predictive([action])[0]):
        then = copy.deepcopy(beliefs)
        total += chance * (then.observe(action, label) + expected_return(name, then))
    return total


def test_no_agent_beats_it_in_expectation():
    beliefs = started(n_vertices=3, budget=7).beliefs
    optimum = Optimal().action_values(beliefs).max()
    assert expected_return("optimal", beliefs) == pytest.approx(optimum)
    rivals = ["uniform", "optkg", "kg", "kg:ties=index", "gittins", "nlu", "exp", "opt"]
    returns = {name: expected_return(name, beliefs) for name in rivals}
    assert max(returns.values()) <= optimum + 1e-9
    assert returns["uniform"] < optimum - 0.01


@pytest.mark.parametrize("prior", [(1.0, 1.0), (1.0, 2.0), (1.0, 1.0, 1.0)])
def test_the_size_that_it_states_is_the_number_of_distinct_states(prior, monkeypatch):
    symmetric = len(set(prior)) == 1
    size = len(solve(6, 22, prior, "mean")[0].values)
    monkeypatch.setattr(optimal_size, "MAX_ITEM_STATES", 1)
    with pytest.raises(ValueError, match=f"takes {size:,} states"):
        optimal_size.check_items(6, 22, len(prior), symmetric)


def test_symmetric_states_are_stored_once():
    every = np.array(list(itertools.product(range(5), repeat=6))).reshape(-1, 3, 2)
    held = np.sort(every[every.sum(axis=(1, 2)) < 5], axis=2).tolist()
    distinct = {tuple(sorted(map(tuple, counts))) for counts in held}
    assert len(solve(3, 5, (1.0, 1.0), "tail")[0].values) == len(distinct)


@pytest.mark.parametrize(
    ("env_id", "options", "cause"),
    [
        ("GraphOBA-Coins-v0", {}, r"500 labels here takes \d\.\de\d+ states, over the limit"),
        ("GraphOBA-Coins-v0", {"budget": 10**9}, "more than"),
        ("GraphOBA-Random-v0", {"n_vertices": 5000, "budget": 2}, "10,001 states.* limit of 2,000"),
        ("GraphOBA-v0", {}, r"50 labels here takes \d\.\de\d+ states"),
        ("GraphOBA-Workers-v0", {}, "workers=False"),
    ],
)
def test_it_refuses_what_it_cannot_solve(env_id, options, cause):
    with pytest.raises(ValueError, match=cause):
        Optimal().act(started(env_id, **options).beliefs)
