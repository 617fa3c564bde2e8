"""Reads values that users give for each vertex, or each NetworkX node."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Set
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .. import checks

if TYPE_CHECKING:
    import networkx as nx

# A mask, or a collection of vertices.
Vertices = ArrayLike | Iterable[Hashable]
# The name of a node attribute, a mapping from nodes, or values in the order of the nodes.
ByNode = str | Mapping[Hashable, object] | ArrayLike


def vertex_mask(name: str, chosen: Vertices | None, names: Sequence[Hashable]) -> np.ndarray:
    """Return a read-only mask from a mask or a list of vertices, or of all vertices for None."""
    n = len(names)
    if chosen is None:
        return checks.read_only(np.ones(n, dtype=bool))
    chosen = np.array(checks.in_vertex_order(_listed(chosen), names))
    if chosen.ndim != 1 or chosen.dtype == bool or _is_mask(chosen.tolist()):
        if chosen.shape != (n,):
            raise ValueError(f"{name} as a mask must have shape ({n},), got {chosen.shape}")
        mask = chosen.astype(bool)
    else:
        mask = np.zeros(n, dtype=bool)
        mask[checks.indices(name, chosen, n, "a vertex")] = True
    if not mask.any():
        raise ValueError(f"{name} must have at least one vertex, got none of {n}")
    return checks.read_only(mask)


def _listed(chosen: ByNode | Vertices) -> Any:
    """List sets, `graph.nodes` and generators, which NumPy would take for one object."""
    return list(chosen) if isinstance(chosen, Set | Iterator) else chosen


def _is_mask(values: list[object]) -> bool:
    """Say whether these are booleans, or zeros and ones with a repeat, unlike any vertices."""
    distinct = set(values)
    if not values or not distinct <= {0, 1}:
        return False
    return len(distinct) < len(values) or isinstance(values[0], bool | np.bool_)


def by_node(graph: nx.Graph, name: str, values: ByNode | Vertices | None) -> Any:
    """Return values in node order, from an attribute's name, a mapping or a pandas object."""
    if isinstance(values, str):
        name = f"{name}={values!r}"
        values = {node: data[values] for node, data in graph.nodes(data=True) if values in data}
        if len(graph) and not values:
            known = sorted({str(key) for _, data in graph.nodes(data=True) for key in data})
            raise ValueError(
                f"{name}: no node has this attribute (they have {known}); "
                "name another, or give the values themselves"
            )
    elif hasattr(values, "sort_index"):
        table: Any = values  # a pandas object, without the cost of importing pandas
        values = dict(zip(table.index, table.to_numpy(), strict=True))
    if not isinstance(values, Mapping):
        return values
    for node in graph:
        if node not in values:
            raise ValueError(f"{name}: node {node!r} has no value")
    return [values[node] for node in graph]


def node_mask(graph: nx.Graph, labelable: ByNode | Vertices | None) -> np.ndarray | None:
    """Return a mask in node order, from a flag for each node or a collection of nodes."""
    if labelable is None:
        return None
    listed = _listed(labelable)
    if getattr(listed, "ndim", 1) != 1:
        raise ValueError(f"labelable must have one dimension, got shape {listed.shape}")
    if isinstance(listed, str | Mapping) or _is_mask(list(listed)):
        flags = by_node(graph, "labelable", listed)
        return checks.indices("labelable", flags, 2, "true or false").astype(bool)
    chosen = set(listed)
    for node in chosen:
        if node not in graph:
            raise ValueError(f"labelable: {node!r} is not a node of the graph")
    return np.array([node in chosen for node in graph])
