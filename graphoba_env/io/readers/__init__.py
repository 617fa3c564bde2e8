"""Readers of users' graphs, labels, features, texts, predictions and lists.

One rule holds throughout: a reading is taken only where a header names it or no other fits.
Otherwise reading stops and names the option that settles it. The role of each column, and
whatever is skipped, is reported through `logging`.
"""

from .cells import escape
from .inputs import AnswerRows, Gold, Inputs, Predictions, read_inputs
from .sources import Source

__all__ = ["AnswerRows", "Gold", "Inputs", "Predictions", "Source", "escape", "read_inputs"]
