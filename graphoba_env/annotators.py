"""Checks what a requester knows of the annotators before asking: prices, gold and given answers.

Problems and beliefs both hold these, and know nothing of each other.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from . import checks

MAX_WORKERS = 10_000_000


def checked_given(given: ArrayLike, n_items: int, n_classes: int) -> np.ndarray:
    """Return free answers as a read-only (M, 3) array of item, annotator and label."""
    rows = np.asarray(given) if np.size(given) else np.empty((0, 3), np.int64)
    if rows.ndim != 2 or rows.shape[1] != 3:
        raise ValueError(f"given must have rows of item, annotator, label, got shape {rows.shape}")
    columns = (
        checks.indices("given items", rows[:, 0], n_items, "a vertex"),
        checks.indices("given annotators", rows[:, 1], MAX_WORKERS, "a worker"),
        checks.indices("given labels", rows[:, 2], n_classes, "a class"),
    )
    return checks.read_only(np.stack(columns, axis=1))


def checked_prices(prices: ArrayLike, hired: np.ndarray, n_workers: int) -> np.ndarray:
    """Return a read-only price for each of `n_workers`, of whom `hired` lists those on offer.

    One number stands for all. Annotators after the last hired one may be left out, and cost 0.
    """
    if not len(hired):
        raise ValueError(
            "prices need workers to choose from: give n_workers, or a problem that has workers, "
            "and leave workers=True"
        )
    values = checks.numbers("prices", prices, 0, math.inf)
    n_hired = int(hired.max()) + 1
    values = values if values.ndim else np.full(n_hired, values)
    values = _padded("prices", values, n_hired, n_workers)
    good = np.ones(n_workers, bool)
    good[hired] = values[hired] > 0
    checks.require("prices", values, good, "must be above 0 (pass free answers as given=)")
    return values


def checked_gold(gold: ArrayLike, n_hired: int, n_workers: int) -> np.ndarray:
    """Return a read-only flag for each of `n_workers`. Those after `n_hired` may be left out."""
    flags = checks.indices("gold", gold, 2, "true or false").astype(bool)
    return _padded("gold", flags, n_hired, n_workers)


def _padded(name: str, values: np.ndarray, n_hired: int, n_workers: int) -> np.ndarray:
    if values.ndim != 1 or not n_hired <= len(values) <= n_workers:
        raise ValueError(
            f"{name} must have an entry for each of the {n_workers} workers, "
            f"got shape {values.shape}"
        )
    padded = np.zeros(n_workers, values.dtype)
    padded[: len(values)] = values
    return checks.read_only(padded)
