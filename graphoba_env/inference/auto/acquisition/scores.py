"""What one more answer about an item is worth."""

import numpy as np

from .plan import Plan, Vertices

# How sharply attention falls as an item's best class pulls ahead of the next.
FOCUS = 5
# Squares understate one large change against many small ones.
OWN_WEIGHT = 2.0


class Scores:
    """The score of v is the expected squared change that its answer brings to all items' chances.

    Each item's change is weighted by how close its two best classes are.

    Attributes:
        weights: (N,) the *reach* of v is Σᵤ weights[u]·C[u, v]².
    """

    def __init__(self, plan: Plan) -> None:
        best, second = plan.best, plan.second
        closeness = np.maximum(4 * best * second / (best + second) ** 2, np.float32(1e-3))
        self.plan, self._attention = plan, closeness**FOCUS
        self.weights = self._attention * plan.sensitivity

    def of(self, vertices: Vertices, reach: np.ndarray) -> np.ndarray:
        """Return the scores of vertices from their `reach`, whose own term is made exact."""
        plan = self.plan
        others = reach - self.weights[vertices] * plan.covariance.diagonal[vertices] ** 2
        own = self._attention[vertices] * plan.own_change(vertices)
        return np.maximum(others, 0) * plan.information(vertices) + OWN_WEIGHT * own

    def of_all(self, width: int, rng: np.random.Generator) -> np.ndarray:
        """Return (N,) scores, which on a large graph are estimated from `width` random products."""
        return self.of(slice(None), self.plan.covariance.weighted_squares(self.weights, width, rng))
