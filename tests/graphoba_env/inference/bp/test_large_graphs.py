"""Past 100,000 edges, tiny changes are followed by another rule."""

import copy

import numpy as np
import pytest
from reference import own_terms, plain_bp, plain_bp_log_odds

from graphoba_env import Graph
from graphoba_env.inference.bp import BPBeliefs
from graphoba_env.inference.bp.propagate import LARGE_ARCS

N = 30_000


def large_graph(rng, skew, n_classes=2):
    edges = (N * rng.random((110_000, 2)) ** skew).astype(int)
    graph = Graph.from_edges(edges, N, n_classes=n_classes)
    assert 2 * graph.n_edges > LARGE_ARCS
    return graph


@pytest.mark.parametrize("skew", [1, 1.7])
@pytest.mark.parametrize("pool", [N, 20], ids=["scattered labels", "labels that cancel"])
def test_marginals_and_predictions_are_those_of_plain_bp(skew, pool):
    rng = np.random.default_rng(11)
    beliefs = BPBeliefs(large_graph(rng, skew))
    for n_labels in (30, 70):
        for vertex in N - 1 - rng.integers(pool, size=n_labels):
            beliefs.observe(vertex, rng.integers(2))
        log_odds = plain_bp_log_odds(beliefs.graph, own_terms(beliefs.counts), 16)
        assert np.mean(beliefs.predictions() == (log_odds >= 0)) >= 0.995
        assert np.abs(beliefs.marginals[:, 1] - 1 / (1 + np.exp(-log_odds))).max() < 2e-5


@pytest.mark.parametrize("as_tables", [False, True])
def test_a_deep_forest_with_couplings_of_every_strength(as_tables):
    rng, n = np.random.default_rng(14), 101_000
    children = np.arange(1, n)
    edges = np.stack([children, (children * rng.random(n - 1) ** 0.5).astype(int)], axis=1)
    couplings = rng.choice([0.1, 0.4, 0.49, 0.51, 0.6, 0.9], n - 1)
    couplings[-200:] = 0.5
    tables = np.where(np.eye(2, dtype=bool), couplings[:, None, None], 1 - couplings[:, None, None])
    beliefs = BPBeliefs(Graph.from_edges(edges, n, tables if as_tables else couplings))
    for vertex in rng.integers(n, size=300):
        beliefs.observe(vertex, rng.integers(2))
    plain = Graph.from_edges(edges, n, couplings)
    log_odds = plain_bp_log_odds(plain, own_terms(beliefs.counts), 90)
    assert np.mean(beliefs.predictions() == (log_odds >= 0)) >= 0.995
    assert np.abs(beliefs.marginals[:, 1] - 1 / (1 + np.exp(-log_odds))).max() < 2e-5


def test_three_classes():
    rng = np.random.default_rng(12)
    beliefs = BPBeliefs(large_graph(rng, 1, n_classes=3))
    for vertex in rng.integers(N, size=60):
        beliefs.observe(vertex, rng.integers(3))
    exact = plain_bp(beliefs.graph, own_terms(beliefs.counts), sweeps=10)
    assert np.mean(beliefs.predictions() == exact.argmax(axis=1)) >= 0.995
    assert np.abs(beliefs.marginals - exact).max() < 2e-5


def test_gains_are_the_rewards_and_leave_no_trace_in_any_episode():
    rng = np.random.default_rng(13)
    tried = BPBeliefs(large_graph(rng, 1.7))
    untried = copy.deepcopy(tried)
    tried.observe(5, 1)
    tried.gains([6])
    tried.restart()
    for vertex in [*rng.integers(N, size=30), 0, 1, 2]:
        label = rng.integers(2)
        gain = tried.gains([vertex])[0, label]
        reward = tried.observe(vertex, label)
        assert reward == untried.observe(vertex, label)
        assert gain == pytest.approx(reward, abs=1e-3)
    assert np.array_equal(tried.log_odds, untried.log_odds)
