"""Counting the items of each class, and predictions that are aimed at one class."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..inference.auto.class_draws import class_draws
from .fitting import TAILS, Fitted


class Aimed(NamedTuple):
    """Each item's class, and the precision and recall to expect of the class aimed at."""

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


def aimed(fitted: Fitted, aim: int) -> Aimed:
    """Give the class `aim` to the items that raise its expected F1, and others to the rest.

    Vague chances would give it to nearly everything. So it goes beyond the items whose likeliest
    class it is only up to the low end of its size.
    """
    chances, others = fitted.marginals[:, aim], fitted.marginals.copy()
    others[:, aim] = -1
    likeliest = fitted.likeliest == aim
    least = np.quantile(class_draws(fitted.beliefs, chances, likeliest).sum(axis=0), TAILS[0])
    first_left_out = np.append(np.sort(chances)[::-1], 0)[int(least)]
    chosen = (chances >= best_threshold(chances)) & (likeliest | (chances > first_left_out))
    found, missed = class_draws(fitted.beliefs, chances, chosen)
    n_chosen, expected = max(int(chosen.sum()), 1), float(chances[chosen].sum())
    precision, recall = expected / n_chosen, expected / max(float(chances.sum()), 1e-9)
    facts = {
        "class": fitted.inputs.classes[aim],
        "n_predicted": int(chosen.sum()),
        "precision": precision,
        "precision_interval": _around(precision, found / n_chosen),
        "recall": recall,
        "recall_interval": _around(recall, found / np.maximum(found + missed, 1)),
    }
    return Aimed(np.where(chosen, aim, others.argmax(axis=1)), facts)
