"""A round in which annotators have prices: which items to buy, and from whom."""

import numpy as np

from .fitting import Fitted
from .rounds import sendable, start_selection

ROUNDING = 1e-9  # so that 0.3 buys three answers at 0.1


class Offers:
    """What each annotator's next answer is worth, as a round fills up.

    Attributes:
        names: The annotators for hire. All arrays follow their order.
        prices: (W,) of one answer.
        n_planned: (W,) their items in this round so far.
        reliabilities: (W,) the chance that each is right; NaN if no answer names its annotator.
    """

    def __init__(self, fitted: Fitted) -> None:
        beliefs, prices = fitted.beliefs, fitted.inputs.prices
        self.names, self.prices = list(prices), np.array(list(prices.values()))
        self.n_planned = np.zeros(len(prices))
        self.reliabilities = np.full(len(prices), np.nan)
        self._expected = self._hoped = self._evidence = np.ones(len(prices))
        self._answered = [np.empty(0, np.intp)] * len(prices)
        if beliefs.reliabilities is None or beliefs.reliability_deviations is None:
            return
        place = {name: number for number, name in enumerate(fitted.workers)}
        numbers = [place[name] for name in prices]
        self.reliabilities = mean = beliefs.reliabilities[numbers]
        self._evidence = mean * (1 - mean) / beliefs.reliability_deviations[numbers] ** 2
        self._expected, self._hoped = (beliefs.annotator_values(left)[numbers] for left in (0, 1))
        self._answered = [fitted.inputs.answers.items[fitted.answered_by == w] for w in numbers]

    def ranked(self, money: float, allowance: float) -> tuple[np.ndarray, np.ndarray]:
        """Return the annotators whom `money` can pay, best first, and their worth for the price.

        The credit for being little known falls with each planned answer. No price counts as less
        than the `allowance`, since money saved below it could not be spent.
        """
        unknown = np.sqrt(self._evidence / (self._evidence + self.n_planned))
        worth = self._expected + unknown * (self._hoped - self._expected)
        worth /= np.maximum(self.prices, allowance)
        order = np.lexsort((self.n_planned, -worth))
        order = order[self.prices[order] <= money]
        return order, worth[order]

    def best_for_each(
        self, free: np.ndarray, order: np.ndarray, worth: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return each item's first annotator in `order` who has not answered it, and that worth."""
        annotators, factors = np.zeros(len(free), np.intp), np.zeros(len(free))
        left = np.flatnonzero(free)
        for annotator, value in zip(order.tolist(), worth.tolist(), strict=True):
            done = np.isin(left, self._answered[annotator])
            annotators[left[~done]], factors[left[~done]] = annotator, value
            if not len(left := left[done]):
                break
        return annotators, factors


def hire(fitted: Fitted, batch: int, money: float | None) -> tuple[np.ndarray, dict[str, object]]:
    """Return at most `batch` items that cost at most `money`, and their table's columns."""
    offers, free = Offers(fitted), sendable(fitted.inputs)
    if money is not None and money * (1 + ROUNDING) < offers.prices.min():
        raise ValueError(f"{money:g} buys nothing: the lowest price is {offers.prices.min():g}")
    left = np.inf if money is None else money * (1 + ROUNDING)
    selection, items, hired, gains = None, [], [], []
    for n_left in range(min(batch, int(free.sum())), 0, -1):
        order, worth = offers.ranked(left, 0.0 if money is None else left / n_left)
        annotators, factors = offers.best_for_each(free, order, worth)
        if not factors.any():
            break
        if selection is None:
            accuracy = float(offers.reliabilities[order[0]])
            selection = start_selection(fitted, None if np.isnan(accuracy) else accuracy)
        item = selection.pick(factors / factors.max())
        items.append(item)
        hired.append(annotators[item])
        gains.append(selection.send(item, with_gain=True))
        free[item], left = False, left - offers.prices[hired[-1]]
        offers.n_planned[hired[-1]] += 1
    names = [offers.names[annotator] for annotator in hired]
    columns = {"gain": np.array(gains), "annotator": names, "price": offers.prices[hired]}
    return np.array(items, np.intp), columns
