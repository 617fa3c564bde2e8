import copy

import networkx as nx
import numpy as np
import pytest

from graphoba_env import Graph


def test_self_loops_go_and_repeats_count_once():
    graph = Graph.from_edges([(2, 1), (1, 1), (0, 2), (1, 2), (2, 1)], 4, [0.7, 0.1, 0.6, 0.7, 0.7])
    assert graph.edges.tolist() == [[0, 2], [1, 2]]
    assert graph.couplings.tolist() == [0.6, 0.7]
    assert graph.degrees.tolist() == [1, 1, 2, 0]
    assert np.array_equal(graph.adjacency().sum(axis=0), graph.degrees)


def test_a_reversed_edge_agrees_when_its_table_is_transposed():
    table = np.array([[0.1, 0.2], [0.3, 0.4]])
    graph = Graph.from_edges([(0, 1), (1, 0)], coupling=[table, table.T])
    assert np.array_equal(graph.couplings, [table])
    with pytest.raises(ValueError, match=r"\(0, 1\) is repeated"):
        Graph.from_edges([(0, 1), (1, 0)], coupling=[table, table])


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_any_networkx_graph_with_any_ids(kind):
    shape = kind()
    shape.add_nodes_from(["a", (1, 2), 7, frozenset()])
    shape.add_edges_from([("a", 7), (7, "a"), ("a", 7), ((1, 2), 7), (7, 7)], agree=0.8)
    graph = Graph.from_networkx(shape, coupling="agree")
    assert graph.names == ("a", (1, 2), 7, frozenset())
    assert graph.edges.tolist() == [[0, 2], [1, 2]]
    assert graph.couplings.tolist() == [0.8, 0.8]


def test_a_clash_is_reported_in_the_users_names():
    shape = nx.MultiGraph([("x", "y", {"c": 0.6}), ("x", "y", {"c": 0.7})])
    with pytest.raises(ValueError, match=r"\('x', 'y'\).*0\.[67] and 0\.[67]"):
        Graph.from_networkx(shape, "c")


def test_a_graph_cannot_be_changed_through_its_arrays_or_its_inputs():
    edges, couplings = np.array([[0, 1]]), np.array([0.6])
    graph = Graph.from_edges(edges, 3, couplings)
    edges[0, 1], couplings[0] = 2, 0.9
    assert (graph.edges.tolist(), graph.couplings.tolist()) == ([[0, 1]], [0.6])
    with pytest.raises(ValueError, match="read-only"):
        graph.couplings[0] = 1
    assert copy.deepcopy(graph) is graph


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"edges": [(0, 3)]}, r"edges\[0, 1\] must be a vertex, 0 to 2, got 3"),
        ({"edges": [(-1, 0)]}, "got -1"),
        ({"edges": [(0, 1.5)]}, "whole number, got 1.5"),
        ({"edges": [(0, np.nan)]}, "got nan"),
        ({"edges": [("a", "b")]}, "edges must hold numbers"),
        ({"edges": [(0, 1, 2)]}, r"shape \(1, 3\)"),
        ({"edges": [(0, 1), (2,)]}, "edges must be pairs"),
        ({"coupling": 1.5}, "coupling must be from 0 to 1, got 1.5"),
        ({"coupling": [-0.25]}, r"coupling\[0\].*got -0.25"),
        ({"coupling": np.nan}, "coupling.*got nan"),
        ({"coupling": [0.5, 0.5]}, r"1 edges, got shape \(2,\)"),
        ({"coupling": np.zeros((1, 2, 2))}, "sum is above 0"),
        ({"n_vertices": 0}, "n_vertices.*got 0"),
        ({"n_vertices": 10**9}, "vertices: 1,000,000,000 is over the limit"),
        ({"n_classes": 101}, "classes: 101 is over the limit"),
        ({"features": np.ones((2, 4))}, r"features must have shape \(3, D\)"),
    ],
)
def test_bad_input_names_the_argument_and_the_value(arguments, message):
    with pytest.raises(ValueError, match=message):
        Graph.from_edges(**{"edges": [(0, 1)], "n_vertices": 3} | arguments)


def test_a_repeated_edge_has_the_mean_of_its_weights():
    graph = Graph.from_edges([(2, 1), (0, 0), (0, 1), (1, 2)], weights=[1, 9, -2, 4])
    assert graph.edges.tolist() == [[0, 1], [1, 2]]
    assert graph.weights.tolist() == [-2, 2.5]
    with pytest.raises(ValueError, match="weights must have shape"):
        Graph.from_edges([(0, 1)], weights=[1, 2])
