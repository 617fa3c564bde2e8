import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from graphoba_env import Graph, Problem

PATH, THETA = [(0, 1), (1, 2)], [0.9, 0.5, 0.1]


def test_truth_defaults_to_theta_of_at_least_a_half():
    assert Problem.from_edges(PATH, theta=THETA).truth.tolist() == [1, 1, 0]
    three = Problem.from_edges(PATH, theta=[[0.6, 0.2, 0.2], [0, 0.1, 0.9], [0.3, 0.4, 0.3]])
    assert (three.graph.n_classes, three.truth.tolist()) == (3, [0, 2, 1])


@pytest.mark.parametrize("labelable", [[True, False, True], [1, 0, 1], [2, 0], {0, 2}])
def test_labelable_is_a_mask_or_a_list(labelable):
    problem = Problem.from_edges(PATH, theta=THETA, labelable=labelable)
    assert problem.labelable.tolist() == [True, False, True]


@pytest.mark.parametrize(
    "theta", ["p", {"b": 0.2, "a": 0.7}, [0.7, 0.2], pd.Series({"b": 0.2, "a": 0.7})]
)
@pytest.mark.parametrize("labelable", ["open", ["b"], [False, True], {"a": 0, "b": 1}])
def test_networkx_values_by_attribute_mapping_or_order(theta, labelable):
    shape = nx.DiGraph([("a", "b")])
    shape.nodes["a"].update(p=0.7, kind=0, open=False)
    shape.nodes["b"].update(p=0.2, kind=1, open=True)
    problem = Problem.from_networkx(shape, theta, truth="kind", labelable=labelable)
    assert problem.theta.tolist() == [0.7, 0.2]
    assert problem.truth.tolist() == [0, 1]
    assert problem.labelable.tolist() == [False, True]


def test_pandas_objects_are_matched_by_their_index():
    table = pd.DataFrame({"no": [0.9, 0.2], "yes": [0.1, 0.8]}, index=["a", "b"])
    problem = Problem.from_networkx(
        nx.Graph([("b", "a")]), table, features=table, labelable=pd.Series(["a"])
    )
    assert problem.theta.tolist() == problem.graph.features.toarray()[:, 1].tolist() == [0.8, 0.1]
    assert problem.labelable.tolist() == [False, True]
    theta, flags = pd.Series({1: 0.9, 0: 0.1}), pd.Series({1: True, 0: False})
    problem = Problem.from_edges([], theta=theta, truth=flags, labelable=flags)
    assert problem.theta.tolist() == [0.1, 0.9]
    assert problem.truth.tolist() == problem.labelable.tolist() == [0, 1]


def test_pandas_objects_are_matched_to_names():
    table = pd.DataFrame({"theta": [0.1, 0.9], "flag": [False, True]}, index=["b", "a"])
    given = {"truth": table.flag, "features": table, "names": ["a", "b"]}
    simulated = Problem.from_edges([], theta=table.theta, labelable=table.flag, **given)
    recorded = Problem.from_answers([0], [0], [1], known=table.flag, **given)
    assert (
        simulated.theta.tolist() == recorded.graph.features.toarray()[:, 0].tolist() == [0.9, 0.1]
    )
    assert simulated.truth.tolist() == simulated.labelable.tolist() == [1, 0]
    assert recorded.truth.tolist() == [1, -1]
    assert Problem.from_graph(simulated.graph, table.theta).theta.tolist() == [0.9, 0.1]


@pytest.mark.parametrize("nodes", [(2, 0, 1), ("c", "a", "b"), ((1, 0), (0, 0), (0, 1))])
def test_a_graphs_features_are_matched_to_its_nodes(nodes):
    features = pd.Series({node: nodes.index(node) for node in sorted(nodes)}).to_frame()
    graph = Graph.from_networkx(nx.path_graph(nodes), features=features)
    assert graph.features.toarray().tolist() == [[0], [1], [2]]


def test_labelable_may_be_a_view_or_an_iterator_of_nodes():
    shape = nx.path_graph("abc")
    for ends in shape.subgraph("ac").nodes, shape.neighbors("b"):
        assert Problem.from_networkx(shape, 1, labelable=ends).labelable.tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    ("truth", "message"), [({0: 1, 1: 0}, "truth must .* got dict"), ([1, -1], "only -1 and 1")]
)
def test_a_bad_truth_of_a_recorded_crowd_is_named(truth, message):
    with pytest.raises(ValueError, match=message):
        Problem.from_answers([0, 1], [0, 0], [1, 0], truth=truth)


def test_an_asymmetric_table_needs_a_direction():
    edges = [("b", "a", {"table": [[1, 2], [3, 4]]})]
    with pytest.raises(ValueError, match="use a DiGraph"):
        Problem.from_networkx(nx.Graph(edges), 0.5, coupling="table")


def test_an_attribute_that_no_node_has_lists_those_that_there_are():
    with pytest.raises(ValueError, match=r"theta='theta': no node has this .*\['club'\]"):
        Problem.from_networkx(nx.karate_club_graph(), truth="club")


def test_a_node_without_the_attribute_is_named():
    shape = nx.Graph([("a", "b")])
    shape.nodes["a"]["theta"] = 0.5
    with pytest.raises(ValueError, match="theta='theta': node 'b' has no value"):
        Problem.from_networkx(shape)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"theta": [0.1, 1.25, 0.3]}, r"theta\[1\].*got 1.25"),
        ({"theta": [0.1, 0.2, np.nan]}, r"theta\[2\].*got nan"),
        ({"theta": [0.1] * 4, "n_vertices": 3}, r"theta must have shape \(3,\)"),
        ({"theta": [[0.5, 0.4]] * 3}, "theta.*must sum to 1, got 0.9"),
        ({"truth": [1, -2, 0]}, r"truth\[1\] must be a class, 0 to 1, got -2"),
        ({"truth": [1, -1, 1]}, "only -1 and 1, but classes count from 0"),
        ({"truth": [1, 0, 1], "worker_accuracy": 0.9}, "either theta, or truth with"),
        ({"theta": None}, "either theta, or truth with"),
        ({"theta": None, "worker_accuracy": 0.9}, "truth must have shape"),
        ({"theta": None, "truth": [1, 0, 2], "worker_accuracy": 0.3}, "above chance, 1/3"),
        ({"truth": [1, 0]}, r"truth must have shape \(3,\)"),
        ({"labelable": []}, "labelable must have at least one vertex"),
        ({"labelable": [False] * 3}, "labelable must have at least one vertex"),
        ({"labelable": [0, 0, 1, 1]}, r"as a mask must have shape \(3,\), got \(4,\)"),
        ({"labelable": [[0], [1], [1]]}, r"as a mask must have shape \(3,\), got \(3, 1\)"),
        ({"labelable": [5]}, r"labelable\[0\].*got 5"),
        ({"reliability": [1.5]}, r"reliability\[0\].*got 1.5"),
    ],
)
def test_bad_input_names_the_argument_and_the_value(arguments, message):
    with pytest.raises(ValueError, match=message):
        Problem.from_edges(PATH, **{"theta": THETA} | arguments)


PAIRS, WEIGHTS = np.array([(0, 1), (1, 2), (2, 3)]), np.array([2.0, -1.0, 0.5])
UPPER = sparse.coo_array((WEIGHTS, PAIRS.T), (5, 5))


@pytest.mark.parametrize(
    ("edges", "weights"),
    [
        (PAIRS, WEIGHTS),
        (PAIRS.T.tolist(), WEIGHTS),
        (np.hstack([PAIRS.T, PAIRS.T[::-1]]), np.tile(WEIGHTS, 2)),
        (UPPER, None),
        (sparse.csr_matrix(UPPER + UPPER.T + sparse.eye_array(5)), None),
    ],
)
def test_edges_come_in_the_forms_that_people_hold(edges, weights):
    truth = [0, 2, -1, 1, 1]
    problem = Problem.from_edges(edges, truth=truth, worker_accuracy=0.8, weights=weights)
    np.testing.assert_array_equal(problem.graph.edges, PAIRS)
    np.testing.assert_array_equal(problem.graph.weights, WEIGHTS)
    assert problem.truth.tolist() == truth
    assert problem.labelable.tolist() == [True, True, False, True, True]
    np.testing.assert_allclose(problem.theta[1], [0.1, 0.1, 0.8])


def test_a_plain_adjacency_has_no_weights():
    assert Problem.from_edges(UPPER != 0, theta=0.9).graph.weights is None


def test_a_gold_worker_must_agree_with_the_truth():
    problem = Problem.from_answers([0, 1], [0, 1], [1, 1], truth=[1, 0])
    with pytest.raises(ValueError, match="worker 1 is marked as gold, but is wrong on item 1"):
        problem.with_annotators(gold=[True, True])
