"""Suspect answers and bought labels on Music, beside cleanlab. Needs `pip install cleanlab`."""

import io
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout

import numpy as np
import pandas as pd
from cleanlab import multiannotator
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import KFold
from sklearn.preprocessing import scale

from graphoba_env.problems.datasets import load

from ..page import Output
from .simulation import Task, accuracy, mean_and_error, same_items, task

CLASSIFIERS = {
    "logistic regression": LogisticRegression(C=0.3, max_iter=300),
    "extra trees": ExtraTreesClassifier(100, random_state=0),
}
FIRST, ROUND, SHOWN = 100, 50, (300, 700, 1200)

# The answers so far in; each item's class and its place in the queue out.
Method = Callable[[Task, pd.DataFrame, np.ndarray], tuple[np.ndarray, np.ndarray]]


@contextmanager
def _quietly() -> Iterator[None]:
    """Drop what cleanlab prints about annotators who share no item."""
    with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
        yield


def _recorded() -> pd.DataFrame:
    return pd.DataFrame(load("music").answers, columns=["task", "worker", "label"])


def _chances(
    job: Task, classifier: BaseEstimator, items: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """Return (N, K) probabilities: out of fold for `items`, and the folds' mean for the others."""
    features, shape = scale(job.inputs["features"]), (len(job.truth), job.n_classes)
    mean, held_out = np.zeros(shape), np.zeros(shape)
    for train, test in KFold(5, shuffle=True, random_state=0).split(items):
        fit, chances = clone(classifier).fit(features[items[train]], labels[train]), np.zeros(shape)
        chances[:, fit.classes_] = fit.predict_proba(features)
        mean, held_out[items[test]] = mean + chances / 5, chances[items[test]]
    mean[items] = held_out[items]
    return (mean + 1e-4) / (1 + 1e-4 * job.n_classes)


def _crowdlab(
    job: Task, answers: pd.DataFrame, classifier: BaseEstimator
) -> tuple[pd.DataFrame, np.ndarray, dict]:
    """Train on the majority vote, then again on CROWDLAB's consensus, as cleanlab advises."""
    wide = answers.pivot(index="task", columns="worker", values="label")
    items, labels = wide.index.to_numpy(), multiannotator.get_majority_vote_label(wide, None, False)
    if len(answers) == len(wide):  # cleanlab has no consensus of single answers
        return wide, _chances(job, classifier, items, labels), {"consensus": labels}
    for _ in range(2):
        chances = _chances(job, classifier, items, labels)
        found = multiannotator.get_label_quality_multiannotator(
            wide, chances[items], calibrate_probs=True, return_annotator_stats=False, verbose=False
        )
        labels = found["label_quality"]["consensus_label"].to_numpy(int)
    return wide, chances, found | {"consensus": labels}


def suspects() -> Output:
    """How well each ranking puts Music's wrong answers first."""
    job, answers = task("music"), _recorded()
    wrong = answers.label.to_numpy() != job.truth[answers.task]
    ours = job.campaign(answers).suspects().set_index(["vertex", "worker"]).chance_wrong
    rankings = {"`suspects`": ours[list(zip(answers.task, answers.worker, strict=True))].to_numpy()}
    for name, classifier in CLASSIFIERS.items():
        with _quietly():
            wide, _, found = _crowdlab(job, answers, classifier)
        places = wide.index.get_indexer(answers.task), wide.columns.get_indexer(answers.worker)
        rankings[f"cleanlab, {name}"] = -found["detailed_label_quality"].to_numpy(float)[places]
    yield f"{wrong.sum():,} of {len(wrong):,} answers are wrong:"
    yield "Ranking", "AUROC", "Average precision", "Wrong among the first 500"
    for name, doubt in rankings.items():
        scores = roc_auc_score(wrong, doubt), average_precision_score(wrong, doubt)
        yield name, *(f"{score:.3f}" for score in scores), wrong[np.argsort(-doubt)[:500]].sum()


def _suggest(job: Task, answers: pd.DataFrame, spent: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    campaign = job._replace(inputs=job.inputs | {"exclude": spent}).campaign(answers)
    return campaign.infer().label.to_numpy(int), campaign.suggest(ROUND).vertex.to_numpy(int)


def _active_lab(classifier: BaseEstimator) -> Method:
    def method(
        job: Task, answers: pd.DataFrame, spent: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        wide, chances, found = _crowdlab(job, answers, classifier)
        asked, scores = np.isin(np.arange(len(chances)), wide.index), np.empty(len(chances))
        scores[asked], scores[~asked] = multiannotator.get_active_learning_scores(
            wide, chances[asked], None if asked.all() else chances[~asked]
        )
        predictions = chances.argmax(axis=1)
        predictions[asked] = found["consensus"]
        return predictions, np.argsort(np.where(spent, np.inf, scores))[:ROUND]

    return method


def _buy(job: Task, method: Method, seed: int) -> list[tuple[float, float]]:
    """Return the accuracy at each budget shown: by the method itself, and by `infer`."""
    rng = np.random.default_rng(seed)
    left = _recorded().sample(frac=1, random_state=rng)
    answers, picks, scores = left[:0], rng.permutation(len(job.truth))[:FIRST], []
    while len(answers) < SHOWN[-1]:
        bought = left[left.task.isin(picks)].drop_duplicates("task")
        answers, left = pd.concat([answers, bought]), left.drop(bought.index)
        predictions, picks = method(job, answers, ~np.isin(np.arange(len(job.truth)), left.task))
        if len(answers) in SHOWN:
            inferred = job.campaign(answers).infer().label
            scores.append((accuracy(job.truth, predictions), accuracy(job.truth, inferred)))
    return scores


def bought_labels(seeds: int = 3) -> Output:
    """Accuracy over all songs, as each method buys recorded answers in rounds of 50."""
    job = task("music")
    methods = {"`suggest`": _suggest}
    methods |= {f"ActiveLab, {name}": _active_lab(c) for name, c in CLASSIFIERS.items()}
    yield "Picks", "Classes", *(f"{n:,} answers" for n in SHOWN)
    with same_items():
        for name, method in methods.items():
            with _quietly():
                own, inferred = np.transpose([_buy(job, method, seed) for seed in range(seeds)])
            if method is not _suggest:
                yield name, "cleanlab", *map(mean_and_error, own)
            yield name, "`infer`", *map(mean_and_error, inferred)
