"""Files that fit two readings are refused with the way out, and that way gives the right one."""

import logging

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from graphoba_env import ReadOptions
from graphoba_env.io.readers import read_inputs

CLUB = list(nx.karate_club_graph().edges)
EDGES = {frozenset(map(str, edge)) for edge in CLUB}


def edges_of(source, **options):
    graph = read_inputs(source, **options).graph
    return {frozenset(str(graph.names[end]) for end in edge) for edge in graph.edges}


def rows(pattern):
    return "".join(pattern.format(u=u, v=v, i=i, n=i + 1) + "\n" for i, (u, v) in enumerate(CLUB))


def answers_of(labels, graph=CLUB, **options):
    inputs = read_inputs(graph, labels, **options)
    pairs = zip(inputs.answers.items, inputs.answers.labels, strict=True)
    return [(inputs.graph.names[item], inputs.classes[label]) for item, label in pairs]


@pytest.mark.parametrize(
    "text",
    [
        '"V1" "V2"\n' + rows('"{n}" {u} {v}'),
        "V1\tV2\n" + rows("{n}\t{u}\t{v}"),
        '"from" "to" "year"\n' + rows('"{n}" {u} {v} 2000'),
        '"","V1","V2"\n' + rows('"{n}",{u},{v}'),
        ",0,1\n" + rows("{i},{u},{v}"),
        ":START_ID(Person),since:int,:END_ID(Person),:TYPE\n" + rows("{u},2000,{v},KNOWS"),
        "Source,Target,Type,Id,Label,timeset,Weight\n" + rows("{u},{v},Undirected,{i},,,1"),
        rows("{u} {v} 2 {n}000"),
    ],
    ids=lambda text: text[:16],
)
def test_other_programs_edge_lists(write, text):
    assert edges_of(write("edges.txt", text)) == EDGES


@pytest.mark.parametrize("pattern", ["{i},{u},{v}", "{n}0,{u},{v}", "e{i},{u},{v}"])
def test_row_numbers_before_edges(write, pattern):
    path = write("edges.csv", rows(pattern))
    with pytest.raises(ValueError, match="--source-column"):
        read_inputs(path)
    assert edges_of(path, columns={"source": "column2", "target": "column3"}) == EDGES


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("g.txt", "34 78\n" + rows("{u} {v}"), "line 1 .* may count the vertices and edges"),
        ("g.txt", "34 156\n" + rows("{u} {v}"), "line 1 .* may count the vertices and edges"),
        ("g.txt", "34 34 78\n" + rows("{u} {v} 1"), "line 1 .* may count the vertices and edges"),
        ("g.txt", "1 2 3 4\n2 3 4 5\n3 4\n4 5 1\n5 1 2 3\n", "lists of neighbours"),
        ("g.gdf", "nodedef> name VARCHAR,label VARCHAR\n1,a\n", r"\.gdf files are not read"),
        ("g.csv", "nodedef> name VARCHAR,label VARCHAR\n1,a\n", "not a table"),
        ("g.txt", "digraph g {\na -> b\n}\n", "not a table"),
        ("g.xyz", "v 1\nv 2\ne 1\n", "the format .xyz is unknown"),
        ("g.csv", "id,text\n1,Lunch?\n2,Late\n", "look like texts. Give them with --texts"),
        ("g.tsv", "ham\tLunch at noon?\nspam\tWin a prize, reply now\n", "look like texts"),
    ],
    ids=lambda value: value[:12],
)
def test_what_is_not_an_edge_list(write, name, text, cause):
    with pytest.raises(ValueError, match=cause):
        read_inputs(write(name, text))


def test_weights(write, caplog):
    table = "source,target,weight\na,b,2\nb,c,0.5\nc,d,0\n"
    listed = "a b {'weight': 2}\nb c {'x': 1, 'weight': 0.5}\nc d {'weight': 0}\n"
    network = nx.parse_edgelist(listed.splitlines())
    for source in write("g.csv", table), write("g.txt", listed), network, network.edges(data=True):
        graph = read_inputs(source).graph
        assert (graph.n_vertices, graph.edges.tolist()) == (4, [[0, 1], [1, 2]])
        assert graph.weights.tolist() == [2, 0.5]
        graph = read_inputs(source, columns={"weight": ""}).graph
        assert (graph.n_edges, graph.weights) == (3, None)
    assert "left out 1 edges whose weight is 0" in caplog.text
    with pytest.raises(ValueError, match=r"line 2, column weight: 'high' .* --weight-column ''"):
        read_inputs(write("g.csv", "source,target,weight\na,b,high\n"))


def test_every_column_is_accounted_for(write, caplog):
    caplog.set_level(logging.INFO)
    read_inputs(write("g.txt", rows("{u} {v} 0.5")), write("l.csv", "note,Node,Class\nhm,0,x\n"))
    assert "source = 'column1'; target = 'column2'; not read: 'column3'" in caplog.text
    assert "vertex = 'Node'; label = 'Class'; not read: 'note'" in caplog.text


def test_row_numbers_before_features(write):
    frame = pd.DataFrame({"sample": np.roll(range(34), 5), "x": np.roll(range(34), 5) + 0.5})
    for source in frame, write("features.csv", frame.to_csv()):
        with pytest.raises(ValueError, match=r"in 'index' or in 'sample'.*--vertex-column"):
            read_inputs(CLUB, features=source)
        inputs = read_inputs(CLUB, {0: "x"}, source, {"vertex": "sample"})
        assert inputs.features[:, 0].tolist() == [vertex + 0.5 for vertex in range(34)]


def test_decimal_comma_and_encoding(write):
    path = write("features.csv", "vertex;x\nZoë;-1,5\nAl;2\n".encode("cp1252"))
    with pytest.raises(ValueError, match="--encoding"):
        read_inputs(features=path)
    with pytest.raises(ValueError, match="decimal comma, give --decimal ,"):
        read_inputs(features=path, reading=ReadOptions(encoding="cp1252"))
    inputs = read_inputs(features=path, reading=ReadOptions(encoding="cp1252", decimal=","))
    assert (inputs.graph.names, inputs.features.tolist()) == (["Al", "Zoë"], [[2], [-1.5]])
    with pytest.raises(ValueError, match=r"'1\.200' is not a number"):
        read_inputs(features=write("f.csv", "id;x\na;1.200\n"), reading=ReadOptions(decimal=","))
    path = write("labels.txt", '"vertex"\t"label"\r\n0\tcafé\r\n'.encode("utf-16"))
    assert answers_of(path, reading=ReadOptions(encoding="utf-16")) == [(0, "café")]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("ann,bo\n0,0\n0,1\n1,\n", ["*"]),
        ("rater_1,rater_2\n0,0\n0,1\n1,\n", ["rater_*"]),
        ("note,id,ann,bo\nhm,1,0,1\n,0,0,0\n,2,1,\n", ["ann", "bo"]),
    ],
)
def test_a_column_for_each_annotator(write, text, columns):
    path, graph = write("labels.csv", text), [(0, 1), (1, 2)]
    with pytest.raises(ValueError, match="--annotator-columns"):
        read_inputs(graph, path)
    answers = read_inputs(graph, path, reading=ReadOptions(annotator_columns=columns)).answers
    assert np.column_stack([answers.items, answers.workers, answers.labels]).tolist() == [
        [0, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 1], [2, 0, 1]
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("task,worker,verdict,truth\n0,a,1,0\n1,a,0,1\n2,a,0,0\n", "in 'truth' or in 'verdict'"),
        ("task,worker,vote,label\n0,a,x,x\n0,b,y,x\n1,a,y,y\n", "in 'label' or in 'vote'"),
        ("vertex,label\n0,x\n1,y\n2,x|y\n", "names several classes"),
        ("Id,Label,timeset,class\n0,Ann,,x\n1,Bo,,y\n", "in 'Label' or in 'class'"),
        ("Id,Label,timeset,party\n0,Ann,,x\n1,Bo,,y\n", "'Label' holds names"),
        ("id,label\n" + "".join(f"{v},Person {v}\n" for v in range(34)), "'label' holds names"),
        ("vertex,label,label_2\n0,x,y\n", "in 'label' or in 'label_2'"),
        ('node,label\n0,"[{""start"": 0}]"\n', "the column 'label' holds lists or JSON"),
        ("0,5,x\n1,9,y\n2,7,x\n", "in 'column1' or in 'column2'"),
        ("0,5\n0,7\n1,8\n1,9\n", "cannot tell which"),
    ],
    ids=lambda value: value[:24],
)
def test_columns_that_may_not_be_the_labels(write, text, cause):
    with pytest.raises(ValueError, match=cause):
        read_inputs(CLUB, write("labels.csv", text))


def test_answers_beside_the_truth(write):
    path = write("labels.csv", "task,worker,response,truth\n0,a,x,y\n")
    assert answers_of(path) == [(0, "x")]
    inputs = read_inputs(CLUB, path, gold=path, columns={"label": "response"})
    assert inputs.classes[inputs.gold.labels[0]] == "y"


@pytest.mark.parametrize("mark", ["-1", "-999", "?", "Cannot tell", "tbd"])
def test_values_that_may_mean_no_answer(write, mark):
    path = write("labels.csv", f"vertex,label\n0,0\n1,1\n2,{mark}\n")
    with pytest.raises(ValueError, match=r"--no-answer.*--classes"):
        read_inputs(CLUB, path)
    assert answers_of(path, reading=ReadOptions(no_answer=[mark])) == [(0, "0"), (1, "1")]
    assert answers_of(path, classes=["0", "1", mark])[2] == (2, mark)


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        ("node,label,annotation_id\n0,x,1\n0,x,2\n0,x,2\n0,x,2\n", "2 repeats of an annotation"),
        ("node,label,rater,time\n0,x,a,9:01\n0,x,a,9:02\n0,x,a,9:02\n", "1 repeats of an"),
        ("node,label,rater\n0,x,a\n0,x,a\n", "1 rows repeat an earlier one, and all count"),
        ("node,label,AssignmentStatus\n0,x,Approved\n0,y,Rejected\n0,x,Submitted\n", "1 rejected"),
        ("node,label,ASSIGNMENT:status\n0,x,APPROVED\n0,y,REJECTED\n0,x,APPROVED\n", "1 rejected"),
    ],
)
def test_copies_and_rejected_answers(write, caplog, text, notice):
    assert answers_of(write("labels.csv", text)) == [(0, "x"), (0, "x")]
    assert notice in caplog.text


def test_an_annotation_with_two_labels(write):
    with pytest.raises(ValueError, match=r"line 3 .* with another label"):
        read_inputs(CLUB, write("labels.csv", "node,label,annotation_id\n0,x,1\n0,y,1\n"))


def test_the_header_that_pandas_makes_up_is_no_label(write):
    assert answers_of(write("labels.csv", "0,1\n5,x\n6,y\n")) == [(5, "x"), (6, "y")]
