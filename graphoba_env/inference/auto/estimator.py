"""The one estimator behind the env's beliefs and `infer`: a log of answers in, a posterior out."""

from __future__ import annotations

import math

import numpy as np

from .annotators.answers import Answers, Log, grouped
from .components.basis import Basis
from .ep import Fit, cold_start, fit_ep
from .evidence import usual_weight
from .posterior import Posterior
from .priors import PRIORS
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


class Estimator:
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
        if (is_source != self.is_source).any():
            previous = None
        self.is_source, theirs = is_source, is_source[log.annotators]
        if not theirs.any():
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
        answers = grouped(log, self.is_gold, self._n_classes)
        variances = basis.prior_variance
        weights = np.full(len(means), usual_weight(len(answers.items)))

        def start(gram: Gram, answers: Answers) -> Fit:
            if previous:
                return previous.warm_start(answers.items)
            return cold_start(gram, means[:, :, answers.items], answers, variances, weights)

        learn = len(answers.items) <= MAX_LEARNING
        gram = Gram(basis, answers.items, by_component=learn)
        rounds = (WARM_ROUNDS if previous else COLD_ROUNDS) if len(answers.items) else 0
        if learn or len(variances) == 1:
            first = start(gram, answers)
        else:
            few = grouped(log.where(np.isin(log.items, _sample(gram))), self.is_gold, shape[1])
            small, at_few = Gram(basis, few.items, by_component=True), means[:, :, few.items]
            learnt = fit_ep(start(small, few), small, at_few, few, rounds, learn=True)[0]
            variances, weights, rounds = (
                learnt.variances,
                learnt.weights,
                LARGE_ROUNDS * (not previous),
            )
            first = start(gram, answers)
            first = first._replace(variances=variances, log_bayes_factor=learnt.log_bayes_factor)
        fit, system, items = fit_ep(first, gram, means[:, :, answers.items], answers, rounds, learn)
        posterior = Posterior(basis, weighted_sum(fit.weights, means), fit, system, answers, items)
        if source:
            posterior.fit = fit._replace(converged=fit.converged and source.posterior.fit.converged)
            patchy = source.posterior.consensus_weight
            posterior.quirks = patchy * fit.weights[-1] * means[-1] if patchy else None
            # Answers that nothing foresees may be guesses, and must not silence the source.
            n_answers = len(answers.pairs)
            unforeseen = math.exp(-fit.annotators.foreseen / PRIORS.chance_foreseen)
            unforeseen *= n_answers / (posterior.n_answers + PRIORS.gold_items)
            posterior.follow(unforeseen * PRIORS.source_fallback * source.logits)
        return posterior


def _sample(gram: Gram) -> np.ndarray:
    """Choose `MAX_LEARNING` of the rows, half of them in groups of near neighbours.

    A plain sample of a large graph would hold no two neighbours, and say nothing of its edges.
    """
    rng, functions = np.random.default_rng(0), gram.restricted.by_function
    sizes = np.diff(functions.indptr)
    groups = rng.permutation(np.flatnonzero((sizes > 1) & (sizes <= MAX_TOGETHER)))
    together = functions[groups[: MAX_LEARNING // 2]].indices[: MAX_LEARNING // 2]
    order = np.concatenate([together, rng.permutation(len(gram.rows))])
    firsts = np.sort(np.unique(order, return_index=True)[1])
    return gram.rows[order[firsts[:MAX_LEARNING]]]
