"""What answers that have not arrived yet would teach."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.special import ndtr

from . import link
from .field import Field


class Plan:
    """The field as it would be after sending some vertices out.

    The marginals stay as they are, since the answers are unknown, and the covariance shrinks.
    An answer about v moves the chances of another vertex u by a vector whose expected square is
    `sensitivity[u] * C[u, v] ** 2 * information(v)`, and its own by `own_change(v)`.

    Attributes:
        covariance: C, the covariance of the field.
        top_two: (2, N) the chance of each vertex's likeliest class, and of the next.
        sensitivity: (N,).
    """

    def __init__(self, field: Field) -> None:
        chances, sites = field.marginals, field.sites
        n_classes = chances.shape[1]
        self.covariance = field.covariance.copy()
        mean, cavity = sites.cavities(field.mean, self.covariance.diagonal)
        self.top_two = link.top_two(chances)
        self._chances, self._accuracy = (
            chances,
            field.next_accuracy(field.fit.chances(mean, cavity)),
        )
        self._spread, softness, rivals = link.doubt(chances, self._accuracy)
        self._first_variance = self.covariance.diagonal
        # At a labelled vertex the chances follow the cavity, which moves further than the field.
        steepness = link.slope(self._first_variance, n_classes)
        steepness[sites.vertices] = link.slope(cavity, n_classes) * (1 + sites.precision * cavity)
        self.sensitivity = steepness**2 * softness
        self._first_information = steepness**2 * self._spread / rivals

    def information(self, vertices: Any) -> np.ndarray:
        return self._first_information[vertices] / self._share_left(vertices)

    def own_change(self, vertices: Any) -> np.ndarray:
        return self._spread[vertices] * self._share_left(vertices) ** 2

    def send(self, vertex: int) -> tuple[np.ndarray, float]:
        """Plan an answer. Returns c and w, where the covariance has fallen by w·c·cᵀ."""
        column = self.covariance.column(vertex)
        weight = min(float(self.information(vertex)), 0.9 / max(column.values[vertex], 1e-9))
        self.covariance.shrink(column, weight)
        return column.values, weight

    def gains(self, vertices: np.ndarray) -> np.ndarray:
        """Plan each vertex in turn, and return what it adds to the expected right predictions."""
        best, second = self.top_two
        # The variance of the margin between each vertex's two best classes, once the answers
        # are in. It is taken as Gaussian, except for what a vertex's own answer brings.
        spread, worth = np.zeros(len(best)), np.zeros(len(best))
        own_worth, gains = np.zeros(len(best)), np.empty(len(vertices))
        for place, vertex in enumerate(vertices):
            column, weight = self.send(vertex)
            added = 2 * weight * self.sensitivity * column**2
            added[vertex] = 0
            spread += added
            own_worth[vertex] = self._own_gain(vertex)
            before = worth
            worth = np.maximum(_gain_of_knowing(best - second, spread), own_worth)
            worth = np.minimum(worth, 1 - best)
            gains[place] = max((worth - before).sum(), 0.0)
        return gains

    def _own_gain(self, vertex: int) -> float:
        """The exact rise in the vertex's largest chance from one answer of its own."""
        chances, right = self._chances[vertex], self._accuracy[vertex]
        wrong = (1 - right) / (len(chances) - 1)
        joint = chances * (wrong + (right - wrong) * np.eye(len(chances)))
        return float(joint.max(axis=1).sum() - chances.max())

    def _share_left(self, vertices: Any) -> np.ndarray:
        return (1 + self.covariance.diagonal[vertices]) / (1 + self._first_variance[vertices])


def _gain_of_knowing(margin: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """E[max(0, −X)] for a Gaussian X of mean `margin`: what switching when X < 0 would earn."""
    gain = np.zeros(len(margin))
    near = np.flatnonzero(margin * margin < 16 * variance)
    deviation = np.sqrt(variance[near])
    z = margin[near] / deviation
    gain[near] = deviation * (np.exp(-z * z / 2) / np.sqrt(2 * np.pi) - z * ndtr(-z))
    return gain
