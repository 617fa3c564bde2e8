"""Belief propagation: `model` owns the arrays, and the other modules are its kernels."""

from .model import BPBeliefs, IndependentBeliefs, packed_models

__all__ = ["BPBeliefs", "IndependentBeliefs", "packed_models"]
