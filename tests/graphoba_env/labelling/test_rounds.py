import networkx as nx
import pandas as pd
import pytest
from messages import answers, messages

from graphoba_env import Campaign, Selection, infer, suggest

CAVES = nx.caveman_graph(6, 10)
ITEMS = messages(120)
CROWD = answers(ITEMS.kind[:60], {"good": 0.97, "fine": 0.9, "coin": 0.5})


def test_a_batch_allows_for_what_is_out():
    assert sorted(suggest(CAVES, batch=3, pending=[0, 10, 20]).vertex // 10) == [3, 4, 5]
    assert 0 in suggest(CAVES, batch=6, exclude=[0, 10, 20]).vertex.to_numpy() // 10


def test_nothing_excluded_pending_or_gold_is_sent():
    known = {"gold": {0: "a", 1: "b"}, "exclude": range(2, 50)}
    table = suggest(CAVES, {50: "a"}, 99, pending=[50, 51], **known)
    assert sorted(table.vertex) == list(range(52, 60))
    assert table.attrs["n_pending"] == 1
    assert suggest(CAVES, exclude=list(CAVES)).empty


def test_a_rounds_filled_rows_are_no_longer_out():
    first = suggest(CAVES, batch=4).assign(label=["a", "b", None, None])
    second = suggest(CAVES, first, 99, pending=first)
    assert set(CAVES) - set(second.vertex) == set(first.vertex[2:])


@pytest.mark.parametrize("name", ["label", "Category", "truth", "worker", "gain", "rejected"])
def test_a_carried_column_is_never_read_back(name):
    texts = ITEMS[["text"]].assign(**{name: 1}, sender="bo")
    batch = suggest(texts=texts, batch=4)
    assert list(batch) == ["vertex", "gain", "text", f"own_{name}", "sender"]
    assert batch.text.tolist() == ITEMS.text[batch.vertex].tolist()
    with pytest.raises(ValueError, match="has no labels"):
        infer(labels=batch, texts=texts)
    facts = infer(labels=batch.assign(label=list("aabb")), texts=texts).attrs
    assert (facts["labels_per_class"], facts["reliabilities"]) == ({"a": 2, "b": 2}, {})


def test_money_is_spent_to_the_last_answer_and_no_further():
    batch = suggest(CAVES, annotators={"ann": 0.1, "bo": 0.1, "dear": 0.25}, money=0.6)
    assert batch.annotator.tolist() == ["ann", "bo"] * 3
    assert len(suggest(CAVES, batch=2, annotators={"ann": 0.1}, money=5)) == 2


def test_skill_is_weighed_against_price():
    def hired(prices, **limits):
        campaign = Campaign(
            labels=CROWD, texts=ITEMS.text, annotators=prices, exclude=ITEMS.index[:60]
        )
        return set(campaign.suggest(**limits).annotator)

    assert hired({"good": 2, "coin": 1}, money=10) == {"good"}
    assert hired({"good": 10, "fine": 1}, money=10) == {"fine"}
    assert hired({"good": 10, "fine": 1}, money=20, batch=2) == {"good"}
    assert hired({"coin": 1, "newcomer": 1}, money=5) == {"newcomer"}


def test_nobody_is_asked_about_an_item_twice():
    batch = suggest(None, CROWD, 99, texts=ITEMS.text, annotators={"good": 1, "newcomer": 50})
    again = batch.vertex.isin(CROWD.task)
    assert again.any()
    assert (batch.annotator == again.map({True: "newcomer", False: "good"})).all()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"money": 5}, "money needs prices"),
        ({"money": 1, "annotators": {"ann": 2}}, "buys nothing"),
        ({"money": float("nan"), "annotators": {"ann": 2}}, "money must"),
        ({"audit": True, "annotators": {"ann": 2}}, "takes no annotators"),
        ({"text_model": "some-model"}, "needs texts"),
        ({"aim": "c", "classes": ["a", "b"]}, "not among the classes"),
    ],
)
def test_options_that_do_not_fit_are_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        suggest(CAVES, **options)


def test_an_aimed_round_asks_again_about_answers_that_name_the_class():
    labels = dict.fromkeys(range(0, 60, 4), "ham") | {1: "spam"}
    assert suggest(CAVES, labels, 1, aim="spam").vertex.tolist() == [1]
    assert 1 not in suggest(CAVES, labels, 8, aim="spam", pending=[1]).vertex.tolist()


def test_aimed_picks_find_more_of_a_rare_class():
    items = messages(600, spam=0.04)
    labels = pd.concat([items.kind[:40], items.kind[items.kind == "spam"][-2:]])
    plain, aimed = (suggest(None, labels, 12, texts=items.text, aim=t) for t in (None, "SPAM"))
    assert (items.kind[aimed.vertex] == "spam").sum() > (items.kind[plain.vertex] == "spam").sum()


def test_an_aimed_round_makes_the_spot_checks_that_are_due(monkeypatch):
    labels, due = {0: "spam", 10: "ham"}, [1]
    monkeypatch.setattr(Selection, "_spot_check", lambda self, factors: due.pop() if due else None)
    assert suggest(CAVES, labels, 1, aim="spam").vertex.tolist() == [1]
    assert not due
