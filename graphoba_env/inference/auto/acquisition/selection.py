"""The rule that picks items: greedily by score, with spot checks while the field is unproven."""

from __future__ import annotations

import numpy as np

from ..annotators.answers import NO_GOLD
from ..posterior import Posterior
from .plan import Plan
from .scores import Scores
from .shortlist import Shortlist

# Spot checks start after so many labels a class, or so many in all.
LABELS_A_CLASS, LATEST_FIRST_CHECK = 20, 100
# Every so many labels one is a spot check. They are rare while the log Bayes factor stays ahead
# of what chance alone would give it, and once it is sure.
CHECK_INTERVAL, RARE_CHECK_INTERVAL = 2, 50
CHANCE_EVIDENCE, EVIDENCE_A_LABEL, SURE = 1.5, 0.022, 7.0
CHECK_CANDIDATES = 10
# The first spot checks ask again about answers to which the field gives less than this chance.
SECOND_OPINIONS, SURPRISING = 10, 0.25


class Selection:
    """Picks items one after another, each the best given that those before it are sent out.

    Args:
        posterior: The present beliefs.
        accuracy: The chance that the coming answers are right.
        rng: For sketches, spot checks and ties.
        earlier: The selection of the step before. Its shortlist is taken over if the posterior has
            since had just one more answer.
    """

    def __init__(
        self,
        posterior: Posterior,
        accuracy: float,
        rng: np.random.Generator,
        earlier: Selection | None = None,
    ) -> None:
        self._posterior, self._rng = posterior, rng
        self._plan = Plan(posterior, max(accuracy, 1.1 / len(posterior.chances)))
        self._scores = Scores(self._plan)
        self._n_labels = self._n_seen = posterior.n_answers
        self._shortlist: Shortlist | None = None
        self._n_asked_again = 0
        one_step_ago = earlier and earlier._n_labels == earlier._n_seen == self._n_seen - 1
        self._one_by_one = bool(one_step_ago)
        if earlier and one_step_ago and earlier._posterior is posterior and earlier._shortlist:
            self._shortlist = earlier._shortlist
            self._shortlist.block.shrink(*posterior.covariance.latest)

    def values(self, width: int) -> np.ndarray:
        """Return the (N,) score of every item."""
        return self._scores.of_all(width, self._rng)

    def pick(self, factors: np.ndarray) -> int:
        """Return the best item. (N,) `factors` multiply the scores, and 0 rules an item out."""
        if (vertex := self._spot_check(factors)) is not None:
            return vertex
        if not (self._shortlist and self._shortlist.can_serve(factors)):
            self._shortlist = None  # two at once would set the peak of memory
            self._shortlist = Shortlist(
                self._scores, factors, self._n_labels, self._rng, self._one_by_one
            )
        return self._shortlist.pick(self._scores, factors)

    def send(self, vertex: int, with_gain: bool = False) -> float:
        """Allow for an answer about an item, and return its `Plan.gain` if asked for."""
        block = self._shortlist.block if self._shortlist else None
        shrinkage = self._plan.send(vertex, block)
        if block:
            block.shrink(*shrinkage)
        self._n_labels += 1
        return self._plan.gain(*shrinkage) if with_gain else 0.0

    def batch(
        self, factors: np.ndarray, k: int, with_gains: bool = True
    ) -> tuple[np.ndarray, np.ndarray]:
        """Pick and send `k` distinct items, and return them with their gains."""
        factors, items, gains = factors.copy(), np.empty(k, np.int64), np.zeros(k)
        for place in range(k):
            items[place] = item = self.pick(factors)
            gains[place], factors[item] = self.send(item, with_gains), 0
        return items, gains

    def _spot_check(self, factors: np.ndarray) -> int | None:
        """When one is due, an item about which the field makes a bold claim.

        Answers about doubtful items look the same whether the field is right or not.
        """
        posterior, n_labels = self._posterior, self._n_labels
        needed = min(CHANCE_EVIDENCE + EVIDENCE_A_LABEL * n_labels, SURE)
        interval = (
            RARE_CHECK_INTERVAL if posterior.fit.log_bayes_factor >= needed else CHECK_INTERVAL
        )
        first = min(LABELS_A_CLASS * len(posterior.chances), LATEST_FIRST_CHECK)
        if self._n_seen < first or n_labels % interval or len(posterior.names) == 1:
            return None
        if (vertex := self._second_opinion(factors)) is not None:
            return vertex
        fresh = np.flatnonzero((factors > 0) & (posterior.precision == 0))
        if not len(fresh):
            return None
        vertices = self._rng.choice(fresh, CHECK_CANDIDATES)
        usual = posterior.chances[:, self._rng.choice(fresh, 200)].mean(axis=1, keepdims=True)
        return int(vertices[np.abs(posterior.chances[:, vertices] - usual).sum(axis=0).argmax()])

    def _second_opinion(self, factors: np.ndarray) -> int | None:
        """An item whose only answer is surprising, until enough items have been asked about twice.

        Nothing else can tell the annotators' slips from a rare class that the field cannot see.
        """
        posterior, answered = self._posterior, self._posterior.answered
        n_answers = posterior.sums[-1, answered]
        if np.count_nonzero(n_answers > 1) + self._n_asked_again >= SECOND_OPINIONS:
            return None
        single = answered[(n_answers == 1) & (factors[answered] > 0)]
        single = single[posterior.gold[single] == NO_GOLD]
        likelihood = posterior.likelihood[:, single]
        held_out = posterior.chances[:, single] / likelihood
        chance = held_out[likelihood.argmax(axis=0), np.arange(len(single))] / held_out.sum(axis=0)
        if not (chance < SURPRISING).any():
            return None
        self._n_asked_again += 1
        return int(self._rng.choice(single[chance < SURPRISING]))
