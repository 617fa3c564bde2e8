"""AGE: active learning for graph embedding (Cai, Zheng and Chang 2017)."""

import numpy as np

from graphoba_env import Beliefs, checks

from .centrality import pagerank
from .one_pass import OnePass, adjacency_of

LLOYD_STEPS = 3


class AGE(OnePass):
    """Mixes the percentiles of a vertex's PageRank, entropy and density.

    Density is closeness to the nearest of K centres of the predicted class probabilities. At
    step t, PageRank gets the weight γ ~ Beta(1, 1.005 − `decay`ᵗ), and the others share the rest.
    The env's marginals stand in for the paper's GCN, and there are no labels to start from.

    Args:
        seed: Seeds `rng`.
        decay: How slowly the weight moves away from PageRank.
        centrality: Scales γ. The paper has 1.
        density: Density's part of the remaining weight. The paper has ½.
        **options: Those of `ItemAgent`.
    """

    def __init__(
        self,
        seed: int | None = None,
        decay: float = 0.9,
        centrality: float = 0.6,
        density: float = 0.05,
        **options: float,
    ) -> None:
        super().__init__(seed, **options)
        self.decay = float(checks.numbers("decay", decay, 0, 1))
        self.centrality = float(checks.numbers("centrality", centrality, 0, 1))
        self.density = float(checks.numbers("density", density, 0, 1))

    def fresh_scores(self, beliefs: Beliefs, fresh: np.ndarray) -> np.ndarray:
        if self.is_new_episode(beliefs):
            self._central, self._n_labels = _percentiles(pagerank(adjacency_of(beliefs.graph))), -1
        if self._n_labels != (n_labels := beliefs.n_labels.sum()):
            marginals, self._n_labels = beliefs.marginals, n_labels
            entropies = -np.vecdot(marginals, np.log(marginals + 1e-300))
            self._informative = (1 - self.density) * _percentiles(entropies)
            self._informative += self.density * _percentiles(-_distances_to_centres(marginals))
        gamma = self.centrality * self.rng.beta(1, 1.005 - self.decay**beliefs.step)
        return gamma * self._central + (1 - gamma) * self._informative


def _percentiles(values: np.ndarray) -> np.ndarray:
    """Return the share of the values that lie below each."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - counts)[places] / len(values)


def _distances_to_centres(marginals: np.ndarray) -> np.ndarray:
    """Return squared distances after a few steps of k-means that start from the predictions."""
    nearest = marginals.argmax(axis=1)
    for _ in range(LLOYD_STEPS):
        members = nearest == np.unique(nearest)[:, None]
        centres = members @ marginals / members.sum(axis=1, keepdims=True)
        offsets = np.vecdot(centres, centres) - 2 * marginals @ centres.T
        nearest = offsets.argmin(axis=1)
    return offsets.min(axis=1) + np.vecdot(marginals, marginals)
