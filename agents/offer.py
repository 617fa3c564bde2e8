"""What can be bought now, as factors on the values of items."""

import numpy as np

from graphoba_env import Beliefs

from .worth import Worth


class Offer:
    """The best buy on each item, for one round.

    Args:
        beliefs: The env's beliefs.
        worth: The worth of each pair, where annotators are chosen.
        item_factors: Positive numbers, one or (N,), that multiply each item's worth.

    Attributes:
        factors: (N,) the best worth on offer for each item, or 0.
        accuracy: The chance that the best buy's answer is right, where annotators are chosen.

    Raises:
        ValueError: No action is allowed.
    """

    def __init__(
        self, beliefs: Beliefs, worth: Worth | None = None, item_factors: np.ndarray | float = 1.0
    ) -> None:
        self._beliefs, self._worth, self._item_factors = beliefs, worth, item_factors
        self._items = np.ascontiguousarray(beliefs.items, np.intp)
        self.update()
        self.accuracy = None
        if worth and beliefs.pairs is not None:
            self.accuracy = float(worth.accuracies[beliefs.pairs[self._of_actions.argmax(), 1]])

    def update(self) -> None:
        """Allow for what has been sent out since."""
        beliefs = self._beliefs
        if not beliefs.action_mask.any():
            raise ValueError("no action is left to choose")
        self._of_actions = factors = beliefs.action_mask.astype(float)
        if self._worth:
            self._of_actions *= self._worth.factors()
            factors = np.zeros(beliefs.graph.n_vertices)
            np.maximum.at(factors, self._items, self._of_actions)
        factors = factors * self._item_factors
        if len(beliefs.pending) and (free := factors * (beliefs.n_pending == 0)).any():
            factors = free
        self.factors = factors

    def action_for(self, item: int) -> int:
        """Return the best action on an item."""
        if not self._worth:
            return item
        actions = np.flatnonzero(self._items == item)
        return int(actions[self._of_actions[actions].argmax()])
