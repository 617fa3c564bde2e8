"""Readers of users' graphs, labels, features and known classes."""

from .cells import escape
from .inputs import Inputs, read_inputs

__all__ = ["Inputs", "escape", "read_inputs"]
