"""Labelling a user's own items: what the labels so far say, and which to buy next."""

from .campaign import Campaign
from .inferring import infer
from .suggesting import suggest

__all__ = ["Campaign", "infer", "suggest"]
