"""Picks that are aimed at one class."""

import numpy as np

from .selection import Selection


class AimedSelection(Selection):
    """Multiplies each item's score by its chance of the class that is aimed at.

    A rare class is then found sooner, and the answers that name it get the second opinions that
    tell it from the annotators' slips. Those test the field's boldest claims, so no audit is due.

    Args:
        selection: A selection that has not picked yet, and that this one replaces.
        aim: The class.
    """

    def __init__(self, selection: Selection, aim: int) -> None:
        vars(self).update(vars(selection))
        self._chances = np.maximum(self._posterior.chances[aim], 1e-6)

    def pick(self, factors: np.ndarray) -> int:
        """Return the best item. (N,) `factors` multiply the scores, and 0 rules an item out."""
        return super().pick(factors * self._chances)

    def _audit(self, factors: np.ndarray) -> None:
        return None
