"""Fit the field, its prior and the crowd to a set of answers.

Expectation propagation replaces each vertex's answers by a Gaussian *site*. Its *cavity* is the
field there without that site: a leave-one-out prediction, by which the prior and the crowd are
judged. All sites move together, so the order of answers plays no part.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from . import link
from .answers import Answers
from .basis import Basis, Prior
from .crowd import Crowd, by_class, posterior_of
from .evidence import log_odds_of_patterns, next_variances
from .systems import System, system_of

# Past this many labelled vertices, the variances are learnt from samples.
EXACT_ROUNDS = 1000
# The move of a sweep is the root mean square of the changes in log-odds.
MOST_SWEEPS, LARGEST_MOVE, SETTLED = 12, 0.3, 0.01


class Fit(NamedTuple):
    """What a fit starts from and returns. Arrays have a row a labelled vertex.

    Attributes:
        variances: (G,) of the families of patterns.
        pull: (n, K) the posterior mean of the field is K[:, labelled]·pull.
        mean: (n, K) that mean.
        trust: the log odds that the patterns say anything about the classes.
        guarded: against blaming the workers for what no other answer and no pattern contradicts.
            Unguarded, a rare class can be explained away as mistakes.
    """

    variances: np.ndarray
    crowd: Crowd
    precision: np.ndarray
    pull: np.ndarray
    mean: np.ndarray
    trust: float = 0.0
    guarded: bool = False

    def chances(self, mean: np.ndarray, variance: np.ndarray) -> np.ndarray:
        """Of each class, given the field's mean and variance."""
        # Only patterns are firmer than they are fitted. Class shares alone are as counted.
        share = self._trusted_share * (len(self.variances) > 1) if self.guarded else 1
        return link.class_chances(mean, variance, self.guarded, share * link.FIRMNESS)

    @property
    def trusted_variances(self) -> np.ndarray:
        """Those in use: all but the base rate's shrink unless the answers speak for them."""
        return np.append(self.variances[0], self._trusted_share * self.variances[1:])

    @property
    def _trusted_share(self) -> float:
        enough = min(len(self.precision) / 100, 2)  # real patterns should have shown by now
        return float(np.clip((expit(self.trust) / expit(enough)) ** 2, 1e-4, 1))

    @classmethod
    def cold(cls, basis: Basis, answers: Answers, n_classes: int, guarded: bool) -> Fit:
        crowd = Crowd.unseen(n_classes)
        if guarded:
            crowd = crowd.sparing_rare_labels(answers)
        variance = basis.row_energy[answers.vertices] @ basis.prior_variance
        likelihood = by_class(crowd.likelihood(answers.counts))
        level = np.zeros_like(likelihood)
        _, pull, precision, _ = link.matched(level, variance, likelihood)
        mean = pull * variance[:, None]
        return cls(basis.prior_variance, crowd, precision, pull, mean, guarded=guarded)


def improved(fit: Fit, basis: Basis, answers: Answers, rounds: int) -> tuple[Fit, System]:
    """Take `rounds` steps of the variances, each after a few sweeps of sites and crowd."""
    basis = basis.restricted(answers.vertices)
    for remaining in reversed(range(rounds)):
        system = system_of(Prior(basis, fit.variances), fit.precision, EXACT_ROUNDS)
        fit, sites = _swept(fit, system, answers)
        if not remaining and len(fit.variances) > 1:
            likelihood = by_class(fit.crowd.likelihood(answers.counts))
            trust = log_odds_of_patterns(fit.variances, system, sites, likelihood)
            fit = fit._replace(trust=trust)
        variances = next_variances(fit.variances, system, sites)
        fit = fit._replace(variances=variances, precision=np.sqrt(sites.precision * fit.precision))
        fitted_variance = system.cavity_variance
    system = system_of(Prior(basis, fit.trusted_variances), fit.precision)
    if not basis.n_rows:
        return fit, system
    if fit.guarded:
        # Keep the odds as they were. Without the patterns' variance, the same means would put a
        # rare class so far behind that no answer pulls it back.
        scale = np.sqrt((1 + system.cavity_variance) / (1 + fitted_variance))[:, None]
        fit = fit._replace(mean=fit.mean * scale, pull=fit.pull / scale)
    return _swept(fit, system, answers)[0], system


def _swept(fit: Fit, system: System, answers: Answers) -> tuple[Fit, link.Matched]:
    """Move the sites' means and the crowd. Also returns the sites that the cavities ask for."""
    variance, crowd = system.cavity_variance, fit.crowd
    site_variance = 1 / system.precision[:, None]
    pull = system.solve(fit.mean + fit.pull * site_variance).astype(float)
    mean = system.prior.times(pull).astype(float)
    steepness = link.slope(variance, pull.shape[1])[:, None]
    step, before = 0.8, np.zeros_like(pull)
    for _ in range(MOST_SWEEPS):
        cavity = mean - variance[:, None] * pull
        likelihood = crowd.likelihood(answers.counts)
        sites = link.matched(cavity, variance, by_class(likelihood))
        if fit.guarded:
            as_fitted = link.softmax(cavity, steepness[:, 0])  # firmer ones would blame the crowd
            crowd = crowd.refitted_with_guard(answers, likelihood, as_fitted)
        else:
            crowd = crowd.refitted(answers, posterior_of(likelihood, fit.chances(cavity, variance)))
        change = system.solve((sites.pull - pull) * (variance[:, None] + site_variance))
        move = system.prior.times(change)
        if np.vdot(change, before) < 0:  # the last step went too far
            step *= 0.6
        # Among firm beliefs the curvature is tiny, and a full step would overshoot without end.
        size = np.sqrt(np.mean((move * steepness) ** 2))
        taken = min(step, LARGEST_MOVE / (size + 1e-30))
        pull, mean, before = pull + taken * change, mean + taken * move, move
        if size < SETTLED:
            break
    sites = sites._replace(cavity=mean - variance[:, None] * pull, pull=pull)
    return fit._replace(crowd=crowd, pull=pull, mean=mean), sites
