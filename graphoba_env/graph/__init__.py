"""Vertices, edges and couplings as checked, immutable arrays."""

from .derived import once_a_graph
from .graph import DEFAULT_COUPLING, Graph

__all__ = ["DEFAULT_COUPLING", "Graph", "once_a_graph"]
