"""GRAIN: diversified influence maximisation (Zhang et al., VLDB 2021)."""

import numpy as np

from graphoba_env import Graph, checks, kernel

from .medoids import LazyGreedy, Medoids, propagated_features
from .one_pass import FixedOrder, Selector, adjacency_of


class Grain(FixedOrder):
    """Greedily maximises influence plus diversity, in the paper's variant NN-D.

    Influence is the share of vertices within two hops of a label, as in the authors' code.
    Diversity falls with the mean distance to the nearest labelled vertex in propagated features.
    Distances are between directions in 32 principal components, from a sample of 1,024 vertices.

    Args:
        seed: Seeds `rng`.
        diversity: The weight γ of diversity. The paper has 1.
        hops: How often the features are propagated. The paper has 2.
        **options: Those of `ItemAgent`.
    """

    def __init__(
        self, seed: int | None = None, diversity: float = 1.0, hops: int = 2, **options: float
    ) -> None:
        super().__init__(seed, **options)
        self.diversity = float(checks.numbers("diversity", diversity, 0, 1e6))
        self.hops = checks.whole_number("hops", hops, least=0)

    def selector(self, graph: Graph, labelable: np.ndarray, n_labels: int) -> Selector:
        return _DiversifiedInfluence(graph, self.diversity, self.hops)


class _DiversifiedInfluence:
    def __init__(self, graph: Graph, diversity: float, hops: int) -> None:
        adjacency, n = adjacency_of(graph), graph.n_vertices
        self._lists = adjacency.indptr.astype(np.int64), adjacency.indices.astype(np.int64)
        self._diversity, self._medoids = diversity, Medoids(propagated_features(graph, hops))
        self._reached = np.zeros(n, bool)
        walks = 1 + adjacency @ np.diff(adjacency.indptr)
        self._search = LazyGreedy(walks / n + diversity)

    def take(self, unused: np.ndarray) -> int:
        vertex = self._search.best(unused, self._gains)
        self._medoids.add(vertex)
        _count_unreached(*self._lists, np.array([vertex]), self._reached, True)
        return vertex

    def _gains(self, vertices: np.ndarray) -> np.ndarray:
        influence = _count_unreached(*self._lists, vertices, self._reached, False)
        return influence / len(self._reached) + self._diversity * self._medoids.gains(vertices)


@kernel
def _count_unreached(
    starts: np.ndarray, targets: np.ndarray, vertices: np.ndarray, reached: np.ndarray, mark: bool
) -> np.ndarray:
    """Count the unreached vertices within two hops of each of `vertices`, and perhaps mark them."""
    counts, counted_for = np.zeros(len(vertices)), np.full(len(reached), -1)
    for row, vertex in enumerate(vertices):
        for middle in np.append(targets[starts[vertex] : starts[vertex + 1]], vertex):
            for arc in range(starts[middle], starts[middle + 1] + 1):
                end = targets[arc] if arc < starts[middle + 1] else middle
                if not reached[end] and counted_for[end] != row:
                    counts[row] += 1
                    counted_for[end], reached[end] = row, mark
    return counts
