"""A small graph's whole fit in one compiled call, during which other threads run."""

import numpy as np

from ...compiled.fusing import fusable
from ...compiled.pool import long_kernel
from .annotators.answers import grouped_codes
from .chances import Classes, classes_of
from .components.functions import Functions
from .consensus import with_consensus
from .ep import Fit, Sites, fit_ep, warm_start
from .solvers.dense import LowRank, low_rank_of
from .solvers.gram import parts_of, weighted_sum


@long_kernel
@fusable
def fit_small(
    start: Fit,
    sites: Sites,
    functions: Functions,
    means: np.ndarray,
    codes: np.ndarray,
    is_gold: np.ndarray,
    rounds: int,
) -> tuple[Fit, LowRank, Classes]:
    """Do `fit_ep`, and carry its result over to all vertices.

    Args:
        start: A cold start, or the last fit.
        sites: Those of the last posterior. They are empty for a cold start.
        functions: The graph's.
        means: (J, K, N) the mean functions.
        codes: The answers, as `Log.codes` gives them.
        is_gold: (W,) which annotators are known to be right.
        rounds: As in `fit_ep`.
    """
    answers = grouped_codes(codes, is_gold, means.shape[1])
    items = answers.items
    if len(sites.precision):
        start = warm_start(start, sites, items)
    at_items = np.empty((len(means), means.shape[1], len(items)), np.float32)
    for j in range(len(means)):
        for k in range(means.shape[1]):
            for at in range(len(items)):
                at_items[j, k, at] = means[j, k, items[at]]
    parts = parts_of(functions, items)
    fit, system, own = fit_ep(start, parts, at_items, answers, rounds, True)
    mean = weighted_sum(fit.weights, means)
    low_rank = low_rank_of(functions, fit.variances, items, system, fit.dual, mean)
    classes = classes_of(fit, own, mean, low_rank.diagonal)
    return fit, low_rank, with_consensus(classes, low_rank.diagonal, fit, functions, parts)  # type: ignore[arg-type]
