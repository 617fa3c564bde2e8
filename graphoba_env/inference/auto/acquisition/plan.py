"""What answers that have not arrived yet would teach."""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np

from ....compiled.jit import inner, kernel
from .. import link
from ..annotators.answers import NO_GOLD
from ..annotators.likelihood import likelihoods
from ..chances import MIN_KEPT
from ..posterior import Posterior
from ..priors import PRIORS
from ..solvers.block import Block, Column

Vertices = np.ndarray | slice | int


class Plan:
    """The field as it would be after sending some items out.

    The chances stay as they are, since the answers are unknown, and the covariance C shrinks.
    An answer about v moves the chances of another item u by a vector whose expected square is
    `sensitivity[u] * C[u, v] ** 2 * information(v)`, and its own by `own_change(v)`.

    Args:
        posterior: The present beliefs.
        accuracy: The chance that the next answer is right. At 1 it is gold.

    Attributes:
        best: (N,) the chance of each item's likeliest class.
        second: (N,) that of the next.
    """

    def __init__(self, posterior: Posterior, accuracy: float) -> None:
        self._chances, self._accuracy = posterior.chances_to_plan_by(), accuracy
        n_classes, n = self._chances.shape
        self.covariance = posterior.covariance.copy()
        rows = link.uncertainty(self._chances, np.full(n, accuracy, np.float32))
        change, softness, rivals, self.best, self.second = link.Uncertainty(*rows)
        self._novelty = np.ones(n, np.float32)
        if accuracy < 1 and len(answered := posterior.answered):
            ratio = _change_of_answered(posterior, answered) / (change[answered] + 1e-9)
            # A second answer adds less if it is likely to come from the same annotator, and among
            # many classes, where a slip seldom fits the field.
            discount = PRIORS.repeat_discount * (n_classes - 2) / (n_classes - 1)
            worth = 1 - discount * posterior.fit.annotators.confusions.answers.concentration
            self._novelty[answered] = worth * np.minimum(ratio, 1)
        self._change = change * self._novelty
        self._first_variance = variance = self.covariance.diagonal.copy()
        # At an answered item the chances follow the cavity, which moves further than the field.
        stretch = 1 / np.maximum(1 - posterior.precision * variance, MIN_KEPT)
        steepness = (link.slope(variance * stretch, n_classes) * stretch) ** 2
        self.sensitivity = (posterior.sharpness**2 * steepness * softness).astype(np.float32)
        self._first_information = steepness * self._change / rivals

    def information(self, vertices: Vertices) -> np.ndarray:
        """Return the precision that an answer would add to the field at each of the vertices."""
        return self._first_information[vertices] / self._share_left(vertices)

    def own_change(self, vertices: Vertices) -> np.ndarray:
        """Return the expected squared change that an answer would bring to its own item."""
        return self._change[vertices] * self._share_left(vertices) ** 2

    def send(self, vertex: int, block: Block | None = None) -> tuple[Column, float]:
        """Plan an answer. Returns c and w, where the covariance has fallen by w·c·cᵀ."""
        column = self.covariance.column(vertex, block)
        weight = min(float(self.information(vertex)), 0.9 / max(float(column.values[vertex]), 1e-9))
        self.covariance.shrink(column, weight)
        return column, weight

    def gain(self, column: Column, weight: float) -> float:
        """Return what a `send` adds to the right predictions. Call it after each, or never."""
        own_gain = self._own_gain(column.vertex)
        return _add_gain(
            column.values,
            weight,
            column.vertex,
            own_gain,
            self.sensitivity,
            self.best,
            self.second,
            self._so_far,
        )

    @cached_property
    def _so_far(self) -> np.ndarray:
        return np.zeros((3, len(self.best)))

    def _own_gain(self, vertex: int) -> float:
        """The rise in an item's largest chance from one answer of its own."""
        chances, right = self._chances[:, vertex], self._accuracy
        wrong = (1 - right) / (len(chances) - 1)
        joint = chances * (wrong + (right - wrong) * np.eye(len(chances)))
        return float((joint.max(axis=1).sum() - chances.max()) * self._novelty[vertex])

    def _share_left(self, vertices: Vertices) -> np.ndarray:
        return (1 + self.covariance.diagonal[vertices]) / (1 + self._first_variance[vertices])


def _change_of_answered(posterior: Posterior, answered: np.ndarray) -> np.ndarray:
    """The expected squared change in the answered items' chances from one more answer.

    It can only tell the apparent class, and only that of an item which is not ambiguous.
    """
    annotators = posterior.fit.annotators
    right = annotators.shares.dot(annotators.confusions.pooled.diagonal())
    own = posterior.sums.take(answered, axis=1), posterior.gold[answered]
    chances = posterior.chances.take(answered, axis=1)
    return _change_from_another(chances, *own, right, *annotators[1:4])


@kernel
def _change_from_another(
    chances: np.ndarray,
    sums: np.ndarray,
    gold: np.ndarray,
    right: float,
    shares: np.ndarray,
    ambiguous: float,
    misleading: float,
) -> np.ndarray:
    apparent, clear, likelihood = likelihoods(sums, gold, shares, ambiguous, misleading)
    n_classes, n = chances.shape
    accuracy, weights, others = np.empty(n, np.float32), np.empty(n), np.empty(n_classes)
    for item in range(n):
        scale = total = faithful = is_clear = 0.0
        for k in range(n_classes):
            others[k] = chances[k, item] / max(likelihood[k, item], 1e-30)
            scale += others[k] / (1 - misleading)
        for k in range(n_classes):
            prior = others[k] / scale + misleading * shares[k]
            faithful += others[k] / scale * apparent[k, item]
            is_clear += prior * clear[k, item]
            apparent[k, item] *= prior
            total += apparent[k, item]
        for k in range(n_classes):
            chances[k, item] = apparent[k, item] / total
        accuracy[item] = is_clear / total * right + (1 - is_clear / total) / n_classes
        weights[item] = (faithful / total) ** 2 * (gold[item] == NO_GOLD)
    change = link.uncertainty(chances, accuracy)
    for item in range(n):
        weights[item] *= change[0, item]
    return weights


@kernel(allocates=False)
def _add_gain(
    column: np.ndarray,
    weight: float,
    vertex: int,
    own_gain: float,
    sensitivity: np.ndarray,
    best: np.ndarray,
    second: np.ndarray,
    so_far: np.ndarray,
) -> float:
    # `spread` is the variance of the margin between a vertex's two best classes, once the answers
    # are in. It is taken as Gaussian, except for what a vertex's own answer brings.
    spread, worth, own_worth = so_far[0], so_far[1], so_far[2]
    own_worth[vertex], gain = own_gain, 0.0
    for other in range(len(column)):
        if other != vertex:
            spread[other] += 2 * weight * sensitivity[other] * column[other] ** 2
        knowing = _gain_of_knowing(best[other] - second[other], spread[other])
        now = min(max(knowing, own_worth[other]), 1 - best[other])
        gain += now - worth[other]
        worth[other] = now
    return max(gain, 0.0)


@inner
def _gain_of_knowing(margin: float, variance: float) -> float:
    """E[max(0, −X)] for a Gaussian X of mean `margin`: what switching when X < 0 would earn."""
    if margin * margin >= 16 * variance:
        return 0.0
    deviation = math.sqrt(variance)
    z = margin / deviation
    density, tail = math.exp(-z * z / 2) / math.sqrt(2 * math.pi), math.erfc(z / math.sqrt(2)) / 2
    return deviation * (density - z * tail)
