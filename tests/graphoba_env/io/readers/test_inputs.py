"""Texts, gold, predictions, lists of items and prices."""

import numpy as np
import pandas as pd
import pytest

from graphoba_env.io.readers import read_inputs

GRAPH = [("a", "b"), ("b", "c")]
TEXTS = ['"Win" a prize, reply now', "# 1 fan; really, I am", "See you at noon"]


def test_texts_without_ids_are_numbered(write):
    frame = pd.DataFrame({"Message": TEXTS})
    sources = [
        TEXTS,
        np.array(TEXTS),
        pd.Series(TEXTS),
        frame,
        write("one.csv", frame.to_csv(index=False)),
        write("lines.txt", "\n".join(TEXTS)),
        write("unquoted.tsv", "".join(f"ham\t{text}\n" for text in TEXTS)),
        write("t.jsonl", frame.to_json(orient="records", lines=True)),
    ]
    for source in sources:
        inputs = read_inputs(texts=source)
        assert (inputs.graph.names, inputs.texts) == ([0, 1, 2], TEXTS)


def test_texts_keep_their_own_columns(write):
    frame = pd.DataFrame({"zip": ["007", "010"], "blurb": TEXTS[:2], "id": ["c", "a"]})
    for source in frame, frame.set_index("id"), write("t.csv", frame.to_csv(sep=";")):
        inputs = read_inputs(GRAPH, texts=source)
        assert inputs.texts == [TEXTS[1], "", TEXTS[0]]
        assert list(inputs.table) == ["zip", "blurb"]
        assert inputs.table["zip"].fillna("").tolist() == ["010", "", "007"]


def test_two_columns_of_texts():
    frame = pd.DataFrame({"question": TEXTS, "reply": TEXTS[::-1]})
    with pytest.raises(ValueError, match=r"in 'question' or in 'reply'.*--text-column"):
        read_inputs(texts=frame)
    assert read_inputs(texts=frame, columns={"text": "reply"}).texts == TEXTS[::-1]


def test_one_table_of_texts_and_labels_without_ids(write):
    path = write("t.csv", "text,label\nLunch at noon,\nWin a prize,spam\n")
    with pytest.raises(ValueError, match="`index` numbers the rows"):
        read_inputs(labels=path, texts=path)
    inputs = read_inputs(labels=path, texts=path, columns={"vertex": "index"})
    assert (inputs.answers.items.tolist(), inputs.graph.names) == ([1], [0, 1])


def test_a_matrix_follows_the_order_of_the_texts():
    matrix = np.array([[1.0], [2], [3]])
    inputs = read_inputs(features=matrix, texts=pd.Series(TEXTS, ["c", "a", "b"]))
    assert inputs.features.tolist() == [[2], [3], [1]]
    with pytest.raises(ValueError, match="nothing says which"):
        read_inputs(features=matrix, texts=pd.Series(TEXTS, [2, 0, 1]))


def test_classes_are_numbered_in_common(write):
    gold = write("gold.csv", "vertex,truth\nc,Spam\nb,eggs\nc,spam\n")
    inputs = read_inputs(GRAPH, {"a": "spam"}, gold=gold, predictions={"b": "ham", "a": "spam"})
    assert inputs.classes == ["eggs", "ham", "spam"]
    assert inputs.answers.labels.tolist() == [2]
    assert (inputs.gold.items.tolist(), inputs.gold.labels.tolist()) == ([1, 2], [0, 2])
    assert inputs.predictions.items.tolist() == [0, 1]
    assert inputs.predictions.probabilities.tolist() == [[0, 0, 1], [0, 1, 0]]


def test_probabilities_by_name(write):
    frame = pd.DataFrame({"spam": [0.75, 0], "ham": [0.25, 1]}, ["c", "a"])
    sources = [
        frame,
        frame.to_dict("index"),
        write("1.csv", frame.to_csv()),
        write(
            "2.csv", "id,label,confidence,p_spam,p_ham\nc,spam,.75,.75,.25\na,ham,1,0,1\nb,,,,\n"
        ),
        write("3.csv", "item,note,Spam,Ham\nc,hm,.75,.25\na,,0,1\n"),
        {"c": [0.25, 0.75], "a": [1, 0]},
    ]
    for source in sources:
        predictions = read_inputs(GRAPH, {"a": "ham", "b": "spam"}, predictions=source).predictions
        assert predictions.items.tolist() == [0, 2]
        assert predictions.probabilities.tolist() == [[1, 0], [0.25, 0.75]]


def test_bare_predictions_follow_scikit_learns_order():
    chances = np.array([[0.25, 0.75], [1, 0]])
    inputs = read_inputs(labels={0: "ham", 1: "Spam"}, predictions=chances)
    assert inputs.classes == ["ham", "Spam"]
    assert inputs.predictions.probabilities.tolist() == chances[:, ::-1].tolist()
    assert read_inputs(predictions=chances).classes == [0, 1]
    assert read_inputs(predictions=np.array([5, 3])).predictions.probabilities[0].tolist() == [0, 1]
    with pytest.raises(ValueError, match="2 columns have no names"):
        read_inputs(labels={0: "ham"}, predictions=chances)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"gold": [("a", "x"), ("a", "y")]}, "more than one class for 'a'"),
        ({"predictions": {"a": 0, "b": 1}}, "name different classes"),
        ({"predictions": {"a": 0.25, "b": 0.5}}, "probabilities for each class"),
        ({"predictions": {"a": {"x": 2.5, "y": -1.5}}}, "not probabilities"),
        ({"predictions": {"a": {"x": 0.5, "y": 0.25}}}, "not probabilities"),
        ({"predictions": np.eye(2)}, "nothing says which"),
        ({"exclude": ["A"]}, "'A' is not in the graph, but 'a' is"),
        ({"pending": [0, 1]}, "2 of 2 ids are not in the graph"),
        ({"annotators": {"ann": 0}}, "above 0"),
        ({"annotators": [("ann", 1), ("ann", 2)]}, "more than one price for 'ann'"),
        ({"annotators": {"ann": 1, "Total": 1}}, "delete that row"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(ValueError, match=cause):
        read_inputs(GRAPH, {"a": "x", "b": "y"}, **options)


def test_lists_of_items(write):
    graph = [("=a", "Lee, Ann"), ("Lee, Ann", "Zo Wu")]
    names = ["Zo Wu", "=a"]
    sources = [
        names,
        set(names),
        pd.Series(names),
        pd.DataFrame({"vertex": names, "gain": 1}),
        pd.Series([True, False, True], ["=a", "Lee, Ann", "Zo Wu"]),
        write("list.txt", "Zo Wu\n\n=a\nZo Wu\n"),
        write("no-extension", "Zo Wu\n=a\n"),
        write("fenced.csv", "```csv\nvertex,gain\nZo Wu,0.5\n=a,0.25\n```\n"),
        write("round.csv", "vertex,gain\nZo Wu,0.5\n'=a,0.25\n"),
    ]
    for source in sources:
        inputs = read_inputs(graph, exclude=source, pending=source)
        assert inputs.exclude.tolist() == inputs.pending.tolist() == [0, 2]
    assert read_inputs(graph, exclude=write("one.txt", "Lee, Ann\n")).exclude.tolist() == [1]
    half_done = write("half.csv", "vertex,gain,label\nZo Wu,0.5,x\n'=a,0.25,\n")
    inputs = read_inputs(graph, exclude=half_done, pending=half_done)
    assert (inputs.exclude.tolist(), inputs.pending.tolist()) == ([0, 2], [0])


def test_prices_go_by_the_names_in_the_labels(write):
    labels = pd.DataFrame({"task": ["a"], "worker": [7], "label": ["x"]})
    prices = {"7": 0.5, "expert": 20}
    sources = [
        prices,
        pd.Series(prices),
        pd.Series(prices).to_frame("price"),
        write("a.csv", "Price (EUR),note,Annotator\n0.5,,7\n20,slow,expert\n"),
        write("b.csv", "name,cost\n7,0.5\nexpert,20\n"),
    ]
    for source in sources:
        assert read_inputs(GRAPH, labels, annotators=source).prices == {7: 0.5, "expert": 20}


@pytest.mark.parametrize(
    ("labels", "classes", "reported"),
    [
        ({"a": "ham", "b": "spam"}, None, True),
        ({"a": "ham", "b": "spam"}, ["ham", "spam", "spma"], False),
        ({"a": "ham", "b": "spma"}, None, False),
        (None, None, False),
    ],
)
def test_a_class_that_only_predictions_give_is_reported(labels, classes, reported, caplog):
    read_inputs(GRAPH, labels, classes=classes, predictions={"a": "ham", "c": "spma"})
    assert ("only the predictions give the class 'spma';" in caplog.text) == reported
