"""Errors that lie in patches, where no answer of the same annotator contradicts them.

Every annotator errs. If one of them gives nearly all the answers and the field sees few of their
errors, the rest are likely to be ones that the field has learnt along with the truth. The truth is
then smoother than the answers, and a heavily regularised regression, the *consensus*, is nearer
to it than the fitted field.
"""

import math

import numpy as np

from .annotators.answers import NO_GOLD, Answers
from .components.basis import Basis, Prior
from .ep import Fit
from .priors import PRIORS
from .solvers.choice import system_of
from .solvers.gram import Gram


def hidden_errors(fit: Fit, answers: Answers) -> float:
    """Return how far errors are likely to lie in patches, from 0 to 1."""
    if not len(answers.pairs):
        return 0.0
    annotator = answers.first_pair.searchsorted(answers.pairs, side="right")
    volumes = np.bincount(annotator) / (len(annotator) + np.count_nonzero(answers.gold != NO_GOLD))
    alone = volumes @ volumes * min(len(answers.items) / len(annotator), 1)
    learnt = min(fit.annotators.foreseen / PRIORS.patch_foreseen, 1)
    return float(alone * learnt * math.exp(-((fit.annotators.error / PRIORS.patch_error) ** 2)))


def consensus(
    basis: Basis, variances: np.ndarray, answered: np.ndarray, chances: np.ndarray
) -> np.ndarray:
    """Return (K, N) logits, by kernel ridge regression on the answered items' (K, n) `chances`."""
    # Halfway back to the prior, as the fitted variances follow the annotator's errors too.
    variances, gram = np.sqrt(variances * basis.prior_variance), Gram(basis, answered)
    noise = PRIORS.patch_noise * float(np.mean(gram.row_energy @ variances))
    system = system_of(gram, variances, np.full(len(answered), 1 / noise))
    dual = system.solve((chances - chances.mean(axis=1, keepdims=True)).T)
    sharpness = PRIORS.patch_sharpness * math.log(len(chances))
    return np.float32(sharpness) * Prior(basis, variances).times(dual, answered).T
