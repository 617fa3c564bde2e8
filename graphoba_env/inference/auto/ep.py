"""Fit the field, its prior and the annotators to a set of answers.

Expectation propagation replaces each item's answers by a Gaussian *site*. Its *cavity* is the
field there without that site: a leave-one-out prediction, by which the prior, the annotators and
the calibration are judged. All sites move together, so the order of answers plays no part.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from . import link
from .annotators.answers import NO_GOLD, Answers
from .annotators.likelihood import Annotators, Items, em_step, explain
from .calibration import Calibration, recalibrate
from .evidence import log_bayes_factor, next_variances, next_weights
from .priors import PRIORS
from .solvers.choice import system_of
from .solvers.gram import Gram, weighted_sum
from .solvers.systems import ExactSystem, System

# The move of a sweep is the root mean square of the changes in logits.
MAX_SWEEPS, MAX_LAST_SWEEPS, MAX_MOVE, SETTLED, UNSETTLED = 12, 40, 0.3, 0.01, 0.1
MAX_EM_STEPS, EM_SETTLED = 12, 5e-4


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
                own = cavity - weighted_sum(fit.weights, means)
                likelihood = fit.calibration.seen_by_field(items.likelihood)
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
    likelihood = fit.calibration.seen_by_field(items.likelihood)
    variance, site_variance = system.cavity_variance, 1 / system.precision
    prior_mean = weighted_sum(fit.weights, means)
    targets = fit.mean + fit.dual * site_variance - prior_mean
    dual = system.solve(targets.T).T.astype(float, order="C")
    mean = prior_mean + system.times(dual.T).T.astype(float, order="C")
    steepness = link.slope(variance, len(dual))
    step, before = 0.8, np.zeros_like(dual)
    for _ in range(max_sweeps):
        sites = link.match_moments(mean - variance * dual, variance, likelihood)
        change = system.solve(((sites.dual - dual) * (variance + site_variance)).T)
        move, change = system.times(change).T, change.T
        if np.vdot(change, before) < 0:  # the last step went too far
            step *= 0.6
        # Among firm beliefs the curvature is tiny, and a full step would overshoot without end.
        logits = move * steepness
        size = (np.vdot(logits, logits) / logits.size) ** 0.5
        taken = min(step, MAX_MOVE / (size + 1e-30))
        dual += taken * change
        mean += taken * move
        before = move
        if size < SETTLED:
            break
    fit = fit._replace(dual=dual, mean=mean, converged=bool(size < UNSETTLED) and system.converged)
    return fit, mean - variance * dual, sites._replace(dual=dual)


def _anchor(answers: Answers, annotators: Annotators) -> np.ndarray:
    """(K,) what each item adds to the class sizes whatever its answers: a part of the labels' use.

    With few answers an item, class sizes and annotators' errors can be traded almost freely, the
    more so the more annotators there are. This pulls the sizes back to the labels as given.
    """
    sparse = np.count_nonzero(np.diff(answers.starts)) / max(len(answers.pairs), 1)
    many = 1 - (1 - PRIORS.anchor_alone) * (answers.volumes @ answers.volumes)
    answered = np.mean(answers.gold == NO_GOLD) * (len(answers.pairs) > 0)
    skills = annotators.confusions.skills.repeat(np.diff(answers.first_pair))
    usual = np.bincount(answers.labels, answers.votes * skills**2, len(answers.uses))
    usual = usual + answers.uses / 100
    strength = PRIORS.anchor * sparse**2 * many * answered * (1 - annotators.foreseen)
    return strength * usual / usual.sum()


def _em_steps(
    fit: Fit, cavity: np.ndarray, variance: np.ndarray, answers: Answers, items: Items
) -> tuple[Fit, Items]:
    """Refit the calibration and the annotators to fixed cavities."""
    logits = cavity * link.slope(variance, len(cavity))
    annotators, calibration = fit.annotators, fit.calibration._replace(centre=logits.mean(axis=1))
    anchor = _anchor(answers, annotators)
    for _ in range(MAX_EM_STEPS):
        before = calibration.sharpness, items.likelihood
        calibration, chances = recalibrate(
            calibration, logits, items.likelihood, fit.log_bayes_factor, anchor
        )
        annotators = em_step(annotators, answers, items, chances)
        items = explain(annotators, answers)
        moved = np.abs(items.likelihood - before[1]).mean()
        if moved < EM_SETTLED and abs(calibration.sharpness - before[0]) < SETTLED:
            break
    return fit._replace(annotators=annotators, calibration=calibration), items
