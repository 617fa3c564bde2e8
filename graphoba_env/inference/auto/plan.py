"""What answers that have not arrived yet would teach."""

from __future__ import annotations

import math
from functools import cached_property
from typing import Any

import numpy as np

from ...compiled.jit import inner, kernel
from . import link
from .block import Block, Column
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

    def send(self, vertex: int, block: Block | None = None) -> tuple[Column, float]:
        """Plan an answer. Returns c and w, where the covariance has fallen by w·c·cᵀ."""
        column = self.covariance.column(vertex, block)
        weight = min(float(self.information(vertex)), 0.9 / max(column.values[vertex], 1e-9))
        self.covariance.shrink(column, weight)
        return column, weight

    def gain(self, column: Column, weight: float) -> float:
        """What a `send` adds to the expected right predictions. Call it after each, or never."""
        vertex = column.rows[-1]
        own_gain = self._own_gain(vertex)
        return _add_gain(
            column.values,
            float(weight),
            vertex,
            own_gain,
            self.sensitivity,
            self.top_two,
            self._so_far,
        )

    def gains(self, vertices: np.ndarray) -> np.ndarray:
        """Plan each vertex in turn, and return the `gain` of each."""
        return np.array([self.gain(*self.send(vertex)) for vertex in vertices])

    @cached_property
    def _so_far(self) -> np.ndarray:
        return np.zeros((3, len(self._chances)))

    def _own_gain(self, vertex: int) -> float:
        """The exact rise in the vertex's largest chance from one answer of its own."""
        chances, right = self._chances[vertex], self._accuracy[vertex]
        wrong = (1 - right) / (len(chances) - 1)
        joint = chances * (wrong + (right - wrong) * np.eye(len(chances)))
        return float(joint.max(axis=1).sum() - chances.max())

    def _share_left(self, vertices: Any) -> np.ndarray:
        return (1 + self.covariance.diagonal[vertices]) / (1 + self._first_variance[vertices])


@kernel(allocates=False)
def _add_gain(
    column: np.ndarray,
    weight: float,
    vertex: int,
    own_gain: float,
    sensitivity: np.ndarray,
    top_two: np.ndarray,
    so_far: np.ndarray,
) -> float:
    # `spread` is the variance of the margin between a vertex's two best classes, once the answers
    # are in. It is taken as Gaussian, except for what a vertex's own answer brings.
    spread, worth, own_worth = so_far[0], so_far[1], so_far[2]
    own_worth[vertex], gain = own_gain, 0.0
    for other in range(len(column)):
        if other != vertex:
            spread[other] += 2 * weight * sensitivity[other] * column[other] ** 2
        best = top_two[0, other]
        knowing = _gain_of_knowing(best - top_two[1, other], spread[other])
        now = min(max(knowing, own_worth[other]), 1 - best)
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
