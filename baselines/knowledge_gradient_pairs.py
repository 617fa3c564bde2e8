"""Finds the best item-worker pair without evaluating all of a worker's pairs after each answer.

An answer turns an item's posterior into a mixture, whose weights depend on the worker's
reliability. If the weights move by d, no probability under the mixture moves by more than d.
That puts a ceiling on each kept gain, and a pair is evaluated again only if it could be the best.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from graphoba_env import Beliefs, kernel

# So many pairs cost about as much to evaluate as a round of choosing them does.
TWO_CLASS_BATCH, MANY_CLASS_BATCH = 100, 4
# Moment matching leaves rounding noise in scores that are equal, such as all workers' on an
# unlabelled item. Left to decide, it would hand one arbitrary worker every item.
TIE = 1e-10

# A number for each action from its row of gains. It must not fall when a gain rises.
Score = Callable[[Beliefs, np.ndarray, np.ndarray], np.ndarray]


class Kept(NamedTuple):
    """Each of A pairs as it was when last evaluated."""

    gains: np.ndarray  # (A, K)
    reliability: np.ndarray  # (A,) of its worker
    n_labels: np.ndarray  # (A,) of its item


class PairTable:
    """One episode's kept gains."""

    def __init__(self, beliefs: Beliefs, score: Score) -> None:
        self._beliefs, self._score = beliefs, score
        size = beliefs.n_actions
        gains = np.zeros((size, beliefs.graph.n_classes))
        self._kept = Kept(gains, np.zeros(size), np.full(size, -1))
        # A stale pair's score is its ceiling.
        self._scores, self._stale = np.full(size, np.inf), np.ones(size, bool)
        self._step = beliefs.step
        self._batch = TWO_CLASS_BATCH if beliefs.graph.n_classes == 2 else MANY_CLASS_BATCH
        # The Dirichlet fitted to the mixture can move faster than the mixture itself: by up to
        # 0.6·d under a prior of 1, and 1.3·d under one of 0.01.
        self._slope = 1.0 if beliefs.prior.min() >= 1 else 2.0

    def best_pairs(self, allowed: np.ndarray) -> np.ndarray:
        """Return the `allowed` pairs of highest score, in ascending order."""
        beliefs, scores = self._beliefs, self._scores
        changed = beliefs.answered_since(self._step)
        self._step = beliefs.step
        known = (beliefs.pairs, beliefs.posterior, beliefs.n_labels, beliefs.beta_reliabilities)
        ceilings = _ceilings(self._kept, changed, *known, self._slope)
        scores[changed], self._stale[changed] = self._score(beliefs, changed, ceilings), True
        best, contenders = _contenders(scores, self._stale, allowed)
        actions, size = contenders[self._stale[contenders]], self._batch
        while len(actions):
            if len(actions) > size:
                actions = actions[np.argpartition(-scores[actions], size)]
            best = max(best, self._evaluate(actions[:size]))
            actions, size = actions[size:], 4 * size
            actions = actions[scores[actions] >= best - TIE]
        return contenders[scores[contenders] >= best - TIE]

    def _evaluate(self, actions: np.ndarray) -> float:
        beliefs, kept = self._beliefs, self._kept
        pairs, reliabilities = beliefs.pairs, beliefs.beta_reliabilities
        assert pairs is not None and reliabilities is not None
        items, workers = pairs[actions].T
        n_labels = kept.n_labels[actions] = beliefs.n_labels[items]
        kept.reliability[actions] = reliabilities[workers]
        if len(actions) - np.count_nonzero(n_labels) > self._batch:
            # Unlabelled items are all alike, so one stands for the rest of its worker's.
            keys = np.where(n_labels == 0, -1 - workers, actions)
            _, first, place = np.unique(keys, return_index=True, return_inverse=True)
            gains = beliefs.solo_gains(actions[first])[place]
        else:
            gains = beliefs.solo_gains(actions)
        kept.gains[actions] = gains
        scores = self._scores[actions] = self._score(beliefs, actions, gains)
        self._stale[actions] = False
        return scores.max()


@kernel
def _ceilings(
    kept: Kept,
    actions: np.ndarray,
    pairs: np.ndarray,
    posterior: np.ndarray,
    n_labels: np.ndarray,
    reliabilities: np.ndarray,
    slope: float,
) -> np.ndarray:
    n_classes = posterior.shape[1]
    ceilings = np.ones((len(actions), n_classes))
    for row, action in enumerate(actions):
        item, worker = pairs[action, 0], pairs[action, 1]
        if n_labels[item] == kept.n_labels[action]:
            total = posterior[item].sum()
            then, now = kept.reliability[action], reliabilities[worker]
            for label in range(n_classes):
                own = posterior[item, label] * (n_classes - 1)
                rest = total - posterior[item, label]
                before = own * then / (own * then + rest * (1 - then))
                after = own * now / (own * now + rest * (1 - now))
                ceilings[row, label] = kept.gains[action, label] + slope * abs(after - before)
    return ceilings


@kernel
def _contenders(
    scores: np.ndarray, stale: np.ndarray, mask: np.ndarray
) -> tuple[float, np.ndarray]:
    """Return the best score that is up to date, and the pairs that could tie with it."""
    best = -np.inf
    for action in range(len(mask)):
        best = max(best, scores[action] if (mask[action] != 0) & ~stale[action] else -np.inf)
    return best, ((mask != 0) & (scores >= best - TIE)).nonzero()[0]
