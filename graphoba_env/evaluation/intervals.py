"""95% bootstrap intervals over seeds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

RESAMPLES = 2000
TAILS = (0.025, 0.975)


class Interval(NamedTuple):
    """An estimate and the ends of its 95% interval, which are NaN on a single seed."""

    mean: float
    low: float
    high: float


def student_stretch(degrees_of_freedom: float) -> float:
    """Return Student's 97.5% quantile over the normal one."""
    from scipy.special import ndtri, stdtrit

    return float(stdtrit(degrees_of_freedom, TAILS[1]) / ndtri(TAILS[1]))


def resampled_means(values: np.ndarray) -> np.ndarray:
    """Bootstrap the mean over axis 0. The same number of seeds always gives the same draws.

    The plain bootstrap is too narrow on few seeds: on five, its 95% interval holds the truth
    about 84% of the time. Stretching it by Student's t over the normal quantile mends that.
    """
    n = len(values)
    mean = values.mean(axis=0)
    stretch = np.sqrt(n / (n - 1)) * student_stretch(n - 1)
    deviations = (values - mean) * (stretch / n)
    rng = np.random.default_rng(0)
    shifts = []
    for _ in range(RESAMPLES // 100):  # a hundred at a time, which bounds the memory
        picks = rng.integers(n, size=(100, n)) + n * np.arange(100)[:, None]
        counts = np.bincount(picks.ravel(), minlength=100 * n).reshape(100, n)
        shifts.append(np.tensordot(counts.astype(float), deviations, axes=1))
    return mean + np.concatenate(shifts)


def mean_and_bounds(values: np.ndarray) -> np.ndarray:
    """Stack the mean over axis 0 and the ends of its interval. One seed gives no interval."""
    result = np.full((3, *values.shape[1:]), np.nan)
    if len(values) > 0:
        result[0] = values.mean(axis=0)
    if len(values) > 1:
        result[1:] = np.quantile(resampled_means(values), TAILS, axis=0)
    return result


def labels_to_match(
    steps: Sequence[float], curves: np.ndarray, baseline: np.ndarray
) -> tuple[Interval, Interval]:
    """Find the labels after which the mean of `curves` first reaches the baseline's final mean.

    Both are (seeds, steps), paired by row. Also gives that number less the baseline's own, which
    can be under the budget. Infinity means not within the budget.
    """
    if len(curves) == 0:
        return Interval(np.nan, np.nan, np.nan), Interval(np.nan, np.nan, np.nan)
    both = np.stack([curves, baseline], axis=1)
    means = both.mean(axis=0)[None]
    if len(both) > 1:
        means = np.concatenate([means, resampled_means(both)])
    target = means[:, 1, -1]
    own, baselines = (_first_reached(steps, means[:, side], target) for side in (0, 1))
    return _estimate_and_bounds(own), _estimate_and_bounds(own - baselines)


def _first_reached(steps: Sequence[float], curves: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Find where each row, with straight lines between its points, first reaches its target."""
    at, rows = np.asarray(steps), np.arange(len(curves))
    reached = curves >= target[:, None] - 1e-12
    after = reached.argmax(axis=1)
    before = np.maximum(after - 1, 0)
    rise = curves[rows, after] - curves[rows, before]
    share = (target - curves[rows, before]) / np.where(rise > 0, rise, np.inf)
    crossing = at[before] + np.clip(share, 0, 1) * (at[after] - at[before])
    return np.where(reached.any(axis=1), crossing, np.inf)


def _estimate_and_bounds(samples: np.ndarray) -> Interval:
    estimate, resampled = samples[0], samples[1:]
    if len(resampled) == 0:
        return Interval(float(estimate), np.nan, np.nan)
    return Interval(float(estimate), *np.quantile(resampled, TAILS, method="nearest").tolist())
