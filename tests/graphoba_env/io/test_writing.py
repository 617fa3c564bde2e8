import csv
import io
import zipfile

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphoba_env.io.readers import read_inputs
from graphoba_env.io.writing import write_csv, write_table

TEXTS = st.text("=+-@'\"#%,;| \t0a{}é", min_size=1, max_size=4).map(str.strip).filter(bool)


def test_formulas_become_text_and_numbers_stay():
    table = pd.DataFrame({"vertex": ["=1+1", "@a", "-1", "007", "a;=b"], "gain": -0.5})
    write_csv(table, file := io.BytesIO())
    text = file.getvalue().decode()
    cells = [row[0] for row in csv.reader(io.StringIO(text))]
    assert cells == ["vertex", "'=1+1", "'@a", "-1", "007", "a;=b"]
    assert '"a;=b",-0.5' in text


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.dictionaries(TEXTS, st.sampled_from(["=x", "'=x", "-a", "# y", "a,b"]), min_size=1))
def test_what_is_written_reads_back(tmp_path_factory, labels):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    write_csv(pd.DataFrame(labels.items(), columns=["vertex", "label"]), path)
    inputs = read_inputs([(name, name) for name in labels], path)
    graph, answers = inputs.graph, inputs.answers
    pairs = zip(answers.items, answers.labels, strict=True)
    assert {graph.names[item]: answers.classes[label] for item, label in pairs} == labels


@pytest.mark.parametrize("name", ["t.csv.gz", "t.tsv", "t.parquet", "t.xlsx", "t.json"])
def test_every_format_keeps_text_as_text(tmp_path, name):
    texts = ["=1+1", "{=A1}", "007", "https://example.org", 'a\tb;"c"\nZoë']
    ids = [2**60 + at for at in range(5)]
    write_table(pd.DataFrame({"vertex": ids, "text": texts, "gain": 0.5}), tmp_path / name)
    inputs = read_inputs(texts=tmp_path / name)
    assert (list(map(int, inputs.graph.names)), inputs.texts) == (ids, texts)


def test_a_workbook_holds_no_formula_and_cuts_no_text(tmp_path):
    write_table(pd.DataFrame({"=a": ["=1+1", "{=A1}", None]}), tmp_path / "t.xlsx")
    with zipfile.ZipFile(tmp_path / "t.xlsx") as book:
        sheet = book.read("xl/worksheets/sheet1.xml").decode()
    assert sheet.count('t="inlineStr"') == sheet.count("<c ") == 3
    with pytest.raises(ValueError, match="32,767 characters"):
        write_table(pd.DataFrame({"text": ["a" * 40_000]}), tmp_path / "t.xlsx")
