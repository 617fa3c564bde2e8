import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import mmwrite

from graphoba_env import ReadOptions
from graphoba_env.io.readers import read_inputs
from graphoba_env.limits import LIMITS

ADJACENCY = np.array([[0, 2, 0, 0], [2, 0, 0, 3], [0, 0, 0, 0], [0, 3, 0, 0]])


def described(source):
    graph = read_inputs(source).graph
    weights = None if graph.weights is None else graph.weights.tolist()
    return list(graph.names), graph.edges.tolist(), weights


def test_matrices_as_graphs(tmp_path):
    matrix, edges = sparse.csr_array(ADJACENCY), [[0, 1], [1, 3]]
    np.save(tmp_path / "g.npy", ADJACENCY)
    sparse.save_npz(tmp_path / "g.npz", matrix)
    mmwrite(tmp_path / "g.mtx", matrix)
    for source in ADJACENCY, matrix, sparse.triu(matrix), tmp_path / "g.npy", tmp_path / "g.npz":
        assert described(source) == ([0, 1, 2, 3], edges, [2, 3])
    assert described(tmp_path / "g.mtx") == ([1, 2, 3, 4], edges, [2, 3])
    with pytest.raises(ValueError, match="not in the graph, such as '0'"):
        read_inputs(tmp_path / "g.mtx", {0: "x", 1: "y", 2: "y"})
    with pytest.raises(ValueError, match="square adjacency matrix"):
        read_inputs(np.ones((5, 3)))


def test_edge_arrays_leave_room_for_the_rows_of_features():
    pairs, features = np.array([[0, 1], [1, 3], [3, 0]]), np.arange(5.0)[:, None] + 1
    for edges in pairs, pairs.T:
        inputs = read_inputs(edges, features=features)
        assert inputs.graph.names == [0, 1, 2, 3, 4]
        assert inputs.graph.edges.tolist() == [[0, 1], [0, 3], [1, 3]]
        assert inputs.features.tolist() == features.tolist()
    with pytest.raises(ValueError, match="nothing says which of the 3 items"):
        read_inputs(pairs + 1, features=features)


@pytest.mark.parametrize(
    "text",
    [
        "*Vertices 3\n*Edges\n1 2\n\n2 3\n",
        '% note\n*Vertices 3 1\n1 "1"\n*Arcs\n1 2\n*Edges\n3 2 1 c Blue\n',
        "*Network n\n*Vertices 3\n*Arcslist\n2 1 3\n*Partition p\n*Vertices 3\n1\n1\n2\n",
    ],
)
def test_pajek(write, text):
    assert described(write("g.paj", text)) == (["1", "2", "3"], [[0, 1], [1, 2]], None)


def test_names_as_igraph_and_gephi_write_them(tmp_path, write):
    expected = (["a", "b", "c"], [[0, 2]], None)
    nodes = "".join(f'node [ id {at} name "{name}" ] ' for at, name in enumerate("cab"))
    assert described(write("g.gml", f"graph [ {nodes} edge [ source 0 target 1 ] ]")) == expected
    graph = nx.Graph()
    graph.add_nodes_from((f"n{at}", {"name": name}) for at, name in enumerate("cab"))
    graph.add_edge("n0", "n1")
    nx.write_graphml(graph, tmp_path / "g.graphml")
    nx.write_gexf(nx.relabel_nodes(graph, dict(graph.nodes(data="name"))), tmp_path / "g.gexf")
    assert described(tmp_path / "g.graphml") == described(tmp_path / "g.gexf") == expected


@pytest.mark.parametrize(
    "inner", ['<node id="b"><graph><node id="c"/></graph></node>', '</graph><graph><node id="c"/>']
)
def test_no_part_of_a_graphml_file_is_lost(write, inner):
    space = "http://graphml.graphdrawing.org/xmlns"
    text = f'<graphml xmlns="{space}"><graph><node id="a"/>{inner}</graph></graphml>'
    with pytest.raises(ValueError, match="nests graphs, holds several"):
        read_inputs(write("g.graphml", text))


def test_features_from_arrays_and_parquet(tmp_path):
    matrix = np.array([[1.5, 2], [3, 4], [5, 6]], np.float32)
    np.save(tmp_path / "f.npy", matrix)
    np.savez(tmp_path / "dense.npz", matrix)
    sparse.save_npz(tmp_path / "f.npz", sparse.coo_array(matrix))
    pd.DataFrame(matrix, columns=["a", "b"]).to_parquet(tmp_path / "f.parquet")
    pd.DataFrame({"id": [2, 1, 0], "e": list(matrix[::-1])}).to_parquet(tmp_path / "e.parquet")
    np.savetxt(tmp_path / "f.txt", matrix)
    for path in tmp_path.iterdir():
        inputs = read_inputs(features=path)
        assert inputs.graph.names == [0, 1, 2]
        assert sparse.csr_array(inputs.features).toarray().tolist() == matrix.tolist()
    assert read_inputs(features=matrix).features is matrix


def test_arrays_that_are_refused(tmp_path, monkeypatch):
    np.save(tmp_path / "objects.npy", np.array([[{}]]))
    np.savez(tmp_path / "two.npz", x=[[1]], y=[[2]])
    np.savez_compressed(tmp_path / "large.npz", np.zeros((1000, 1000)))
    monkeypatch.setitem(LIMITS, "bytes in an array file", 100_000)
    causes = {"objects.npy": "Object arrays", "two.npz": "'x', 'y'", "large.npz": "too large"}
    for name, cause in causes.items():
        with pytest.raises(ValueError, match=cause):
            read_inputs(features=tmp_path / name)
    with pytest.raises(ValueError, match="missing, infinite"):
        read_inputs(features=np.array([[1, np.nan]]))


def test_a_workbook_of_several_sheets(tmp_path):
    path, labels = tmp_path / "book.xlsx", pd.DataFrame({"vertex": ["007"], "label": ["x"]})
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"source": ["007"], "target": [7]}).to_excel(book, sheet_name="edges")
        labels.to_excel(book, sheet_name="May", startrow=2, index=False)
        labels.assign(label="y").to_excel(book, sheet_name="June", index=False)
    assert described(path) == (["7", "007"], [[0, 1]], None)
    with pytest.raises(ValueError, match=r"'May', 'June'\. Choose one with --sheet"):
        read_inputs(labels=path)
    assert read_inputs(labels=path, reading=ReadOptions(sheet="June")).classes == ["y"]


def annotation(number, who, *choices, **more):
    result = [{"from_name": "topic", "type": "choices", "value": {"choices": list(choices)}}]
    return {"id": number, "completed_by": who, "result": result if choices else [], **more}


def test_label_studios_export(write):
    notes = [annotation(1, 7, "x"), annotation(2, 8, "y"), annotation(3, 9, was_cancelled=True)]
    tasks = [
        {"id": 50, "data": {"vertex": "b", "label": "old", "category": "z"}, "annotations": notes},
        {"id": 51, "data": {"vertex": "a"}, "annotations": []},
    ]
    path = write("export.json", json.dumps(tasks))
    inputs = read_inputs([("a", "b")], path, pending=path)
    answers = inputs.answers
    assert (answers.items.tolist(), answers.labels.tolist()) == ([1, 1], [0, 1])
    assert (inputs.classes, answers.worker_names) == (["x", "y"], [7, 8])
    assert inputs.pending.tolist() == [0]
    tasks[1]["annotations"] = [annotation(4, 7, "x", "y")]
    with pytest.raises(ValueError, match="Give one class a cell"):
        read_inputs([("a", "b")], write("export.json", json.dumps(tasks)))
