"""The most central vertices first, as Cai, Zheng and Chang (2017) compare them."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING

import numpy as np

from graphoba_env import Beliefs

from .one_pass import OnePass, adjacency_of

if TYPE_CHECKING:
    from scipy import sparse

DAMPING, TOLERANCE = 0.85, 1e-8


class Centrality(OnePass):
    """Takes the unlabelled vertex of highest centrality."""

    @abstractmethod
    def centrality(self, adjacency: sparse.csr_array) -> np.ndarray:
        """Return an (N,) score for each vertex."""

    def fresh_scores(self, beliefs: Beliefs, fresh: np.ndarray) -> np.ndarray:
        if self.is_new_episode(beliefs):
            self._scores = self.centrality(adjacency_of(beliefs.graph))
        return self._scores


class Degree(Centrality):
    """Takes the unlabelled vertex that has the most neighbours."""

    def centrality(self, adjacency: sparse.csr_array) -> np.ndarray:
        return np.diff(adjacency.indptr)


class PageRank(Centrality):
    """Takes the unlabelled vertex of highest PageRank (Page, Brin, Motwani and Winograd 1999)."""

    def centrality(self, adjacency: sparse.csr_array) -> np.ndarray:
        return pagerank(adjacency)


def pagerank(adjacency: sparse.csr_array) -> np.ndarray:
    """Return each vertex's PageRank, by power iteration."""
    degrees = np.diff(adjacency.indptr).clip(1)
    ranks, change = np.full(len(degrees), 1 / len(degrees)), np.inf
    while change > TOLERANCE:
        followed = DAMPING * (adjacency @ (ranks / degrees))
        followed += (1 - followed.sum()) / len(ranks)
        ranks, change = followed, np.abs(followed - ranks).sum()
    return ranks
