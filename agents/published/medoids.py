"""The k-medoids objective on propagated features, and its lazy greedy maximisation."""

from collections.abc import Callable

import numpy as np

from graphoba_env import Graph, vertex_embedding

from .one_pass import N_COMPONENTS, tie_breaks

# Distances are summed over a sample of at most so many vertices.
MAX_SAMPLE = 1024
FIRST_BATCH, MAX_BATCH = 32, 2048


def propagated_features(graph: Graph, hops: int) -> np.ndarray:
    """Return the leading components of ÂʰX, with each row scaled to unit length."""
    points = vertex_embedding(graph, N_COMPONENTS, hops)
    return points / np.linalg.norm(points, axis=1, keepdims=True).clip(1e-6)


class Medoids:
    """Each vertex's distance to the nearest chosen one, as a share of the largest possible."""

    def __init__(self, points: np.ndarray) -> None:
        self._points = points
        self._sample = points[np.random.default_rng(0).permutation(len(points))[:MAX_SAMPLE]]
        self._nearest = np.ones(len(self._sample), np.float32)

    def gains(self, vertices: np.ndarray) -> np.ndarray:
        """Return how far choosing each of `vertices` would lower the mean distance."""
        return np.maximum(self._nearest - self._distances(vertices), 0).mean(axis=1)

    def add(self, vertex: int) -> None:
        """Count `vertex` as chosen."""
        np.minimum(self._nearest, self._distances(np.array([vertex]))[0], out=self._nearest)

    def _distances(self, vertices: np.ndarray) -> np.ndarray:
        # Between unit vectors, ‖x − y‖ / 2 = √((1 − x·y) / 2).
        return np.sqrt(np.maximum(0.5 - 0.5 * self._points[vertices] @ self._sample.T, 0))


class LazyGreedy:
    """Finds the largest gain where gains only fall, so that old ones are ceilings (Minoux 1978)."""

    def __init__(self, ceilings: np.ndarray) -> None:
        self._ties = tie_breaks(len(ceilings))
        self._ceilings = self._keys(np.arange(len(ceilings)), ceilings)

    def best(self, allowed: np.ndarray, gains: Callable[[np.ndarray], np.ndarray]) -> int:
        """Return the vertex of the mask `allowed` whose entry of `gains(vertices)` is largest."""
        stale, best, size = np.flatnonzero(allowed), -np.inf, FIRST_BATCH
        while len(stale):
            if len(stale) > size:
                stale = stale[np.argpartition(-self._ceilings[stale], size)]
            batch, stale = stale[:size], stale[size:]
            self._ceilings[batch] = self._keys(batch, gains(batch))
            best = max(best, self._ceilings[batch].max())
            stale, size = stale[self._ceilings[stale] > best], min(2 * size, MAX_BATCH)
        return int(np.where(allowed, self._ceilings, -np.inf).argmax())

    def _keys(self, vertices: np.ndarray, gains: np.ndarray) -> np.ndarray:
        return (gains + 1e-12) * self._ties[vertices]
