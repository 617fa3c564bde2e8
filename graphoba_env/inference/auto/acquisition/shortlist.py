"""Exact scores for a few items that a random sketch has found promising."""

import math

import numpy as np

from .scores import Scores

# A list is shorter on a big graph, where its columns are dear, and where each answer arrives before
# the next pick. A batch needs more choice, since its picks must differ.
LENGTH, SHORT_LENGTH, BIG = 128, 64, 8000
# A list serves more picks where each changes less: after many labels, or on a huge graph.
MIN_PICKS, MAX_PICKS, LABELS_A_PICK, VERTICES_A_PICK = 8, 34, 40, 10_000
# Noise in the log scores spreads a list out: the very best tend to be neighbours.
SCATTER = 0.3


class Shortlist:
    """Items with their columns of the field's covariance C.

    Args:
        scores: The present scores.
        factors: (N,) what multiplies each item's score; 0 where it cannot be sent out.
        n_labels: The answers so far.
        rng: For the sketch, and for ties.
        one_by_one: Whether each answer arrives before the next pick.

    Attributes:
        block: the columns. Call its `shrink` whenever C shrinks.
    """

    def __init__(
        self,
        scores: Scores,
        factors: np.ndarray,
        n_labels: int,
        rng: np.random.Generator,
        one_by_one: bool,
    ) -> None:
        picks = MIN_PICKS + one_by_one * math.isqrt(n_labels // 2)
        picks = max(picks, n_labels // LABELS_A_PICK, len(factors) // VERTICES_A_PICK)
        self._picks_left = picks = min(picks, MAX_PICKS)
        vertices = rng.permutation(np.flatnonzero(factors))
        length = SHORT_LENGTH if one_by_one or len(factors) > BIG else LENGTH
        if len(vertices) > length:
            rough = (scores.of_all(length // 4, rng) * factors)[vertices].astype(float)
            noisy = np.log(rough + 1e-300) + SCATTER * rng.gumbel(size=len(rough))
            noisy[np.argpartition(-rough, picks)[:picks]] = np.inf
            vertices = vertices[np.argpartition(-noisy, length)[:length]]
        self._vertices = vertices
        self.block = scores.plan.covariance.block(vertices)

    def can_serve(self, factors: np.ndarray) -> bool:
        """Return whether the list is still good for another pick."""
        return self._picks_left > 0 and bool(factors[self._vertices].any())

    def pick(self, scores: Scores, factors: np.ndarray) -> int:
        """Return the item of the highest score."""
        vertices, reach = self._vertices, self.block.weighted_squares(scores.weights)
        values = np.where(factors[vertices], scores.of(vertices, reach) * factors[vertices], -1)
        self._picks_left -= 1
        return int(vertices[values.argmax()])
