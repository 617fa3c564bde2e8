"""Accuracy against a problem's truth."""

import math

import numpy as np

from ..compiled.jit import kernel
from .problem import Problem


def score(problem: Problem, predictions: np.ndarray) -> dict[str, float]:
    """Return the accuracy over all vertices of known class, the labelable ones and the test
    vertices, with NaN where there are none."""
    right, known, train_right, train = _count(predictions, problem.truth, problem.labelable)
    test_right, test = right - train_right, known - train
    if problem.test is not None:
        *_, test_right, test = _count(predictions, problem.truth, problem.test)
    return {
        "accuracy": right / known,
        "train_accuracy": train_right / train if train else math.nan,
        "test_accuracy": test_right / test if test else math.nan,
    }


@kernel(allocates=False)
def _count(
    predictions: np.ndarray, truth: np.ndarray, labelable: np.ndarray
) -> tuple[int, int, int, int]:
    right = known = train_right = train = 0
    for v in range(len(truth)):
        right += predictions[v] == truth[v]
        known += truth[v] >= 0
        train_right += (predictions[v] == truth[v]) & labelable[v]
        train += (truth[v] >= 0) & labelable[v]
    return right, known, train_right, train
