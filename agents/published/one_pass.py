"""What the published methods share: each labels a vertex once, and needs a graph."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING, Protocol

import numpy as np

from graphoba_env import Beliefs, Graph, ItemAgent, vertex_embedding

if TYPE_CHECKING:
    from scipy import sparse

N_NEIGHBOURS, N_COMPONENTS = 6, 32


class OnePass(ItemAgent):
    """Labels each vertex once. If budget is left after that, the least certain get more."""

    @abstractmethod
    def fresh_scores(self, beliefs: Beliefs, fresh: np.ndarray) -> np.ndarray:
        """Return (N,) scores, of which only those of the mask `fresh` count."""

    def item_scores(self, beliefs: Beliefs) -> np.ndarray:
        fresh = self.open_items(beliefs) & (beliefs.n_labels + beliefs.n_pending == 0)
        if not fresh.any():
            return 1 - beliefs.marginals.max(axis=1)
        return np.where(fresh, self.fresh_scores(beliefs, fresh), -np.inf)


class Selector(Protocol):
    """A greedy method that never looks at a label."""

    def take(self, unused: np.ndarray) -> int:
        """Choose the next vertex from the mask `unused`, and count it as labelled."""


class FixedOrder(OnePass):
    """Follows a `Selector`, whose order is kept for further episodes on the same problem."""

    _problem: tuple[Graph, bytes, int] | None = None

    @abstractmethod
    def selector(self, graph: Graph, labelable: np.ndarray, n_labels: int) -> Selector:
        """Start the method, for a budget of about `n_labels`."""

    def fresh_scores(self, beliefs: Beliefs, fresh: np.ndarray) -> np.ndarray:
        if self.is_new_episode(beliefs):
            n_labels = max(1, int(beliefs.budget / np.median(beliefs.action_prices)))
            problem = beliefs.graph, beliefs.labelable.tobytes(), n_labels
            if problem != self._problem:
                self._selector = self.selector(beliefs.graph, beliefs.labelable, n_labels)
                self._problem, self._places = problem, np.full(len(fresh), np.inf)
        while np.isinf(self._places[fresh].min()):
            unused = np.isinf(self._places)
            self._places[self._selector.take(unused & beliefs.labelable)] = -unused.sum()
        return -self._places


def adjacency_of(graph: Graph) -> sparse.csr_array:
    """Return the adjacency or, without edges, that of the features' nearest neighbours."""
    if graph.n_edges or graph.features is None or graph.n_vertices <= N_NEIGHBOURS:
        return graph.adjacency()
    from scipy import sparse
    from sklearn.neighbors import kneighbors_graph

    nearest = kneighbors_graph(vertex_embedding(graph, N_COMPONENTS), N_NEIGHBOURS)
    return sparse.csr_array(nearest.maximum(nearest.T))


def tie_breaks(n_vertices: int) -> np.ndarray:
    """Return fixed factors just above 1, since vertices are often numbered class by class."""
    return 1 + 1e-9 * np.random.default_rng(0).random(n_vertices)
