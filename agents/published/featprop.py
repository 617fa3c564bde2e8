"""FeatProp (Wu, Xu, Singh, Yang and Dubrawski 2019)."""

import warnings

import numpy as np

from graphoba_env import Graph, checks

from .medoids import LazyGreedy, Medoids, propagated_features
from .one_pass import FixedOrder, Selector

MAX_CLUSTERS = 512


class FeatProp(FixedOrder):
    """Clusters the propagated features into as many groups as labels, and takes their medoids.

    As in the paper, k-means stands in for k-medoids. The paper buys all labels at once; here the
    medoids go out in the order that lowers its objective fastest, and that greedy rule carries on
    past 512 of them. Distances are between directions in 32 principal components.

    Args:
        seed: Seeds `rng`.
        hops: How often the features are propagated. The paper has 2.
        **options: Those of `ItemAgent`.
    """

    def __init__(self, seed: int | None = None, hops: int = 2, **options: float) -> None:
        super().__init__(seed, **options)
        self.hops = checks.whole_number("hops", hops, least=0)

    def selector(self, graph: Graph, labelable: np.ndarray, n_labels: int) -> Selector:
        return _CentresFirst(propagated_features(graph, self.hops), labelable, n_labels)


class _CentresFirst:
    def __init__(self, points: np.ndarray, labelable: np.ndarray, n_labels: int) -> None:
        from sklearn.cluster import KMeans
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.metrics import pairwise_distances_argmin

        self._medoids, self._search = Medoids(points), LazyGreedy(np.ones(len(points)))
        self._is_centre = np.zeros(len(points), bool)
        if points.any():
            candidates = np.flatnonzero(labelable)
            clusters = KMeans(
                min(n_labels, len(candidates), MAX_CLUSTERS), max_iter=30, random_state=0
            )
            # Equal vertices can leave fewer clusters than were asked for, which does no harm.
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                centres = clusters.fit(points).cluster_centers_
            self._is_centre[candidates[pairwise_distances_argmin(centres, points[candidates])]] = (
                True
            )

    def take(self, unused: np.ndarray) -> int:
        centres = unused & self._is_centre
        vertex = self._search.best(centres if centres.any() else unused, self._medoids.gains)
        self._medoids.add(vertex)
        return vertex
