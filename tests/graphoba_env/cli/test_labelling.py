"""`graphoba suggest` and `graphoba infer`, used in turn."""

import csv
import io
from itertools import pairwise
from pathlib import Path

import pandas as pd
import pytest
from messages import messages
from typer.testing import CliRunner

from graphoba_env.cli.app import build_app

NAMES = ["007", "7", "NA", "=1+1", "Lee, Zoë", "$x_1$"]


def run(command):
    return CliRunner().invoke(build_app(), command)


def rows(text):
    return list(csv.reader(io.StringIO(text)))


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with open("edges.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(pairwise(NAMES))
    Path("labels.csv").write_text("url,who,says\n007,=ann,@spam\nNA,bo,ham\n")


COLUMNS = "--vertex-column url --label-column says --worker-column who"


def test_suggestions_are_filled_in_and_read_back():
    result = run("suggest edges.csv --batch 6 --out next.csv")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "Expected gain from these 6" in result.stderr
    header, *batch = rows(Path("next.csv").read_text(encoding="utf-8"))
    assert header == ["vertex", "gain"]
    assert "new column called 'label'" in run("infer edges.csv next.csv").stderr

    with open("filled.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([[*header, "label"], *([*row, "-x"] for row in batch)])
    result = run("infer edges.csv filled.csv")
    assert "Vertices: 6. Edges: 5. Labels: 6 ('-x' 6)." in result.stderr
    header, *body = rows(result.stdout)
    assert header == ["vertex", "label", "confidence", "n_labels"]
    assert {(row[0], row[1], row[3]) for row in body} == {(row[0], "'-x", "1") for row in batch}
    assert "'=1+1" in [row[0] for row in body]


def test_named_columns_workers_and_pictures():
    result = run(f"infer edges.csv labels.csv {COLUMNS} --workers-out w.csv --picture a.png")
    assert "Expected accuracy" in result.stderr
    assert [row[0] for row in rows(Path("w.csv").read_text())] == ["worker", "'=ann", "bo"]
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
    run(f"suggest edges.csv labels.csv {COLUMNS} --picture b.svg")
    drawn = Path("b.svg").read_text(encoding="utf-8")
    assert [text for text in ["suggested", *NAMES] if f"<!-- {text} -->" not in drawn] == []


@pytest.mark.parametrize(
    "labels",
    ["Vertex;Label\n007;spam\n", "task,worker,label\n7,bo,ham\n", "vertex,gain,label\n7,2,ham\n"],
)
def test_labels_are_not_taken_for_the_graph(labels):
    Path("labels.csv").write_text(labels)
    assert "has the columns of labels" in run("suggest labels.csv").stderr


@pytest.mark.parametrize("text", ["vertex,gain\na,2\nb,0\n", "name,x,y\na,0.5,1.5\nb,0.2,2.5\n"])
def test_a_round_or_features_are_not_taken_for_the_graph(text):
    Path("table.csv").write_text(text)
    assert "second column holds amounts" in run("suggest table.csv").stderr


def test_edges_may_have_a_label():
    Path("edges.csv").write_text("node,neighbour,label\n1,2,likes\n2,3,likes\n")
    assert "Vertices: 3. Edges: 2." in run("suggest edges.csv").stderr


def test_predictions_are_not_taken_for_answers():
    run(f"infer edges.csv labels.csv {COLUMNS} --out classes.csv")
    assert "holds the predictions of infer" in run("suggest edges.csv classes.csv").stderr
    assert "Labels: 6" in run("infer edges.csv classes.csv --label-column label").stderr


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("suggest edges.csv --out labels.csv", "add --overwrite"),
        ("suggest edges.csv --out new.xls", "call it new.csv"),
        ("suggest edges.csv --out new.graphml", "call it new.csv"),
        ("infer edges.csv labels.csv --out labels.csv --overwrite", "already an input"),
        ("infer edges.csv labels.csv --out new.csv --label-column says", "no column 'vertex'"),
        ("suggest edges.csv --out new.csv --picture a.bmp", ".png, .svg, .pdf"),
        (f"infer edges.csv labels.csv {COLUMNS} --classes a,ham --out new.csv", "not among"),
        ("infer edges.csv --out new.csv", "infer needs labels"),
        ("infer edges.csv labels.csv --report new.txt", "ends in .html"),
        ("suggest edges.csv --pending labels.csv --out labels.csv --overwrite", "already an input"),
        ("suggest edges.csv --gold labels.csv --gold edges.csv", "takes one file"),
        ("infer edges.csv none.csv", "none.csv does not exist"),
    ],
)
def test_a_refusal_touches_no_file(command, cause):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run(command)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_reading_options_are_heeded():
    Path("labels.csv").write_text("vertex;label\n007;café\n7;thé\nNA;rien\n", "cp1252")
    for command in "infer", "suggest":
        result = run(f"{command} edges.csv labels.csv --encoding cp1252 --no-answer rien")
        assert "Labels: 2 ('café' 1, 'thé' 1)." in result.stderr


def test_a_campaign_on_texts_with_files_as_its_only_state():
    items = messages(200)
    items[["text"]].to_csv("texts.csv")
    Path("prices.csv").write_text("annotator,price\nann,0.5\nbo,0.5\n")

    def filled(name, n_rows):
        table = pd.read_csv(name)
        table["label"] = pd.Series(items.kind[table.vertex[:n_rows]].array)
        table.to_csv(name, index=False)
        return table

    hire = "suggest --texts texts.csv --aim spam --annotators prices.csv --money 8"
    assert "Cost: 8. Items for each annotator: 'ann' 8, 'bo' 8" in run(f"{hire} --out 1.csv").stderr
    first = filled("1.csv", 12)
    assert "Still out: 4." in run(f"{hire} --labels 1.csv --pending 1.csv --out 2.csv").stderr
    second = filled("2.csv", 16)
    assert not set(second.vertex) & set(first.vertex[12:])
    pd.concat([first, second]).to_csv("both.csv", index=False)

    have = "--texts texts.csv --labels 1.csv --labels 2.csv"
    assert run(f"infer {have}").stdout == run("infer --texts texts.csv --labels both.csv").stdout
    assert "already has every answer of" in run(f"infer {have} --labels both.csv").stderr
    run(f"suggest {have} --audit --batch 40 --out audit.csv")
    filled("audit.csv", 40)
    outputs = "--suspects-out s.csv --workers-out w.xlsx --sizes-out z.csv --report r.html"
    result = run(f"infer {have} --audit audit.csv --forecast 20 --probabilities {outputs}")
    for said in "90% interval", "of 40 right", "Class sizes: 'ham'", "With 20 more labels":
        assert said in result.stderr
    assert (pd.read_csv(io.StringIO(result.stdout)).label == items.kind.array).mean() > 0.9
    assert pd.read_excel("w.xlsx", engine="calamine").n_answers.sum() == 28
    assert len(pd.read_csv("s.csv")) == 28
    assert pd.read_csv("z.csv")["size"].sum() == pytest.approx(200)
    assert "of 40 right" in Path("r.html").read_text("utf-8")
