"""The log marginal likelihood of the prior's parameters, and Newton steps on it."""

import numpy as np

from . import link
from .priors import PRIORS
from .solvers.systems import ExactSystem, System

MAX_LOG_STEP = 1.0
MAX_VARIANCE = 300.0


def next_variances(system: ExactSystem, cavity: np.ndarray, sites: link.Sites) -> np.ndarray:
    """Take a Newton step in the log variances, with average information (Gilmour et al. 1995)."""
    variances, basis, parts = system.variances, system.gram.basis, system.gram.parts
    dual = sites.dual.T.astype(np.float32)

    def over_pairs(values: np.ndarray) -> np.ndarray:
        """For each component, Σ values[i]·values[j]·K[i, j] over different items i and j."""
        products = values @ values.T
        np.fill_diagonal(products, 0)
        return variances * (parts.reshape(len(parts), -1) @ products.ravel())

    # Twice the gradient is seen − expected.
    by_noise = -np.einsum("kn,kn->n", cavity, sites.dual) / (1 + system.cavity_variance)
    seen = variances * (by_noise @ system.gram.row_energy) + over_pairs(dual)
    expected = (len(cavity) - 1) * over_pairs(system.root)
    # Sites carry the expected curvature, not the observed one. The error is taken out by the fact
    # that scaling all variances together with the items' noise changes nothing.
    expected *= np.clip((seen.sum() + by_noise.sum()) / min(expected.sum(), -1e-9), 0.25, 4)
    offset = np.log(variances / basis.prior_variance)
    gradient = (seen - expected) / 2 - basis.prior_precision @ offset

    whitened = (system.root.T @ (parts @ dual)).reshape(len(parts), -1) * variances[:, None]
    information = whitened @ whitened.T / 2 + basis.prior_precision
    step = np.linalg.solve(information + np.diag(abs(gradient) / 2), gradient)
    step = np.clip(step, -MAX_LOG_STEP, MAX_LOG_STEP)
    return np.minimum(variances * np.exp(step), MAX_VARIANCE)


def usual_weight(n_items: int) -> float:
    """Return the prior mean of a source's weights, beside other answers about so many items."""
    alone = PRIORS.source_alone_items / (PRIORS.source_alone_items + n_items)
    return 1 + alone * (PRIORS.source_weight_alone / PRIORS.source_weight - 1)


def next_weights(
    weights: np.ndarray, means: np.ndarray, system: System, dual: np.ndarray
) -> np.ndarray:
    """Take a Newton step in the weights of the (J, K, n) mean functions."""
    flat, precision = means.reshape(len(means), -1), np.array(PRIORS.source_spreads) ** -2
    solved = system.solve(means.reshape(-1, means.shape[2]).T).T.reshape(flat.shape)
    gradient = flat @ dual.ravel() - precision * (weights - usual_weight(means.shape[2]))
    step = np.linalg.solve(flat @ solved.T + np.diag(precision), gradient)
    return np.maximum(weights + np.clip(step, -0.5, 0.5), 0)


def log_bayes_factor(
    system: ExactSystem,
    cavity: np.ndarray,
    own: np.ndarray,
    sites: link.Sites,
    likelihood: np.ndarray,
) -> float:
    """Compare the fitted field with classes that follow their shares alone.

    `own` is the part of the `cavity` that does not come from the prior mean.
    """
    basis, (n_classes, n) = system.gram.basis, likelihood.shape
    if len(basis.names) == 1:
        return 0.0
    chances = link.softmax(cavity * link.slope(system.cavity_variance, n_classes))
    field = np.log(np.einsum("kn,kn->n", chances, likelihood)).sum() - np.vdot(own, sites.dual) / 2
    squares = np.einsum("ij,ij->i", system.root, system.root)
    field -= (n_classes - 1) * np.log(squares / system.root.diagonal() ** 2).sum() / 2
    offset = np.log(system.variances / basis.prior_variance)
    field -= offset @ basis.prior_precision @ offset / 2

    shares = np.full(n_classes, 1 / n_classes)
    for _ in range(10):
        shares = (shares * (likelihood @ (1 / (shares @ likelihood))) + 1) / (n + n_classes)
    cost_of_shares = (n_classes - 1) / 2 * np.log1p(0.4 * n / n_classes)
    return float(field - np.log(shares @ likelihood).sum() + cost_of_shares)
