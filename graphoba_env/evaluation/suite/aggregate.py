"""One number for a track, after Agarwal et al. 2021, "Deep RL at the edge of the statistical
precipice": the interquartile mean, performance profiles and their stratified bootstrap.

Tasks count equally, whatever their numbers of seeds.
"""

from collections.abc import Callable, Sequence

import numpy as np

from ..intervals import RESAMPLES, TAILS, student_stretch

Scores = Sequence[np.ndarray]
"""An agent's scores: for each task, an array of (training runs, seeds)."""

Statistic = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Maps values (V,) and rows of weights (B, V), each summing to 1, to a result for each row."""

MIN_SEEDS = 3  # on two seeds a task, a 95% interval holds the truth only 89 times in 100
_CHUNK = 100  # resamples at a time, which bounds the memory


def errors_removed(errors: np.ndarray, uniform_errors: np.ndarray) -> np.ndarray:
    """Return the share of uniform's errors that is removed. Where it made none, any error is -1."""
    share = 1 - errors / np.where(uniform_errors > 1e-12, uniform_errors, np.nan)
    return np.where(np.isnan(share), 0.0 - (errors > 1e-12), share)


def interquartile_mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Average the values that hold the middle half of each row's weight."""
    order = np.argsort(values)
    reached = weights[:, order].cumsum(axis=1).clip(0.25, 0.75)
    return 2 * np.diff(reached, axis=1, prepend=0.25) @ values[order]


def share_above(thresholds: np.ndarray) -> Statistic:
    """Make the performance profile: the weight of the values above each threshold."""
    return lambda values, weights: weights @ (values[:, None] > thresholds)


def resample(scores: Scores, statistic: Statistic, stream: int = 0) -> np.ndarray:
    """Return a statistic in row 0 and, if every task has `MIN_SEEDS`, its resamples below.

    Seeds are drawn anew within each task, the same for every agent, so that differences are
    paired. Training runs are drawn from the agent's own `stream`, and once for all tasks, since
    one run plays them all. Each of the two deviations is stretched by Student's t for its own
    degrees of freedom, without which three runs would give far too narrow an interval.
    """
    values = np.concatenate([task.ravel() for task in scores])
    n_runs, sizes = len(scores[0]), [task.shape[1] for task in scores]

    def under(runs: np.ndarray, seeds: Sequence[np.ndarray]) -> np.ndarray:
        cells = [runs[:, :, None] * task[:, None, :] for task in seeds]
        weights = np.hstack([task.reshape(len(task), -1) for task in cells])
        return statistic(values, weights / len(scores))

    all_runs, all_seeds = _even(n_runs), [_even(size) for size in sizes]
    estimate = under(all_runs, all_seeds)
    if min(sizes) < MIN_SEEDS:
        return estimate
    # Welch and Satterthwaite's degrees of freedom, as if the tasks were equally noisy.
    freedom = sum(1 / n for n in sizes) ** 2 / sum(1 / (n * n * (n - 1)) for n in sizes)
    for_seeds, for_runs = np.random.default_rng(0), np.random.default_rng([1, stream])
    rows = [estimate]
    for _ in range(RESAMPLES // _CHUNK):
        drawn = under(all_runs, [_drawn(size, for_seeds) for size in sizes])
        shift = student_stretch(freedom) * (drawn - estimate)
        if n_runs > 1:
            drawn = under(_drawn(n_runs, for_runs), all_seeds)
            shift += student_stretch(n_runs - 1) * (drawn - estimate)
        rows.append(estimate + shift)
    return np.concatenate(rows)


def with_bounds(samples: np.ndarray) -> np.ndarray:
    """Turn the rows of `resample` into three: the estimate and the ends of its 95% interval."""
    if len(samples) == 1:
        return np.concatenate([samples, samples * np.nan, samples * np.nan])
    return np.concatenate([samples[:1], np.quantile(samples[1:], TAILS, axis=0)])


def _even(n: int) -> np.ndarray:
    return np.full((1, n), 1 / n)


def _drawn(n: int, rng: np.random.Generator) -> np.ndarray:
    """Draw n − 1 of n, which gives a mean its unbiased variance (Rao and Wu 1988)."""
    return rng.multinomial(n - 1, _even(n)[0], _CHUNK) / (n - 1)
