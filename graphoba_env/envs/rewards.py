"""The three objectives. Each takes a label into the beliefs, and returns the reward for it.

They are written for one env's `Beliefs`. With a leading axis on every argument, the same functions
serve the vector env's `Batch`.
"""

from collections.abc import Callable
from typing import Protocol, TypeVar

import numpy as np

from ..compiled.jit import kernel

Index = TypeVar("Index", int, np.ndarray, contravariant=True)
Amount = float | np.ndarray


class Rewarded(Protocol[Index]):
    """The part of `Beliefs` that rewards are made of."""

    def observe(self, action: Index, label: Index, /) -> Amount: ...
    def gains(self, action: Index, /) -> np.ndarray: ...
    def predictive(self, action: Index, /) -> np.ndarray: ...
    def predictions(self) -> np.ndarray: ...


def confidence(beliefs: Rewarded[Index], truth: np.ndarray, action: Index, label: Index) -> Amount:
    """Return the change in Σ h, whose mean is Eq. 10."""
    return beliefs.observe(action, label)


def expected(beliefs: Rewarded[Index], truth: np.ndarray, action: Index, label: Index) -> Amount:
    """Return the change in Σ h that was to be expected before the label arrived (Eq. 13)."""
    reward = np.vecdot(beliefs.predictive(action), beliefs.gains(action))
    beliefs.observe(action, label)
    return reward if np.ndim(action) else reward.item()


def accuracy(beliefs: Rewarded[Index], truth: np.ndarray, action: Index, label: Index) -> Amount:
    """Return the change in the number of right predictions."""
    before = n_right(beliefs.predictions(), truth)
    beliefs.observe(action, label)
    return n_right(beliefs.predictions(), truth) - before


def n_right(predictions: np.ndarray, truth: np.ndarray) -> Amount:
    """Count the right predictions along the last axis."""
    if predictions.ndim == 1:
        return float(np.count_nonzero(predictions == truth))
    counts = np.empty(len(predictions))
    _count_equal(predictions, truth, counts)
    return counts


@kernel(allocates=False)
def _count_equal(rows: np.ndarray, others: np.ndarray, counts: np.ndarray) -> None:
    """Count by row, which NumPy is slow at. `others` may have one row for all."""
    for i in range(len(rows)):
        row, other, count = rows[i], others[i % len(others)], 0
        for place in range(len(row)):
            count += row[place] == other[place]
        counts[i] = count


REWARDS: dict[str, Callable[..., Amount]] = {
    "confidence": confidence,
    "expected": expected,
    "accuracy": accuracy,
}
