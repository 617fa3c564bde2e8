"""Counting the items of each class, and predictions that are aimed at one class."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..inference.auto.class_draws import class_draws
from .fitting import TAILS, Fitted


class Aim(NamedTuple):
    """Each item's class, and the precision and recall to expect of the target class."""

    predictions: np.ndarray
    facts: dict[str, object]


def _around(expected: float, draws: np.ndarray) -> tuple[float, float]:
    low, high = np.quantile(draws, TAILS)
    return float(min(low, expected)), float(max(high, expected))


def class_sizes(fitted: Fitted, predictions: np.ndarray) -> pd.DataFrame:
    """Return a row for each class that has a name."""
    rows, n = [], len(predictions)
    for k, name in enumerate(fitted.inputs.classes):
        chances, chosen = fitted.marginals[:, k], predictions == k
        low, high = _around(chances.sum(), class_draws(fitted.beliefs, chances, chosen).sum(axis=0))
        if not fitted.n_classes_seen:
            low, high = 0, n
        rows.append((name, chances.sum(), int(low), min(int(np.ceil(high)), n), int(chosen.sum())))
    return pd.DataFrame(rows, columns=["class", "size", "low", "high", "n_predicted"])


def best_threshold(chances: np.ndarray) -> float:
    """Return the least chance among the items whose choice has the highest expected F1."""
    ranked = np.sort(chances)[::-1]
    found = ranked.cumsum()
    return float(ranked[np.argmax(found / (np.arange(1, len(ranked) + 1) + found[-1]))])


def aim(fitted: Fitted, target: int) -> Aim:
    """Give the target class to the items that raise its expected F1, and others to the rest."""
    chances, others = fitted.marginals[:, target], fitted.marginals.copy()
    others[:, target] = -1
    chosen = (chances >= best_threshold(chances)) & (chances > 0)
    found, missed = class_draws(fitted.beliefs, chances, chosen)
    n_chosen, expected = max(int(chosen.sum()), 1), float(chances[chosen].sum())
    precision, recall = expected / n_chosen, expected / max(float(chances.sum()), 1e-9)
    facts = {
        "class": fitted.inputs.classes[target],
        "n_predicted": int(chosen.sum()),
        "precision": precision,
        "precision_interval": _around(precision, found / n_chosen),
        "recall": recall,
        "recall_interval": _around(recall, found / np.maximum(found + missed, 1)),
    }
    return Aim(np.where(chosen, target, others.argmax(axis=1)), facts)
