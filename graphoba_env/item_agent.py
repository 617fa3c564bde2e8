"""The base class of agents that rank items, and leave the choice of annotator to one rule."""

from abc import abstractmethod

import numpy as np

from . import checks
from .inference import Beliefs
from .policy import Agent


class ItemAgent(Agent):
    """An agent that scores items, and so works with workers, prices and rounds as it is.

    The item of highest score goes to the annotator whose answer carries the most information for
    its price. Items that wait for an answer are passed over.

    Args:
        seed: Seeds `rng`.
        optimism: A worker is credited with so many standard deviations above their reliability.
        thrift: Information is divided by the price to this power. Below 1, it allows for dear
            workers being better than their answers have yet shown.
        spread: It is also divided by 1 + the worker's answers to this power, unless they are gold.
            A bad worker shows only beside others.

    Attributes:
        scores_are_gains: Whether the scores measure what a label is worth, and do not only rank.
            Each is then multiplied by its annotator's value, which matters where not every
            annotator is on offer for every item.

    Examples:
        >>> import gymnasium as gym
        >>> from graphoba_env import ItemAgent
        >>> class LeastLabelled(ItemAgent):
        ...     def item_scores(self, beliefs):
        ...         return -beliefs.n_labels
        >>> env = gym.make("GraphOBA-v0", n_workers=3, prices=[5, 1, 5]).unwrapped
        >>> int(env.beliefs.pairs[LeastLabelled(seed=0).act(env.beliefs), 1])
        1
    """

    scores_are_gains = False

    def __init__(
        self,
        seed: int | None = None,
        optimism: float = 1.0,
        thrift: float = 0.85,
        spread: float = 0.3,
    ) -> None:
        super().__init__(seed)
        self.optimism = float(checks.numbers("optimism", optimism, -10, 10))
        self.thrift = float(checks.numbers("thrift", thrift, 0, 10))
        self.spread = float(checks.numbers("spread", spread, 0, 10))

    @abstractmethod
    def item_scores(self, beliefs: Beliefs) -> np.ndarray:
        """Return an (N,) score for each item. Ties go to the fewest labels, and then to chance."""

    def act(self, beliefs: Beliefs) -> int:
        """Return the action on the best item by the best annotator."""
        scores, pairs = self.item_scores(self.check_beliefs(beliefs)), beliefs.pairs
        if np.shape(scores) != beliefs.n_labels.shape:
            shapes = f"{beliefs.n_labels.shape}, got {np.shape(scores)}"
            raise ValueError(f"item_scores must have shape {shapes}")
        if pairs is None:
            return self.best_action(beliefs, scores, skip_pending=True)
        scores, values = scores[pairs[:, 0]], self.worker_values(beliefs)[pairs[:, 1]]
        if self.scores_are_gains:
            return self.best_action(beliefs, scores * values, skip_pending=True)
        item = pairs[self.best_action(beliefs, scores, skip_pending=True), 0]
        return self.best_action(beliefs, np.where(pairs[:, 0] == item, values, -1))

    def open_items(self, beliefs: Beliefs) -> np.ndarray:
        """Return an (N,) mask of the items that `act` could choose now."""
        allowed = self.allowed(beliefs, skip_pending=True) != 0
        if beliefs.pairs is None:
            return allowed
        return np.bincount(beliefs.pairs[allowed, 0], minlength=len(beliefs.n_labels)) > 0

    def n_asked(self, beliefs: Beliefs) -> np.ndarray:
        """Return (W,) each worker's answers, with those that are pending."""
        assert beliefs.pairs is not None
        waiting = np.bincount(beliefs.pairs[beliefs.pending, 1], minlength=beliefs.n_workers)
        return beliefs.n_answers + waiting

    def worker_values(self, beliefs: Beliefs) -> np.ndarray:
        """Return (W,) the information in each worker's answer, for its price."""
        reliabilities, deviations = beliefs.reliabilities, beliefs.reliability_deviations
        assert reliabilities is not None and deviations is not None and beliefs.gold is not None
        shares = beliefs.marginals.mean(axis=0)
        values = answer_information(
            reliabilities + self.optimism * deviations, 1 / (shares @ shares)
        )
        values /= np.where(beliefs.gold, 1, 1 + self.n_asked(beliefs)) ** self.spread
        if beliefs.prices is None:
            return values
        return values / np.where(beliefs.prices > 0, beliefs.prices, np.inf) ** self.thrift


def answer_information(reliabilities: np.ndarray, n_classes: float) -> np.ndarray:
    """Return the nats in an answer whose mistakes fall evenly on so many equally likely classes."""
    k = max(n_classes, 2)
    # Just above chance, so that a worker who seems useless still ranks items.
    right = np.clip(reliabilities, 1.02 / k, 1 - 1e-9)
    return np.log(k) + right * np.log(right) + (1 - right) * np.log((1 - right) / (k - 1))
