import csv
import io

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from graphoba_env.io.readers import read_inputs
from graphoba_env.io.writing import write_csv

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
    graph, answers = read_inputs([(name, name) for name in labels], path)
    pairs = zip(answers.items, answers.labels, strict=True)
    assert {graph.names[item]: answers.classes[label] for item, label in pairs} == labels
