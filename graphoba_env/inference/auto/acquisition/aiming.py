"""Picks that are aimed at one class."""

import numpy as np

from .selection import Selection

# An aimed pick multiplies each item's score by this power of its chance of the class.
POWER = 3


class AimedSelection(Selection):
    """Picks in turns of four: a second opinion, an aimed pick, a plain one, and an aimed one.

    The second opinion is on the likeliest item whose only answer names the class, which tells a
    rare class from the annotators' slips. The plain turn is a spot check when one is due: while
    the class has not been found, all other picks gather around slips.

    Args:
        selection: A selection that has not picked yet, and that this one replaces.
        aim: The class.
    """

    def __init__(self, selection: Selection, aim: int) -> None:
        vars(self).update(vars(selection))
        posterior = self._posterior
        self._chances = np.maximum(posterior.chances[aim], 1e-6).astype(float)
        self._unconfirmed = (posterior.sums[-1] == 1) & (posterior.likelihood.argmax(axis=0) == aim)

    def pick(self, factors: np.ndarray) -> int:
        """Return the best item. (N,) `factors` multiply the scores, and 0 rules an item out."""
        return super().pick(factors * self._chances**POWER if self._n_labels % 2 else factors)

    def _spot_check(self, factors: np.ndarray) -> int | None:
        if self._n_labels % 4:
            return super()._spot_check(factors)
        chances = self._chances * self._unconfirmed * (factors > 0)
        return int(chances.argmax()) if chances.any() else None
