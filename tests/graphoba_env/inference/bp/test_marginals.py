"""Beliefs against enumeration and against a plain BP."""

import gymnasium as gym
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import (
    enumerate_marginals,
    own_terms,
    plain_bp,
    plain_bp_log_odds,
    random_edges,
    random_forest,
)

from graphoba_env import Graph
from graphoba_env.inference.bp import BPBeliefs, IndependentBeliefs
from graphoba_env.inference.bp.network import build_network

seeds = st.integers(0, 2**32)


class GeneralArithmetic(BPBeliefs):
    def _network(self):
        return build_network(self.graph, general=True)


def label_at_random(beliefs, rng, n_labels):
    for _ in range(n_labels):
        beliefs.observe(rng.integers(beliefs.n_actions), rng.integers(beliefs.graph.n_classes))
    return beliefs


@given(seeds, st.sampled_from([2, 3, 4]), st.sampled_from(["numbers", "tables", "hard"]))
def test_forests_equal_enumeration(seed, k, kind):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(1, 12 - 1.3 * k))
    edges = random_forest(rng, n)
    coupling = {
        "numbers": rng.random(len(edges)),
        "tables": rng.uniform(0.01, 1, (len(edges), k, k)),
        "hard": rng.choice([0, 0.5, 1], len(edges)),
    }[kind]
    graph = Graph.from_edges(edges, n, coupling, k)
    evidence = "tail" if k == 2 and seed % 2 else "mean"
    prior = rng.uniform(0.1, 2, k) if seed % 3 == 0 else 0.1
    beliefs = BPBeliefs(graph, tolerance=1e-8, evidence=evidence, prior=prior)
    for n_labels in (0, 1, 4, 20):
        label_at_random(beliefs, rng, n_labels)
        exact = enumerate_marginals(graph, own_terms(beliefs.counts, prior, evidence))
        np.testing.assert_allclose(beliefs.marginals, exact, atol=1e-6)
        np.testing.assert_allclose(beliefs.observation(), exact, atol=1e-6)


def test_a_tables_rows_belong_to_the_first_vertex_as_given():
    table = np.array([[0.0, 0.6], [0.1, 0.3]])
    beliefs = BPBeliefs(Graph.from_edges([(1, 0)], 2, [table]))
    np.testing.assert_allclose(beliefs.marginals, [table.sum(axis=0), table.sum(axis=1)])


LOOPY = {
    "weak": (nx.gnm_random_graph(300, 900, seed=1), 0.51, 2),
    "moderate": (nx.gnm_random_graph(300, 600, seed=2), 0.6, 2),
    "opposite": (nx.random_regular_graph(3, 200, seed=3), 0.28, 2),
    "hubs": (nx.barabasi_albert_graph(1000, 4, seed=4), 0.51, 2),
    "outgrows the cache": (nx.gnm_random_graph(8000, 26_000, seed=7), 0.51, 2),
    "dense": (nx.gnp_random_graph(150, 0.25, seed=5), 0.51, 2),
    "grid": (nx.grid_2d_graph(20, 20), 0.65, 2),
    "ring": (nx.cycle_graph(60), 0.95, 2),
    "five classes": (nx.barabasi_albert_graph(200, 2, seed=6), 0.55, 5),
}


@pytest.mark.parametrize("name", LOOPY)
@pytest.mark.parametrize("share_positive", [0.5, 1])
def test_loopy_graphs_are_within_the_tolerance_of_plain_bp(name, share_positive):
    shape, coupling, k = LOOPY[name]
    graph, rng = Graph.from_networkx(shape, coupling, k), np.random.default_rng(0)
    beliefs = BPBeliefs(graph)
    assert beliefs.state.network.components["unique"].all()
    for n_labels in (1, 10, 100, 500):
        for vertex in rng.integers(graph.n_vertices, size=n_labels):
            beliefs.observe(vertex, 1 if rng.random() < share_positive else rng.integers(k))
        exact = plain_bp(graph, own_terms(beliefs.counts), sweeps=250 if coupling != 0.51 else 40)
        assert np.abs(beliefs.marginals - exact).max() < 2e-5


@pytest.mark.parametrize(("k", "coupling"), [(3, 0.51), (3, 0.47), (7, 0.6), (40, 0.51)])
def test_many_classes_predict_right_where_beliefs_are_tiny(k, coupling):
    rng = np.random.default_rng(k)
    graph = Graph.from_edges(random_edges(rng, 1000, 2500), 1000, coupling, k)
    beliefs = BPBeliefs(graph)
    for n_labels in (5, 60):
        for vertex in rng.integers(1000, size=n_labels):
            beliefs.observe(vertex, rng.integers(k))
        exact = plain_bp(graph, own_terms(beliefs.counts), sweeps=14)
        first, second, last = np.sort(exact, axis=1).T[[-1, -2, 0]]
        decided = first - second > 1e-15 + 0.01 * (first - last)  # more than a residual may be
        assert decided.sum() > 100
        assert (beliefs.predictions() == exact.argmax(axis=1))[decided].all()
        assert np.abs(beliefs.marginals - exact).max() < 2e-5


def test_predictions_on_cora_are_right_where_beliefs_are_tiny(real_data):
    env = gym.make("GraphOBA-Cora-v0")
    beliefs = env.unwrapped.beliefs
    for seed in range(3):
        env.reset(seed=seed)
        rng = np.random.default_rng(seed)
        for step in range(1, 1001):
            env.step(rng.choice(np.flatnonzero(beliefs.labelable)))
            if step in (10, 50, 1000):
                log_odds = plain_bp_log_odds(beliefs.graph, own_terms(beliefs.counts), 30)
                assert np.mean(beliefs.predictions() == (log_odds >= 0)) >= 0.995
                assert np.abs(beliefs.marginals[:, 1] - 1 / (1 + np.exp(-log_odds))).max() < 2e-5


@pytest.mark.parametrize("k", [2, 3])
def test_a_label_decides_the_far_end_of_a_long_path(k):
    beliefs = BPBeliefs(Graph.from_networkx(nx.path_graph(100), n_classes=k))
    beliefs.observe(0, 0)
    assert (beliefs.predictions() == 0).all()
    assert 0 < beliefs.log_odds[-1, 0] < 1e-160


@pytest.mark.parametrize("tie_class", [0, 1])
def test_labels_that_cancel_leave_exact_ties(tie_class):
    beliefs = BPBeliefs(Graph.from_networkx(nx.karate_club_graph()), tie_class=tie_class)
    beliefs.observe(3, 1)
    beliefs.observe(3, 0)
    assert (beliefs.predictions() == tie_class).all()
    between = BPBeliefs(Graph.from_edges([(0, 1), (1, 2)]), tie_class=tie_class)
    between.observe(0, 1)
    between.observe(2, 0)
    assert between.predictions().tolist() == [1, tie_class, 0]


@given(seeds, st.sampled_from([0.51, 0.6, 0.9, "tables"]))
def test_the_two_arithmetics_agree(seed, coupling):
    rng = np.random.default_rng(seed)
    edges = random_edges(rng, 25, 40)
    if coupling == "tables":
        coupling = rng.uniform(0.3, 1, (len(edges), 2, 2))
    graph = Graph.from_edges(edges, 25, coupling)
    fast, general = (
        label_at_random(model(graph, tolerance=1e-9), np.random.default_rng(seed), 15)
        for model in (BPBeliefs, GeneralArithmetic)
    )
    assert (fast.state.field.ndim, general.state.field.ndim) == (1, 2)
    np.testing.assert_allclose(fast.marginals, general.marginals, atol=1e-6)


def test_independent_ignores_the_edges():
    graph = Graph.from_networkx(nx.complete_graph(6), 0.9)
    beliefs = label_at_random(IndependentBeliefs(graph), np.random.default_rng(0), 9)
    np.testing.assert_allclose(beliefs.marginals, own_terms(beliefs.counts))
    assert beliefs.graph.n_edges == 15


def test_changed_since_lists_every_vertex_that_moved():
    rng = np.random.default_rng(0)
    beliefs = label_at_random(BPBeliefs(Graph.from_edges(random_edges(rng, 2000, 3000))), rng, 900)
    before = beliefs.log_odds
    label_at_random(beliefs, rng, 2)
    changed = beliefs.changed_since(900)
    assert set(np.flatnonzero((beliefs.log_odds != before).any(axis=1))) <= set(changed)
    assert 0 < len(changed) < 500
    assert len(beliefs.changed_since(902)) == 0


def test_local_updates_do_not_drift_from_a_fresh_solve():
    rng = np.random.default_rng(1)
    graph = Graph.from_edges(random_edges(rng, 300, 700), 300, 0.53)
    beliefs = label_at_random(BPBeliefs(graph), rng, 100_000)
    assert np.abs(beliefs.marginals - plain_bp(graph, own_terms(beliefs.counts), 60)).max() < 2e-5
