"""The kernel components that edges offer: local ones, and smooth ones from eigenvectors."""

import numpy as np

from ....compiled.jit import kernel
from ..priors import PRIORS
from .basis import Component
from .csr import Csr, looped_adjacency, row_sums, scaled, with_diagonal
from .modes import NO_PART, modes
from .patches import patch_components


def edge_components(looped: Csr, large: bool) -> list[Component]:
    """Return the components of a graph's edges, whatever their weights."""
    degrees = looped.starts[1:] - looped.starts[:-1] - 1.0
    part, size = _connected_parts(looped)
    return [
        *_local_components(looped, degrees, part, size),
        *_smooth_components(looped, degrees, part, size, large),
        *patch_components(looped, part),
    ]


def weighted_functions(
    n: int, edges: np.ndarray, weights: np.ndarray, large: bool
) -> tuple[Csr, np.ndarray]:
    """Return local and smooth basis functions of a graph whose weights may be negative."""
    looped = looped_adjacency(n, edges, weights * (len(weights) / np.abs(weights).sum()))
    mass = row_sums(looped, np.abs(looped.entries))
    # With repelling edges no eigenvector is constant, so none has to be left out.
    part = np.full(n, 0 if weights.min() >= 0 else NO_PART)
    return _neighbourhoods(looped, mass), _regions(looped, mass, part, large)


@kernel
def _connected_parts(looped: Csr) -> tuple[np.ndarray, np.ndarray]:
    """The part of each vertex, and its size. SciPy's checks alone take ten times as long."""
    n, n_parts, end = looped.width, 0, 0
    part, size, queue = np.empty(n, np.int64), np.zeros(n, np.int64), np.empty(n, np.int64)
    for root in range(n):
        if size[root]:
            continue
        first = at = end
        queue[end], size[root], end = root, 1, end + 1
        while at < end:
            for edge in range(looped.starts[queue[at]], looped.starts[queue[at] + 1]):
                other = looped.columns[edge]
                if not size[other]:
                    queue[end], size[other], end = other, 1, end + 1
            at += 1
        for at in range(first, end):
            part[queue[at]], size[queue[at]] = n_parts, end - first
        n_parts += 1
    return part, size


@kernel
def _neighbourhoods(looped: Csr, mass: np.ndarray) -> Csr:
    """The matrix with rows of length 1, in which hubs count for less."""
    rows, columns = np.empty(len(mass)), np.empty(len(mass))
    for v in range(len(mass)):
        squares = 0.0
        for at in range(looped.starts[v], looped.starts[v + 1]):
            squares += looped.entries[at] ** 2 / mass[looped.columns[at]]
        rows[v], columns[v] = 1 / np.sqrt(squares), 1 / np.sqrt(mass[v])
    return scaled(rows, looped, columns)


def _local_components(
    looped: Csr, degrees: np.ndarray, part: np.ndarray, size: np.ndarray
) -> list[Component]:
    """A function for each connected part, and two a vertex: like its neighbours, and unlike."""
    n = len(degrees)
    # The function of a giant part would only repeat the base rate.
    kept, starts = size < 0.9 * n, np.zeros(n + 1, np.int32)
    kept.cumsum(out=starts[1:])
    height = np.sqrt(1 - size[kept] / n, dtype=np.float32)
    parts = Csr(starts, part[kept].astype(np.int32), height, int(part.max()) + 1)
    like = _neighbourhoods(looped, degrees + 1)
    position = np.log([degrees + 1, size])
    position -= position.sum(axis=1, keepdims=True) / n
    position /= np.maximum(np.sqrt(np.vecdot(position, position) / n), 0.3)[:, None]
    return [
        Component("degree and component size", position.T, PRIORS.position),
        Component("components", parts, PRIORS.connected_components),
        Component("like neighbours", like, PRIORS.like_neighbours),
        Component(
            "unlike neighbours", with_diagonal(like, 1, -1), PRIORS.unlike_neighbours, "unlike"
        ),
    ]


def _smooth_components(
    looped: Csr, degrees: np.ndarray, part: np.ndarray, size: np.ndarray, large: bool
) -> list[Component]:
    """Eigenvectors of the normalised adjacency, on the parts too big for local functions."""
    big = size >= max(8, len(size) / 32)
    if not (n_big := np.count_nonzero(big)):
        return []
    part = np.where(big, np.bincount(part, big).astype(bool).cumsum()[part] - 1, NO_PART)
    mass = np.where(big, degrees, np.inf)
    # Extra mass keeps dangling paths from hiding a weak split (Qin and Rohe 2013).
    padded = mass + degrees @ big / n_big
    alike, opposed = (
        modes(with_diagonal(looped, 0, sign), padded, part, 8, 0.5, large) for sign in (1, -1)
    )
    return [
        Component("regions", _regions(looped, mass + 1, part, large), PRIORS.regions),
        Component("communities", alike, PRIORS.communities),
        Component("opposite sides", opposed, PRIORS.opposite_sides, "unlike"),
    ]


def _regions(looped: Csr, mass: np.ndarray, part: np.ndarray, large: bool) -> np.ndarray:
    return modes(looped, mass, part, 16 if large else 40, 3.0, large)
