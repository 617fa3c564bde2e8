"""What aiming at a rare class brings, and how well its precision, recall and size are foreseen."""

from collections.abc import Iterator

import numpy as np
from sklearn.metrics import f1_score, precision_score, recall_score

import graphoba_env as oba

from ..page import Output
from .simulation import Task, rare_spam, rounds, same_items, task

SHOWN = 100, 200


def _tasks() -> Iterator[tuple[str, Task]]:
    """Yield tasks of two classes, of which class 1 is rare."""
    yield "SMS, spam", rare_spam()
    cora, digits = task("cora"), task("digits")
    smallest = cora.truth == np.bincount(cora.truth).argmin()
    yield "Cora, its smallest class", cora._replace(truth=smallest.astype(int))
    eights = digits.truth == 8
    kept = ~eights | (eights.cumsum() <= 70)
    yield "Digits, 70 eights", Task({"features": digits.inputs["features"][kept]}, 1 * eights[kept])


def _scores(truth: np.ndarray, campaign: oba.Campaign) -> list[float]:
    table, size = campaign.infer(), campaign.class_sizes().iloc[1]
    said = table.label.to_numpy(int)
    if not (facts := table.attrs.get("aim")):
        return [f1_score(truth, said)]
    scores, held = [f1_score(truth, said)], [size.low <= truth.sum() <= size.high]
    for name, score in ("precision", precision_score), ("recall", recall_score):
        met, (low, high) = score(truth, said, zero_division=0), facts[f"{name}_interval"]
        scores, held = [*scores, facts[name], met], [*held, low <= met <= high]
    return [*scores, size["size"] / truth.sum(), np.mean(held)]


def _means(job: Task, seeds: int, aim: int | None) -> np.ndarray:
    runs = [rounds(job, 25, SHOWN[-1], seed, aim=aim) for seed in range(seeds)]
    found = [[_scores(job.truth, c) for labels, c in run if len(labels) in SHOWN] for run in runs]
    return np.mean(found, axis=0)


def rows(seeds: int = 10) -> Output:
    """F1 without and with `aim`, and the aimed campaign's claims beside what it meets."""
    claims = "Precision: expected, met", "Recall: expected, met", "Size over the true one"
    yield "Class", "Labels", "F1", "F1, aimed", *claims, "In their intervals"
    for name, job in _tasks():
        with same_items():
            means = np.hstack([_means(job, seeds, None), _means(job, seeds, 1)])
        for n_labels, values in zip(SHOWN, means, strict=True):
            plain, aimed, *pairs, size = (f"{value:.2f}" for value in values[:-1])
            claimed = ", ".join(pairs[:2]), ", ".join(pairs[2:]), size, f"{values[-1]:.0%}"
            yield f"{name} ({job.truth.mean():.0%})", n_labels, plain, aimed, *claimed
