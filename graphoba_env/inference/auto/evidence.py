"""The log marginal likelihood of the prior's parameters, and Newton steps on it."""

import math

import numpy as np

from ...compiled.blas import U, add_times_transposed, fortran, narrowed
from ...compiled.fusing import fusable, fusable_kernel
from ...compiled.jit import inner
from . import link
from .priors import PRIORS
from .solvers.choice import solve
from .solvers.exact import ExactSystem
from .solvers.gram import Parts
from .solvers.iterative import TOLERANCE, System

MAX_LOG_STEP, MAX_WEIGHT_STEP = 1.0, 0.5
MAX_VARIANCE = 300.0
ALONE_ITEMS, ALONE_RATIO = (
    PRIORS.source_alone_items,
    PRIORS.source_weight_alone / PRIORS.source_weight,
)
WEIGHT_PRECISION = np.array(PRIORS.source_spreads) ** -2


@fusable_kernel(fastmath=True)
def next_variances(
    parts: Parts, system: ExactSystem, variances: np.ndarray, cavity: np.ndarray, dual: np.ndarray
) -> np.ndarray:
    """Take a Newton step in the log variances, with average information (Gilmour et al. 1995)."""
    (n_classes, n), n_parts = dual.shape, len(variances)
    short, inverse = narrowed(dual), narrowed(system.lower)
    fortran("slauum", (U, n, inverse, n))
    # For each component's matrix M: dual·M, and Σ W[i, j]·M[i, j] over different items i and j.
    images, traces = np.zeros((n_parts * n_classes, n), np.float32), np.zeros(n_parts)
    for g in range(n_parts):
        matrix = parts.matrices[g]
        add_times_transposed(images[g * n_classes : (g + 1) * n_classes], short, matrix)
        for i in range(n):
            trace = np.float32(0)
            for j in range(i):
                trace += inverse[i, j] * matrix[i, j]
            traces[g] += 2 * trace
    whitened = np.zeros(images.shape, np.float32)
    add_times_transposed(whitened, images, system.lower)
    information, step = _newton_system(
        parts, variances, (images, whitened, traces), (cavity, system.cavity_variance, dual)
    )
    fortran("dposv", (U, n_parts, 1, information, n_parts, step, n_parts))
    for g in range(n_parts):
        factor = math.exp(min(max(step[g], -MAX_LOG_STEP), MAX_LOG_STEP))
        step[g] = min(variances[g] * factor, MAX_VARIANCE)
    return step


@inner(allocates=True, reorders=True)
def _newton_system(
    parts: Parts,
    variances: np.ndarray,
    of_parts: tuple[np.ndarray, ...],
    of_items: tuple[np.ndarray, ...],
) -> tuple[np.ndarray, np.ndarray]:
    """The damped information and the gradient. Twice the gradient is seen − expected."""
    (images, whitened, traces), (cavity, cavity_variance, dual) = of_parts, of_items
    (n_classes, n), n_parts, energy = dual.shape, len(variances), parts.row_energy
    prior_precision, offset = parts.prior_precision, _log_offsets(parts, variances)
    seen, information = np.zeros(n_parts), np.zeros((n_parts, n_parts))
    all_seen = all_expected = 0.0
    for k in range(n_classes):
        for item in range(n):
            by_noise = -cavity[k, item] * dual[k, item] / (1 + cavity_variance[item])
            all_seen += by_noise
            for g in range(n_parts):
                others = images[g * n_classes + k, item] - energy[item, g] * dual[k, item]
                seen[g] += variances[g] * (by_noise * energy[item, g] + dual[k, item] * others)
        for g in range(n_parts):
            for h in range(n_parts):
                product = np.float32(0)
                for item in range(n):
                    product += whitened[g * n_classes + k, item] * whitened[h * n_classes + k, item]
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


@inner(allocates=True)
def _log_offsets(parts: Parts, variances: np.ndarray) -> np.ndarray:
    offsets = np.empty(len(variances))
    for g in range(len(variances)):
        offsets[g] = math.log(variances[g] / parts.prior_variance[g])
    return offsets


@fusable
def usual_weight(n_items: int) -> float:
    """Return the prior mean of a source's weights, beside other answers about so many items."""
    return 1 + ALONE_ITEMS / (ALONE_ITEMS + n_items) * (ALONE_RATIO - 1)


@fusable
def next_weights(
    weights: np.ndarray, means: np.ndarray, system: System, dual: np.ndarray
) -> np.ndarray:
    """Take a Newton step in the weights of the (J, K, n) mean functions."""
    return _weights_step(weights, means, solve(system, _by_item(means), TOLERANCE), dual)


@fusable_kernel
def _by_item(means: np.ndarray) -> np.ndarray:
    n_means, n_classes, n = means.shape
    out = np.empty((n, n_means * n_classes), np.float32)
    for item in range(n):
        for at in range(out.shape[1]):
            out[item, at] = means[at // n_classes, at % n_classes, item]
    return out


@fusable_kernel
def _weights_step(
    weights: np.ndarray, means: np.ndarray, solved: np.ndarray, dual: np.ndarray
) -> np.ndarray:
    n_means, n_classes, n = means.shape
    step, information = np.empty(n_means), np.zeros((n_means, n_means))
    for j in range(n_means):
        information[j, j] = WEIGHT_PRECISION[j]
        step[j] = WEIGHT_PRECISION[j] * (usual_weight(n) - weights[j])
        for k in range(n_classes):
            for item in range(n):
                step[j] += means[j, k, item] * dual[k, item]
                for other in range(n_means):
                    information[j, other] += means[j, k, item] * solved[item, other * n_classes + k]
    fortran("dposv", (U, n_means, 1, information, n_means, step, n_means))
    for j in range(n_means):
        step[j] = max(weights[j] + min(max(step[j], -MAX_WEIGHT_STEP), MAX_WEIGHT_STEP), 0.0)
    return step


@fusable_kernel
def log_bayes_factor(
    parts: Parts,
    system: ExactSystem,
    variances: np.ndarray,
    cavity: np.ndarray,
    prior_mean: np.ndarray,
    dual: np.ndarray,
    likelihood: np.ndarray,
) -> float:
    """Compare the fitted field with classes that follow their shares alone."""
    (n_classes, n), lower = likelihood.shape, system.lower
    if len(variances) == 1:
        return 0.0
    chances, shares = link.logits_of(cavity, system.cavity_variance), _class_shares(likelihood)
    link.softmax_in_place(chances, np.empty(n, np.float32))
    squares, offset = np.zeros(n), _log_offsets(parts, variances)
    for i in range(n):
        for j in range(i + 1):
            squares[j] += lower[i, j] ** 2
    total = (n_classes - 1) / 2 * math.log1p(0.4 * n / n_classes)  # the cost of learning shares
    for item in range(n):
        by_field = by_shares = 0.0
        for k in range(n_classes):
            by_field += chances[k, item] * likelihood[k, item]
            by_shares += shares[k] * likelihood[k, item]
            total -= (cavity[k, item] - prior_mean[k, item]) * dual[k, item] / 2
        total += math.log(by_field / by_shares)
        total -= (n_classes - 1) / 2 * math.log(squares[item] / lower[item, item] ** 2)
    for g in range(len(offset)):
        for h in range(len(offset)):
            total -= offset[g] * parts.prior_precision[g, h] * offset[h] / 2
    return total


@inner(allocates=True)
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
