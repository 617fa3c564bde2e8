"""How right the predictions and the annotators are likely to be."""

import numpy as np
from scipy.special import expit, logit

from .annotators.answers import NO_GOLD, Log
from .mixture import GRID
from .posterior import Posterior
from .priors import PRIORS

N_DRAWS = 4000


def accuracy_interval(
    posterior: Posterior, predictions: np.ndarray, hidden_errors: float, level: float
) -> tuple[float, float]:
    """Return a central interval for the share of `predictions` that are right.

    It allows for the share of misleading items, for errors in patches (`hidden_errors`, from 0 to
    1), for the model's own error, for picked items and for chance. Gold narrows the first three.
    """
    n, rng, annotators = len(predictions), np.random.default_rng(0), posterior.fit.annotators
    open_items = np.flatnonzero(posterior.gold == NO_GOLD)
    if not len(open_items):
        return 1.0, 1.0
    right = posterior.marginals()[open_items, predictions[open_items]].astype(float)
    expected, n_gold = right.mean(), n - len(open_items)

    # An answered item that misleads is right only by chance.
    by_chance = annotators.shares[predictions[open_items]]
    answered = posterior.sums[-1, open_items] > 0
    slope = np.mean(answered * np.maximum(right - by_chance, 0)) / (1 - annotators.misleading)
    misleading = rng.choice(GRID, N_DRAWS, p=annotators.misleading_chances)
    draws = logit(np.clip(expected - slope * (misleading - annotators.misleading), 1e-4, 1 - 1e-4))

    has_source = bool(len(posterior.fit.weights))
    n_seen = len(posterior.answered) + (PRIORS.source_answers if has_source else PRIORS.prior_items)
    variance = PRIORS.accuracy_spread**2
    # Answers about doubtful items look the same whether the field is right elsewhere or not.
    variance += (PRIORS.accuracy_spread_one_item * posterior.selection) ** 2 / n_seen
    of_answered = (1 - right) @ answered / ((1 - right).sum() + 1e-9)
    unchecked = of_answered * (1 - annotators.confusions.checked)
    variance += (PRIORS.accuracy_spread_unchecked * unchecked) ** 2
    variance += PRIORS.accuracy_spread_patches**2 * hidden_errors
    variance += (PRIORS.accuracy_spread_shared * posterior.shared_errors) ** 2
    draws += np.sqrt(variance) * rng.standard_normal(N_DRAWS)
    shares = (rng.binomial(len(right), expit(draws)) + n_gold) / n
    low, high = np.quantile(shares, [(1 - level) / 2, (1 + level) / 2])
    mean = (right.sum() + n_gold) / n
    return float(min(low, mean)), float(max(high, mean))


def reliabilities(
    posterior: Posterior, log: Log, is_gold: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each annotator's expected share of right answers, and its standard deviation.

    An annotator with few answers that anything can check leans to everyone's share.
    """
    annotators, n_annotators = posterior.fit.annotators, len(is_gold)
    right = posterior.marginals()[log.items, log.labels]
    alone = np.bincount(log.items, minlength=len(posterior.gold))[log.items] == 1
    checked = np.where(alone, annotators.foreseen, 1.0)
    n_answers = np.bincount(log.annotators, minlength=n_annotators) + PRIORS.skill_answers
    usual = PRIORS.skill_answers * (1 - annotators.error)
    mean = (np.bincount(log.annotators, right, n_annotators) + usual) / n_answers
    n_checked = np.bincount(log.annotators, checked, n_annotators) + PRIORS.skill_answers
    deviation = np.sqrt(mean * (1 - mean) / (n_checked + 1))
    return np.where(is_gold, 1.0, mean), np.where(is_gold, 0.0, deviation)
