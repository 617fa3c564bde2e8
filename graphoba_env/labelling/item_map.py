"""Placing a user's items in the plane, with those that are alike close together."""

import numpy as np

from ..envs.layout import layout
from ..inference.auto.coordinates import coordinates
from .fitting import Fitted

# Up to this many vertices a graph is drawn as a network.
MAX_NETWORK = 300
# t-SNE places this many items, and each of the others goes beside the most similar of them.
N_LANDMARKS = 1500
RANK, PERPLEXITY, N_STEPS = 32, 30, 500


def is_network(fitted: Fitted) -> bool:
    """Tell whether the graph is small enough to be placed by its edges, and to show them."""
    graph = fitted.inputs.graph
    return graph.n_edges > 0 and graph.n_vertices <= MAX_NETWORK


def positions(fitted: Fitted, items: np.ndarray) -> np.ndarray:
    """Return the (M, 2) positions of some items.

    They follow the edges and the features, each as far as the fit has found them to matter. With
    neither, they follow the chances of the classes.
    """
    if is_network(fitted) or len(items) <= PERPLEXITY // 3:
        return layout(fitted.inputs.graph)[items]
    rng = np.random.default_rng(0)
    points = coordinates(fitted.beliefs, RANK)[items]
    if points.shape[1] < 2:
        points = np.hstack([points, np.sqrt(fitted.marginals[items])])
    points = points + 0.02 * (points.std() + 1e-9) * rng.standard_normal(points.shape)  # twins part
    return _by_landmarks(points, rng)


def _by_landmarks(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    from sklearn.manifold import TSNE
    from sklearn.neighbors import NearestNeighbors

    landmarks = rng.permutation(len(points))[:N_LANDMARKS]
    perplexity = min(PERPLEXITY, (len(landmarks) - 1) / 3)
    placed = TSNE(perplexity=perplexity, max_iter=N_STEPS, random_state=0).fit_transform(
        points[landmarks]
    )
    nearest = NearestNeighbors().fit(points[landmarks]).kneighbors(points, 1, False)[:, 0]
    room = NearestNeighbors().fit(placed).kneighbors(n_neighbors=4)[0][:, -1:]
    found = placed[nearest] + 0.6 * room[nearest] * rng.standard_normal((len(points), 2))
    found[landmarks] = placed
    return found
