"""Fit the field, its prior and the annotators to a set of answers.

Expectation propagation replaces each item's answers by a Gaussian *site*. Its *cavity* is the
field there without that site: a leave-one-out prediction, by which the prior, the annotators and
the calibration are judged. All sites move together, so the order of answers plays no part.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...compiled.fusing import fusable, fusable_kernel
from ...compiled.jit import kernel
from . import link
from .annotators.answers import Answers
from .annotators.likelihood import Annotators, Items, explain, prior_annotators
from .calibration import Calibration, prior_calibration, seen_by_field, usual_sharpness
from .em import fit_em
from .evidence import log_bayes_factor, next_variances, next_weights
from .solvers.choice import solve, system_of, times
from .solvers.gram import Gram, Parts, weighted_sum
from .solvers.iterative import ROUGH, TOLERANCE, System

# The move of a sweep is the root mean square of the changes in logits.
MAX_SWEEPS, MAX_LAST_SWEEPS, MAX_MOVE, SETTLED, UNSETTLED = 12, 40, 0.3, 0.01, 0.1
FIRST_STEP = 0.8


class Fit(NamedTuple):
    """What a fit starts from and returns. Arrays have a column an answered item.

    Attributes:
        variances: (G,) of the kernel components.
        weights: (J,) of the mean functions.
        precision: (n,) of the sites.
        dual: (K, n) α. The posterior mean of the field is its prior mean plus α·K[answered].
        mean: (K, n) that posterior mean, at the answered items.
        log_bayes_factor: that edges or features say anything about the classes.
        converged: whether the last sweeps and solves reached their tolerances.
    """

    variances: np.ndarray
    weights: np.ndarray
    annotators: Annotators
    calibration: Calibration
    precision: np.ndarray
    dual: np.ndarray
    mean: np.ndarray
    log_bayes_factor: float
    converged: bool


class Sites(NamedTuple):
    """The arrays of a `Posterior` from which the next fit starts."""

    precision: np.ndarray
    shift: np.ndarray
    mean: np.ndarray


@fusable_kernel
def warm_start(fit: Fit, sites: Sites, items: np.ndarray) -> Fit:
    """Return the last `fit` with its posterior's `sites`, which all the answered `items` have."""
    shape = len(sites.mean), len(items)
    precision, dual, mean = np.empty(len(items)), np.empty(shape), np.empty(shape)
    for at in range(len(items)):
        precision[at] = sites.precision[items[at]]
        for k in range(len(mean)):
            mean[k, at] = sites.mean[k, items[at]]
            dual[k, at] = sites.shift[k, items[at]] - precision[at] * mean[k, at]
    return Fit(*fit[:4], precision, dual, mean, *fit[7:])


@kernel
def cold_start(
    answers: Answers,
    variances: np.ndarray,
    weights: np.ndarray,
    means: np.ndarray,
    variance: np.ndarray,
) -> Fit:
    """Return a start in which each item knows only the prior and its own answers.

    `means` and `variance` are the prior's, at the answered items.
    """
    annotators, prior_mean = prior_annotators(answers), weighted_sum(weights, means)
    likelihood, mean = explain(annotators, answers).likelihood, np.empty(prior_mean.shape)
    for k in range(len(mean)):
        for item in range(len(variance)):
            mean[k, item] = prior_mean[k, item]
    dual, precision = link.match_moments(mean, variance, likelihood)
    for k in range(len(mean)):
        for item in range(len(variance)):
            mean[k, item] += dual[k, item] * variance[item]
    calibration = prior_calibration(len(mean))
    return Fit(variances, weights, annotators, calibration, precision, dual, mean, 0.0, True)


@fusable
def fit_ep(
    fit: Fit, gram: Gram | Parts, means: np.ndarray, answers: Answers, rounds: int, learn: bool
) -> tuple[Fit, System, Items]:
    """Alternate parallel EP and EM with Newton steps on the log marginal likelihood.

    Args:
        fit: Where to start.
        gram: The kernel among the answered items.
        means: (J, K, n) the mean functions there.
        answers: The answers.
        rounds: How often the sites' precisions and the prior move.
        learn: Whether the variances of the components are among what moves. That takes `Parts`.

    Returns:
        The fit, the system of its sites, and what their own answers say about the items.
    """
    variances, weights, annotators, calibration, precision, dual, mean, evidence, settled = fit
    items = explain(annotators, answers)
    for remaining in range(rounds, -1, -1):
        system = system_of(gram, variances, precision)
        if not len(precision):
            break
        prior_mean, seen = (
            weighted_sum(weights, means),
            seen_by_field(calibration, items.likelihood),
        )
        sweeps = MAX_SWEEPS if remaining else MAX_LAST_SWEEPS
        mean, dual, asked, settled = _ep_sweeps(system, mean, dual, prior_mean, seen, sweeps)
        cavity = _cavity(mean, dual, system.cavity_variance)
        if remaining:
            if learn and remaining % 3 == 1:
                evidence = log_bayes_factor(gram, system, variances, cavity, prior_mean, dual, seen)
            if learn:
                variances = next_variances(gram, system, variances, cavity, dual)
            if len(means):
                weights = next_weights(weights, means, system, dual)
            precision = geometric_mean(asked, precision)
        usual = usual_sharpness(len(cavity), evidence)
        annotators, calibration, items = fit_em(
            annotators, calibration, answers, items, cavity, system.cavity_variance, usual
        )
    sites = precision, dual, mean
    return (
        Fit(variances, weights, annotators, calibration, *sites, evidence, settled),
        system,
        items,
    )


@fusable
def _ep_sweeps(
    system: System,
    mean: np.ndarray,
    dual: np.ndarray,
    prior_mean: np.ndarray,
    likelihood: np.ndarray,
    max_sweeps: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, bool]:
    """Move the sites' means. Returns the new `mean` and `dual`, the precisions that the cavities
    ask for, and whether all has converged."""
    variance, precision = system.cavity_variance, system.precision
    change = solve(system, _site_means(mean, dual, precision, prior_mean), TOLERANCE)
    mean, dual = _by_class(times(system, change), change, prior_mean)
    step, before = FIRST_STEP, np.zeros(change.shape, np.float32)
    for _ in range(max_sweeps):
        residual, asked = _residual(mean, dual, variance, precision, likelihood)
        change = solve(system, residual, ROUGH)
        move = times(system, change)
        step, size = _take_step(mean, dual, move, change, before, variance, step)
        before = move
        if size < SETTLED:
            break
    return mean, dual, asked, size < UNSETTLED and system.converged


@fusable_kernel
def _site_means(
    mean: np.ndarray, dual: np.ndarray, precision: np.ndarray, prior_mean: np.ndarray
) -> np.ndarray:
    """(n, K) the means of the sites, less the prior's."""
    out = np.empty((len(precision), len(mean)), np.float32)
    for item in range(len(precision)):
        for k in range(len(mean)):
            out[item, k] = mean[k, item] + dual[k, item] / precision[item] - prior_mean[k, item]
    return out


@fusable_kernel
def _by_class(
    fitted: np.ndarray, solved: np.ndarray, prior_mean: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The (K, n) mean and dual, from the (n, K) `solved` dual and its product with the kernel."""
    mean, dual = np.empty(prior_mean.shape), np.empty(prior_mean.shape)
    for item in range(len(solved)):
        for k in range(len(mean)):
            mean[k, item], dual[k, item] = prior_mean[k, item] + fitted[item, k], solved[item, k]
    return mean, dual


@fusable_kernel
def _cavity(mean: np.ndarray, dual: np.ndarray, variance: np.ndarray) -> np.ndarray:
    cavity = np.empty(mean.shape)
    for k in range(len(mean)):
        for item in range(len(variance)):
            cavity[k, item] = mean[k, item] - variance[item] * dual[k, item]
    return cavity


@fusable_kernel
def geometric_mean(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return √(first·second)."""
    out = np.empty(len(first))
    for at in range(len(out)):
        out[at] = np.sqrt(first[at] * second[at])
    return out


@fusable_kernel
def _residual(
    mean: np.ndarray,
    dual: np.ndarray,
    variance: np.ndarray,
    precision: np.ndarray,
    likelihood: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The (n, K) moves of the sites' means that matching moments asks for, and the precisions."""
    (n_classes, n), cavity = mean.shape, _cavity(mean, dual, variance)
    matched, matched_precision = link.match_moments(cavity, variance, likelihood)
    residual = np.empty((n, n_classes), np.float32)
    for item in range(n):
        spread = variance[item] + 1 / precision[item]
        for k in range(n_classes):
            residual[item, k] = (matched[k, item] - dual[k, item]) * spread
    return residual, matched_precision


@fusable_kernel
def _take_step(
    mean: np.ndarray,
    dual: np.ndarray,
    move: np.ndarray,
    change: np.ndarray,
    before: np.ndarray,
    variance: np.ndarray,
    step: float,
) -> tuple[float, float]:
    """Add a `step` of the (n, K) `move` and `change`. Return the next step, and the move's size."""
    n_classes, n = mean.shape
    onward = squares = 0.0
    for item in range(n):
        for k in range(n_classes):
            onward += change[item, k] * before[item, k]
            squares += move[item, k] ** 2 / (1 + variance[item])
    if onward < 0:  # the last step went too far
        step *= 0.6
    # Among firm beliefs the curvature is tiny, and a full step would overshoot without end.
    size = link.UNIT_SLOPES[n_classes] * np.sqrt(squares / mean.size)
    taken = min(step, MAX_MOVE / (size + 1e-30))
    for item in range(n):
        for k in range(n_classes):
            dual[k, item] += taken * change[item, k]
            mean[k, item] += taken * move[item, k]
    return step, size
