"""Builds the problems of the two papers from the public data."""

import numpy as np

from ... import checks
from ..problem import Problem
from .prepare import prepared

TRUE_COUPLING = 0.9


def citations(
    name: str, split_seed: int = 0, train_share: float = 0.8, original_classes: bool = False
) -> Problem:
    """Build a graph with the default coupling, on which a random `train_share` is labelable."""
    from scipy import sparse

    split_seed = checks.whole_number("split_seed", split_seed, least=0)
    train_share = float(checks.numbers("train_share", train_share, 0, 1))
    data = prepared(name)
    theta, truth = data["chances"], data["classes"]
    if not checks.one_of("original_classes", original_classes, (False, True)):
        theta, truth = theta[:, data["positive"]].sum(axis=1).clip(0, 1), data["positive"][truth]
    features = sparse.csr_array((data["data"], data["indices"], data["indptr"]), data["shape"])
    order = np.argsort(np.random.default_rng(split_seed).random(len(truth)))
    return Problem.from_edges(
        data["edges"],
        theta=theta,
        truth=truth,
        labelable=order[: round(train_share * len(truth))],
        features=features if features.shape[1] else None,
    )


def with_true_couplings(name: str, split_seed: int = 0, train_share: float = 0.8) -> Problem:
    """Build the same, with couplings that say whether the true classes of an edge's ends match."""
    problem = citations(name, split_seed, train_share)
    first, second = problem.truth[problem.graph.edges.T]
    return problem.with_coupling(np.where(first == second, TRUE_COUPLING, 1 - TRUE_COUPLING))


def recorded_crowd(name: str) -> Problem:
    """Build the replay of RTE, Dog or Web, with items and workers in the order of their files."""
    from .parse_crowds import spectral

    data = spectral(name)
    assert data.answers is not None
    return Problem.from_answers(*data.answers.T, truth=data.truth)
