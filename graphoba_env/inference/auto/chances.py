"""From the field's posterior at every item to the chances of its classes."""

import math
from typing import NamedTuple

import numpy as np

from ...compiled.fusing import fusable_kernel
from ...compiled.jit import inner, kernel
from . import link
from .annotators.answers import NO_GOLD
from .annotators.likelihood import Items
from .calibration import Calibration
from .ep import Fit
from .hidden_errors import hidden_errors, shared_errors, unseen_share
from .priors import PRIORS

# The share of its cavity's precision that an item keeps, however rounding falls.
MIN_KEPT = np.float32(0.05)
# Picks have not been seen to be more central than this; a user's labels can be, for other reasons.
MAX_CENTRAL = 1.3
UNCERTAIN_POWER, CENTRAL_POWER = PRIORS.uncertain_power, PRIORS.central_power
SHARED_DISCOUNT = PRIORS.shared_discount
ITEMS_AT_ONCE = 128  # so many rows of the marginals stay in the cache


class Classes(NamedTuple):
    """What a `Posterior` starts from, under its names."""

    mean: np.ndarray
    precision: np.ndarray
    shift: np.ndarray
    likelihood: np.ndarray
    sums: np.ndarray
    gold: np.ndarray
    kept: np.ndarray
    chances: np.ndarray
    offsets: np.ndarray
    floor: np.ndarray
    sharpness: float
    own_power: float
    confidence: float
    unseen: float
    hidden_errors: float
    consensus_weight: float
    shared_errors: float
    selection: float


@fusable_kernel
def classes_of(fit: Fit, items: Items, mean: np.ndarray, variance: np.ndarray) -> Classes:
    """Join a fit with the (K, N) `mean` and (N,) `variance` that it gives the field."""
    answers, calibration = fit.annotators.confusions.answers, fit.calibration
    (n_classes, n), unseen = mean.shape, unseen_share(fit.annotators)
    precision, shift = np.zeros(n, np.float32), np.zeros(mean.shape, np.float32)
    likelihood, chances = np.empty(mean.shape, np.float32), np.empty(mean.shape, np.float32)
    sums, gold, kept = np.zeros((n_classes + 2, n)), np.empty(n, np.int64), np.empty(n, np.float32)
    for k in range(n_classes):
        for item in range(n):
            likelihood[k, item] = 1
    for item in range(n):
        gold[item], kept[item] = NO_GOLD, 1
    for at in range(len(answers.items)):
        item = answers.items[at]
        precision[item], gold[item] = fit.precision[at], answers.gold[at]
        kept[item] -= unseen * (gold[item] == NO_GOLD)
        for k in range(n_classes):
            shift[k, item] = fit.dual[k, at] + fit.precision[at] * mean[k, item]
            likelihood[k, item] = items.likelihood[k, at]
        for k in range(len(sums)):
            sums[k, item] = items.sums[k, at]

    sharpness, outliers = calibration.sharpness, calibration.outliers
    hidden, shared, selection = 0.0, 0.0, 1.0
    if len(answers.items) and len(fit.variances) > 1:
        hidden, shared = hidden_errors(fit.annotators), shared_errors(fit.annotators, n)
        offsets = _offsets(calibration, sharpness)
        held_out_logits(mean, variance, precision, shift, offsets, sharpness, chances)
        sharper, selection = _selection_effects(calibration, chances, variance, precision)
        # Nothing is gained where the boundaries that picks have found are an annotator's own.
        sharpness, outliers = sharpness * sharper ** (1 - shared), outliers / selection
    offsets, floor = _offsets(calibration, sharpness), np.empty(n_classes, np.float32)
    for k in range(n_classes):
        floor[k] = outliers / (1 - outliers) * calibration.shares[k]
    power = 1 - SHARED_DISCOUNT * shared
    discount(offsets, likelihood, precision, power)
    held_out_logits(mean, variance, precision, shift, offsets, power * sharpness, chances)
    confidence = join(chances, floor, likelihood, kept)
    arrays = mean, precision, shift, likelihood, sums, gold, kept, chances, offsets, floor
    errors = unseen, hidden, hidden * len(answers.items) / n, shared, selection
    return Classes(*arrays, power * sharpness, power, confidence, *errors)


@inner(inline=False)
def discount(
    offsets: np.ndarray, likelihood: np.ndarray, precision: np.ndarray, power: float
) -> None:
    """Lower the (K, 1) `offsets`, and the items' own answers, to a power."""
    for k in range(len(offsets)):
        offsets[k, 0] *= power
        for item in range(len(precision)):
            if precision[item] > 0:
                likelihood[k, item] **= np.float32(power)


@inner(allocates=True)
def _offsets(calibration: Calibration, sharpness: float) -> np.ndarray:
    offsets = np.empty((len(calibration.centre), 1), np.float32)
    for k in range(len(offsets)):
        offsets[k, 0] = (1 - sharpness) * calibration.centre[k] + calibration.intercepts[k]
    return offsets


@inner(allocates=True, reorders=True)
def _selection_effects(
    calibration: Calibration, logits: np.ndarray, variance: np.ndarray, precision: np.ndarray
) -> tuple[float, float]:
    """Return a factor on the sharpness, and `Posterior.selection`. `logits` are overwritten.

    Leaving one out is harsh on items that were picked as uncertain and as central. So the
    calibration is relaxed by how much they differ in those ways from all items. With two classes,
    picks lie on the one boundary and leave the sharpness much as its prior.
    """
    n, best = len(variance), np.empty(len(variance), np.float32)
    link.softmax_in_place(logits, best)
    link.largest_of(logits, best)
    right = of_all = of_answered = n_answered = 0.0
    for item in range(n):
        cavity = variance[item] / max(link.ONE - precision[item] * variance[item], MIN_KEPT)
        right, of_all = right + best[item], of_all + cavity
        of_answered += cavity * (precision[item] > 0)
        n_answered += precision[item] > 0
    uncertain = max((calibration.expected_errors + 0.01) / (1 - right / n + 0.01), 1.0)
    central = min(max(of_all / of_answered * n_answered / n, 1.0), MAX_CENTRAL)
    sharper = uncertain**UNCERTAIN_POWER * central**CENTRAL_POWER
    doublings = min(math.log(len(logits) / 2) / math.log(2), 2.0)
    return sharper**doublings, uncertain


@fusable_kernel(fastmath=True)
def held_out_logits(
    mean: np.ndarray,
    variance: np.ndarray,
    precision: np.ndarray,
    shift: np.ndarray,
    offsets: np.ndarray,
    sharpness: float,
    logits: np.ndarray,
) -> None:
    """Write the calibrated `logits` of the cavities. `offsets` is (K, N), or (K, 1) for all."""
    n_classes, n = mean.shape
    cavity, steepness = np.empty(n, np.float32), np.empty(n, np.float32)
    slope = np.float32(sharpness * link.UNIT_SLOPES[n_classes])
    for item in range(n):
        cavity[item] = variance[item] / max(link.ONE - precision[item] * variance[item], MIN_KEPT)
        steepness[item] = slope / np.sqrt(link.ONE + cavity[item])
    for k in range(n_classes):
        for item in range(n):
            dual = shift[k, item] - precision[item] * mean[k, item]
            without_own = mean[k, item] - cavity[item] * dual
            logits[k, item] = steepness[item] * without_own
        if offsets.shape[1] == n:
            for item in range(n):
                logits[k, item] += offsets[k, item]
        else:
            for item in range(n):
                logits[k, item] += offsets[k, 0]


@fusable_kernel(fastmath=True)
def join(logits: np.ndarray, floor: np.ndarray, likelihood: np.ndarray, kept: np.ndarray) -> float:
    """Turn logits into chances in place, with outliers and own answers, and return Σ h."""
    n_classes, n = logits.shape
    scratch = np.empty(n, np.float32)
    link.softmax_in_place(logits, scratch)
    for k in range(n_classes):
        for item in range(n):
            logits[k, item] = (logits[k, item] + floor[k]) * likelihood[k, item]
    link.normalise(logits, scratch)
    link.largest_of(logits, scratch)
    total = 0.0
    for item in range(n):
        total += kept[item] * scratch[item] + (1 - kept[item]) / n_classes
    return total


@fusable_kernel
def write_marginals(chances: np.ndarray, kept: np.ndarray, out: np.ndarray) -> None:
    """Write the (N, K) marginals: the chances, flattened for mistakes that the field cannot see."""
    n_classes, n = chances.shape
    even = np.float32(1 / n_classes)
    for start in range(0, n, ITEMS_AT_ONCE):
        for k in range(n_classes):
            for item in range(np.uint64(start), np.uint64(min(start + ITEMS_AT_ONCE, n))):
                out[item, k] = chances[k, item] * kept[item] + (link.ONE - kept[item]) * even


@kernel(allocates=False)
def write_likeliest(marginals: np.ndarray, tie_class: int, out: np.ndarray) -> None:
    """Write the likeliest class of each item."""
    for item in range(len(marginals)):
        best = tie_class
        for k in range(marginals.shape[1]):
            best = k if marginals[item, k] > marginals[item, best] else best
        out[item] = best
