"""Keeps what was worked out from a graph for as long as the graph lives."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

from .graph import Graph

T = TypeVar("T")


def once_a_graph(function: Callable[[Graph], T]) -> Callable[[Graph], T]:
    """`functools.cache` would keep every graph that a reset ever drew."""
    results: WeakKeyDictionary[Graph, T] = WeakKeyDictionary()

    @wraps(function)
    def cached(graph: Graph) -> T:
        if graph not in results:
            results[graph] = function(graph)
        return results[graph]

    return cached
