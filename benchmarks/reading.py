"""The time to read large inputs, and how well each kind of text features serves a classifier."""

import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

from graphoba_env.io.readers import read_inputs
from graphoba_env.io.text_features import RECOMMENDED_MODEL, text_features
from graphoba_env.problems.datasets.download import read

from .page import Output

MODELS = [
    RECOMMENDED_MODEL,
    "sentence-transformers/all-MiniLM-L6-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
]


def _sms() -> tuple[list[str], np.ndarray]:
    rows = [line.split("\t") for line in read("sms/sms.tsv").decode().splitlines()]
    return [text for _, text in rows], np.array([kind == "spam" for kind, _ in rows])


def _row(
    name: str, ours: Callable[[], object], peer_name: str, peer: Callable[[], object]
) -> tuple:
    seconds = []
    for job in ours, peer:
        start = time.process_time()
        job()
        seconds.append(time.process_time() - start)
    return (
        name,
        f"{seconds[0]:.2f}",
        peer_name,
        f"{seconds[1]:.2f}",
        f"{seconds[0] / seconds[1]:.2f}",
    )


def times(n_texts: int = 100_000) -> Output:
    """CPU time beside the library call that a user would make instead."""
    rng = np.random.default_rng(0)
    yield "Input", "CPU seconds", "Peer", "Peer's seconds", "Ratio"
    with TemporaryDirectory() as folder:
        table, array = Path(folder, "features.csv"), Path(folder, "features.npy")
        for kind, values in {
            "counts": rng.poisson(0.05, (500, 20_000)),
            "decimals": rng.normal(size=(500, 20_000)).round(4),
        }.items():
            rows = [["vertex", *(f"w{at}" for at in range(20_000))]]
            rows += [[f"item-{at}", *row] for at, row in enumerate(values.tolist())]
            table.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
            del rows
            name = f"CSV of 500 × 20,000 {kind}"
            yield _row(
                name, lambda: read_inputs(features=table), "`read_csv`", lambda: pd.read_csv(table)
            )
        np.save(array, rng.random((100_000, 768), np.float32))
        name = "`.npy` of 100,000 × 768"
        yield _row(name, lambda: read_inputs(features=array), "`np.load`", lambda: np.load(array))

    words = [text.split() for text in _sms()[0]]
    texts = [
        " ".join(words[a][: len(words[a]) // 2] + words[b][len(words[b]) // 2 :])
        for a, b in rng.integers(len(words), size=(n_texts, 2))
    ]
    peer = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), min_df=2, dtype=np.float32)
    name = f"TF-IDF of {n_texts:,} spliced SMS"
    yield _row(
        name,
        lambda: text_features(texts),
        "`TfidfVectorizer`, characters only",
        lambda: peer.fit_transform(texts),
    )


def text_quality(n_texts: int = 1000, draws: int = 20) -> Output:
    """Average precision of logistic regression on a few random labels. Needs `embeddings`."""
    texts, spam = (part[:n_texts] for part in _sms())
    features = {
        "TF-IDF of words (scikit-learn)": TfidfVectorizer(sublinear_tf=True).fit_transform(texts),
        "TF-IDF of words and characters (the default)": text_features(texts),
    }
    features |= {f"`{model}`": text_features(texts, model) for model in MODELS}
    yield "Features", "20 labels", "100 labels"
    for name, matrix in features.items():
        means = []
        for n_labels in 20, 100:
            rng, scores = np.random.default_rng(0), list[float]()
            while len(scores) < draws:
                train, test = np.split(rng.permutation(len(spam)), [n_labels])
                if spam[train].any():
                    fit = LogisticRegression(C=10, solver="liblinear").fit(
                        matrix[train], spam[train]
                    )
                    scores.append(
                        average_precision_score(spam[test], fit.decision_function(matrix[test]))
                    )
            means.append(f"{np.mean(scores):.3f}")
        yield name, *means
