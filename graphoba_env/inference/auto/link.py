"""From the field to classes, and from answers back to the field.

An item has the class whose field, plus standard normal noise of its own, is largest; a softmax
stands in for that. All classes share one variance. Arrays have a row a class and a column an item,
so that loops over items are vectorised.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from ...compiled.fusing import fusable_kernel
from ...compiled.jit import inner
from ...limits import LIMITS

# As shares of an item's precision. Even a sure answer gives only the sign of a difference.
MIN_CURVATURE, MAX_CURVATURE = 1e-3, 2 / np.pi
ONE = np.float32(1)


def _unit_slopes() -> np.ndarray:
    x, step = np.linspace(-8, 8, 201, retstep=True)
    n_classes = np.arange(LIMITS["classes"] + 1).clip(2)
    density_of_largest = n_classes * ndtr(x[:, None]) ** (n_classes - 1)
    expected_largest = x * np.exp(-x * x / 2) @ density_of_largest * step / np.sqrt(2 * np.pi)
    return (expected_largest * n_classes / (n_classes - 1)).round(9)


UNIT_SLOPES = _unit_slopes()
"""By the number of classes, the slope at which a softmax has the exact link's gradient at a tie."""


def slope(variance: np.ndarray, n_classes: int) -> np.ndarray:
    """Return the change in a class's logit for a unit of its field, at this posterior variance."""
    return UNIT_SLOPES.item(n_classes) / np.sqrt(1 + variance)


def softmax(logits: np.ndarray) -> np.ndarray:
    """Return the column-wise softmax, in float32. No chance is 0."""
    chances = logits.astype(np.float32, order="C")
    softmax_in_place(chances, np.empty(chances.shape[1], np.float32))
    return chances


@fusable_kernel(fastmath=True)
def softmax_in_place(logits: np.ndarray, scratch: np.ndarray) -> None:
    """Replace float32 logits by their column-wise softmax."""
    n_classes, n = logits.shape
    largest_of(logits, scratch)
    for k in range(n_classes):
        for item in range(n):
            logits[k, item] = _exp(logits[k, item] - scratch[item])
    normalise(logits, scratch)


@inner
def largest_of(matrix: np.ndarray, largest: np.ndarray) -> None:
    """Write each column's largest entry to `largest`."""
    for item in range(len(largest)):
        largest[item] = matrix[0, item]
    for k in range(1, len(matrix)):
        for item in range(len(largest)):
            largest[item] = max(largest[item], matrix[k, item])


@inner(allocates=True, reorders=True)
def row_means(matrix: np.ndarray) -> np.ndarray:
    """Return the mean of each class over the items."""
    means = np.empty(len(matrix))
    for k in range(len(matrix)):
        total = 0.0
        for item in range(matrix.shape[1]):
            total += matrix[k, item]
        means[k] = total / matrix.shape[1]
    return means


@inner
def normalise(matrix: np.ndarray, scratch: np.ndarray) -> None:
    """Divide each column by its sum."""
    for item in range(len(scratch)):
        scratch[item] = matrix[0, item]
    for k in range(1, len(matrix)):
        for item in range(len(scratch)):
            scratch[item] += matrix[k, item]
    for k in range(len(matrix)):
        for item in range(len(scratch)):
            matrix[k, item] /= scratch[item]


@inner
def _exp(x: np.float32) -> np.float32:
    """exp(x) for x ≤ 0, as a polynomial that is vectorised where the library's function is not."""
    y = max(x, np.float32(-30)) * np.float32(1 / 64)
    power = ONE + y * (ONE + y * (np.float32(1 / 2) + y * (np.float32(1 / 6) + y / np.float32(24))))
    for _ in range(6):
        power *= power
    return power


class Uncertainty(NamedTuple):
    """How open the class of each item is.

    Attributes:
        change: the expected squared change in the chances from one answer.
        softness: the sum of the squared derivatives of the chances in their logits.
        rivals: in how many directions the class is open: 1 between two classes, K − 1 among all.
        best: the chance of the likeliest class.
        second: the chance of the next.
    """

    change: np.ndarray
    softness: np.ndarray
    rivals: np.ndarray
    best: np.ndarray
    second: np.ndarray


@fusable_kernel(fastmath=True)
def uncertainty(chances: np.ndarray, accuracy: np.ndarray) -> np.ndarray:
    """Return the rows of `Uncertainty`. An answer is right with `accuracy`, else evenly wrong."""
    n_classes, n = chances.shape
    out, squares = np.zeros((5, n), np.float32), np.zeros(n, np.float32)
    change, softness, rivals, best, second = out[0], out[1], out[2], out[3], out[4]
    for k in range(n_classes):
        for item in range(n):
            chance = chances[k, item]
            squares[item] += chance * chance
            second[item] = max(second[item], min(best[item], chance))
            best[item] = max(best[item], chance)
    others, tiny = np.float32(n_classes - 1), np.float32(1e-12)
    for k in range(n_classes):
        for item in range(n):
            # The answer k moves the chances a share lift / (wrong + lift) of the way to class k.
            chance, wrong = chances[k, item], (ONE - accuracy[item]) / others
            lift = (accuracy[item] - wrong) * chance
            distance = max(ONE - chance - chance + squares[item], np.float32(0))
            change[item] += lift * lift * distance / (wrong + lift + tiny)
            softness[item] += chance * chance * distance
    for item in range(n):
        spread = ONE - squares[item]
        rivals[item] = min(max(spread * spread / (softness[item] + tiny), ONE), others)
    return out


@fusable_kernel
def logits_of(cavity: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """Return the float32 logits of classes, from the field's mean and variance at each item."""
    logits = np.empty(cavity.shape, np.float32)
    for k in range(len(cavity)):
        for item in range(len(variance)):
            logits[k, item] = (
                cavity[k, item] * UNIT_SLOPES[len(cavity)] / np.sqrt(1 + variance[item])
            )
    return logits


@fusable_kernel
def match_moments(
    cavity: np.ndarray, variance: np.ndarray, likelihood: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the Gaussian sites that stand for a `likelihood` of classes, beside a cavity.

    Returns:
        The (K, n) dual α, the gradient of the answers' log evidence in the cavity mean, and the
        (n,) precision that they add, averaged over the K − 1 directions. That comes from the
        expected curvature: the observed one is negative for an answer against a firm belief.
    """
    n_classes, n = cavity.shape
    chances, accuracy = logits_of(cavity, variance), np.empty(n, np.float32)
    dual, precision, unit = np.empty((n_classes, n)), np.empty(n), UNIT_SLOPES[n_classes]
    softmax_in_place(chances, accuracy)
    for item in range(n):
        evidence = total = best = 0.0
        for k in range(n_classes):
            evidence += chances[k, item] * likelihood[k, item]
            total, best = total + likelihood[k, item], max(best, likelihood[k, item])
        accuracy[item], steepness = best / total, unit / np.sqrt(1 + variance[item])
        for k in range(n_classes):
            dual[k, item] = chances[k, item] * (likelihood[k, item] / evidence - 1) * steepness
    openness = uncertainty(chances, accuracy)
    for item in range(n):
        share = unit**2 * openness[0, item] / (n_classes - 1)
        curvature = min(share + MIN_CURVATURE, MAX_CURVATURE) / (1 + variance[item])
        precision[item] = curvature / (1 - variance[item] * curvature)
    return dual, precision
