"""Placing the vertices of a graph in the plane."""

import numpy as np

from ..graph import Graph

N_PIVOTS = 30


def layout(graph: Graph) -> np.ndarray:
    """Return (N, 2) positions. Components fill rows, largest first, each in its own square."""
    from scipy.sparse.csgraph import connected_components

    adjacency = graph.adjacency()
    component = connected_components(adjacency, directed=False)[1]
    sizes = np.bincount(component)
    members = np.split(np.argsort(component, kind="stable"), np.cumsum(sizes)[:-1])
    positions = np.zeros((graph.n_vertices, 2))
    width = 1.05 * np.sqrt(graph.n_vertices)
    x = y = row_height = 0.0
    for index in np.argsort(-sizes, kind="stable"):
        vertices, side = members[index], np.sqrt(sizes[index])
        if x + side > width or side < row_height / 4:
            x, y, row_height = 0.0, y - row_height, 0.0
        row_height = max(row_height, side)
        square = _ring(len(vertices)) if len(vertices) < 5 else _spread(adjacency, vertices)
        positions[vertices] = square * (side - 0.7) + (x + side / 2, y - side / 2)
        x += side
    return positions


def _ring(size: int) -> np.ndarray:
    angles = 2 * np.pi * np.arange(size) / size
    return np.stack([np.cos(angles), np.sin(angles)], axis=1) * (0.5 if size > 1 else 0)


def _spread(adjacency: np.ndarray, vertices: np.ndarray) -> np.ndarray:
    """Place vertices in [−½, ½]² by their distances to a few pivots (Brandes and Pich 2006)."""
    import networkx as nx
    from scipy.sparse.csgraph import shortest_path

    adjacency, rng = adjacency[vertices][:, vertices], np.random.default_rng(0)
    pivots = rng.permutation(len(vertices))[:N_PIVOTS]
    squares = shortest_path(adjacency, method="D", unweighted=True, indices=pivots).T ** 2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    points = squares @ np.linalg.eigh(squares.T @ squares)[1][:, -2:]
    points += 0.05 * points.std() * rng.standard_normal(points.shape)
    if len(vertices) <= 300:
        start = dict(enumerate(points / np.abs(points).max()))
        relaxed = nx.kamada_kawai_layout(nx.from_scipy_sparse_array(adjacency), pos=start)
        points = np.array(list(relaxed.values()))
    # Halfway to evenly spaced ranks, so that a few outliers do not squeeze the rest.
    ranks = points.argsort(axis=0).argsort(axis=0) / (len(points) - 1)
    return (ranks + (points - points.min(axis=0)) / np.ptp(points, axis=0)) / 2 - 0.5
