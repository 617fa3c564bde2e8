"""A row of numbers for each vertex, for policies that are learned."""

from .batch import FeatureBatch
from .table import VertexFeatures

__all__ = ["FeatureBatch", "VertexFeatures"]
