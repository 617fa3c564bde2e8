"""Platt scaling of the field's logits, learnt from its leave-one-out predictions.

The field's own confidence rests on Gaussian assumptions that real classes break. Cavities leave
an item's answers out, so how well they foresee those answers says how far to believe them.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...compiled.fusing import fusable, fusable_kernel
from ...compiled.jit import inner
from .link import largest_of, row_means, softmax_in_place
from .mixture import exception_chances, expected_share
from .priors import PRIORS

SHARPNESS_PRECISION = PRIORS.sharpness_spread**-2
INTERCEPT_PRECISION = PRIORS.intercept_spread**-2
SHARPNESS, PER_DOUBLING = PRIORS.sharpness, PRIORS.sharpness_per_doubling
LOG_ODDS_OF_STRUCTURE = PRIORS.log_odds_of_structure
OUTLIERS, OUTLIERS_SHAPE = PRIORS.outliers, PRIORS.outliers_shape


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


@inner(allocates=True)
def prior_calibration(n_classes: int) -> Calibration:
    """Return the calibration before any answer."""
    zeros, shares = np.zeros(n_classes), np.empty(n_classes)
    for k in range(n_classes):
        shares[k] = 1 / n_classes
    return Calibration(usual_sharpness(n_classes, 0.0), zeros, zeros, OUTLIERS / 4, shares, 0.0)


@fusable_kernel
def seen_by_field(calibration: Calibration, likelihood: np.ndarray) -> np.ndarray:
    """Return the likelihood of the field's class, given the (K, n) one of the true class."""
    (n_classes, n), outliers = likelihood.shape, calibration.outliers
    seen = np.empty((n_classes, n))
    for item in range(n):
        as_outlier = 0.0
        for k in range(n_classes):
            as_outlier += calibration.shares[k] * likelihood[k, item]
        for k in range(n_classes):
            seen[k, item] = (1 - outliers) * likelihood[k, item] + outliers * as_outlier
    return seen


@inner(allocates=True)
def recalibrate(
    old: Calibration, logits: np.ndarray, likelihood: np.ndarray, usual: float, anchor: np.ndarray
) -> tuple[Calibration, np.ndarray]:
    """Take one step of the fit. Also returns the (K, n) chances of the true classes.

    `usual` is the `usual_sharpness`.
    """
    (n_classes, n), centre = logits.shape, old.centre
    chances = _calibrated(logits, centre, old.sharpness, old.intercepts)
    seen = seen_by_field(old, likelihood)
    sharpness, intercepts = _newton_step(old, logits, chances, seen, usual, anchor)
    chances = _calibrated(logits, centre, sharpness, intercepts)
    shares, best, errors = row_means(chances), np.empty(n, np.float32), 0.0
    largest_of(chances, best)
    for item in range(n):
        errors += (1 - best[item]) / n
    outliers = expected_share(
        exception_chances(chances, shares, likelihood, OUTLIERS * errors + 1e-3, OUTLIERS_SHAPE)
    )
    for k in range(n_classes):
        for item in range(n):
            chances[k, item] = (1 - outliers) * chances[k, item] + outliers * shares[k]
    return Calibration(sharpness, intercepts, centre, outliers, shares, errors), chances


@fusable
def usual_sharpness(n_classes: int, log_bayes_factor: float) -> float:
    """Return the prior mean: 0 without structure, and more with many classes of one variance."""
    structure = (1 + math.tanh((log_bayes_factor + LOG_ODDS_OF_STRUCTURE) / 2)) / 2
    return structure * (SHARPNESS + PER_DOUBLING * math.log(n_classes / 2) / math.log(2))


@inner(allocates=True)
def _calibrated(
    logits: np.ndarray, centre: np.ndarray, sharpness: float, intercepts: np.ndarray
) -> np.ndarray:
    """Return the (K, n) chances of classes."""
    n_classes, n = logits.shape
    chances = np.empty((n_classes, n), np.float32)
    for k in range(n_classes):
        for item in range(n):
            chances[k, item] = centre[k] + sharpness * (logits[k, item] - centre[k]) + intercepts[k]
    softmax_in_place(chances, np.empty(n, np.float32))
    return chances


@inner(allocates=True)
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
