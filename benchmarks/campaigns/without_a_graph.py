"""Campaigns on raw texts and on images, beside scikit-learn's usual recipes."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.neighbors import kneighbors_graph
from sklearn.semi_supervised import LabelSpreading

from graphoba_env.io.text_features import text_features

from ..page import Output
from .simulation import Task, accuracy, mean_and_error, rare_spam, rounds, same_items, task

ROUND, BUDGET, SHOWN = 25, 300, (100, 300)

Score = Callable[[np.ndarray, np.ndarray], float]
Learner = Callable[[np.ndarray, np.ndarray], np.ndarray]  # items and labels in, (N, K seen) out


def _regressions(features: np.ndarray | sparse.csr_array) -> Iterator[Learner]:
    def learn(items: np.ndarray, labels: np.ndarray, c: float, weights: str | None) -> np.ndarray:
        solver = "liblinear" if sparse.issparse(features) else "lbfgs"
        fit = LogisticRegression(C=c, class_weight=weights, solver=solver)
        return fit.fit(features[items], labels).predict_proba(features)

    for c, weights in product((0.1, 1, 10), (None, "balanced")):
        yield partial(learn, c=c, weights=weights)


def _spreadings(features: np.ndarray | sparse.csr_array) -> Iterator[Learner]:
    def learn(items: np.ndarray, labels: np.ndarray, graph: object, alpha: float) -> np.ndarray:
        known = np.full(features.shape[0], -1)
        known[items] = labels
        fit = LabelSpreading(kernel=lambda *_: graph, alpha=alpha, max_iter=60)
        return fit.fit(np.zeros((len(known), 1)), known).label_distributions_

    for k in 7, 20:
        nearest = kneighbors_graph(features, k, metric="cosine")
        for alpha in 0.8, 0.95, 0.99:
            yield partial(learn, graph=(nearest + nearest.T) / 2, alpha=alpha)


def _peer_curve(job: Task, learn: Learner, by_margin: bool, score: Score, seed: int) -> list[float]:
    """Start with a random round, then go by the smallest margin or at random."""
    rng, n = np.random.default_rng(seed), len(job.truth)
    items, labels, margins, curve = np.empty(0, int), np.empty(0, int), np.zeros(n), []
    while len(items) < BUDGET:
        margins[items] = np.inf
        picks = np.lexsort((rng.random(n), margins))[:ROUND]
        items, labels = np.append(items, picks), np.append(labels, job.answers(picks, rng))
        seen, predictions = np.unique(labels), np.full(n, labels[0])
        if len(seen) > 1 and (by_margin or len(items) in SHOWN):
            chances = learn(items, labels)
            predictions = seen[chances.argmax(axis=1)]
            margins = by_margin * np.diff(np.sort(chances)[:, -2:])[:, 0]
        curve += [score(job.truth, predictions)] * (len(items) in SHOWN)
    return curve


def _best_cells(curves: list[list[list[float]]]) -> list[np.ndarray]:
    """Return, for each budget shown, the seeds' scores under the setting that did best there."""
    return [at[at.mean(axis=1).argmax()] for at in np.transpose(curves, (2, 0, 1))]


def _our_curves(job: Task, size: int, score: Score, seeds: int, aim: int | None) -> np.ndarray:
    """Return (rounds of 25, seeds) scores."""
    curves = [
        [
            score(job.truth, campaign.infer().label.to_numpy(int))
            for labels, campaign in rounds(job, size, BUDGET, seed, aim=aim)
            if len(labels) and len(labels) % ROUND == 0
        ]
        for seed in range(seeds)
    ]
    return np.transpose(curves)


def _rows(job: Task, score: Score, aim: int | None, seeds: int, single_seeds: int) -> Output:
    texts = job.inputs.get("texts")
    features = job.inputs["features"] / 16 if texts is None else text_features(texts)
    with warnings.catch_warnings(action="ignore"):
        peers = {
            name: _best_cells(
                [
                    [_peer_curve(job, learn, by_margin, score, seed) for seed in range(seeds)]
                    for learn, by_margin in product(learners(features), rules)
                ]
            )
            for name, learners, rules in [
                ("Logistic regression, uncertainty sampling", _regressions, [True]),
                ("Label spreading", _spreadings, [True, False]),
            ]
        }
    goal = max(cells[-1].mean() for cells in peers.values())
    for name, cells in peers.items():
        yield name, *map(mean_and_error, cells), ""
    ours = {"`suggest`": (ROUND, None)}
    ours |= {"`suggest --aim spam`": (ROUND, aim)} if aim else {}
    ours |= {"`suggest`, single picks": (1, None)} if single_seeds else {}
    with same_items():
        for name, (size, aimed_at) in ours.items():
            curves = _our_curves(job, size, score, seeds if size > 1 else single_seeds, aimed_at)
            behind = np.flatnonzero(curves.mean(axis=1) < goal).max(initial=-1)
            from_then = f"{ROUND * (behind + 2)}" if behind + 1 < len(curves) else "never"
            yield name, *(mean_and_error(curves[n // ROUND - 1]) for n in SHOWN), from_then


def rows(seeds: int = 12, single_seeds: int = 4) -> Output:
    """Accuracy or F1 at 100 and 300 labels. Each peer's cell is its best setting, in hindsight."""
    for title, job, score, aim in [
        ("SMS with 3% spam, F1", rare_spam(), f1_score, 1),
        ("Digits, accuracy", task("digits"), accuracy, None),
    ]:
        yield ""  # ends the table before
        yield title, *(f"{n} labels" for n in SHOWN), "Labels to pass the best peer's 300"
        yield from _rows(job, score, aim, seeds, single_seeds)
