"""How well the forecast, the class sizes' intervals and the audit hold the truth."""

import numpy as np
import pandas as pd

from ..page import Output
from .simulation import Task, accuracy, rounds, same_items, task

SETS = "cora citeseer pubmed facebook actor chameleon minesweeper digits sms music"
NOW, LATER = 100, 300


def _foreseen_and_met(job: Task, seed: int) -> list[float]:
    sizes_held = []
    for labels, campaign in rounds(job, 25, LATER, seed):
        if len(labels) in (NOW, LATER):
            sizes, true = campaign.class_sizes(), np.bincount(job.truth[job.truth >= 0])
            sizes_held.append(np.mean((sizes.low <= true) & (true <= sizes.high)))
            met = accuracy(job.truth, campaign.infer().label)
        if len(labels) == NOW:
            ahead, before = campaign.forecast(LATER - NOW), met
    today, (_, foreseen, low, high) = ahead.accuracy[0], ahead.iloc[-1]
    rise_error = abs(foreseen - today - (met - before))
    held = low <= met <= high, np.mean(sizes_held)
    return [foreseen, met, abs(foreseen - met), abs(today - before), rise_error, high - low, *held]


def forecast(seeds: int = 3) -> Output:
    """The forecast for 300 labels, made at 100, beside what those labels then bring."""
    errors = "Error", "Error at 100", "Error of the rise"
    yield (
        "Set",
        "Forecast",
        "Met",
        *errors,
        "Band's width",
        "In the band",
        "Sizes in their interval",
    )

    def row(name: str, values: np.ndarray) -> tuple[str, ...]:
        return name, *(f"{v:.3f}" for v in values[:-2]), *(f"{v:.0%}" for v in values[-2:])

    means = []
    for name in SETS.split():
        job = task(name)
        with same_items():
            means.append(np.mean([_foreseen_and_met(job, seed) for seed in range(seeds)], axis=0))
        yield row(name, means[-1])
    yield row("**Mean**", np.mean(means, axis=0))


def _audited(job: Task, seed: int, mistaken: bool) -> list[float]:
    rng = np.random.default_rng(seed)
    items = rng.choice(len(job.truth), rng.integers(30, 200), replace=False)
    seen = job._replace(truth=np.maximum(job.truth, 2)) if mistaken else job
    labels = pd.Series(seen.answers(items, rng), items)
    sample = job.campaign(labels).draw_audit(100)
    sample["label"] = job.truth[sample.vertex]
    table = job.campaign(labels, audit=sample).infer()
    met, intervals = accuracy(job.truth, table.label), table.attrs
    (low, high), (model_low, model_high) = (
        intervals["audit"]["interval"],
        intervals["accuracy_interval"],
    )
    return [low <= met <= high, high - low, model_low <= met <= model_high]


def audit(campaigns: int = 200) -> Output:
    """How often an audit of 100 items holds the true accuracy, with honest or mistaken workers."""
    found = {False: [], True: []}
    for first, name in enumerate(["digits", "music"]):
        job = task(name)
        with same_items():
            for seed in range(first, campaigns, 2):
                mistaken = seed % 4 > 1
                found[mistaken].append(_audited(job, seed, mistaken))
    yield (
        "Workers",
        "Campaigns",
        "The audit holds the truth",
        "Its width",
        "The model's interval does",
    )
    for name, rows in {
        "Independent errors": found[False],
        "All take three classes for one": found[True],
        "**All**": found[False] + found[True],
    }.items():
        held, width, by_model = np.mean(rows, axis=0)
        yield name, len(rows), f"{held:.1%}", f"{width:.3f}", f"{by_model:.1%}"
