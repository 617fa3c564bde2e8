"""Expectation maximisation of the calibration and the annotators, given the field's cavities."""

import math

import numpy as np

from ...compiled.fusing import fusable_kernel
from ...compiled.jit import inner
from .annotators.answers import Answers
from .annotators.likelihood import Annotators, Items, em_step, explain
from .calibration import Calibration, recalibrate
from .link import logits_of, row_means
from .priors import PRIORS

MAX_STEPS, SETTLED_LIKELIHOOD, SETTLED_SHARPNESS = 12, 5e-4, 0.01
ANCHOR, ANCHOR_ALONE = PRIORS.anchor, PRIORS.anchor_alone


@fusable_kernel
def fit_em(
    annotators: Annotators,
    old: Calibration,
    answers: Answers,
    items: Items,
    cavity: np.ndarray,
    variance: np.ndarray,
    usual: float,
) -> tuple[Annotators, Calibration, Items]:
    """Refit to the cavities' (K, n) mean and variance. `usual` is the prior mean sharpness."""
    logits = logits_of(cavity, variance)
    calibration = Calibration(
        old.sharpness, old.intercepts, row_means(logits), old.outliers, old.shares, 0.0
    )
    anchor = _anchor(answers, annotators)
    for _ in range(MAX_STEPS):
        sharpness, likelihood = calibration.sharpness, items.likelihood
        calibration, chances = recalibrate(calibration, logits, likelihood, usual, anchor)
        annotators = em_step(annotators, answers, items, chances)
        items = explain(annotators, answers)
        settled = math.fabs(calibration.sharpness - sharpness) < SETTLED_SHARPNESS
        if settled and _mean_distance(items.likelihood, likelihood) < SETTLED_LIKELIHOOD:
            break
    return annotators, calibration, items


@inner(reorders=True)
def _mean_distance(first: np.ndarray, second: np.ndarray) -> float:
    total = 0.0
    for k in range(first.shape[0]):
        for item in range(first.shape[1]):
            total += math.fabs(first[k, item] - second[k, item])
    return total / first.size


@inner(allocates=True)
def _anchor(answers: Answers, annotators: Annotators) -> np.ndarray:
    """(K,) what each item adds to the class sizes whatever its answers: a part of the labels' use.

    With few answers an item, class sizes and annotators' errors can be traded almost freely, the
    more so the more annotators there are. This pulls the sizes back to the labels as given.
    """
    n_answered, n_open = 0, len(answers.items) - answers.n_gold
    for item in range(len(answers.items)):
        n_answered += answers.starts[item + 1] > answers.starts[item]
    usual, total = np.zeros(len(answers.uses)), 0.01
    many = 1 - (1 - ANCHOR_ALONE) * answers.concentration
    for annotator in range(len(answers.volumes)):
        for pair in range(answers.first_pair[annotator], answers.first_pair[annotator + 1]):
            vote = answers.votes[pair] * annotators.confusions.skills[annotator] ** 2
            usual[answers.labels[pair]] += vote
            total += vote
    sparse = n_answered / max(len(answers.pairs), 1)
    strength = ANCHOR * sparse**2 * many * n_open / len(answers.items) * (1 - annotators.foreseen)
    for k in range(len(usual)):
        usual[k] = strength * (usual[k] + 0.01 * answers.uses[k]) / total
    return usual
