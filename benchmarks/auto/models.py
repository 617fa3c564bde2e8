"""Models as annotators: GPT's answers on Cora, and classifiers beside a few people."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from graphoba_env.problems.datasets import load

from ..campaigns.simulation import Task, same_items, task
from ..page import Output
from .scoring import Outcome, as_labels, mean_of, outcome, three

GOLD = 10, 20, 50, 100


def gpt(seeds: int = 5) -> Output:
    cora, answers = task("coragpt"), load("coragpt").answers
    said = pd.Series(answers[:, 2], answers[:, 0])
    yield "GPT's answers", "Accuracy", "Claimed"
    yield "as they are", three(np.mean(said == cora.truth[said.index])), ""
    with same_items():
        chosen = cora.campaign(None).suggest(140).vertex.to_numpy(int)
        for name, given in {
            "140, chosen by `suggest`": {"labels": said[chosen]},
            "500 at random": {"labels": said.sample(500, random_state=0)},
            "all, as labels": {"labels": said},
            "all, as `predictions`": {"labels": None, "predictions": said},
            "the true classes of all, as labels": {"labels": pd.Series(cora.truth)},
        }.items():
            found = outcome(cora.campaign(**given).infer(), cora.truth)
            yield name, three(found.accuracy), found.claim
        yield ""
        yield "Gold labels, in rounds of 10", *GOLD, "Claimed at 100"
        for name, given in {
            "alone": {"labels": None},
            "with all of GPT's answers": {"labels": said},
        }.items():
            runs = [_buy_gold(cora, given, seed) for seed in range(seeds)]
            found = {n: mean_of([run[n] for run in runs]) for n in GOLD}
            yield name, *(three(found[n].accuracy) for n in GOLD), found[GOLD[-1]].claim


def _buy_gold(cora: Task, given: dict[str, object], seed: int) -> dict[int, Outcome]:
    """`suggest` is deterministic, so each run rules out another tenth of the items."""
    excluded = np.random.default_rng(seed).random(len(cora.truth)) < 0.1
    cora = cora._replace(inputs=cora.inputs | {"exclude": excluded})
    gold, found, campaign = [], {}, cora.campaign(**given)
    while len(gold) < GOLD[-1]:
        gold += campaign.suggest(10).vertex.tolist()
        campaign = cora.campaign(**given, gold=pd.Series(cora.truth)[gold])
        found[len(gold)] = outcome(campaign.infer(), cora.truth)
    return found


def classifiers(seeds: int = 3) -> Output:
    yield "Set", "People alone", "Weak classifier", "Both", "Claimed", "People and the good one"
    for name in "digits", "cora", "citeseer":
        items, rows, weak_accuracy = task(name), [], []
        with same_items():
            for seed in range(1000, 1000 + seeds):
                rng, everything = np.random.default_rng(seed), np.flatnonzero(items.truth >= 0)
                asked = rng.choice(everything, 100, replace=False)
                people = np.c_[asked, rng.integers(1, 4, 100), items.answers(asked, rng)]
                weak = _weak_classifier(items, rng)[everything]
                weak_accuracy.append(np.mean(weak == items.truth[everything]))
                logs = [people] + [
                    np.r_[people, np.c_[everything, 0 * everything, said]]
                    for said in (weak, items.answers(everything, rng))
                ]
                tables = [items.campaign(as_labels(log)).infer() for log in logs]
                rows.append([outcome(table, items.truth) for table in tables])
        alone, both, good = (mean_of(list(column)) for column in zip(*rows, strict=True))
        accuracies = alone.accuracy, np.mean(weak_accuracy), both.accuracy
        yield name, *map(three, accuracies), both.claim, three(good.accuracy)


def _weak_classifier(items: Task, rng: np.random.Generator) -> np.ndarray:
    """Logistic regression on five items a class and a third of the features."""
    features = sparse.csr_array(items.inputs["features"])
    features = features[:, rng.random(features.shape[1]) < 1 / 3]
    seen = np.r_[*(rng.choice(np.flatnonzero(items.truth == k), 5) for k in range(items.n_classes))]
    model = LogisticRegression(C=10, max_iter=1000).fit(features[seen], items.truth[seen])
    return model.predict(features)
