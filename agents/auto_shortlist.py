"""How `auto` scores vertices: exactly, for a few that a random sketch has found promising."""

import numpy as np

from graphoba_env import Plan

# A list is shorter on a big graph, where its columns are dear.
LENGTH, LENGTH_IF_BIG, BIG = 128, 64, 8000
# A list serves more picks where each changes less: after many labels, or on a huge graph.
FEWEST_PICKS, MOST_PICKS, LABELS_A_PICK, VERTICES_A_PICK = 8, 34, 40, 10_000
# Noise in the log scores spreads a list out: the very best tend to be neighbours.
SCATTER = 0.3
# How sharply attention falls as a vertex's best class pulls ahead of the next.
FOCUS = 3
# Squares understate one large change against many small ones.
OWN_WEIGHT = 2.0


class Shortlist:
    """Vertices with their columns of the field's covariance C.

    The score of v is the expected squared change that its answer brings to the marginals of all
    vertices, each weighted by how close its two best classes are.

    Attributes:
        block: the columns. Call its `shrink` whenever C shrinks.
    """

    def __init__(
        self, plan: Plan, allowed: np.ndarray, n_labels: int, rng: np.random.Generator
    ) -> None:
        self._attend(plan)
        picks = max(n_labels // LABELS_A_PICK, len(allowed) // VERTICES_A_PICK, FEWEST_PICKS)
        self._picks_left = picks = min(picks, MOST_PICKS)
        vertices = rng.permutation(np.flatnonzero(allowed))
        length = LENGTH_IF_BIG if len(allowed) > BIG else LENGTH
        if len(vertices) > length:
            reach = plan.covariance.sketch(self._weights, length // 4, rng)
            scores = self._scores(vertices, reach[vertices])
            noisy = np.log(scores + 1e-300) + SCATTER * rng.gumbel(size=len(scores))
            noisy[np.argpartition(-scores, picks)[:picks]] = np.inf
            vertices = vertices[np.argpartition(-noisy, length)[:length]]
        self._vertices = vertices
        self.block = plan.covariance.block(vertices)

    def can_serve(self, allowed: np.ndarray) -> bool:
        return self._picks_left > 0 and bool(allowed[self._vertices].any())

    def pick(self, plan: Plan, allowed: np.ndarray) -> int:
        if plan is not self._plan:
            self._attend(plan)
        reach = self.block.weighted_squares(self._weights)
        scores = np.where(allowed[self._vertices], self._scores(self._vertices, reach), -1)
        self._picks_left -= 1
        return int(self._vertices[scores.argmax()])

    def _attend(self, plan: Plan) -> None:
        best, second = plan.top_two
        closeness = np.maximum(4 * best * second / (best + second) ** 2, 1e-3)
        self._plan, self._attention = plan, closeness.astype(np.float32) ** FOCUS
        self._weights = self._attention * plan.sensitivity.astype(np.float32)

    def _scores(self, vertices: np.ndarray, reach: np.ndarray) -> np.ndarray:
        """`reach` is Σᵤ weights[u]·C[u, v]², whose term u = v is replaced by the exact one."""
        plan = self._plan
        others = reach - self._weights[vertices] * plan.covariance.diagonal[vertices] ** 2
        own = self._attention[vertices] * plan.own_change(vertices)
        return np.maximum(others, 0) * plan.information(vertices) + OWN_WEIGHT * own
