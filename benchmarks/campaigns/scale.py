"""Time and memory of a round on many short texts. Each row is a process of its own."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from graphoba_env.problems.datasets import load

from ..page import Output
from ..suggest_scale import measure

PEER = """
import sys, pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
texts, labels = map(pd.read_csv, sys.argv[1:])
rows = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), min_df=2).fit_transform(texts.text)
abs(LogisticRegression().fit(rows[labels.vertex], labels.label).decision_function(rows)).argsort()
"""


def write_files(folder: Path, n: int) -> tuple[str, str]:
    """Write texts that each join halves of two SMS of one class, and 500 noisy labels."""
    data, rng = load("sms"), np.random.default_rng(0)
    words = [text.split() for text in data.texts]
    first = rng.integers(len(words), size=n)
    spam = data.truth[first]
    second = np.choose(spam, [rng.choice(np.flatnonzero(data.truth == k), n) for k in (0, 1)])
    texts = [
        " ".join(words[a][: len(words[a]) // 2] + words[b][len(words[b]) // 2 :])
        for a, b in zip(first, second, strict=True)
    ]
    pd.DataFrame({"vertex": range(n), "text": texts}).to_csv(folder / "texts.csv", index=False)
    labels = np.array(["ham", "spam"])[spam[:500] ^ (rng.random(500) < 0.15)]
    pd.DataFrame({"vertex": range(500), "label": labels}).to_csv(folder / "labels.csv", index=False)
    return str(folder / "texts.csv"), str(folder / "labels.csv")


def times(n_texts: int = 100_000) -> Output:
    """A round from the command line, reading and text features included."""

    def command(name: str, texts: str, labels: str, *options: str) -> tuple[float, float, float]:
        return measure("-m", "graphoba_env", name, "--texts", texts, "--labels", labels, *options)

    with TemporaryDirectory() as folder:
        command("suggest", *write_files(Path(folder), 7000))  # compiles the kernels
        files = write_files(Path(folder), n_texts)
        rows = {
            "scikit-learn: TF-IDF, logistic regression, margins": measure("-c", PEER, *files),
            "`graphoba suggest`": command("suggest", *files),
            "`graphoba infer --report`": command("infer", *files, "--report", f"{folder}/r.html"),
        }
    peer = next(iter(rows.values()))
    yield f"{n_texts:,} texts", "Wall seconds", "CPU seconds", "Peak GB", "CPU over the peer's"
    for name, (wall, cpu, peak) in rows.items():
        yield name, f"{wall:.1f}", f"{cpu:.1f}", f"{peak:.2f}", f"{cpu / peer[1]:.2f}"
