"""Uncertainty sampling (Lewis and Gale 1994) on the env's marginals."""

from abc import abstractmethod

import numpy as np

from graphoba_env import Beliefs, ItemAgent, checks


class UncertaintySampling(ItemAgent):
    """Takes the item whose marginal is least certain.

    It departs from the papers, whose labels are clean, in that an item can be labelled again.

    Args:
        seed: Seeds `rng`.
        repeat: An item's score is multiplied by this for each label that it has.
        temperature: Draws an item in proportion to its score to the power of 1 / `temperature`
            (Kirsch et al. 2023), which spreads a round out. At 0 it takes the best.
        **options: Those of `ItemAgent`.
    """

    scores_are_gains = True

    def __init__(
        self,
        seed: int | None = None,
        repeat: float = 0.9,
        temperature: float = 0.15,
        **options: float,
    ) -> None:
        super().__init__(seed, **options)
        self.repeat = float(checks.numbers("repeat", repeat, 0, 1))
        self.temperature = float(checks.numbers("temperature", temperature, 0, 10))

    @abstractmethod
    def uncertainties(self, marginals: np.ndarray) -> np.ndarray:
        """Return a number of at least 0 for each row of `marginals`."""

    def item_scores(self, beliefs: Beliefs) -> np.ndarray:
        scores = self.uncertainties(beliefs.marginals) * self.repeat**beliefs.n_labels
        if self.temperature:
            scores *= np.exp(self.temperature * self.rng.gumbel(size=len(scores)))
        return scores


class Entropy(UncertaintySampling):
    """Takes the item whose marginal has the largest entropy (Settles 2009)."""

    def uncertainties(self, marginals: np.ndarray) -> np.ndarray:
        return -np.vecdot(marginals, np.log(marginals + 1e-300))


class Margin(UncertaintySampling):
    """Takes the item whose two likeliest classes are closest (Scheffer et al. 2001)."""

    def uncertainties(self, marginals: np.ndarray) -> np.ndarray:
        second, best = np.sort(marginals, axis=1)[:, -2:].T
        return 1 - (best - second)
