"""What edge weights, couplings and features add to the kernel."""

import networkx as nx
import numpy as np
import pytest
from planted import accuracy, answers, planted
from scipy import sparse
from sklearn.datasets import make_circles
from sklearn.neighbors import kneighbors_graph

from graphoba_env import Graph
from graphoba_env.inference.auto import fit_auto
from graphoba_env.inference.auto.components import couplings, neighbours

ASKED = np.arange(100)


def accuracy_on(graph, truth):
    return accuracy(fit_auto(graph, ASKED, answers(truth, ASKED)), truth)


@pytest.mark.parametrize(("alike", "unlike"), [(20.0, 1.0), (1.0, -1.0)])
def test_weights_tell_which_edges_count(alike, unlike):
    graph, truth = planted(affinity=1)
    weights = np.where(np.equal(*truth[graph.edges.T]), alike, unlike)
    assert accuracy_on(Graph.from_edges(graph.edges, 600, weights=weights), truth) > 0.9
    assert accuracy_on(graph, truth) < 0.65


def test_meaningless_weights_cost_little():
    graph, truth = planted()
    weights = np.random.default_rng(0).lognormal(sigma=2, size=graph.n_edges)
    weighted = Graph.from_edges(graph.edges, 600, weights=weights)
    assert accuracy_on(weighted, truth) > accuracy_on(graph, truth) - 0.015


def test_given_couplings_tell_which_edges_repel():
    graph, truth = planted(affinity=1, degree=3)
    coupled = graph.with_coupling(np.where(np.equal(*truth[graph.edges.T]), 0.9, 0.1))
    assert accuracy_on(coupled, truth) > 0.85


def test_on_a_tree_the_correlation_is_the_product_along_the_path():
    tree = nx.random_labeled_tree(20, seed=0)
    graph = Graph.from_networkx(tree).with_coupling(np.resize([0.95, 0.1, 0.85], 19))
    along = couplings.correlations(graph)
    functions = couplings.chain_functions(graph, along).to_scipy().toarray()
    by_edge = graph.adjacency(along).toarray()
    expected = [
        [by_edge[path[:-1], path[1:]].prod() for _, path in sorted(paths.items())]
        for _, paths in sorted(nx.all_pairs_shortest_path(tree))
    ]
    assert np.allclose(functions @ functions.T, expected, atol=0.01)


def test_nearest_neighbours_find_classes_that_no_line_separates():
    points, truth = make_circles(600, noise=0.06, factor=0.5, random_state=0)
    assert accuracy_on(Graph.from_edges([], 600, features=points), truth) > 0.95


@pytest.mark.parametrize(("max_exact", "found"), [(1000, 0.999), (10, 0.9)])
def test_the_search_finds_scikit_learns_neighbours(max_exact, found, monkeypatch):
    monkeypatch.setattr(neighbours, "MAX_EXACT", max_exact)
    points = np.random.default_rng(0).normal(size=(1000, 4))
    expected = kneighbors_graph(points, neighbours.N_NEIGHBOURS).toarray() > 0
    joined = Graph.from_edges(neighbours.nearest_neighbours(points)[0], 1000).adjacency()
    assert joined.toarray()[expected].mean() > found


def test_a_class_may_follow_the_neighbours_features_and_not_its_own():
    graph = Graph.from_networkx(nx.random_regular_graph(3, 600, seed=0))
    features = np.random.default_rng(0).normal(size=(600, 3))
    truth = (graph.adjacency() @ features[:, 0] > 0).astype(int)
    assert accuracy_on(Graph.from_edges(graph.edges, 600, features=features), truth) > 0.88


def test_an_embedding_keeps_its_scale():
    rng, truth = np.random.default_rng(0), np.arange(600) % 2
    features = rng.normal(size=(600, 100)) * np.linspace(1.2, 0.6, 100)
    features[:, 0] += 5 * truth
    beliefs = fit_auto(Graph.from_edges([], 600, features=features), ASKED[:12], truth[:12])
    assert accuracy(beliefs, truth) > 0.95


def marginals_with(features):
    graph = Graph.from_edges([], features.shape[0])
    return fit_auto(graph, range(20), [0, 1] * 10, features={"words": features}).marginals


def test_repeated_sparse_entries_count_as_their_sum():
    words = np.random.default_rng(0).integers(30, size=200)
    listed = sparse.csr_array((np.ones(200), words, np.arange(0, 201, 5)), (40, 30))
    assert np.allclose(marginals_with(listed), marginals_with(listed.toarray()), atol=1e-4)
    assert listed.nnz == 200


def test_whole_numbers_serve_as_features():
    table = np.random.default_rng(0).integers(9, size=(40, 3))
    assert np.allclose(marginals_with(table), marginals_with(table.astype(float)))
