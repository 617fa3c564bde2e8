import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphoba_env.io.readers import read_inputs

GRAPH = [("007", "7"), ("7", "NA"), ("NA", "b"), ("b", "0042")]


def rows_of(labels, graph=GRAPH, **options):
    inputs = read_inputs(graph, labels, **options)
    graph, answers = inputs.graph, inputs.answers
    pairs = zip(answers.items, answers.labels, strict=True)
    return [(graph.names[item], answers.classes[label]) for item, label in pairs]


@pytest.mark.parametrize(
    "text",
    [
        "007,spam\n7,ham\nNA,ham\n",
        "NA ham\n7 ham\n007 spam\nb\n",
        "Round 1,,\n\nLabel;Gain;Vertex\nspam;0,5;007\nham;0,4;7\n;0,3;b\nham;0,2;NA\n",
        "paper,topic\n007,spam\n7,ham\nNA,ham\n",
        "vertex,label\n007,spam\nvertex,label\n7,ham\n# later\nNA, ham \n",
        "\ufeffvertex,gain,label\n007,2.5,spam\n\ufeffvertex,gain,Label\n7,1.5,ham\nNA,0,ham\n",
        pytest.param(f"id,label,text\n007,spam,{'word ' * 30_000}\n7,ham\nNA,ham\n", id="long"),
        'id,label,note\n007,spam,"two\nlines"\n7,ham,"sure" I think\nNA,ham',
        "007\tw1\tspam\n7\tw2\tham\nNA\tw3\tham\n",
        'text,id,label\n"# a, b\nc",007,spam\n#tag,7,ham\n,NA,ham\n',
    ],
)
def test_labels_as_people_save_them(write, text):
    assert rows_of(write("labels.csv", text)) == [("007", "spam"), ("7", "ham"), ("NA", "ham")]


@pytest.mark.parametrize(
    ("spellings", "classes", "labels"),
    [
        (["1", "-1", "+1", "1.0", "1"], ["-1", "1"], [0, 1, 1, 1, 1]),
        (["True", "FALSE", "True", "true"], ["FALSE", "True"], [0, 1, 1, 1]),
        (["spam", "Spam", "spam.", "spam", "ham"], ["ham", "spam"], [0, 1, 1, 1, 1]),
        (["10", "9", "NA", ""], ["9", "10"], [0, 1]),
        (["EU", "NA"], ["EU", "NA"], [0, 1]),
        (["'=A", "'-"], ["-", "=A"], [0, 1]),
    ],
)
def test_classes_come_back_as_spelt(write, spellings, classes, labels):
    path = write("labels.csv", "vertex,label\n" + "".join(f"b,{text}\n" for text in spellings))
    answers = read_inputs(GRAPH, path).answers
    assert (answers.classes, answers.labels.tolist()) == (classes, labels)


def test_stated_classes():
    assert rows_of({"7": "a", "b": "A"}, classes=["A", "a", "c"]) == [("7", "a"), ("b", "A")]
    with pytest.raises(ValueError, match="'spma' are not among the classes"):
        read_inputs(GRAPH, {"7": "spma"}, classes=["spam", "ham"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("vertex,gain\n7,0.5\n", "new column called 'label'"),
        ("vertex,label\n7,ham\nb,0.73125\n", "look like gains"),
        ("vertex,label\nx,ham\ny,ham\n7,ham\n", "2 of 3 .* 'x', 'y'. The items' ids look like"),
        ("vertex,label\n7,ham\nb,ham\n42,ham\n", "'42' is not in the graph, but '0042' is"),
        ("vertex,label\n7,ham\nb,ham\n1.23E+17,ham\n", "rounded long ids"),
        ("vertex,label\n7,ham\n,ham\n", "line 3 .* without a vertex"),
        ("vertex,label\n7,w1,ham\n", "line 2 .* more than the 2 cells"),
        ("7,ham,w1\nb,ham,w2\n", "cannot tell which"),
        ("7,ham,0.9\nb,spam,0.8\nNA,eggs,0.9\n", "cannot tell which"),
        ("7,ham,ann\nb,spam,ann\n", "cannot tell which"),
        ("vertex,label\n7,ham\nb,0.5\n", "look like gains"),
        ("vertex,label,label\n7,ham,spam\n", "two columns are called 'label'"),
        ("task,worker\n7,w1\n", "no column 'label'"),
        ("source,target\n7,NA\nNA,b\n", "no column 'vertex'"),
        ("vertex,gain,label\n7,0.5,ham\nvertex,label\nb,spam\n", "line 3 .* another header"),
        ("task,worker,label\n7,w,ham\ntask,label,worker\nb,ham,w\n", "line 3 .* another header"),
        ("vertex,gain,label\n7,0.5,ham\nb,ham\n", "line 3 .* in the column 'gain'"),
        ("vertex,label\n7,ham\nNA,ham\nb;ham\n", "line 4: another separator"),
        ("vertex,label\n7,ham\nvertex;label\nNA;ham\nb;ham\n", "line 2: a row above the header"),
        ("vertex\n7\n", "no column 'label'"),
        ("id,annotation_id,annotator,label,url\n7,1,1,ham,b\n", "--vertex-column"),
    ],
)
def test_doubtful_labels_are_refused(write, text, cause):
    with pytest.raises(ValueError, match=cause):
        read_inputs(GRAPH, write("labels.csv", text))


@pytest.mark.parametrize(
    ("header", "vertex", "label"),
    [
        ("HITId,WorkerId,Input.url,Answer.category", "Input.url", "Answer.category"),
        ("ASSIGNMENT:link,ASSIGNMENT:worker_id,INPUT:url,OUTPUT:y", "INPUT:url", "OUTPUT:y"),
        ("id,annotator,url,sentiment", "url", "sentiment"),
    ],
)
def test_exports(write, header, vertex, label):
    path = write("export.csv", f"{header}\n7,w2,b,no\n7,w1,NA,yes\n")
    columns = {"vertex": vertex, "label": label}
    assert rows_of(path, columns=columns) == [("NA", "yes"), ("b", "no")]
    assert read_inputs(GRAPH, path, columns=columns).answers.worker_names == ["w1", "w2"]


def test_empty_labels_and_lone_vertices_are_reported(write, caplog):
    path = write("labels.csv", "vertex,label\n7,ham\nb,ham\nNA,\n007, \nnew,spam\n")
    assert rows_of(path) == [("7", "ham"), ("b", "ham"), ("new", "spam")]
    assert "skipped 2 empty labels" in caplog.text
    assert "1 of 3 ids are not in the graph" in caplog.text


@pytest.mark.parametrize("text", ["", "vertex,label\n", "# none yet\n"])
def test_no_labels_yet(write, text):
    assert rows_of(write("labels.csv", text)) == []


def test_a_row_number_is_not_taken_for_the_vertex(write):
    graph, path = [(1, 2), (2, 3)], write("labels.csv", "id,paper,label\n1,3,x\n2,1,y\n")
    for labels in path, pd.read_csv(path):
        with pytest.raises(ValueError, match="in 'id' or in 'paper'"):
            read_inputs(graph, labels)
        assert rows_of(labels, graph, columns={"vertex": "id"}) == [(1, "x"), (2, "y")]
    assert rows_of(write("labels.csv", "id,age,label\n1,30,x\n2,1,y\n"), graph)[0] == (1, "x")


def test_an_unanswered_row_may_have_no_gain(write):
    assert rows_of(write("labels.csv", "vertex,gain,label\n7,0.5,0\nb,0,\n")) == [("7", "0")]


def test_python_values():
    graph = [(1, 2), (2, 3)]
    expected = [(1, True), (3, False)]
    series = pd.Series([True, None, False], index=[1, 2, 3])
    assert rows_of(series, graph) == rows_of({1: True, 3: False}, graph) == expected
    assert rows_of(expected, graph) == expected
    assert rows_of(series.to_frame("label"), graph) == expected
    frame = pd.DataFrame({"task": [1.0, 2.0, 3.0], "label": [1, np.nan, 0]})
    assert repr(rows_of(frame, graph)) == "[(1, 1), (3, 0)]"


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.randoms(use_true_random=False))
def test_no_number_depends_on_the_order_of_rows(random):
    edges = [(f"v{a}", f"v{a * 7 % 12}") for a in range(12)]
    rows = [(f"v{a % 15}", f"w{a % 4}", ["x", "y", "X", "z"][a % 7 % 4]) for a in range(30)]

    def read(edges, rows):
        inputs = read_inputs(edges, pd.DataFrame(rows, columns=["task", "worker", "label"]))
        graph, answers = inputs.graph, inputs.answers
        return [np.asarray(part).tolist() for part in (graph.names, graph.edges, *answers)]

    turned = [edge[:: random.choice([1, -1])] for edge in random.sample(edges, len(edges))]
    assert read(turned, random.sample(rows, len(rows))) == read(edges, rows)


@pytest.mark.parametrize("end", ["", "\n"])
def test_an_open_quote_in_an_unread_column_loses_no_rows(tmp_path, end):
    path = tmp_path / "labels.csv"
    path.write_text('vertex,label,note\n007,spam,"unsure\n7,ham,"fine" I think' + end)
    with pytest.raises(ValueError, match="line 2: a quote is left open"):
        rows_of(path)
