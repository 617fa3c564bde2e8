"""Kernels that study a graph once: its arcs, its components and how far a change can travel."""

import numpy as np

from ...compiled.jit import inner, short_loop_kernel
from ...compiled.lanes import at_least
from ...compiled.prefetch import AHEAD, prefetch_row
from .state import INDEX, MessageNetwork

MAX_PATH_LENGTH = 300
# A component is dense if it has so many arcs, none stronger than this, and at most so many vertices
# for each walk of two hops from one of them: a trial then reaches them all.
DENSE_ARCS, DENSE_STRENGTH, DENSE_VERTICES = 1000, 0.041, 4

# An edge, as its lower vertex and the arc from there, and the weight of the paths each way.
PATH = np.dtype([("vertex", INDEX), ("arc", INDEX), ("ahead", float), ("behind", float)])


@short_loop_kernel
def study(
    network: MessageNetwork,
    edges: np.ndarray,
    strengths: np.ndarray,
    forward: np.ndarray,
    paths: np.ndarray,
    flows: np.ndarray,
) -> int:
    """Fill a network of zeros, and return the number of its components.

    `forward` gets the arc from each edge's first vertex to its second. `paths` (E + 1,) and `flows`
    (N, 2), which starts at 0, are scratch.
    """
    _lay_arcs(network, edges, strengths, forward)
    n_components = _find_components(network, edges)
    _measure_reach(network, n_components, paths, flows)
    _look_around(network, flows)
    for component in network.components[:n_components]:
        n, strongest = component.last - component.first, 0.0
        for v in network.members[component.first : component.last]:
            strongest = at_least(strongest, network.sites[v].strongest)
        degree = component.n_arcs / n
        is_close = component.n_arcs >= DENSE_ARCS and n <= DENSE_VERTICES * degree * degree
        is_weak = component.unique and strongest <= DENSE_STRENGTH
        component.dense = is_close and is_weak and network.bias.ndim == 1
    return n_components


@inner
def _lay_arcs(
    network: MessageNetwork, edges: np.ndarray, strengths: np.ndarray, forward: np.ndarray
) -> None:
    starts, cursor = network.starts, network.members  # the members are filled later
    for edge in range(len(edges)):
        cursor[edges[edge, 0]] += 1
        cursor[edges[edge, 1]] += 1
    for v in range(len(cursor)):
        starts[v + 1], cursor[v] = starts[v] + cursor[v], starts[v]
    for edge in range(len(edges)):
        if edge + 2 * AHEAD < len(edges):
            prefetch_row(cursor, edges[edge + 2 * AHEAD, 1])
            prefetch_row(network.arcs, cursor[edges[edge + AHEAD, 1]])
        first, second = edges[edge, 0], edges[edge, 1]
        out, back = network.arcs[cursor[first]], network.arcs[cursor[second]]
        out.target, out.reverse, out.strength = second, cursor[second], strengths[edge]
        back.target, back.reverse, back.strength = first, cursor[first], strengths[edge]
        forward[edge] = cursor[first]
        cursor[first] += 1
        cursor[second] += 1


@inner
def _root(parents: np.ndarray, v: int) -> int:
    while parents[v] != v:
        parents[v] = parents[parents[v]]
        v = parents[v]
    return v


@inner
def _find_components(network: MessageNetwork, edges: np.ndarray) -> int:
    """Fill the components, in the order of their lowest vertices; return how many there are."""
    # Union-find reads the edges in order, where a search would jump about in them.
    parents, n_components = network.members, 0
    for v in range(len(parents)):
        parents[v] = v
    for edge in range(len(edges)):
        first, second = _root(parents, edges[edge, 0]), _root(parents, edges[edge, 1])
        parents[max(first, second)] = min(first, second)
    for v in range(len(parents)):
        is_root = parents[v] == v
        index = n_components if is_root else network.sites[parents[v]].component
        network.sites[v].component, n_components = index, n_components + is_root
        network.components[index].last += 1
        network.components[index].n_arcs += network.starts[v + 1] - network.starts[v]

    # Within a component, vertex order is memory order.
    placed = 0
    for component in network.components[:n_components]:
        component.first, component.last, placed = placed, placed, placed + component.last
    for v in range(len(network.sites)):
        component = network.components[network.sites[v].component]
        network.members[component.last] = v
        component.last += 1
    return n_components


@inner
def _measure_reach(
    network: MessageNetwork, n_components: int, paths: np.ndarray, flows: np.ndarray
) -> None:
    """Fill the sites, and mark the components on which BP has one fixed point.

    With B the non-backtracking matrix weighted by t = |strength|, reach sums Bᵏt over k. Once
    Bᵏt < t on every arc, B's spectral radius is under 1, which makes BP a contraction.
    `paths` has a `PATH` for each edge of a component. `flows` (N, 2) starts at 0, and holds the sum
    of Bᵏt out of a vertex and that for the next k.
    """
    for component in network.components[:n_components]:
        members = network.members[component.first : component.last]
        is_tree = component.n_arcs == 2 * (len(members) - 1)
        component.unique = is_tree
        n_edges = np.uint64(0)
        for v in members:
            for arc in range(np.uint64(network.starts[v]), np.uint64(network.starts[v + 1])):
                paths[n_edges].vertex, paths[n_edges].arc = v, arc
                n_edges += np.uint64(network.arcs[arc].target > v)
        for length in range(MAX_PATH_LENGTH + 1):
            growth = _lengthen(network, paths[:n_edges], flows, length == 0)
            component.unique |= growth < 1
            unsettled = False
            for v in members:
                flows[v, 0], flows[v, 1] = flows[v, 1], 0.0
                network.sites[v].reach += flows[v, 0]
                unsettled |= flows[v, 0] > 2e-3 * network.sites[v].reach
            if (component.unique and not unsettled) or growth > 100.0 * component.n_arcs:
                break
        if not component.unique:
            # The series diverges, but a change can do no more than move the whole component.
            for v in members:
                network.sites[v].reach = min(network.sites[v].reach, len(members))


@inner
def _lengthen(
    network: MessageNetwork, paths: np.ndarray, flows: np.ndarray, from_none: bool
) -> float:
    """Multiply `paths` by B, or start them at t. Return the largest ratio of the result to t."""
    growth = 0.0
    for edge in range(len(paths)):
        if edge + 2 * AHEAD < len(paths):
            prefetch_row(flows, network.arcs[paths[edge + 2 * AHEAD].arc].target)
        path = paths[edge]
        v, arc = path.vertex, network.arcs[path.arc]
        ahead = 1.0 if from_none else at_least(flows[arc.target, 0] - path.behind, 0.0)
        behind = 1.0 if from_none else at_least(flows[v, 0] - path.ahead, 0.0)
        path.ahead, path.behind = abs(arc.strength) * ahead, abs(arc.strength) * behind
        flows[v, 1] += path.ahead
        flows[arc.target, 1] += path.behind
        growth = at_least(at_least(ahead, behind), growth)
    return growth


@inner
def _later_target(network: MessageNetwork, arc: int) -> int:
    later = np.int64(arc) + 4 * AHEAD
    return network.arcs[later if later < len(network.arcs) else np.int64(arc)].target


@inner
def _look_around(network: MessageNetwork, flows: np.ndarray) -> None:
    """Fill what each site says of its neighbours."""
    reach = flows[:, 0]
    for v in range(len(reach)):
        reach[v] = network.sites[v].reach  # packed, so that more of it stays in the cache
    for v in range(len(network.sites)):
        site = network.sites[v]
        degree = network.starts[v + 1] - network.starts[v]
        site.onward = site.reach if degree > 1 else 0.0
        for index in range(network.starts[v], network.starts[v + 1]):
            prefetch_row(flows, _later_target(network, index))
            arc = network.arcs[index]
            site.exposure = at_least(reach[arc.target], site.exposure)
            site.strongest = at_least(abs(arc.strength), site.strongest)
