"""`infer` on random noisy labels, beside the best of the usual methods."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize

from ..campaigns.simulation import Task, same_items, task
from ..page import Output
from .scoring import mean_of, outcome, three

SETS = "cora citeseer pubmed facebook actor chameleon minesweeper digits sms"
SIZES = 50, 200, 1000


def _normalised(adjacency: sparse.csr_array) -> sparse.csr_array:
    scale = sparse.diags_array(np.maximum(adjacency.sum(axis=1), 1) ** -0.5)
    return sparse.csr_array(scale @ adjacency @ scale, dtype=np.float32)


class Peers:
    """The commoner class, label spreading and logistic regression, each at several settings."""

    def __init__(self, items: Task) -> None:
        features, self.n_classes = items.inputs["features"], items.n_classes
        features = normalize(features).astype(np.float32)
        features = features.toarray() if sparse.issparse(features) else features
        self.features = {"regression": features}
        if (graph := items.inputs.get("graph")) is None:
            graph = sparse.csr_array(kneighbors_graph(items.inputs["features"], 10))
        adjacency = (graph + graph.T != 0).astype(float)
        self.step = _normalised(adjacency)
        if "graph" in items.inputs:
            step = _normalised(adjacency + sparse.eye_array(len(features)))
            self.features["smoothed regression"] = step @ (step @ features)

    def predictions(
        self, asked: np.ndarray, labels: np.ndarray
    ) -> Iterator[tuple[str, np.ndarray]]:
        n = self.step.shape[0]
        yield "commoner class", np.full(n, np.bincount(labels).argmax())
        seeds = np.zeros((n, self.n_classes))
        seeds[asked, labels] = 1
        for alpha in 0.8, 0.95, 0.99:
            spread = seeds
            for _ in range(60):
                spread = alpha * (self.step @ spread) + seeds
            yield "spreading", spread.argmax(axis=1)
        for name, features in self.features.items():
            for strength in 1, 10, 100:
                model = LogisticRegression(C=strength, max_iter=300).fit(features[asked], labels)
                yield name, model.predict(features)


def _task(name: str) -> Task:
    items = task(name)
    if "texts" not in items.inputs:
        return items
    words = TfidfVectorizer(min_df=2, sublinear_tf=True).fit_transform(items.inputs["texts"])
    return Task({"features": TruncatedSVD(100, random_state=0).fit_transform(words)}, items.truth)


def rows(seeds: int = 5, sets: str = SETS) -> Output:
    yield "Set", "Labels", "Best peer", "Its accuracy", "`infer`", "Its mean confidence"
    leads, gaps = [], []
    for name in sets.split():
        items = _task(name)
        peers, known = Peers(items), np.flatnonzero(items.truth >= 0)
        with same_items():
            for size in SIZES:
                size, ours, theirs = min(size, 2 * len(known) // 3), [], []
                for seed in range(2000, 2000 + seeds):
                    rng = np.random.default_rng(seed)
                    asked, rest = np.split(rng.permutation(known), [size])
                    labels = items.answers(asked, rng)
                    table = items.campaign(dict(zip(asked, labels, strict=True))).infer()
                    ours.append(outcome(table, items.truth, asked))
                    names, predicted = zip(*peers.predictions(asked, labels), strict=True)
                    theirs.append([np.mean((p == items.truth)[rest]) for p in predicted])
                found, best = mean_of(ours), np.mean(theirs, axis=0)
                leads.append(found.accuracy - best.max())
                gaps.append(abs(found.confidence - found.accuracy))
                cells = best.max(), found.accuracy, found.confidence
                yield name, size, names[best.argmax()], *map(three, cells)
    yield (
        f"`infer` leads by {100 * np.mean(leads):.1f} points on average, and by "
        f"{100 * min(leads):.1f} at worst. Its confidence is off by {three(np.mean(gaps))} on "
        f"average, and by {three(max(gaps))} at worst."
    )
