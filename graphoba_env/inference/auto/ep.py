"""Fit the field, its prior and the annotators to a set of answers.

Expectation propagation replaces each item's answers by a Gaussian *site*. Its *cavity* is the
field there without that site: a leave-one-out prediction, by which the prior, the annotators and
the calibration are judged. All sites move together, so the order of answers plays no part.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...compiled.jit import kernel
from . import link
from .annotators.answers import Answers
from .annotators.likelihood import Annotators, Items, explain
from .calibration import Calibration, seen_by_field, usual_sharpness
from .em import fit_em
from .evidence import log_bayes_factor, next_variances, next_weights
from .solvers.choice import system_of
from .solvers.gram import Gram, weighted_sum
from .solvers.systems import ROUGH, ExactSystem, System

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
    log_bayes_factor: float = 0.0
    converged: bool = True


def cold_start(
    gram: Gram, means: np.ndarray, answers: Answers, variances: np.ndarray, weights: np.ndarray
) -> Fit:
    """Return a start in which each item knows only the prior and its own answers."""
    annotators = Annotators.unseen(answers)
    likelihood, variance = explain(annotators, answers).likelihood, gram.row_energy @ variances
    calibration, mean = Calibration.unseen(len(likelihood)), weighted_sum(weights, means)
    dual, precision = link.match_moments(mean.astype(float), variance, likelihood)
    return Fit(variances, weights, annotators, calibration, precision, dual, mean + dual * variance)


def fit_ep(
    fit: Fit, gram: Gram, means: np.ndarray, answers: Answers, rounds: int, learn: bool
) -> tuple[Fit, System, Items]:
    """Alternate parallel EP and EM with Newton steps on the log marginal likelihood.

    Args:
        fit: Where to start.
        gram: The kernel among the answered items.
        means: (J, K, n) the mean functions there.
        answers: The answers.
        rounds: How often the sites' precisions and the prior move.
        learn: Whether the variances of the components are among what moves.

    Returns:
        The fit, the system of its sites, and what their own answers say about the items.
    """
    items = explain(fit.annotators, answers)
    for remaining in reversed(range(rounds)):
        system = system_of(gram, fit.variances, fit.precision)
        fit, cavity, sites = _ep_sweeps(fit, system, means, items, MAX_SWEEPS)
        if learn and isinstance(system, ExactSystem):
            if remaining % 3 == 0:
                own = cavity - weighted_sum(fit.weights, means) if len(means) else cavity
                likelihood = seen_by_field(fit.calibration, items.likelihood)
                evidence = log_bayes_factor(system, cavity, own, sites, likelihood)
                fit = fit._replace(log_bayes_factor=evidence)
            fit = fit._replace(variances=next_variances(system, cavity, sites))
        if len(means):
            fit = fit._replace(weights=next_weights(fit.weights, means, system, sites.dual))
        fit, items = _em_steps(fit, cavity, system.cavity_variance, answers, items)
        fit = fit._replace(precision=np.sqrt(sites.precision * fit.precision))
    system = system_of(gram, fit.variances, fit.precision)
    if len(answers.items):
        fit, cavity, _ = _ep_sweeps(fit, system, means, items, MAX_LAST_SWEEPS)
        fit, items = _em_steps(fit, cavity, system.cavity_variance, answers, items)
    return fit, system, items


def _ep_sweeps(
    fit: Fit, system: System, means: np.ndarray, items: Items, max_sweeps: int
) -> tuple[Fit, np.ndarray, link.Sites]:
    """Move the sites' means. Also returns the cavity means, and the sites that they ask for."""
    likelihood, variance = seen_by_field(fit.calibration, items.likelihood), system.cavity_variance
    prior_mean = weighted_sum(fit.weights, means) if len(means) else 0.0
    dual = system.solve((fit.mean + fit.dual / system.precision - prior_mean).T)
    mean = np.add(system.times(dual).T, prior_mean, dtype=float, order="C")
    dual, unit = dual.T.astype(float, order="C"), link.unit_slope(len(mean))
    step, before = FIRST_STEP, np.zeros(mean.shape[::-1], np.float32)
    for _ in range(max_sweeps):
        residual, precision = _residual(mean, dual, variance, system.precision, likelihood, unit)
        change = system.solve(residual, ROUGH)
        move = system.times(change)
        step, size = _take_step(mean, dual, move, change, before, variance, unit, step)
        before = move
        if size < SETTLED:
            break
    fit = fit._replace(dual=dual, mean=mean, converged=size < UNSETTLED and system.converged)
    return fit, mean - variance * dual, link.Sites(dual, precision)


@kernel
def _residual(
    mean: np.ndarray,
    dual: np.ndarray,
    variance: np.ndarray,
    precision: np.ndarray,
    likelihood: np.ndarray,
    unit: float,
) -> tuple[np.ndarray, np.ndarray]:
    """The (n, K) moves of the sites' means that matching moments asks for, and the precisions."""
    n_classes, n = mean.shape
    cavity, residual = np.empty((n_classes, n)), np.empty((n, n_classes), np.float32)
    for k in range(n_classes):
        for item in range(n):
            cavity[k, item] = mean[k, item] - variance[item] * dual[k, item]
    matched, matched_precision = link.matched_moments(cavity, variance, likelihood, unit)
    for item in range(n):
        spread = variance[item] + 1 / precision[item]
        for k in range(n_classes):
            residual[item, k] = (matched[k, item] - dual[k, item]) * spread
    return residual, matched_precision


@kernel(allocates=False)
def _take_step(
    mean: np.ndarray,
    dual: np.ndarray,
    move: np.ndarray,
    change: np.ndarray,
    before: np.ndarray,
    variance: np.ndarray,
    unit: float,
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
    size = unit * np.sqrt(squares / mean.size)
    taken = min(step, MAX_MOVE / (size + 1e-30))
    for item in range(n):
        for k in range(n_classes):
            dual[k, item] += taken * change[item, k]
            mean[k, item] += taken * move[item, k]
    return step, size


def _em_steps(
    fit: Fit, cavity: np.ndarray, variance: np.ndarray, answers: Answers, items: Items
) -> tuple[Fit, Items]:
    """Refit the calibration and the annotators to fixed cavities."""
    logits = cavity * link.slope(variance, len(cavity))
    usual = usual_sharpness(len(cavity), fit.log_bayes_factor)
    annotators, calibration, items = fit_em(
        fit.annotators, fit.calibration, answers, items, logits, usual
    )
    return fit._replace(annotators=annotators, calibration=calibration), items
