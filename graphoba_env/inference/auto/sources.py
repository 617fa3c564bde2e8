"""Sources: annotators whose volume would otherwise drown everyone else.

A thousand answers from one model are not a thousand witnesses. So a source's answers get a fit of
their own, and what that predicts is the prior mean of the true field, with weights that the other
answers decide (Kennedy and O'Hagan 2000). The field then learns where the source is wrong.
"""

from typing import NamedTuple

import numpy as np

from . import link
from .annotators.answers import Log
from .annotators.confusion import confusion_of
from .calibration import usual_sharpness
from .components.basis import Basis, Component
from .posterior import Posterior
from .priors import PRIORS

MIN_LOG_CHANCE = -8.0


class Probabilities(NamedTuple):
    """A model's (M, K) `values` for some `items`. Its likeliest classes are in the log."""

    annotator: int
    items: np.ndarray
    values: np.ndarray


class Source(NamedTuple):
    """What the sources say, as the prior of the true field.

    Attributes:
        basis: the graph's, with a component for classes that the sources confuse.
        means: (J, K, N) the mean functions: the sources' field, and their own answers.
        logits: (K, N) of all that the sources say.
    """

    posterior: Posterior
    basis: Basis
    means: np.ndarray
    logits: np.ndarray


def dominant(log: Log, is_gold: np.ndarray, n_items: int) -> np.ndarray:
    """Return (W,) which annotators have each answered far more than all the others together.

    Beside people, that takes most of the items, as only a model answers: a campaign's busiest
    worker is no worse than the rest. Beside gold alone, fewer will do.
    """
    volume = np.bincount(log.annotators, minlength=len(is_gold))
    if np.count_nonzero(volume) < 2 or volume.max() <= PRIORS.source_answers:
        return np.zeros(len(is_gold), bool)
    ranked = np.sort(volume[~is_gold])[::-1]
    rest = len(log.annotators) - ranked.cumsum()
    coverage = np.where(rest > volume[is_gold].sum(), *PRIORS.source_coverage)
    enough = np.maximum(coverage * n_items, PRIORS.source_answers)
    ahead = (ranked > np.maximum(PRIORS.dominance * rest, enough)) & (rest > 0)
    return ~is_gold & (volume >= ranked[ahead].max()) if ahead.any() else np.zeros_like(is_gold)


def is_sound(posterior: Posterior, gold: Log) -> bool:
    """Return whether dominant annotators can be fitted together with gold, as anyone else is.

    They can if their errors are in sight, and their own fit is about as right on gold as it claims.
    """
    chances = posterior.marginals()[gold.items]
    claimed, right = chances.max(axis=1), chances.argmax(axis=1) == gold.labels
    margin = PRIORS.sound_deviations * np.sqrt(claimed @ (1 - claimed))
    in_sight = posterior.hidden_errors < PRIORS.sound_hidden_errors
    return in_sight and bool(right.sum() >= claimed.sum() - margin)


def as_source(posterior: Posterior, basis: Basis, probabilities: Probabilities | None) -> Source:
    """Turn the fit to the sources' answers into a prior."""
    n_classes = len(posterior.chances)
    field = np.maximum(np.log(link.softmax(posterior.logits())), MIN_LOG_CHANCE)
    own = np.log(posterior.likelihood)
    if probabilities is not None:
        own[:, probabilities.items] += _softening(posterior, probabilities)
    means = np.stack([field, own])
    means -= means.mean(axis=1, keepdims=True)
    logits = means.sum(axis=0)
    classes = Component("the source's classes", posterior.chances.T, PRIORS.source_classes)
    basis = basis.with_component(classes)
    # In the field's units, such that before other answers the logits are a share of the source's.
    slope = link.slope(basis.row_energy @ basis.prior_variance, n_classes)
    means *= PRIORS.source_weight / usual_sharpness(n_classes, 0.0) / slope
    return Source(posterior, basis, np.ascontiguousarray(means, np.float32), logits)


def _softening(posterior: Posterior, probabilities: Probabilities) -> np.ndarray:
    """What turns the log likelihood of a model's likeliest class into that of its probabilities."""
    annotators, values = posterior.fit.annotators, probabilities.values
    matrix = confusion_of(annotators.confusions, probabilities.annotator)[:, :-1]
    matrix += annotators.misleading * (matrix @ annotators.shares)[:, None]
    return (posterior.own_power * np.log(values @ matrix / matrix[values.argmax(axis=1)])).T
