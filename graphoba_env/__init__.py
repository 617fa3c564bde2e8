"""GraphOBA: which item of a graph do you send to the crowd next?

Importing it only registers the env ids. Each public name loads when it is first used.
"""

import lazy_loader

from .envs.registration import register_envs

# The names are listed in __init__.pyi.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

register_envs()
