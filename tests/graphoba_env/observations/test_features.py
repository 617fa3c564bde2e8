import gymnasium as gym
import networkx as nx
import numpy as np
import pytest
from scipy.stats import beta

import graphoba_env as oba
from graphoba_env.inference.bp import BPBeliefs

N_SHARED = len(oba.VertexFeatures.SHARED_COLUMNS)


def labelled(edges, n, labels, coupling=0.51, n_classes=2, budget=20):
    beliefs = BPBeliefs(oba.Graph.from_edges(edges, n, coupling, n_classes), budget=budget)
    for vertex, label in labels:
        beliefs.observe(vertex, label)
    return beliefs


def columns_of(beliefs):
    features = oba.VertexFeatures(beliefs)
    return dict(zip(features.columns, features.observation().T, strict=True))


def walks(graph, path, hops):
    if not hops:
        yield path
    for w in graph[path[-1]] if hops else ():
        if path[-2:-1] != [w]:
            yield from walks(graph, [*path, w], hops - 1)


@pytest.mark.parametrize("couplings", [(0.505, 0.52), (0.05, 0.2, 0.9)])
def test_neighbourhood_columns_match_an_enumeration_of_walks(couplings):
    graph = nx.gnm_random_graph(14, 19, seed=2)
    coupling = np.random.default_rng(0).choice(couplings, 19)
    beliefs = labelled(list(graph.edges), 14, [(0, 1), (5, 0), (0, 1)], coupling)
    found = columns_of(beliefs)

    typical = np.abs(2 * coupling - 1).mean()
    usual = max(typical, 0.7)
    power = np.log(usual) / np.log(typical)
    for edge, c in zip(graph.edges, coupling, strict=True):
        graph.edges[edge].update(trust=abs(2 * c - 1) ** power, attracts=c > 0.5)
    sureness = np.abs(np.tanh(beliefs.log_odds[:, 1])) ** power
    np.testing.assert_allclose(found["sureness"], sureness, rtol=1e-5)
    sureness = np.round(32 * sureness) / 32
    one, share = np.ones(14), 1 / beliefs.graph.degrees.clip(min=1)
    ends_and_gates = {
        "size": (one, one),
        "doubt": (1 - sureness, one),
        "beyond_one": ((1 - sureness / usual).clip(min=0), one),
        "beyond_two": ((1 - sureness / usual**2).clip(min=0), one),
        "shared": (1 - sureness, share),
        "open": (one, 1 - sureness**2),
    }
    for name, (ends, gates) in ends_and_gates.items():
        for hops in (1, 2, 3):
            sums = np.zeros(14)
            for path in (path for v in graph for path in walks(graph, [v], hops)):
                trust = np.prod([graph.edges[e]["trust"] for e in nx.utils.pairwise(path)])
                sums[path[0]] += trust * gates[path[1:]].prod() * ends[path[-1]]
            np.testing.assert_allclose(found[f"{name}_{hops}"], np.log1p(sums) / 2, atol=1e-5)

    classes, sides = beliefs.predictions(), np.zeros((2, 14))
    for v, w, edge in graph.to_directed().edges(data=True):
        agrees = (classes[v] == classes[w]) == edge["attracts"]
        sides[int(agrees), v] += edge["trust"] * sureness[w]
    assert sides.max(axis=1).min() > 0
    np.testing.assert_allclose([found["disagreeing"], found["agreeing"]], np.log1p(sides), 0, 1e-5)


def test_own_gain_is_the_rise_of_the_beta_tail():
    found = columns_of(labelled([], 3, [(1, 1), (1, 1), (1, 0), (2, 0)]))
    leading, other = np.array([[0, 2, 1], [0, 1, 0]]) + 0.1
    rise = beta.sf(0.5, leading + 1, other) - beta.sf(0.5, leading, other)
    np.testing.assert_allclose(np.exp(4 * found["own_gain"]), rise, rtol=1e-5)


def test_counts_clock_and_tiny_beliefs_can_be_read_back():
    beliefs = labelled(list(nx.path_graph(8).edges), 8, [(0, 0), (0, 0), (0, 1)])
    found = columns_of(beliefs)
    counts = np.expm1([found["count_0"], found["count_1"]]).T
    np.testing.assert_allclose(counts, beliefs.counts, atol=1e-5)
    np.testing.assert_allclose(8 * np.expm1(found["steps_left"]), 17, rtol=1e-5)
    np.testing.assert_allclose(found["budget_left"], 17 / 20)
    assert beliefs.observation()[7, 0] == 0.5
    read = 1e-15 * (10 ** (15 * found["log_odds_0"].astype(float)) - 1)
    np.testing.assert_allclose(read, beliefs.log_odds[:, 0], rtol=1e-4)


def test_rows_do_not_depend_on_the_size_of_the_graph():
    edges, labels = np.array(nx.karate_club_graph().edges), [(0, 1), (33, 0), (8, 1)]
    twice = labelled(
        [*edges, *edges + 34], 68, labels + [(v + 34, y) for v, y in labels], budget=40
    )
    once = oba.VertexFeatures(labelled(edges, 34, labels)).observation()
    np.testing.assert_allclose(oba.VertexFeatures(twice).observation(), [*once, *once], atol=1e-5)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_shared_columns_do_not_depend_on_the_order_of_classes(n_classes):
    edges, labels = list(nx.karate_club_graph().edges), [(0, 1), (33, 0), (8, 1), (0, 0), (0, 1)]
    tables = [
        oba.VertexFeatures(
            labelled(edges, 34, [(v, (y + shift) % n_classes) for v, y in labels], 0.51, n_classes)
        ).observation()
        for shift in (0, 1)
    ]
    np.testing.assert_allclose(tables[0][:, :N_SHARED], tables[1][:, :N_SHARED], atol=1e-5)
    assert not np.allclose(*tables)


@pytest.mark.parametrize("env_id", ["GraphOBA-Mixed-v0", "GraphOBA-Tree-v0", "GraphOBA-Workers-v0"])
def test_local_updates_equal_a_fresh_table(env_id):
    env = gym.make(env_id, budget=30).unwrapped
    features, rng = oba.VertexFeatures(env.beliefs), np.random.default_rng(0)
    for seed in range(4):
        env.reset(seed=seed)
        before = features.observation()
        for _ in range(15):
            for _ in range(rng.integers(1, 3)):
                env.step(rng.integers(env.action_space.n))
            rows = set(features.update().tolist())
            after = features.observation()
            np.testing.assert_array_equal(after, oba.VertexFeatures(env.beliefs).observation())
            assert set(np.flatnonzero((after != before)[:, :-2].any(axis=1))) <= rows
            before = after


def test_a_label_rewrites_few_rows_of_a_large_graph():
    labels = [(v, 1) for v in range(0, 5000, 10)]
    beliefs = labelled(list(nx.cycle_graph(5000).edges), 5000, labels, budget=600)
    features = oba.VertexFeatures(beliefs)
    assert len(features.update()) == 5000
    beliefs.observe(1005, 0)
    assert 7 <= len(features.update()) <= 30
    assert len(features.update()) == 0
