"""The one estimator behind the env's beliefs and `infer`: a log of answers in, a posterior out."""

from __future__ import annotations

import math

import numpy as np

from ..pickling import KeptWritable
from .annotators.answers import Answers, Log, grouped
from .chances import classes_of
from .components.basis import Basis
from .consensus import with_consensus
from .ep import Fit, Sites, cold_start, fit_ep, warm_start
from .evidence import usual_weight
from .posterior import Posterior
from .priors import PRIORS
from .small import fit_small
from .solvers.choice import covariance_of, is_small
from .solvers.dense import DenseCovariance
from .solvers.gram import Gram, weighted_sum
from .sources import Probabilities, Source, as_source, dominant, is_sound

# The weight of the consensus from which a lone annotator counts as a source.
MIN_SOURCE_WEIGHT = 0.5
COLD_ROUNDS, WARM_ROUNDS = 10, 2
# Past this many answered items, the variances are learnt from a sample of them. The fit to all of
# them then has fewer rounds.
MAX_LEARNING, LARGE_ROUNDS = 1000, 3
# A sample keeps items together that share a basis function, if no more than so many do.
MAX_TOGETHER = 30
NO_SITES = Sites(np.zeros(0, np.float32), *np.zeros((2, 0, 0), np.float32))


class Estimator(KeptWritable):
    """Fits a growing log again and again, each time starting from the last fit if it can.

    Args:
        basis: The graph's kernel components.
        n_classes: The number of classes.
        is_gold: (W,) which annotators are known to be right.
        is_model: (W,) which are sources however few their answers, as a model's predictions are.
        probabilities: What a model has said beside its likeliest classes.

    Attributes:
        is_source: (W,) which annotators the last fit took for sources.
    """

    def __init__(
        self,
        basis: Basis,
        n_classes: int,
        is_gold: np.ndarray,
        is_model: np.ndarray,
        probabilities: Probabilities | None = None,
    ) -> None:
        self._basis, self._n_classes, self._probabilities = basis, n_classes, probabilities
        self.is_gold, self._is_model = is_gold, is_model & ~is_gold
        self.is_source = np.zeros_like(is_gold)
        self._source: Source | None = None
        self._n_source_answers = 0

    def fit(self, log: Log, previous: Posterior | None = None) -> Posterior:
        """Return the posterior of a log. `previous` has observed every answer in it."""
        is_source = self._is_model | dominant(log, self.is_gold, self._basis.n_rows)
        if np.count_nonzero(is_source != self.is_source):
            previous = None
        self.is_source, theirs = is_source, is_source[log.annotators]
        if not np.count_nonzero(theirs):
            self._source, posterior = None, self._fit(log, None, previous)
            if posterior.consensus_weight < MIN_SOURCE_WEIGHT:
                return posterior
            # One annotator has answered nearly everything, and probably errs in patches.
            self.is_source = ~self.is_gold & np.isin(np.arange(len(is_source)), log.annotators)
            self._source = as_source(posterior, self._basis, None)
            return self._fit(log.where(self.is_gold[log.annotators]), self._source, None)
        if previous is None or theirs.sum() != self._n_source_answers:
            posterior = self._fit(log.where(theirs), None, None)
            rest, declared = log.where(~theirs), self._is_model[log.annotators].any()
            if not declared and self.is_gold[rest.annotators].all() and is_sound(posterior, rest):
                self._source, self.is_source = None, self._is_model
                return self._fit(log, None, None)
            self._source = as_source(posterior, self._basis, self._probabilities)
            self._n_source_answers, previous = theirs.sum(), None
        return self._fit(log.where(~theirs), self._source, previous)

    def hidden_errors(self, posterior: Posterior) -> float:
        """Return how far errors are likely to lie in patches, for the last fit's posterior."""
        if self._source is None:
            return posterior.hidden_errors
        # Whatever a source's errors, it is the other answers that reveal them.
        return PRIORS.gold_items / (PRIORS.gold_items + len(posterior.answered))

    def _fit(self, log: Log, source: Source | None, previous: Posterior | None) -> Posterior:
        basis, shape = self._basis, (0, self._n_classes, self._basis.n_rows)
        basis, means = (source.basis, source.means) if source else (basis, np.zeros(shape, "f"))
        rounds = (WARM_ROUNDS if previous else COLD_ROUNDS) if len(log.items) else 0
        fit_of_size = self._fit_small if is_small(basis) else self._fit_large
        posterior = fit_of_size(basis, means, log, previous, rounds)
        fit = posterior.fit
        if source:
            posterior.fit = fit._replace(converged=fit.converged and source.posterior.fit.converged)
            patchy = source.posterior.consensus_weight
            posterior.quirks = patchy * fit.weights[-1] * means[-1] if patchy else None
            # Answers that nothing foresees may be guesses, and must not silence the source.
            n_answers = len(fit.annotators.confusions.answers.pairs)
            unforeseen = math.exp(-fit.annotators.foreseen / PRIORS.chance_foreseen)
            unforeseen *= n_answers / (posterior.n_answers + PRIORS.gold_items)
            posterior.follow(unforeseen * PRIORS.source_fallback * source.logits)
        return posterior

    def _fit_small(
        self, basis: Basis, means: np.ndarray, log: Log, previous: Posterior | None, rounds: int
    ) -> Posterior:
        if previous:
            start = previous.fit, previous.sites
        else:
            start = (
                _start(basis, means, grouped(log, self.is_gold, self._n_classes), None),
                NO_SITES,
            )
        codes = log.codes(len(self.is_gold), self._n_classes)
        fit, low_rank, classes = fit_small(
            *start, basis.functions, means, codes, self.is_gold, rounds
        )
        return Posterior(basis.names, fit, DenseCovariance(basis, low_rank), classes, self.is_gold)

    def _fit_large(
        self, basis: Basis, means: np.ndarray, log: Log, previous: Posterior | None, rounds: int
    ) -> Posterior:
        answers = grouped(log, self.is_gold, self._n_classes)
        gram, learn = Gram(basis, answers.items), len(answers.items) <= MAX_LEARNING
        if learn or len(basis.names) == 1:
            start = _start(basis, means, answers, previous)
        else:
            few = grouped(
                log.where(np.isin(log.items, _sample(gram))), self.is_gold, means.shape[1]
            )
            parts, at_few = Gram(basis, few.items).parts(), means.take(few.items, axis=2)
            learnt = fit_ep(_start(basis, means, few, previous), parts, at_few, few, rounds, True)[
                0
            ]
            start = _start(basis, means, answers, previous, learnt)
            start = start._replace(
                variances=learnt.variances, log_bayes_factor=learnt.log_bayes_factor
            )
            rounds = LARGE_ROUNDS * (not previous)
        at_items = means.take(answers.items, axis=2)
        fit, system, items = fit_ep(
            start, gram.parts() if learn else gram, at_items, answers, rounds, learn
        )
        covariance, mean = covariance_of(basis, fit.variances, answers.items, system, fit.dual)
        if len(means):
            mean += weighted_sum(fit.weights, means)
        classes = classes_of(fit, items, mean, covariance.diagonal)
        classes = with_consensus(classes, covariance.diagonal, fit, basis, gram)
        return Posterior(basis.names, fit, covariance, classes, self.is_gold)


def _start(
    basis: Basis,
    means: np.ndarray,
    answers: Answers,
    previous: Posterior | None,
    learnt: Fit | None = None,
) -> Fit:
    """Start where the `previous` posterior stands, or else from the prior or a `learnt` one."""
    if previous:
        return warm_start(previous.fit, previous.sites, answers.items)
    weights = np.full(len(means), usual_weight(len(answers.items)))
    variances, weights = learnt[:2] if learnt else (basis.prior_variance, weights)
    at_items = means.take(answers.items, axis=2), Gram(basis, answers.items).diagonal(variances)
    return cold_start(answers, variances, weights, *at_items)


def _sample(gram: Gram) -> np.ndarray:
    """Choose `MAX_LEARNING` of the rows, half of them in groups of near neighbours.

    A plain sample of a large graph would hold no two neighbours, and say nothing of its edges.
    """
    rng, functions = np.random.default_rng(0), gram.restricted.by_function.to_scipy()
    sizes = np.diff(functions.indptr)
    groups = rng.permutation(np.flatnonzero((sizes > 1) & (sizes <= MAX_TOGETHER)))
    together = functions[groups[: MAX_LEARNING // 2]].indices[: MAX_LEARNING // 2]
    order = np.concatenate([together, rng.permutation(len(gram.rows))])
    firsts = np.sort(np.unique(order, return_index=True)[1])
    return gram.rows[order[firsts[:MAX_LEARNING]]]
