"""The kernel components that a graph offers. The answers decide how much each one counts."""

from collections.abc import Mapping

import numpy as np

from ....graph import Graph, once_a_graph
from ..blas_threads import BlasThreadsFor
from ..priors import PRIORS
from .basis import Basis, Component
from .couplings import chain_functions, correlations
from .csr import Csr, looped_adjacency
from .edges import edge_components, weighted_functions
from .features import Matrix, feature_components

# Past this many vertices and edges, fewer and rougher basis functions bound time and memory.
LARGE = 1_000_000


@once_a_graph
def basis_of(graph: Graph) -> Basis:
    """Return the basis of a graph with its own features."""
    return build_basis(graph, features_of(graph))


def features_of(graph: Graph) -> dict[str, Matrix]:
    """Return a graph's own matrix of features by its name, if it has one."""
    return {} if graph.features is None else {"features": graph.features}


def build_basis(graph: Graph, features: Mapping[str, Matrix]) -> Basis:
    """Return the basis of a graph's edges, and of matrices of features by their names."""
    looped = looped_adjacency(graph.n_vertices, graph.edges)
    large = graph.n_vertices + graph.n_edges > LARGE
    base_rate = PRIORS.base_rate_of_two if graph.n_classes == 2 and features else PRIORS.base_rate
    found = [Component("base rate", np.ones((graph.n_vertices, 1)), base_rate, "")]
    with BlasThreadsFor(graph.n_vertices):
        if graph.n_edges:
            found += _of_edges(graph, looped, large)
        for kind, matrix in features.items():
            found += feature_components(kind, matrix, looped, large)
    return Basis.of(found)


def _of_edges(graph: Graph, looped: Csr, large: bool) -> list[Component]:
    found = edge_components(looped, large)
    if (correlation := correlations(graph)) is not None:
        # Where many edges are said to repel, plain agreement among neighbours is unlikely.
        found = _scaled(found, max(correlation.mean() / np.abs(correlation).mean(), 0.1) ** 2)
        prior = PRIORS.couplings.times(float(np.mean(correlation**2)))
        found.append(Component("couplings", chain_functions(graph, correlation), prior, "given"))
    if graph.weights is not None and np.ptp(graph.weights) > 0:
        local, regions = weighted_functions(graph.n_vertices, graph.edges, graph.weights, large)
        found = [
            *_scaled(found, 0.5),
            Component("weighted neighbours", local, PRIORS.like_neighbours.times(0.5), "weights"),
            Component("weighted regions", regions, PRIORS.regions.times(0.5), "weights"),
        ]
    return found


def _scaled(components: list[Component], factor: float) -> list[Component]:
    """Scale the priors of the components that take edges to join alike vertices."""
    return [
        c._replace(prior=c.prior.times(factor)) if c.group == "edges" else c for c in components
    ]
