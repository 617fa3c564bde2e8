"""Basis functions for graphs that are many hops across, such as grids, roads and chains.

There the leading eigenvalues crowd so closely that eigenvectors of a fixed cost reach only a few
dozen hops. Random cuts into patches reach any distance: the nearer two vertices are, the more
often they share a patch.
"""

import numpy as np

from ....compiled.jit import kernel
from ..priors import PRIORS
from .basis import Component
from .csr import Csr

# Eigenvectors suffice on fewer vertices, or where half are within so many hops of one.
MIN_VERTICES, MIN_HOPS = 4000, 30
PATCH_COUNTS = 32, 256, 2048, 16384
MIN_PATCH = 12
# The solver holds a dense matrix over the patches of these components.
MAX_BROAD = 256
CUTS = 4


def patch_components(adjacency: Csr, component: np.ndarray) -> list[Component]:
    """Return a component for each size of patch, or none if the graph is small or a small world."""
    n = len(component)
    if n < MIN_VERTICES:
        return []
    firsts = np.unique(component, return_index=True)[1]
    if np.median(_nearest(adjacency, firsts)[1]) < MIN_HOPS:
        return []
    rng = np.random.default_rng(0)
    return [
        Component(
            f"{count:,} patches",
            _patches(adjacency, count, rng),
            PRIORS.patches,
            broad=count <= MAX_BROAD,
        )
        for count in PATCH_COUNTS
        if count * MIN_PATCH <= n
    ]


def _patches(adjacency: Csr, count: int, rng: np.random.Generator) -> Csr:
    """(N, CUTS·count) the patch of each vertex in each cut, if its component has any."""
    n = adjacency.shape[0]
    cuts = [_nearest(adjacency, rng.choice(n, count, replace=False))[0] for _ in range(CUTS)]
    patch = np.stack(cuts, axis=1)
    reached = patch >= 0
    columns = (patch + count * np.arange(CUTS, dtype=np.int32))[reached]
    entries = np.full(len(columns), CUTS**-0.5, np.float32)
    starts = np.append(0, reached.sum(axis=1).cumsum()).astype(np.int32)
    return Csr(starts, columns, entries, CUTS * count)


def _nearest(adjacency: Csr, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The place in `centres` of each vertex's nearest one, and the hops to it; -1 for none."""
    nearest, hops, queue = np.full((3, adjacency.shape[0]), -1, np.int32)
    nearest[centres], hops[centres], queue[: len(centres)] = np.arange(len(centres)), 0, centres
    _spread(adjacency.starts, adjacency.columns, queue, len(centres), nearest, hops)
    return nearest, hops


@kernel(allocates=False)
def _spread(
    starts: np.ndarray,
    neighbours: np.ndarray,
    queue: np.ndarray,
    end: int,
    nearest: np.ndarray,
    hops: np.ndarray,
) -> None:
    """Breadth first from many centres, for which SciPy has only the slower Dijkstra."""
    at = 0
    while at < end:
        vertex = queue[at]
        for edge in range(starts[vertex], starts[vertex + 1]):
            other = neighbours[edge]
            if nearest[other] < 0:
                nearest[other], hops[other], queue[end] = nearest[vertex], hops[vertex] + 1, other
                end += 1
        at += 1
