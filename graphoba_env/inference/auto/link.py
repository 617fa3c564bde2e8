"""From the field to classes, and from answers back to the field.

A vertex has the class whose field, plus standard normal noise of its own, is largest. Arrays have
a row a vertex and a column a class; all classes share one variance.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from ...compiled.jit import kernel

# As shares of a vertex's precision. Even a sure answer gives only the sign of a difference.
LEAST_CURVATURE, MOST_CURVATURE = 1e-3, 2 / np.pi
# No chance falls to 0, so products of chances can always be normalised.
LEAST_LOG_ODDS = -100.0
# A Gaussian's tails are thinner than a softmax's (this would be 0.017), and real classes come in
# patches that are firmer still.
FIRMNESS = 0.03


@cache
def _unit_slope(n_classes: int) -> float:
    """The softmax with this slope has the exact model's gradient where all classes are level."""
    x, step = np.linspace(-8, 8, 801, retstep=True)
    density_of_largest = n_classes * ndtr(x) ** (n_classes - 1) * np.exp(-x * x / 2)
    expected_largest = (x * density_of_largest).sum() * step / np.sqrt(2 * np.pi)
    return float(expected_largest * n_classes / (n_classes - 1))


def slope(variance: np.ndarray, n_classes: int) -> np.ndarray:
    """The change in a class's log-odds for a unit of its field."""
    return _unit_slope(n_classes) / np.sqrt(1 + variance)


def class_chances(
    mean: np.ndarray, variance: np.ndarray, guarded: bool, firmness: float = FIRMNESS
) -> np.ndarray:
    """The chance of each class, before the vertex's own answers.

    If `guarded`, the best class grows firmer only by its lead over all the others together.
    """
    steepness = slope(variance, mean.shape[1])
    if guarded:
        best = np.clip(top_two(softmax(mean, steepness))[0], 0.5, 0.99)
        lead = np.log(best / (1 - best))
    else:
        best, second = top_two(mean)
        lead = (best - second) * steepness
    return softmax(mean, steepness * (1 + firmness * np.minimum(lead**2, 16)))


def softmax(logits: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """Of each row times its `scale`."""
    chances = np.empty(logits.shape)
    _softmax(np.ascontiguousarray(logits, float), np.ascontiguousarray(scale, float), chances)
    return chances


def normalised(weights: np.ndarray) -> np.ndarray:
    return weights / row_sums(weights)[:, None]


def row_sums(matrix: np.ndarray) -> np.ndarray:
    """Several times faster than `sum(axis=1)` on rows this short."""
    return np.einsum("ij->i", matrix)


def top_two(chances: np.ndarray) -> np.ndarray:
    """(2, N) the largest entry of each row, and the next."""
    top = np.empty((2, len(chances)))
    _top_two(np.ascontiguousarray(chances, float), top)
    return top


class Doubt(NamedTuple):
    """How open the class of each vertex is.

    Attributes:
        spread: the expected squared change in the chances from one answer.
        softness: the sum of the squared derivatives of the chances in their logits.
        rivals: in how many directions the class is open: 1 between two classes, K − 1 among all.
    """

    spread: np.ndarray
    softness: np.ndarray
    rivals: np.ndarray


def doubt(chances: np.ndarray, accuracy: np.ndarray) -> Doubt:
    """`accuracy` is the chance that an answer is right; wrong ones fall evenly."""
    out = np.empty((3, len(chances)))
    _doubt(chances, accuracy, out)
    return Doubt(*out)


class Matched(NamedTuple):
    """Gaussian sites that stand for vertices' answers, and the cavity means that they fit.

    Attributes:
        pull: (n, K) the gradient of the answers' log evidence in the cavity mean.
        precision: (n,) what the answers add to the field's, in each of `rivals` directions.
    """

    cavity: np.ndarray
    pull: np.ndarray
    precision: np.ndarray
    rivals: np.ndarray


def matched(mean: np.ndarray, variance: np.ndarray, likelihood: np.ndarray) -> Matched:
    """`mean` and `variance` are the cavity's: they leave the vertex's own answers out.

    The precision comes from the expected curvature, as the observed one is negative for an answer
    that contradicts a firm belief.
    """
    steepness = slope(variance, mean.shape[1])
    chances = softmax(mean, steepness)
    pull = (normalised(chances * likelihood) - chances) * steepness[:, None]
    spread, _, rivals = doubt(chances, top_two(normalised(likelihood))[0])
    share = _unit_slope(mean.shape[1]) ** 2 * spread / rivals
    curvature = np.minimum(share + LEAST_CURVATURE, MOST_CURVATURE) / (1 + variance)
    return Matched(mean, pull, curvature / (1 - variance * curvature), rivals)


@kernel(allocates=False)
def _softmax(logits: np.ndarray, scale: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(logits)):
        if logits.shape[1] == 2:  # one exponential, and no loops
            odds = (logits[row, 1] - logits[row, 0]) * scale[row]
            odds = np.exp(min(max(odds, LEAST_LOG_ODDS), -LEAST_LOG_ODDS))
            out[row, 0], out[row, 1] = 1 / (1 + odds), odds / (1 + odds)
            continue
        largest, total = -np.inf, 0.0
        for k in range(logits.shape[1]):
            largest = max(largest, logits[row, k])
        for k in range(logits.shape[1]):
            out[row, k] = np.exp(max((logits[row, k] - largest) * scale[row], LEAST_LOG_ODDS))
            total += out[row, k]
        for k in range(logits.shape[1]):
            out[row, k] /= total


@kernel(allocates=False)
def _top_two(chances: np.ndarray, top: np.ndarray) -> None:
    for row in range(len(chances)):
        first = second = -np.inf
        for k in range(chances.shape[1]):
            second = max(second, min(first, chances[row, k]))
            first = max(first, chances[row, k])
        top[0, row], top[1, row] = first, second


@kernel(allocates=False)
def _doubt(chances: np.ndarray, accuracy: np.ndarray, out: np.ndarray) -> None:
    n_classes = chances.shape[1]
    for row in range(len(chances)):
        squares = spread = softness = 0.0
        for k in range(n_classes):
            squares += chances[row, k] ** 2
        wrong = (1 - accuracy[row]) / (n_classes - 1)
        for k in range(n_classes):
            # The answer k moves the chances a share lift / (wrong + lift) of the way to class k.
            chance = chances[row, k]
            lift, distance = (accuracy[row] - wrong) * chance, max(1 - 2 * chance + squares, 0.0)
            spread += lift**2 * distance / (wrong + lift + 1e-300)
            softness += chance**2 * distance
        out[0, row], out[1, row] = spread, softness
        out[2, row] = min(max((1 - squares) ** 2 / (softness + 1e-12), 1.0), n_classes - 1)
