import networkx as nx
import numpy as np
import pandas as pd
import pytest

from graphoba_env.problems.from_files import read_problem

EDGES = [("a", "b"), ("b", "c"), ("c", "d")]


def test_simulated_workers(write):
    truth = write("truth.csv", "vertex,class\nc,z\na,x\nb,y\na,x\n")
    problem = read_problem(EDGES, truth, coupling=0.6, worker_accuracy=0.8)
    assert problem.truth.tolist() == [0, 1, 2, -1]
    assert problem.labelable.tolist() == [True, True, True, False]
    np.testing.assert_allclose(problem.theta[:3], 0.1 + 0.7 * np.eye(3))
    assert problem.graph.couplings.tolist() == [0.6] * 3


def test_truth_from_a_node_attribute(tmp_path):
    club = nx.karate_club_graph()
    nx.write_graphml(club, tmp_path / "club.graphml")
    expected = [int(name == "Officer") for _, name in club.nodes(data="club")]
    for graph in club, tmp_path / "club.graphml":
        assert read_problem(graph, "club").truth.tolist() == expected
    with pytest.raises(ValueError, match="neither a file nor an attribute"):
        read_problem(club, "side")


def test_a_replay_without_a_graph(write):
    answers = write("answers.csv", "task,worker,label\nb,w2,YES\na,w1,NO\nc,w1,MAYBE\n")
    problem = read_problem(truth={"a": "no", "b": "yes"}, answers=answers)
    assert list(problem.graph.names) == ["a", "b", "c"]
    assert problem.truth.tolist() == [1, 2, -1]
    assert problem.answers.tolist() == [[0, 0, 1], [1, 1, 2], [2, 0, 0]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"truth": None}, "truth is needed"),
        ({"truth": {"a": 1}}, "two classes or more"),
        ({"truth": pd.Series([0, 1], ["a", "a"])}, "more than one class for 'a'"),
        ({"answers": {"a": 2, "b": 1}}, "name different classes"),
        ({"answers": {}}, "holds no labels"),
        ({"worker_accuracy": 90}, "at most 1"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(ValueError, match=cause):
        read_problem(EDGES, **{"truth": {"a": 0, "b": 1}, **options})


def test_texts_weights_gold_and_predictions():
    edges = pd.DataFrame({"source": ["a", "b"], "target": ["b", "c"], "weight": [2, 3]})
    truth = {"a": "x", "b": "y", "c": "y"}
    texts = {"a": "win a prize", "b": "see you", "c": "see you soon"}
    problem = read_problem(edges, truth, texts=texts, gold={"c": "y"}, predictions={"b": "x"})
    assert problem.graph.weights.tolist() == [2, 3]
    likeness = (problem.graph.features @ problem.graph.features.T).toarray()
    assert likeness[1, 2] > 0.9 > likeness[0, 1]
    assert sorted(problem.given.tolist()) == [[1, 0, 0], [2, 1, 1]]
    assert problem.gold.tolist() == [False, True]
