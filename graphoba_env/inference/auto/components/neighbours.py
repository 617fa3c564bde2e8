"""The graph that joins each item to its nearest neighbours in feature space."""

import numpy as np

from ....compiled.jit import kernel

N_NEIGHBOURS = 10
MAX_EXACT = 6000
ROWS_AT_ONCE, COLUMNS_AT_ONCE = 128, 32
PROBED_CELLS = 6


def nearest_neighbours(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return edges and their weights: 1 for items that list each other, ½ where only one does."""
    k, points = min(N_NEIGHBOURS + 1, len(points)), np.ascontiguousarray(points, np.float32)
    return _edges_of((_exact if len(points) <= MAX_EXACT else _approximate)(points, k))


@kernel
def _edges_of(found: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    edges, weights, n_edges = np.empty((found.size, 2), np.int32), np.empty(found.size), 0
    for item in range(len(found)):
        for place in range(found.shape[1]):
            other, is_mutual = found[item, place], False
            for back in range(found.shape[1]):
                is_mutual |= found[other, back] == item
            if other >= 0 and (item < other or not is_mutual):
                edges[n_edges, 0], edges[n_edges, 1] = item, other
                weights[n_edges] = 1.0 if is_mutual else 0.5
                n_edges += 1
    return edges[:n_edges], weights[:n_edges]


def _exact(points: np.ndarray, k: int) -> np.ndarray:
    halves, found = np.einsum("ij,ij->i", points, points) / 2, np.empty((len(points), k), np.int64)
    across = points.T.copy()
    for start in range(0, len(points), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        _keep_largest(points[rows] @ across, halves, found[rows])
    return found


@kernel(fastmath=True)
def _keep_largest(products: np.ndarray, halves: np.ndarray, found: np.ndarray) -> None:
    """Write where `products − halves` is largest in each row. Most stretches hold no such place."""
    n, k = len(halves), found.shape[1]
    best = np.empty(k, np.float32)
    for row in range(len(found)):
        for at in range(k):
            best[at], found[row, at] = -1e38, -1
        for start in range(0, n, COLUMNS_AT_ONCE):
            n_better, last = 0, best[k - 1]
            if start + COLUMNS_AT_ONCE <= n:
                for offset in range(COLUMNS_AT_ONCE):
                    column = np.uint64(start + offset)
                    n_better += products[row, column] - halves[column] > last
                if not n_better:
                    continue
            for other in range(start, min(start + COLUMNS_AT_ONCE, n)):
                value, at = products[row, other] - halves[other], k - 1
                if value > best[at]:
                    while at and value > best[at - 1]:
                        best[at], found[row, at] = best[at - 1], found[row, at - 1]
                        at -= 1
                    best[at], found[row, at] = value, other


def _approximate(points: np.ndarray, k: int) -> np.ndarray:
    """Search Faiss's inverted file, which is deterministic. It gives −1 where it finds too few."""
    import faiss

    n, width = points.shape
    index = faiss.IndexIVFFlat(faiss.IndexFlatL2(width), width, int(2 * n**0.5))
    index.cp.max_points_per_centroid, index.cp.min_points_per_centroid = 32, 1
    index.nprobe = PROBED_CELLS
    index.train(points)
    index.add(points)
    return index.search(points, k)[1]
