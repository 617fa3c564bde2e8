"""The posterior of a mixture's weight, on a grid.

Two parts of the model say that a share of the items are exceptions, whose class is drawn anew from
the class shares. EM would move such a share very slowly where few items bear on it.
"""

import math

import numpy as np

from ...compiled.jit import inner

GRID = (np.arange(32) + 0.5) ** 2 / 32**2
"""The shares of exceptions over which the posterior is held."""
_LOG_GRID, _LOG_REST = np.log(GRID), np.log1p(-GRID)


@inner(allocates=True)
def exception_chances(
    chances: np.ndarray, shares: np.ndarray, likelihood: np.ndarray, mean: float, shape: float
) -> np.ndarray:
    """Return the posterior over `GRID`, under a Beta prior with this `mean` and first parameter.

    An item's class follows its column of the (K, n) `chances` or, for an exception, the `shares`.
    """
    logs, products = np.zeros(len(GRID)), np.ones(len(GRID))
    for item in range(chances.shape[1]):
        regular = exception = 0.0
        for k in range(len(shares)):
            regular += chances[k, item] * likelihood[k, item]
            exception += shares[k] * likelihood[k, item]
        ratio = regular / exception
        for at in range(len(GRID)):
            products[at] *= (1 - GRID[at]) * ratio + GRID[at]
        if item % 32 == 31:  # before the products leave the range of a float
            for at in range(len(GRID)):
                logs[at] += math.log(products[at])
                products[at] = 1.0
    best, total = -np.inf, 0.0
    for at in range(len(GRID)):
        # The grid's steps grow with the root of the share.
        logs[at] += math.log(products[at]) + (shape - 0.5) * _LOG_GRID[at]
        logs[at] += (shape / mean - shape - 1) * _LOG_REST[at]
        best = max(best, logs[at])
    for at in range(len(GRID)):
        logs[at] = math.exp(logs[at] - best)
        total += logs[at]
    for at in range(len(GRID)):
        logs[at] /= total
    return logs


@inner
def expected_share(chances: np.ndarray) -> float:
    """Return the mean of a posterior over `GRID`."""
    mean = 0.0
    for at in range(len(GRID)):
        mean += chances[at] * GRID[at]
    return mean
