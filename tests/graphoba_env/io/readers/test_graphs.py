import networkx as nx
import pandas as pd
import pytest

from graphoba_env.io.readers import layout, read_inputs

PATH = {("007", "7"), ("7", "NA"), ("NA", "Zoë")}


def edges_of(graph, **options):
    graph = read_inputs(graph, **options).graph
    return {tuple(sorted(graph.names[end] for end in edge)) for edge in graph.edges}


@pytest.mark.parametrize(
    "text",
    [
        "007,7\n7,NA\nNA,Zoë",
        "\ufeffSource ,TARGET\r\n007,7\r\n7,NA\rNA,Zoe\u0308\n\n  \n,\n",
        "007 7\n  7   NA \nNA\tZoë\n",
        "007\t7\n7 NA\nNA\tZoë\n",
        "007|7\n7|NA\nNA|Zoë\n",
        "007;7;0,5\n7;NA;1,5\nNA;Zoë;2,5\n",
        'sep=;\n"weight";"target";"source"\n1;"7";"007"\n1;NA;7\n1;Zoë;NA\n',
        "My graph of friends\n\nsource, target, weight\n,,kg\n007, 7, 1\n7, NA, 1\nNA, Zoë, 1\n",
        "My graph of friends\n007 7\n7 NA\nNA Zoë\n",
        "# Edges from a to b, all\n# FromNodeId\tToNodeId\n007\t7\n# more, here\n7\tNA\nNA\tZoë\n",
        "% sym\n007 7 # first, of three\n#7 Zoë\n#note\n7 NA\nNA Zoë\n",
        "# weight target source\n1 7 007\n1 NA 7\n1 Zoë NA\n",
        "007 7 {'a': 1, 'b': 2}\n7 NA {'a': 1, 'b': 2}\nNA Zoë {}\n",
        "follower,followee\n007,7\n7,NA\nNA,Zoë\n",
        "left,right,weight\n007,7,1\n7,NA,1\nNA,Zoë,1\n",
        "source,target\n007,7\n7,007\n7,7\n\ufeffSource,Target\n7,NA\nNA,Zoë\n",
    ],
)
def test_edge_lists_as_people_save_them(write, text):
    assert edges_of(write("graph.txt", text)) == PATH


def test_gzip_and_chunks(write, monkeypatch):
    monkeypatch.setattr(layout, "_BLOCK_CELLS", 4)
    assert edges_of(write("graph.CSV.GZ", "007,7\n\n\n\n7,NA\nNA,Zoë\n7,007\n")) == PATH


@pytest.mark.parametrize(
    "pairs",
    [
        [("a", "b"), ("c", "d")],
        [("node1", "node2"), ("node3", "node4")],
        [("ann", "bob"), ("bob", "cy")],
        [("#python", "#rust"), ("#go", "#rust"), ("C#", "F#")],
        [("Ann Lee", "Bo Wu"), ("Bo Wu", "Cy Ng")],
    ],
)
def test_a_first_row_of_data_is_kept(write, pairs):
    assert edges_of(write("graph.csv", "\n".join(map(",".join, pairs)))) == set(pairs)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("ann,bob\ncy,dee\n", "a header or data"),
        ("source,target\na,b\nTotal,\n", r"line 3 \('Total'\): an edge needs two"),
        ("1 2\n2 3 4\n3 4\n", "line 2 .* more than the 2 cells"),
        ("source,target\na,b\nLee, Ann,b\nb,Lee, Ann\n", "line 3 .* quote names"),
        ('source,target\n"a,b\nb,c\n', "line 2: a quote is left open"),
        ('source,target\n"a,b\nb,c\n"c,d\n', "line 2: a quote is left open"),
        ('source,target\n"a,b\nb,c\nc",d\n', "line 4 .* quote is left open"),
        ("id,user_a,user_b\n1,2,3\n2,3,1\n", "--source-column"),
        ("target,weight\na,1\nb,2\n", "no column 'source'"),
        ("1,2.0\n2,3.0\n", "7.0 is not 7"),
        ('<?xml version="1.0"?>\n<graphml a="b">', "it is not a table"),
        ("0,1,0,0\n1,0,1,0\n0,1,0,1\n0,0,1,0\n", "adjacency matrix"),
        ("name,a,b,c\na,0,0.5,0\nb,0.5,0,2\nc,0,2,0\n", "adjacency matrix"),
        ("0 1 2 3 4\n1 2 3 4 0\n", "its edges in columns"),
        ("a -> b\nb -> c\n", "could as well be 'column1', 'column3'"),
        ('node,neighbors\na,"b,c"\nb,a\nc,a\n', "'b,c' list several vertices"),
        ("source,target\n1.23E+17,5\n", "rounded long ids"),
        ("a,Zoë\n".encode("cp1252"), "not UTF-8"),
        ("a,b\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_doubtful_edge_lists_are_refused(write, text, cause):
    with pytest.raises(ValueError, match=cause):
        read_inputs(write("graph.csv", text))


def test_python_objects_that_are_not_edges():
    for graph in nx.to_pandas_adjacency(nx.path_graph(4)), [[0, 1, 2, 3], [1, 2, 3, 0]]:
        with pytest.raises(ValueError, match="one edge a row"):
            read_inputs(graph)
    with pytest.raises(TypeError, match="a pair of vertices"):
        read_inputs(["ab", "bc"])


def test_a_title_above_hashtags(write):
    assert edges_of(write("g.csv", "My tags\n#a,#b\n#b,#c\n")) == {("#a", "#b"), ("#b", "#c")}


def test_ids_that_are_nearly_alike_are_reported(caplog):
    assert edges_of([("bo", "cy"), ("cy", "Bo.")]) == {("bo", "cy"), ("Bo.", "cy")}
    assert "different items: 'Bo.', 'bo'" in caplog.text


def test_ratings_are_edges(write):
    path = write("graph.csv", "1,film,4\n2,film,5\n2,book,5\n")
    assert edges_of(path) == {("1", "film"), ("2", "film"), ("2", "book")}


def test_the_header_that_pandas_makes_up(write):
    assert edges_of(write("graph.csv", "0,1\nann,bo\n")) == {("ann", "bo")}
    assert edges_of(write("graph.csv", "0,1\n2,3\n")) == {("0", "1"), ("2", "3")}


def test_named_columns(write):
    path = write("graph.csv", "id,user_a,user_b\n1,x,y\n")
    assert edges_of(path, columns={"source": "User A", "target": "user_b"}) == {("x", "y")}
    with pytest.raises(ValueError, match="no column 'user_c', only 'id', 'user_a'"):
        read_inputs(path, columns={"source": "user_a", "target": "user_c"})
    with pytest.raises(ValueError, match="no role 'from'"):
        read_inputs(path, columns={"from": "user_a"})


@pytest.mark.parametrize(
    ("name", "save"),
    [("g.graphml", nx.write_graphml), ("g.gml.gz", nx.write_gml), ("g.NET", nx.write_pajek)],
)
def test_graph_formats_keep_names_and_lone_vertices(tmp_path, name, save):
    graph = nx.Graph(PATH)
    graph.add_node("lone one")
    save(graph, tmp_path / name)
    assert edges_of(tmp_path / name) == PATH
    assert "lone one" in read_inputs(tmp_path / name).graph.names


def test_gml_with_repeated_edges_and_no_labels(write):
    edge = "edge [ source 1 target 2 ]"
    path = write("g.gml", f'Creator "x"\ngraph\n[ node [ id 1 ] node [ id 2 ] {edge} {edge} ]')
    assert edges_of(path) == {("1", "2")}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("g.graphml", "<graphml>", "as GraphML"),
        ("g.gml", "graph [ node [", "as GML"),
        ("g.net", "*Vertices 3\n1 a\n", "as Pajek"),
        ("g.net", "*Vertices 2\n1 a\n2 a\n*Edges\n1 2\n", "a name of its own"),
        ("g.net", "*Vertices 2\n*Edges\n1 3\n", "counts every vertex"),
        ("g.json", '{"a": [1, 2]}', "save it as CSV"),
    ],
)
def test_broken_graph_files(write, name, text, cause):
    with pytest.raises(ValueError, match=cause):
        read_inputs(write(name, text))


def test_python_values_are_kept():
    assert edges_of(nx.grid_2d_graph(1, 2)) == {((0, 0), (0, 1))}
    assert edges_of(pd.DataFrame({"w": [0.5], "to": [10], "from": [9]})) == {(9, 10)}
    assert edges_of(nx.path_graph(2).edges) == edges_of([(0, 1, 0.5)]) == {(0, 1)}
    assert read_inputs([(10, 9), (9, 100)]).graph.names == [9, 10, 100]
    with pytest.raises(ValueError, match="all spelt '1'"):
        read_inputs(nx.Graph([(1, "1")]))
