"""The published baselines against plain versions of their formulas, and in every kind of env."""

import gymnasium as gym
import networkx as nx
import numpy as np
import pytest
from scipy.spatial.distance import cdist

import graphoba_env as oba
from benchmarks.baselines import NAMES
from graphoba_agents.published.age import _percentiles
from graphoba_agents.published.centrality import pagerank
from graphoba_agents.published.medoids import propagated_features


def play(agent, env, seed=0):
    env.reset(seed=seed)
    agent.reset(seed)
    actions = []
    while env.beliefs.steps_left:
        actions.append(agent.act(env.beliefs))
        assert not env.step(actions[-1])[4]["invalid_action"]
    return actions


def env_on(graph, budget, **options):
    problem = oba.Problem.from_graph(graph, 0.9, **options)
    features = graph.features is not None
    return gym.make("GraphOBA-v0", problem=problem, budget=budget, features=features).unwrapped


def recorded():
    rng = np.random.default_rng(0)
    answers = rng.integers([12, 5, 3], size=(40, 3))
    return oba.Problem.from_answers(*answers.T, truth=rng.integers(3, size=14))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        ("GraphOBA-Market-v0", {"n_vertices": 20, "budget": 30}),
        ("GraphOBA-Attributed-v0", {"n_vertices": 12, "budget": 16, "round_size": 3}),
        ("GraphOBA-Tiny-v0", {"n_vertices": 1, "budget": 3, "round_size": 2}),
        ("GraphOBA-v0", {"problem": recorded(), "budget": 40, "round_size": 7}),
    ],
)
def test_a_baseline_plays_legally_and_repeatably(name, env_id, options):
    env, agent = gym.make(env_id, **options).unwrapped, oba.make_agent(name, 0)
    play(agent, env, seed=1)
    assert play(agent, env) == play(oba.make_agent(name, 0), env)


def test_pagerank_is_that_of_networkx():
    peer = nx.gnm_random_graph(60, 70, seed=0)
    expected = list(nx.pagerank(peer, tol=1e-12, max_iter=999).values())
    np.testing.assert_allclose(pagerank(oba.Graph.from_networkx(peer).adjacency()), expected, 1e-5)


def test_degree_goes_down_the_degrees():
    graph = oba.Graph.from_networkx(nx.barabasi_albert_graph(40, 2, seed=0))
    actions = play(oba.make_agent("degree", 0), env_on(graph, 40))
    assert sorted(actions) == list(range(40))
    assert graph.degrees[actions].tolist() == sorted(graph.degrees, reverse=True)


def test_percentiles_count_the_values_below():
    assert _percentiles(np.array([3, 1, 3, 2])).tolist() == [0.5, 0, 0.5, 0.25]


def test_sigma_opt_on_a_tree_is_the_papers_rule():
    graph = oba.Graph.from_networkx(nx.random_labeled_tree(50, seed=1))
    actions = play(oba.make_agent("sigma_opt", 0, ridge=0.05, noise=0.01), env_on(graph, 12))
    precision = np.diag(graph.degrees + 0.05) - graph.adjacency().toarray()
    for step, action in enumerate(actions):
        covariance = np.linalg.inv(precision)
        scores = covariance.sum(axis=1) ** 2 / (covariance.diagonal() + 0.01)
        scores[actions[:step]] = 0
        assert scores[action] > 0.99 * scores.max()
        precision[action, action] += 1 / 0.01


def test_grain_is_greedy_on_influence_plus_diversity():
    edges, features = (
        nx.gnm_random_graph(80, 90, seed=0).edges,
        np.random.default_rng(0).random((80, 5)),
    )
    graph = oba.Graph.from_edges(list(edges), 80, features=features)
    actions = play(oba.make_agent("grain", 0, diversity=2, hops=2), env_on(graph, 15))
    reaches = np.linalg.matrix_power(graph.adjacency().toarray() + np.eye(80), 2) > 0
    distances = cdist(*[propagated_features(graph, 2)] * 2) / 2
    for step, action in enumerate(actions):
        sets = [[*actions[:step], vertex] for vertex in range(80)]
        values = [reaches[s].any(axis=0).mean() - 2 * distances[s].min(axis=0).mean() for s in sets]
        assert values[action] == pytest.approx(max(values), abs=1e-4)


def test_featprop_takes_one_labelable_vertex_of_each_cluster_and_the_largest_first():
    cluster = np.repeat(range(4), [10, 40, 10, 10])
    features = 9 * np.eye(4)[cluster] + np.random.default_rng(0).random((70, 4))
    env = env_on(oba.Graph.from_edges((), 70, features=features), 4, labelable=range(0, 70, 2))
    chosen = cluster[play(oba.make_agent("featprop", 0), env)]
    assert (chosen[0], sorted(chosen)) == (1, [0, 1, 2, 3])


@pytest.mark.parametrize(("name", "expected"), [("entropy", 0), ("margin", 1)])
def test_entropy_and_margin_disagree_where_they_should(name, expected):
    marginals = np.array([[0.5, 0.25, 0.25], [0.49, 0.49, 0.02]])
    assert oba.make_agent(name, 0).uncertainties(marginals).argmax() == expected


def test_probe_tests_all_on_the_same_items_and_then_keeps_to_the_good():
    problem = oba.Problem.from_edges([], theta=np.arange(60) % 2, reliability=[0.5, 1, 1, 0.5, 1])
    env = gym.make("GraphOBA-v0", problem=problem, budget=90, alpha=1, beta=1).unwrapped
    items, workers = env.beliefs.pairs[play(oba.make_agent("probe", 0, tests=8, share=0.5), env)].T
    assert len(set(items[:40])) == 8 and np.bincount(workers[:40]).tolist() == [8] * 5
    assert np.isin(workers[40:], [1, 2, 4]).mean() > 0.9
