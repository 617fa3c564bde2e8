"""What `infer` claims, beside what is true."""

from typing import NamedTuple

import numpy as np
import pandas as pd


class Outcome(NamedTuple):
    accuracy: float
    confidence: float
    calibration_error: float
    low: float
    high: float

    @property
    def claim(self) -> str:
        return f"{three(self.confidence)} [{three(self.low)}, {three(self.high)}]"


def three(*values: float) -> str:
    """Write shares to three places, without the leading zero."""
    return " ".join(f"{value:.3f}".replace("0.", ".", 1) for value in values)


def calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    """Return the expected calibration error, in ten equal bins."""
    gaps = np.bincount(np.minimum(confidence * 10, 9).astype(int), confidence - right)
    return float(np.abs(gaps).sum() / len(right))


def outcome(table: pd.DataFrame, truth: np.ndarray, left_out: object = ()) -> Outcome:
    """Score the table of `infer` on the items that have a class and are not `left_out`."""
    items = table.vertex.to_numpy(int)
    scored = (truth[items] >= 0) & ~np.isin(items, left_out)
    right = (table.label.to_numpy(int) == truth[items])[scored]
    confidence = table.confidence.to_numpy()[scored]
    error = calibration_error(confidence, right)
    return Outcome(right.mean(), confidence.mean(), error, *table.attrs["accuracy_interval"])


def mean_of(outcomes: list[Outcome]) -> Outcome:
    return Outcome(*np.mean(outcomes, axis=0))


def as_labels(answers: np.ndarray) -> pd.DataFrame:
    """Return (M, 3) items, workers and labels as a user's table."""
    return pd.DataFrame(answers, columns=["task", "worker", "label"])
