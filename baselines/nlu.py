"""New label uncertainty (Ipeirotis, Provost, Sheng and Wang 2014)."""

import numpy as np

from graphoba_env import Agent, Beliefs, checks, kernel, tails

# Uncertainties within this share of the largest are equal.
TIE = 1e-9


class NLU(Agent):
    """Takes the item whose class is least certain. Where workers are chosen, any of its workers.

    The chance of class k is its share of all items times the likelihood of the item's labels,
    with the item's own θ integrated out over the part of the prior where class k is likeliest.

    Args:
        shares: The classes' shares, "estimated" from all labels or left as in the "prior".
    """

    def __init__(self, seed: int | None = None, shares: str = "estimated") -> None:
        super().__init__(seed)
        self.shares = checks.one_of("shares", shares, ("estimated", "prior"))

    def act(self, beliefs: Beliefs) -> int:
        uncertainties = self.uncertainties(beliefs)
        scores = uncertainties[self._items] * self.allowed(beliefs, skip_pending=True)
        return self.best_action(beliefs, scores, TIE * scores.max(), skip_pending=True)

    def uncertainties(self, beliefs: Beliefs) -> np.ndarray:
        """Return the (N,) chance that each item is not of its likeliest class."""
        if self.is_new_episode(beliefs):
            self._items, self._prior_tails = beliefs.items, tails(beliefs.prior)
            self._shares = self._prior_tails.copy()
            self._likelihoods = np.ones(beliefs.posterior.shape)
            self._counted = np.zeros_like(beliefs.n_labels)
        changed = (beliefs.n_labels != self._counted).nonzero()[0]
        self._counted[changed] = beliefs.n_labels[changed]
        self._likelihoods[changed] = tails(beliefs.posterior[changed]) / self._prior_tails
        if self.shares == "estimated":
            _estimate_shares(self._likelihoods[self._counted > 0], self._shares)
        return _error_chances(self._likelihoods, self._shares)


@kernel
def _estimate_shares(likelihoods: np.ndarray, shares: np.ndarray) -> None:
    """Run EM in place. One more item in each class keeps the first labels from ruling any out."""
    n_items, n_classes = likelihoods.shape
    moved = 1.0
    while moved > 1e-6:
        responsibilities = np.zeros(n_classes)
        for item in range(n_items):
            total = 0.0
            for k in range(n_classes):
                total += shares[k] * likelihoods[item, k]
            for k in range(n_classes):
                responsibilities[k] += likelihoods[item, k] / total
        moved = 0.0
        for k in range(n_classes):
            share = (1 + shares[k] * responsibilities[k]) / (n_classes + n_items)
            moved, shares[k] = max(moved, abs(share - shares[k])), share


@kernel
def _error_chances(likelihoods: np.ndarray, shares: np.ndarray) -> np.ndarray:
    chances = np.empty(len(likelihoods))
    for item in range(len(likelihoods)):
        # Summed from the small terms, so that tiny chances keep their digits.
        top = rest = 0.0
        for k in range(len(shares)):
            weight = shares[k] * likelihoods[item, k]
            top, rest = max(top, weight), rest + min(top, weight)
        chances[item] = rest / (top + rest)
    return chances
