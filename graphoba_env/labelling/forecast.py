"""The accuracy to expect from further labels.

The picks of `suggest` are planned one after another without their answers, and their gains add up.
The band is today's interval, or an audit's, moved along and widened by those gains' uncertainty.
"""

import math

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from .audit import score_sample
from .fitting import Fitted
from .rounds import choose, still_out

HORIZON_STEP, MAX_HORIZON = 100, 1000
N_MILESTONES = 4
# The band's reach in the logit of the accuracy, as shares of the planned rise.
SHORTFALL, SURPLUS = 0.7, 0.7
# Answers also teach the prior and the annotators, which no plan foresees. This reaches upwards, for
# each doubling of the labels.
UNFORESEEN = 0.3


def forecast(fitted: Fitted, more: int | None = None) -> pd.DataFrame:
    """Return the accuracy of the likeliest classes after 0 to `more` further labels."""
    if fitted.n_classes_seen < 2:
        raise ValueError("a forecast needs labels of two classes or more")
    n_labels = len(fitted.inputs.answers.items) + len(fitted.inputs.gold.items)
    if more is None:
        more = min(HORIZON_STEP * max(math.ceil(2 * n_labels / HORIZON_STEP), 1), MAX_HORIZON)
    arriving = fitted.beliefs.batch_gains(still_out(fitted))
    gains = np.concatenate([[0], arriving, choose(fitted, max(more - len(arriving), 0))[1]])
    steps, expected = (
        np.arange(min(len(gains), more + 1)),
        fitted.confidence(fitted.likeliest).mean(),
    )
    rise = _odds(expected + gains[steps].cumsum() / len(fitted.likeliest)) - _odds(expected)
    if fitted.inputs.audit:
        low, high = score_sample(fitted.inputs, fitted.likeliest)["interval"]
    else:
        low, high = fitted.accuracy_interval(fitted.likeliest)
    now, doublings = _odds(np.clip(expected, low, high)), np.log2(1 + steps / max(n_labels, 1))
    below = np.hypot(now - _odds(low), SHORTFALL * rise)
    above = np.hypot(_odds(high) - now, np.hypot(SURPLUS * rise, UNFORESEEN * doublings))
    band = {"accuracy": now + rise, "low": now + rise - below, "high": now + rise + above}
    return pd.DataFrame({"more_labels": steps} | {name: expit(x) for name, x in band.items()})


def _odds(share: np.ndarray | float) -> np.ndarray:
    return logit(np.clip(share, 1e-9, 1 - 1e-9))


def milestones(ahead: pd.DataFrame) -> pd.DataFrame:
    """Return a few evenly spaced rows of a forecast, the last among them."""
    rows = np.linspace(0, len(ahead) - 1, N_MILESTONES + 1).round().astype(int)
    return ahead.iloc[np.unique(rows[1:])]
