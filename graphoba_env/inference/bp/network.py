"""Turns a graph into the network that the kernels walk."""

from operator import attrgetter

import numpy as np

from ... import checks
from ...compiled.jit import direct
from ...graph import Graph, once_a_graph
from .state import ARC, COMPONENT, INDEX, SITE, MessageNetwork
from .structure import PATH, study

# Past this strength the two-class arithmetic loses digits, and the general one takes over.
TWO_CLASS_MAX_STRENGTH = 0.9999
# Stands for a table's zeros, so that contradicting labels stay finite.
SMALLEST_ENTRY = 1e-100

_study = direct(study, variant=attrgetter("bias.ndim"))


@once_a_graph
def network_of(graph: Graph) -> MessageNetwork:
    """Return the network of a graph, which is built once."""
    return build_network(graph)


def build_network(graph: Graph, general: bool = False) -> MessageNetwork:
    """Build a network. `general` asks for the K-class arithmetic even if there are two classes."""
    n, k, edges = (
        graph.n_vertices,
        graph.n_classes,
        checks.read_only(np.ascontiguousarray(graph.edges, np.int32)),
    )
    tables = None
    if graph.couplings.ndim == 3 and len(edges):
        largest = graph.couplings.max(axis=(1, 2), keepdims=True)
        tables = np.maximum(graph.couplings / largest, SMALLEST_ENTRY)
        strengths = _table_strengths(np.log(tables))
        general |= tables.min() < 1 - TWO_CLASS_MAX_STRENGTH
    else:
        strengths = 2 * graph.couplings.ravel() - 1
        if np.count_nonzero(strengths) < len(strengths):  # a coupling of ½ is no edge
            edges, strengths = checks.read_only(edges[strengths != 0]), strengths[strengths != 0]
    general |= k > 2 or np.abs(strengths).max(initial=0) > TWO_CLASS_MAX_STRENGTH
    m, row = 2 * len(edges), (k,) if general else ()

    network = MessageNetwork(
        starts=np.zeros(n + 1, INDEX),
        arcs=np.zeros(m, ARC),
        sites=np.zeros(n, SITE),
        components=np.zeros(n, COMPONENT),
        members=np.zeros(n, INDEX),
        offsets=np.zeros((0, *row)),
        bias=np.zeros((n, *row)),
        tables=np.zeros((0, k, k)),
    )
    forward = np.empty(len(edges), INDEX)
    scratch = np.empty(len(edges) + 1, PATH), np.zeros((n, 2))
    n_components = _study(network, edges, strengths, forward, *scratch)
    network = network._replace(components=network.components[:n_components].copy())
    return network if tables is None else _with_tables(network, tables, forward)


def _table_strengths(logs: np.ndarray) -> np.ndarray:
    """Return tanh(¼ log of each table's largest cross ratio), signed for two classes."""
    if logs.shape[1] == 2:
        return np.tanh(((logs[:, 0, 0] - logs[:, 0, 1]) + (logs[:, 1, 1] - logs[:, 1, 0])) / 4)
    spreads = [np.ptp(logs - logs[:, [row]], axis=2).max(axis=1) for row in range(logs.shape[1])]
    return np.tanh(np.max(spreads, axis=0) / 4)


def _with_tables(
    network: MessageNetwork, tables: np.ndarray, forward: np.ndarray
) -> MessageNetwork:
    """Split each arc's table into a part that answers the sender and an offset to the receiver."""
    by_arc = np.empty((len(network.arcs), *tables.shape[1:]))
    by_arc[forward] = tables
    by_arc[network.arcs["reverse"][forward]] = tables.transpose(0, 2, 1)
    if network.bias.ndim == 1:
        offset = np.log(by_arc[:, :, 1].prod(axis=1) / by_arc[:, :, 0].prod(axis=1)) / 4
        np.add.at(network.bias, network.arcs["target"], offset)
    else:
        totals = np.sort(by_arc, axis=1).sum(axis=1)  # sorted, so that equal columns tie exactly
        offset = np.log(totals / totals.max(axis=1, keepdims=True))
        network = network._replace(tables=by_arc / totals[:, None])
    return network._replace(offsets=offset) if offset.any() else network
