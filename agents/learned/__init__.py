"""The agent `learned`, and what trains it. Each name loads when first used: only `Learned`,
`Network` and `Corrections` work without torch."""

import lazy_loader

# The names are listed in __init__.pyi.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
