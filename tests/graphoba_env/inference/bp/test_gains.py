"""Look-ahead against really taking the step."""

import copy
import pickle

import gymnasium as gym
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import random_edges, total_confidence
from sklearn.neighbors import kneighbors_graph

from graphoba_env import Graph
from graphoba_env.inference.bp import BPBeliefs


def real_gains(beliefs, action):
    copies = (copy.deepcopy(beliefs) for _ in range(beliefs.graph.n_classes))
    return [other.observe(action, label) for label, other in enumerate(copies)]


@given(
    st.integers(0, 2**32),
    st.sampled_from([2, 3]),
    st.sampled_from([0.51, 0.6, 0.2, 0.9, 1.0, "tables"]),
    st.sampled_from(["mean", "tail"]),
    st.booleans(),
)
def test_gains_are_the_rewards_and_leave_no_trace(seed, k, coupling, evidence, workers):
    rng = np.random.default_rng(seed)
    edges = random_edges(rng, 20, rng.integers(40))
    if coupling == "tables":
        coupling = rng.uniform(0.2, 1, (len(edges), k, k))
    pairs = np.argwhere(np.ones((20, 3))) if workers else None
    graph = Graph.from_edges(edges, 20, coupling, k)
    tried, untried = (BPBeliefs(graph, evidence=evidence, pairs=pairs) for _ in range(2))
    first, total = total_confidence(tried), 0.0
    for _ in range(8):
        action, other, label = *rng.integers(tried.n_actions, size=2), rng.integers(k)
        gain = tried.gains([action, other])[0, label]
        reward = tried.observe(action, label)
        assert reward == untried.observe(action, label)
        assert gain == pytest.approx(reward, abs=1e-3)
        total += reward
    assert np.array_equal(tried.log_odds, untried.log_odds)
    assert total == pytest.approx(total_confidence(tried) - first, abs=1e-9)


@pytest.mark.parametrize("name", ["Cora", "Pubmed"])
def test_gains_hold_at_the_hubs_of_real_graphs(real_data, name):
    env = gym.make(f"GraphOBA-{name}-v0").unwrapped
    env.reset(seed=0)
    beliefs, rng = env.beliefs, np.random.default_rng(0)
    for n_labels in (0, 5, 50, 1000):
        for vertex in rng.choice(np.flatnonzero(beliefs.labelable), n_labels):
            env.step(vertex)
        for vertex in [*np.argsort(-beliefs.graph.degrees)[:4], *rng.integers(2000, size=8)]:
            np.testing.assert_allclose(
                beliefs.gains([vertex])[0], real_gains(beliefs, vertex), atol=1e-3
            )


@pytest.mark.parametrize(("coupling", "k"), [(0.51, 2), (0.55, 2), (0.45, 2), (0.53, 3)])
def test_the_watch_bounds_how_far_gains_move(coupling, k):
    rng = np.random.default_rng(0)
    beliefs = BPBeliefs(Graph.from_networkx(nx.barabasi_albert_graph(300, 2, 0), coupling, k))
    watch, kept = beliefs.watch_gains(), 0
    for step in range(80):
        gains = beliefs.gains()
        assert (np.abs(gains - kept).max(axis=1) <= watch.staleness + 8e-4).all()
        if step % 4 == 0:
            kept, watch.staleness[:] = gains, 0
        beliefs.observe(rng.integers(300), rng.integers(k))
        watch.update()


@pytest.mark.parametrize(
    ("precision", "is_exact"), [(1e-3, True), (3e-3, False), (1e-2, False), (0.1, False)]
)
def test_an_estimate_is_within_its_bound(precision, is_exact):
    rng = np.random.default_rng(0)
    beliefs = BPBeliefs(Graph.from_networkx(nx.barabasi_albert_graph(600, 4, 0)))
    for _ in range(4):
        estimates, errors = beliefs.estimate_gains(np.arange(100), precision)
        assert errors.max() == 0 if is_exact else 0 < errors.max() <= precision
        assert (np.abs(estimates - beliefs.gains(np.arange(100))).max(axis=1) < errors + 8e-4).all()
        for vertex in rng.integers(600, size=15):
            beliefs.observe(vertex, vertex % 2)


@pytest.mark.parametrize("couplings", [[0.51], [0.485, 0.505, 0.52]])
def test_estimates_on_a_dense_graph_are_the_gains_of_converged_bp(couplings):
    rng, shape = np.random.default_rng(0), nx.powerlaw_cluster_graph(150, 16, 0.5, 0)
    edges = np.array(shape.edges) + 3
    graph = Graph.from_edges(edges, coupling=rng.choice(couplings, len(edges)))
    beliefs, actions = BPBeliefs(graph, tolerance=1e-8), np.r_[0:8, 130:150]
    assert beliefs.state.network.components["dense"].tolist() == [False] * 3 + [True]
    for _ in range(3):
        gains = beliefs.gains(actions)
        for precision in 2e-4, 1e-2, 1:
            estimates, errors = beliefs.estimate_gains(actions, precision)
            assert 0 < errors.max() <= precision
            assert (np.abs(estimates - gains).max(axis=1) < errors + 2e-4).all()
        for vertex in rng.integers(150, size=4):
            beliefs.observe(vertex, rng.integers(2))


@pytest.mark.parametrize("k", [2, 3])
def test_a_guess_counts_the_neighbours_of_a_hub_and_leaves_no_trace(k):
    beliefs = BPBeliefs(Graph.from_networkx(nx.star_graph(2000), n_classes=k))
    beliefs.observe(5, 1)
    untried = copy.deepcopy(beliefs)
    guesses = beliefs.estimate_gains([9], np.inf)[0]
    np.testing.assert_allclose(guesses, copy.deepcopy(untried).gains([9]), atol=0.01)
    assert np.ptp(guesses) > 0.05  # all of which comes from the hub's leaves
    assert beliefs.observe(9, 0) == untried.observe(9, 0)


def test_a_fine_estimate_leaves_out_what_the_real_step_does():
    rng = np.random.default_rng(0)
    near = kneighbors_graph(rng.normal(size=(3000, 12)), 10)
    beliefs = BPBeliefs(Graph.from_edges(np.transpose(near.nonzero())))
    for vertex in rng.integers(3000, size=100):
        beliefs.observe(vertex, 1)
    rewards = [copy.deepcopy(beliefs).observe(vertex, 0) for vertex in range(20)]
    for precision in 4e-4, 3e-3:
        estimates = beliefs.estimate_gains(np.arange(20), precision)[0]
        assert estimates[:, 0] == pytest.approx(rewards, abs=precision + 8e-4)


def test_a_precision_that_is_no_number_means_exact():
    beliefs = BPBeliefs(Graph.from_networkx(nx.karate_club_graph()))
    assert np.array_equal(beliefs.estimate_gains([0], np.nan)[0], beliefs.gains([0]))


def test_a_label_leaves_most_gains_of_a_weakly_coupled_graph_fresh():
    beliefs = BPBeliefs(Graph.from_networkx(nx.grid_2d_graph(40, 40)))
    watch = beliefs.watch_gains()
    watch.staleness[:] = 0
    beliefs.observe(820, 1)
    watch.update()
    assert 4 < np.count_nonzero(watch.staleness > 2e-4) < 100


def test_beliefs_that_arrive_in_read_only_buffers_still_work():
    beliefs, buffers = BPBeliefs(Graph.from_networkx(nx.karate_club_graph())), []
    beliefs.observe(0, 1)
    data = pickle.dumps(beliefs, protocol=5, buffer_callback=buffers.append)
    arrived = pickle.loads(data, buffers=[bytes(buffer) for buffer in buffers])
    assert arrived.observe(33, 0) == beliefs.observe(33, 0)
    assert arrived.tally.counts.flags.writeable


@pytest.mark.parametrize("actions", [[34], [-1], [0.5], [[1, 2]], [True]])
def test_gains_of_no_action_are_refused(actions):
    with pytest.raises(ValueError, match="actions"):
        BPBeliefs(Graph.from_networkx(nx.karate_club_graph())).gains(actions)
