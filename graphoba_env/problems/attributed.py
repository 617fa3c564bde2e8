"""The generated problems of the track `graphs`."""

import numpy as np

from .. import checks
from .planted import between, planted
from .problem import Problem


def attributed(rng: np.random.Generator, n_vertices: int = 200, n_classes: int = 8) -> Problem:
    """Draw a graph with features and 2 to `n_classes` uneven classes.

    Workers are always right in three draws out of ten, and else right 65% to 98% of the time.
    Their mistakes fall evenly on the classes that occur.
    """
    items = planted(rng, n_vertices, n_classes)
    n, k = items.graph.n_vertices, len(items.classes)
    error = 0.0 if rng.random() < 0.3 else between(rng, 0.02, 0.35)
    theta = np.zeros((n, items.graph.n_classes))
    theta[:, items.classes] = error / (k - 1)
    theta[np.arange(n), items.truth] = 1 - error
    share = 1.0 if rng.random() < 0.7 else between(rng, 0.4, 0.9)
    labelable = np.argsort(rng.random(n)) < share * n
    theta = theta[:, 1].copy() if n_classes == 2 else theta
    arrays = items.truth.astype(np.int8), labelable, theta
    return Problem(items.graph, *map(checks.read_only, arrays))
