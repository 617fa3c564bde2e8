"""Takes edges in the forms that people hold them: pairs, an `edge_index` or an adjacency."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ..graph import Graph

if TYPE_CHECKING:
    import networkx as nx


def edge_list(edges: ArrayLike, weights: ArrayLike | None) -> tuple[ArrayLike, ArrayLike | None]:
    """Return the edges as pairs, with their weights.

    A (2, E) array is PyTorch Geometric's `edge_index`, but a 2×2 one is two pairs. The entries of
    a SciPy adjacency are its weights, unless they are all equal and positive.
    """
    if hasattr(edges, "tocoo"):
        matrix = edges.tocoo(copy=True)
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
            raise ValueError(f"an adjacency must be square, got shape {matrix.shape}")
        if weights is not None:
            raise ValueError("an adjacency holds its own weights: leave weights= out")
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        values = matrix.data[matrix.row != matrix.col].astype(float)
        is_plain = np.all((values == values[:1]) & (values > 0))
        return np.stack([matrix.row, matrix.col], axis=1), None if is_plain else matrix.data
    shape = getattr(edges, "shape", None)
    if isinstance(edges, list | tuple) and len(edges) == 2:
        shape = (2, *np.shape(edges[0]))
    if shape is not None and len(shape) == 2 and shape[0] == 2 != shape[1]:
        return np.asarray(edges).T, weights
    return edges, weights


def adjacency_size(edges: ArrayLike) -> int | None:
    """Return the number of vertices of a SciPy adjacency, or None for any other form."""
    return np.shape(edges)[0] if hasattr(edges, "tocoo") else None


def attribute_weights(graph: nx.Graph, attribute: str) -> np.ndarray | None:
    """Return the `Graph.weights` that an attribute of a NetworkX graph's edges gives."""
    number = {name: vertex for vertex, name in enumerate(graph)}
    edges, weights = [], []
    for first, second, weight in graph.edges(data=attribute):
        if weight is None:
            raise ValueError(f"weights: edge {first, second} has no {attribute!r}")
        edges.append((number[first], number[second]))
        weights.append(weight)
    return Graph.from_edges(edges, len(number), weights=weights).weights
