"""The three objectives. Each takes a label into the beliefs, and returns the reward for it.

They are written for one env's `Beliefs`. With a leading axis on every argument, the same functions
serve the vector env's `Batch`.
"""

from collections.abc import Callable
from typing import Protocol, TypeVar

import numpy as np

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
    right = predictions == truth
    if right.ndim == 1:
        return float(np.count_nonzero(right))
    return np.bitwise_count(np.packbits(right, axis=-1)).sum(axis=-1, dtype=float)


REWARDS: dict[str, Callable[..., Amount]] = {
    "confidence": confidence,
    "expected": expected,
    "accuracy": accuracy,
}
