import numpy as np
import pytest
from scipy import stats

from graphoba_env.evaluation.suite import aggregate
from graphoba_env.evaluation.suite.aggregate import (
    errors_removed,
    interquartile_mean,
    resample,
    share_above,
    with_bounds,
)


def test_uniform_scores_0_and_no_errors_1():
    scores = errors_removed(np.array([0.2, 0, 0.15, 0.3, 0, 0.1]), np.array([0.2] * 4 + [0] * 2))
    assert scores == pytest.approx([0, 1, 0.25, -0.5, 0, -1])


def test_the_interquartile_mean_is_scipys_with_tasks_counting_equally():
    rng = np.random.default_rng(0)
    many, few = rng.normal(size=(2, 12)), rng.normal(1, size=(2, 4))
    expected = stats.trim_mean(np.hstack([many, few, few, few]), 0.25, axis=None)
    assert resample([many, few], interquartile_mean)[0] == pytest.approx(expected)


def test_a_profile_is_the_share_above_each_threshold():
    scores = [np.array([[0.0, 0.1, 0.2, 0.3]]), np.array([[0.25]])]
    share, low, _ = with_bounds(resample(scores, share_above(np.array([-1, 0, 0.2, 0.3]))))
    assert share == pytest.approx([1, 7 / 8, 5 / 8, 0])
    assert np.isnan(low).all()  # one seed on the second task


@pytest.mark.parametrize(
    ("seeds", "n_runs", "between_runs"), [((8, 3, 3, 3, 3), 1, 0), ((20, 10, 10), 3, 1)]
)
def test_intervals_hold_the_truth_about_95_times_in_100(monkeypatch, seeds, n_runs, between_runs):
    monkeypatch.setattr(aggregate, "RESAMPLES", 300)
    rng, held = np.random.default_rng(0), []
    means = np.linspace(-1, 1, len(seeds))  # symmetric, so the true score is 0
    for _ in range(300):
        runs = between_runs * rng.normal(size=(n_runs, 1))
        scores = [mean + runs + rng.normal(size=n) for mean, n in zip(means, seeds, strict=True)]
        _, low, high = with_bounds(resample(scores, interquartile_mean))
        held.append(low < 0 < high)
    assert 0.92 <= np.mean(held) <= 0.99
