"""The Gittins index of an item, whose rewards are the changes in its own h."""

from functools import lru_cache

import numpy as np

from graphoba_env import Beliefs, checks, kernel, tails

from .index_policy import IndexPolicy

# An item is followed for at most so many more labels.
LOOK_AHEAD = 400


class Gittins(IndexPolicy):
    """Takes the largest infinite-horizon index (Xie and Frazier 2013): Chen et al.'s Gittins-Inf.

    Args:
        discount: δ. By default 1 − 1/budget, whose mean horizon is the budget.
    """

    def __init__(
        self, seed: int | None = None, ties: str = "fewest", discount: float | None = None
    ) -> None:
        super().__init__(seed, ties)
        if discount is not None:
            discount = float(checks.numbers("discount", discount, 0, 1))
        self.discount = discount

    def index(self, beliefs: Beliefs, actions: np.ndarray) -> np.ndarray:
        if beliefs.pairs is not None:
            raise ValueError(
                "gittins cannot choose workers: pairs that share an item or a worker are not "
                "independent arms. Make the env with workers=False, or use optkg"
            )
        if beliefs.graph.n_classes > 2:
            raise ValueError(
                f"gittins needs two classes, got {beliefs.graph.n_classes}: use optkg, kg or nlu"
            )
        discount = 1 - 1 / beliefs.budget if self.discount is None else self.discount
        posteriors = beliefs.posterior[actions].tolist()
        return np.array([gittins_index(max(pair), min(pair), discount) for pair in posteriors])


@lru_cache(maxsize=2**18)
def gittins_index(a: float, b: float, discount: float, look_ahead: int = LOOK_AHEAD) -> float:
    """Return, for Beta(a, b), the best ratio of discounted reward to discounted labels of any rule
    that says when to stop. The cache is the table: each entry is computed when first needed."""
    # A label gains nothing on average unless it can turn the prediction, which needs |a − b| < 1:
    # after n more labels, that holds for at most one number of ones.
    more = np.arange(look_ahead)
    ones = np.rint((more + b - a) / 2).clip(0, more).astype(np.int64)
    low, high = np.sort([a + ones, b + more - ones], axis=0)
    turns = high - low < 1 - 1e-9
    low, high = low[turns], high[turns]
    turned = tails(np.stack([low + 1, high], axis=1))
    rewards = np.zeros(look_ahead)
    rewards[turns] = low / (low + high) * (turned[:, 0] - turned[:, 1])
    return _best_ratio(a, b, discount, ones, rewards)


@kernel
def _best_ratio(
    a: float, b: float, discount: float, ones: np.ndarray, rewards: np.ndarray
) -> float:
    """Dinkelbach's method: stop where it is best to at a price a label, raise the price to that
    rule's ratio, and repeat. After n more labels, the state with ones[n] ones gets rewards[n]."""
    price = rewards[0]
    while True:
        gained, spent = np.zeros(len(rewards) + 1), np.zeros(len(rewards) + 1)
        for n in range(len(rewards) - 1, -1, -1):
            scale = discount / (a + b + n)
            for i in range(n + 1):
                up, down = scale * (a + i), scale * (b + n - i)
                gain = rewards[n] * (i == ones[n]) + up * gained[i + 1] + down * gained[i]
                cost = 1 + up * spent[i + 1] + down * spent[i]
                goes_on = (gain > price * cost) | (n == 0)
                gained[i], spent[i] = gain * goes_on, cost * goes_on
        ratio = gained[0] / spent[0]
        if ratio <= price * (1 + 1e-9):
            return max(ratio, price)
        price = ratio
