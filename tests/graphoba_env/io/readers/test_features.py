import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from graphoba_env.io.readers import read_inputs

GRAPH = nx.Graph([("7", "NA"), ("007", "7")])
ROWS = {"007": [1, 0], "7": [0, 2.5], "NA": [3, 4]}


def rows_of(features, labels=None):
    inputs = read_inputs(GRAPH, labels, features)
    return dict(
        zip(inputs.graph.names, sparse.csr_array(inputs.features).toarray().tolist(), strict=True)
    )


@pytest.mark.parametrize(
    "text",
    [
        "NA 3 4\n007 1 0\n7 0 2.5\n",
        "Word counts\n\npaper;cat;node\nNA;3;4\n\n# more\n007;1;0\n7;0;2.5\n;;\n",
        "NA,3,4,cat\n007,1,0,dog\n7,0,2.5,cat\n",
        "3 2\nNA 3 4\n007 1 0\n7 0 2.5\n",
        "id,x,y\nNA,3,4\nid,x,y\n007,1,0\n7,0,2.5\n",
        ",0,1\nNA,3,4\n007,1,0\n7,0,2.5\n",
        ",x,y,vertex\n0,3,4,NA\n1,1,0,007\n2,0,2.5,7\n",
    ],
)
def test_files(write, text):
    assert rows_of(write("features.csv", text)) == ROWS


def test_frames_and_matrices():
    frame = pd.DataFrame.from_dict(ROWS, orient="index")
    matrix = np.array([ROWS[name] for name in GRAPH])
    for features in frame, frame.reset_index(names="id"), matrix, sparse.coo_array(matrix):
        assert rows_of(features) == ROWS


def test_row_numbers_are_not_taken_for_ids(write):
    frame = pd.DataFrame({"paper": [2, 0, 1], "x": [12.0, 10.0, 11.0]})
    for features in frame, write("features.csv", frame.to_csv()):
        inputs = read_inputs(nx.path_graph(3), features=features)
        assert inputs.features.tolist() == [[10], [11], [12]]


def test_vertices_on_one_side_only(write):
    path = write("features.csv", "vertex,x\n7,1\nNA,2\nlone,3\n")
    rows = rows_of(path, {"7": 0, "NA": 1, "new": 1})
    assert rows == {"007": [0], "7": [1], "NA": [2], "lone": [3], "new": [0]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id;x\n7;1\nNA;2,5\n", "line 3, column x: '2,5' is not a number"),
        ("id,x,y\n7,1,1\nNA,,1\n", "line 3, column x: '' is not a number"),
        ("7,cat\nNA,dog\n", "no column of numbers"),
        ("id;x\n7;1,5\nNA;2,5\n", "line 2, column x: '1,5' is not a number"),
        ("id,x\n7,1\nNA,2\nTotal,3\n", "'Total' is not a vertex"),
        ("id,x\n7,1\nNA,2,5\n", "line 3 .* more than the 2 cells"),
        ("id,x\n7,1\n7,2\n", "more than one row for '7'"),
        ("id,x\na,1\nb,2\n", "no row for 3 of the 3 items"),
        ("", "needs a row of numbers"),
    ],
)
def test_refusals(write, text, cause):
    with pytest.raises(ValueError, match=cause):
        rows_of(write("features.csv", text))
