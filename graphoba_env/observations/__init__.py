"""A row of numbers for each vertex, for policies that are learned."""

from .table import VertexFeatures

__all__ = ["VertexFeatures"]
