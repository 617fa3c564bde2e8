"""The belief model `auto`: a latent Gaussian field whose prior is learnt from the answers."""

from .acquisition.selection import Selection
from .model import AutoBeliefs, fit_auto

__all__ = ["AutoBeliefs", "Selection", "fit_auto"]
