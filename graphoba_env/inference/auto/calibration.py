"""Platt scaling of the field's logits, learnt from its leave-one-out predictions.

The field's own confidence rests on Gaussian assumptions that real classes break. Cavities leave
an item's answers out, so how well they foresee those answers says how far to believe them.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ...compiled.jit import kernel
from .link import softmax_in_place
from .mixture import GRID, exception_chances
from .priors import PRIORS

SHARPNESS_PRECISION = PRIORS.sharpness_spread**-2
INTERCEPT_PRECISION = PRIORS.intercept_spread**-2


class Calibration(NamedTuple):
    """The field's class has the chances softmax(centre + sharpness·(logits − centre) + intercepts).

    It is the true class unless the item is an *outlier*, whose class is drawn from the shares.

    Attributes:
        sharpness: 0 where the field foresees nothing.
        intercepts: (K,) what makes the chances add up to the class sizes.
        centre: (K,) the mean logits of the answered items.
        outliers: their share.
        shares: (K,) of the classes among the answered items.
        expected_errors: the share of the answered items on which the field expects to be wrong.
    """

    sharpness: float
    intercepts: np.ndarray
    centre: np.ndarray
    outliers: float
    shares: np.ndarray
    expected_errors: float

    @classmethod
    def unseen(cls, n_classes: int) -> Calibration:
        """Return the prior."""
        zeros, shares = np.zeros(n_classes), np.full(n_classes, 1 / n_classes)
        return cls(_usual_sharpness(n_classes, 0.0), zeros, zeros, PRIORS.outliers / 4, shares, 0.0)

    @property
    def offsets(self) -> np.ndarray:
        """(K,) what is added to sharpness·logits."""
        return (1 - self.sharpness) * self.centre + self.intercepts

    def seen_by_field(self, likelihood: np.ndarray) -> np.ndarray:
        """Return the likelihood of the field's class, given the (K, n) one of the true class."""
        return (1 - self.outliers) * likelihood + self.outliers * (self.shares @ likelihood)


def recalibrate(
    calibration: Calibration,
    logits: np.ndarray,
    likelihood: np.ndarray,
    log_bayes_factor: float,
    anchor: np.ndarray,
) -> tuple[Calibration, np.ndarray]:
    """Take one step of the fit. Also returns the (K, n) chances of the true classes."""
    sharpness, intercepts = _newton_step(
        calibration,
        logits,
        _calibrated(calibration, logits),
        calibration.seen_by_field(likelihood),
        _usual_sharpness(len(logits), log_bayes_factor),
        anchor,
    )
    calibration = calibration._replace(sharpness=sharpness, intercepts=intercepts)
    chances = _calibrated(calibration, logits)
    shares, errors = chances.mean(axis=1, dtype=float), 1 - float(chances.max(axis=0).mean())
    prior = PRIORS.outliers * errors + 1e-3, PRIORS.outliers_shape
    outliers = float(GRID @ exception_chances(chances, shares, likelihood, *prior))
    chances = (1 - outliers) * chances + (outliers * shares[:, None]).astype(np.float32)
    return calibration._replace(outliers=outliers, shares=shares, expected_errors=errors), chances


def _usual_sharpness(n_classes: int, log_bayes_factor: float) -> float:
    """The prior mean: 0 without structure, and more with many classes, which share one variance."""
    structure = expit(log_bayes_factor + PRIORS.log_odds_of_structure)
    return float(
        structure * (PRIORS.sharpness + PRIORS.sharpness_per_doubling * math.log2(n_classes / 2))
    )


@kernel
def _calibrated(calibration: Calibration, logits: np.ndarray) -> np.ndarray:
    """Return the (K, n) chances of classes."""
    n_classes, n = logits.shape
    chances = np.empty((n_classes, n), np.float32)
    for k in range(n_classes):
        centre = calibration.centre[k]
        for item in range(n):
            logit = centre + calibration.sharpness * (logits[k, item] - centre)
            chances[k, item] = logit + calibration.intercepts[k]
    softmax_in_place(chances, np.empty(n, np.float32))
    return chances


@kernel
def _newton_step(
    calibration: Calibration,
    logits: np.ndarray,
    chances: np.ndarray,
    likelihood: np.ndarray,
    usual: float,
    anchor: np.ndarray,
) -> tuple[float, np.ndarray]:
    """Raise Σ log(chances · likelihood), where `chances` are the calibrated logits."""
    n_classes, n = logits.shape
    gradient = (usual - calibration.sharpness) * SHARPNESS_PRECISION
    spread_before = spread_after = 0.0
    surplus, curvature = np.zeros(n_classes), np.zeros(n_classes)
    free = 1.0
    for k in range(n_classes):
        surplus[k], free = n * anchor[k], free - anchor[k]
    for item in range(n):
        evidence = 0.0
        for k in range(n_classes):
            evidence += chances[k, item] * likelihood[k, item]
        before = after = 0.0
        for k in range(n_classes):
            x, chance = logits[k, item] - calibration.centre[k], chances[k, item]
            posterior = chance * likelihood[k, item] / evidence
            before, after = before + chance * x, after + posterior * x
            spread_before += chance * x * x
            spread_after += posterior * x * x
            surplus[k] += free * posterior - chance
            curvature[k] += chance * (1 - chance)
        gradient += after - before
        spread_before, spread_after = spread_before - before**2, spread_after - after**2
    # Noisy answers can make the observed information tiny, and the step wild.
    step = gradient / (max(spread_before - spread_after, spread_before / 2) + SHARPNESS_PRECISION)
    intercepts = np.empty(n_classes)
    for k in range(n_classes):
        old = calibration.intercepts[k]
        change = (surplus[k] - INTERCEPT_PRECISION * old) / (curvature[k] + INTERCEPT_PRECISION)
        intercepts[k] = old + min(max(change * (1 - 1 / n_classes), -1.0), 1.0)
    return max(calibration.sharpness + min(max(step, -0.5), 0.5), 0.0), intercepts
