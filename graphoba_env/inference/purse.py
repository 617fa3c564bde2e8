"""The money of an episode whose annotators have prices."""

import numpy as np

# Sums of prices such as 0.1 are off by rounding, which must not cost the last answer.
RELATIVE_SLACK = 1e-9


class Purse:
    """Counts what was spent, and says which actions can still be paid for.

    Args:
        budget: The money at the start.
        action_prices: (A,) the price of each action.
    """

    def __init__(self, budget: float, action_prices: np.ndarray) -> None:
        self.budget, self.action_prices = budget, action_prices
        self.spent = 0.0
        self.cheapest = 0.0
        self.steps_left = 0

    @property
    def limit(self) -> float:
        """The highest price that can still be paid."""
        return self.budget * (1 + RELATIVE_SLACK) - self.spent

    def restrict(self, mask: np.ndarray) -> None:
        """Clear the actions of `mask` that cost too much, and note what the rest could buy."""
        mask &= self.action_prices <= self.limit
        self.cheapest = float(self.action_prices.min(where=mask.view(bool), initial=np.inf))
        self.steps_left = int(self.limit / self.cheapest)
