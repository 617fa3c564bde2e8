import networkx as nx
import pytest

from graphoba_env.labelling import suggest

STARS = nx.Graph([(hub, f"{hub}{leaf}") for hub in "abcd" for leaf in range(9)])


def test_a_batch_spreads_over_the_graph():
    table = suggest(nx.caveman_graph(4, 10), batch=4)
    assert list(table) == ["vertex", "gain"]
    assert sorted(table.vertex // 10) == [0, 1, 2, 3]
    assert 0 < table.gain.sum() < 40 / 2


def test_a_settled_part_is_left_alone():
    labels = {f"{hub}{leaf}": hub == "a" for hub in "abc" for leaf in range(6)}
    assert suggest(STARS, labels, batch=1).vertex[0][0] == "d"


def test_the_batch_is_at_most_every_vertex_once():
    assert sorted(suggest(STARS, batch=99).vertex) == sorted(STARS)
    with pytest.raises(ValueError, match="batch must be"):
        suggest(STARS, batch=0)


def test_the_order_of_edges_changes_nothing():
    edges = list(STARS.edges)
    assert suggest(edges, batch=9).equals(suggest(edges[::-1], batch=9))


def test_an_empty_text_is_not_sent_out():
    texts = ["red apple", "", "green apple", "  ", "fast car", "slow car"]
    assert sorted(suggest(texts=texts, batch=6).vertex) == [0, 2, 4, 5]
