"""From the field to classes, and from answers back to the field.

An item has the class whose field, plus standard normal noise of its own, is largest; a softmax
stands in for that. All classes share one variance. Arrays have a row a class and a column an item,
so that loops over items are vectorised.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from ...compiled.jit import inner, kernel

# As shares of an item's precision. Even a sure answer gives only the sign of a difference.
MIN_CURVATURE, MAX_CURVATURE = 1e-3, 2 / np.pi
ONE = np.float32(1)


@cache
def unit_slope(n_classes: int) -> float:
    """Return the slope at which a softmax has the exact link's gradient at a tie."""
    x, step = np.linspace(-8, 8, 801, retstep=True)
    density_of_largest = n_classes * ndtr(x) ** (n_classes - 1) * np.exp(-x * x / 2)
    expected_largest = (x * density_of_largest).sum() * step / np.sqrt(2 * np.pi)
    return float(expected_largest * n_classes / (n_classes - 1))


def slope(variance: np.ndarray, n_classes: int) -> np.ndarray:
    """Return the change in a class's logit for a unit of its field, at this posterior variance."""
    return unit_slope(n_classes) / np.sqrt(1 + variance)


def softmax(logits: np.ndarray) -> np.ndarray:
    """Return the column-wise softmax, in float32. No chance is 0."""
    chances = logits.astype(np.float32, order="C")
    softmax_in_place(chances, np.empty(chances.shape[1], np.float32))
    return chances


@kernel(allocates=False, fastmath=True)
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


@kernel(fastmath=True)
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


class Sites(NamedTuple):
    """Gaussian sites that stand for items' answers.

    Attributes:
        dual: (K, n) the gradient of the answers' log evidence in the cavity mean, α.
        precision: (n,) what the answers add to the field's, averaged over the K − 1 directions.
    """

    dual: np.ndarray
    precision: np.ndarray


def match_moments(cavity: np.ndarray, variance: np.ndarray, likelihood: np.ndarray) -> Sites:
    """Return the sites that a cavity's mean and `variance`, and a `likelihood` of classes, ask for.

    The precision comes from the expected curvature, as the observed one is negative for an answer
    that contradicts a firm belief.
    """
    return Sites(*matched_moments(cavity, variance, likelihood, unit_slope(len(cavity))))


@kernel
def matched_moments(
    cavity: np.ndarray, variance: np.ndarray, likelihood: np.ndarray, unit: float
) -> tuple[np.ndarray, np.ndarray]:
    """Do `match_moments` for kernels. `unit` is the `unit_slope`."""
    n_classes, n = cavity.shape
    chances, accuracy = np.empty((n_classes, n), np.float32), np.empty(n, np.float32)
    dual, precision = np.empty((n_classes, n)), np.empty(n)
    for item in range(n):
        steepness = unit / np.sqrt(1 + variance[item])
        for k in range(n_classes):
            chances[k, item] = cavity[k, item] * steepness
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
