"""The *consensus*: a heavily regularised regression on the answers.

Where an annotator's errors lie in patches, the truth is smoother than the answers, and the
consensus is nearer to it than the fitted field.
"""

import math

import numpy as np

from ...compiled.blas import add_transposed_times
from ...compiled.fusing import fusable, fusable_kernel, in_kernels
from .chances import Classes, discount, held_out_logits, join
from .components.basis import Basis, Prior
from .components.functions import Functions, kernel_rows
from .ep import Fit, geometric_mean
from .priors import PRIORS
from .solvers.choice import solve, system_of
from .solvers.gram import Gram, Parts
from .solvers.iterative import TOLERANCE

# Below this weight, the consensus is not worth its solve.
MIN_CONSENSUS = 0.03
NOISE, SHARPNESS, DISCOUNT = PRIORS.patch_noise, PRIORS.patch_sharpness, PRIORS.patch_discount


@fusable
def with_consensus(
    classes: Classes, variance: np.ndarray, fit: Fit, basis: Basis, gram: Gram | Parts
) -> Classes:
    """Lean to a kernel ridge regression on the answered items' chances, by `consensus_weight`.

    A kernel passes the `Functions` of the basis.
    """
    if classes.consensus_weight <= MIN_CONSENSUS:
        return classes
    # Halfway back to the prior, as the fitted variances follow the annotator's errors too.
    variances = geometric_mean(fit.variances, basis.prior_variance)
    answered = fit.annotators.confusions.answers.items
    targets, precision = _regression(classes.chances, answered, basis.row_energy, variances)
    dual = solve(system_of(gram, variances, precision), targets, TOLERANCE)
    return _leaning(classes, variance, _fitted(basis, variances, answered, dual))


@fusable_kernel
def _regression(
    chances: np.ndarray, answered: np.ndarray, row_energy: np.ndarray, variances: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The (n, K) centred targets, and the precision of each."""
    n, n_classes, variance = len(answered), len(chances), 0.0
    targets, means = np.empty((n, n_classes), np.float32), np.zeros(n_classes)
    precision = np.empty(n)
    for at in range(n):
        for g in range(len(variances)):
            variance += row_energy[answered[at], g] * variances[g] / n
        for k in range(n_classes):
            means[k] += chances[k, answered[at]] / n
    for at in range(n):
        precision[at] = 1 / (NOISE * variance)
        for k in range(n_classes):
            targets[at, k] = chances[k, answered[at]] - means[k]
    return targets, precision


def _fitted_by_rows(
    functions: Functions, variances: np.ndarray, answered: np.ndarray, dual: np.ndarray
) -> np.ndarray:
    fitted = np.zeros((len(functions.wide), dual.shape[1]), np.float32)
    add_transposed_times(fitted, kernel_rows(functions, variances, answered), dual)
    return fitted


@in_kernels(_fitted_by_rows)
def _fitted(
    basis: Basis, variances: np.ndarray, answered: np.ndarray, dual: np.ndarray
) -> np.ndarray:
    """The (N, K) matrix K[:, answered]·dual."""
    return Prior(basis, variances).times(dual, answered)


@fusable_kernel
def _leaning(classes: Classes, variance: np.ndarray, fitted: np.ndarray) -> Classes:
    mean, precision, shift, likelihood, _, _, kept, chances, old, floor = classes[:10]
    power, offsets = 1 - DISCOUNT * classes.consensus_weight, np.empty(mean.shape, np.float32)
    discount(old, likelihood, precision, power)
    weight = np.float32(classes.consensus_weight * SHARPNESS * math.log(len(mean)))
    for k in range(len(mean)):
        for item in range(len(fitted)):
            offsets[k, item] = old[k, 0] + weight * fitted[item, k]
    sharpness = power * classes.sharpness
    held_out_logits(mean, variance, precision, shift, offsets, sharpness, chances)
    changed = (
        offsets,
        floor,
        sharpness,
        power * classes.own_power,
        join(chances, floor, likelihood, kept),
    )
    return Classes(*classes[:8], *changed, *classes[13:])
