"""The log marginal likelihood of the prior's parameters, and Newton steps on it."""

import math

import numpy as np
from scipy.linalg import lapack

from ...compiled.jit import kernel
from . import link
from .priors import PRIORS
from .solvers.systems import ExactSystem, System

MAX_LOG_STEP = 1.0
MAX_VARIANCE = 300.0


def next_variances(system: ExactSystem, cavity: np.ndarray, sites: link.Sites) -> np.ndarray:
    """Take a Newton step in the log variances, with average information (Gilmour et al. 1995)."""
    variances, basis, parts = system.variances, system.gram.basis, system.gram.parts
    dual, root, (n_parts, n, _) = sites.dual.astype(np.float32), system.root, parts.shape
    # For each component's matrix M: dual·M, and Σ W[i, j]·M[i, j] over different items i and j.
    images = dual.dot(parts.reshape(-1, n).T).reshape(-1, n)
    inverse = root.dot(root.T).ravel()
    inverse[:: n + 1] = 0
    traces = parts.reshape(n_parts, -1).dot(inverse)
    whitened = images.dot(root).reshape(-1, n_parts, n)
    offset = np.log(variances / basis.prior_variance)
    information, gradient = _newton_system(
        variances,
        (images.reshape(whitened.shape), whitened, traces, system.gram.row_energy),
        (cavity, system.cavity_variance, sites.dual),
        basis.prior_precision,
        offset,
    )
    step = lapack.dposv(information, gradient)[1]
    step = np.minimum(np.maximum(step, -MAX_LOG_STEP), MAX_LOG_STEP)
    return np.minimum(variances * np.exp(step), MAX_VARIANCE)


@kernel(fastmath=True)
def _newton_system(
    variances: np.ndarray,
    of_parts: tuple[np.ndarray, ...],
    of_items: tuple[np.ndarray, ...],
    prior_precision: np.ndarray,
    offset: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The damped information and the gradient. Twice the gradient is seen − expected."""
    (images, whitened, traces, energy), (cavity, cavity_variance, dual) = of_parts, of_items
    n_classes, n_parts, n = images.shape
    seen, information = np.zeros(n_parts), np.zeros((n_parts, n_parts))
    all_seen = all_expected = 0.0
    for k in range(n_classes):
        for item in range(n):
            by_noise = -cavity[k, item] * dual[k, item] / (1 + cavity_variance[item])
            all_seen += by_noise
            for g in range(n_parts):
                others = images[k, g, item] - energy[item, g] * dual[k, item]
                seen[g] += variances[g] * (by_noise * energy[item, g] + dual[k, item] * others)
        for g in range(n_parts):
            for h in range(n_parts):
                product = np.float32(0)
                for item in range(n):
                    product += whitened[k, g, item] * whitened[k, h, item]
                information[g, h] += variances[g] * variances[h] * product / 2
    for g in range(n_parts):
        all_seen += seen[g]
        all_expected += (n_classes - 1) * variances[g] * traces[g]
    # Sites carry the expected curvature, not the observed one. The error is taken out by the fact
    # that scaling all variances together with the items' noise changes nothing.
    correction = min(max(all_seen / min(all_expected, -1e-9), 0.25), 4.0)
    gradient = np.empty(n_parts)
    for g in range(n_parts):
        gradient[g] = (seen[g] - correction * (n_classes - 1) * variances[g] * traces[g]) / 2
        for h in range(n_parts):
            gradient[g] -= prior_precision[g, h] * offset[h]
            information[g, h] += prior_precision[g, h]
        information[g, g] += abs(gradient[g]) / 2
    return information, gradient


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
    cost_of_shares = (n_classes - 1) / 2 * math.log1p(0.4 * n / n_classes)
    return float(field - np.log(_class_shares(likelihood) @ likelihood).sum() + cost_of_shares)


@kernel
def _class_shares(likelihood: np.ndarray) -> np.ndarray:
    """The shares after ten steps of EM, with one more item in each class."""
    n_classes, n = likelihood.shape
    shares = np.ones(n_classes)
    for _ in range(10):
        counts = np.ones(n_classes)
        for item in range(n):
            evidence = 0.0
            for k in range(n_classes):
                evidence += shares[k] * likelihood[k, item]
            for k in range(n_classes):
                counts[k] += shares[k] * likelihood[k, item] / evidence
        for k in range(n_classes):
            shares[k] = counts[k] / (n + n_classes)
    return shares
