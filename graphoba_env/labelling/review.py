"""The answers looked back on: which are probably wrong, and how each annotator has done."""

import numpy as np
import pandas as pd
from scipy.special import betaincinv, ndtri

from .fitting import TAILS, Fitted

N_CONFUSIONS = 3


def suspects(fitted: Fitted) -> pd.DataFrame:
    """Return every answer, those most likely to be wrong first."""
    inputs, answers = fitted.inputs, fitted.inputs.answers
    wrong = 1 - fitted.marginals[answers.items, answers.labels]
    order = np.argsort(-wrong, kind="stable")
    items = answers.items[order]
    table = pd.DataFrame({"vertex": fitted.names_of(items)})
    if answers.workers is not None:
        table["worker"] = pd.Series(answers.worker_names).take(answers.workers[order]).array
    table["given"] = fitted.class_names(answers.labels[order])
    table["likeliest"] = fitted.class_names(fitted.likeliest[items])
    table["chance_wrong"] = wrong[order]
    if inputs.texts is not None:
        table["text"] = [inputs.texts[item] for item in items.tolist()]
    return table


def annotators(fitted: Fitted) -> pd.DataFrame:
    """Return a row for each annotator who has answered, in the order of their names."""
    beliefs, answered_by = fitted.beliefs, fitted.answered_by
    if answered_by is None or (mean := beliefs.reliabilities) is None:
        raise ValueError("the labels name no workers; is --worker-column needed?")
    assert beliefs.reliability_deviations is not None
    # Answers are judged by the predictions, so the uncertainty in those adds to that of the count.
    by_chance = 1 / fitted.inputs.graph.n_classes
    shared = np.ptp(fitted.accuracy_interval(fitted.likeliest)) / np.ptp(ndtri(TAILS))
    unproven = ~np.isin(fitted.inputs.answers.items, fitted.inputs.gold.items)
    shared *= unproven.mean() * (mean - by_chance) / (1 - by_chance)
    # The Beta distribution that has this mean and variance.
    weight = mean * (1 - mean) / (beliefs.reliability_deviations**2 + shared**2) - 1
    weight = np.maximum(weight, 1)
    low, high = (betaincinv(mean * weight, (1 - mean) * weight, tail) for tail in TAILS)
    table = pd.DataFrame(
        {
            "worker": fitted.workers,
            "reliability": mean,
            "low": np.minimum(low, mean),
            "high": np.maximum(high, mean),
            "n_answers": np.bincount(answered_by),
            "confusions": _usual_confusions(fitted),
        }
    )
    return table[table.n_answers > 0].reset_index(drop=True)


def _usual_confusions(fitted: Fitted) -> list[str]:
    """Describe the commonest repeated ways in which each annotator departs from the predictions."""
    answers, names = fitted.inputs.answers, fitted.inputs.classes
    rows = pd.DataFrame(
        {"who": fitted.answered_by, "true": fitted.likeliest[answers.items], "said": answers.labels}
    )
    cells = rows.groupby(["who", "true", "said"]).size().reset_index(name="times")
    cells["met"] = cells.groupby(["who", "true"]).times.transform("sum")
    cells = cells[(cells.true != cells.said) & (cells.times > 1)]
    cells = cells.sort_values("times", ascending=False, kind="stable")
    found: list[list[str]] = [[] for _ in fitted.workers]
    for who, true, said, times, met in cells.groupby("who").head(N_CONFUSIONS).to_numpy().tolist():
        found[who].append(f"{names[true]} as {names[said]} ({times} of {met})")
    return [", ".join(parts) for parts in found]
