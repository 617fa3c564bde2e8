"""How much memory `bp` needs, so that too large a problem is refused before any is taken."""

from ...graph import Graph
from ...limits import check_memory

# Bytes at the peak, from the sizes of the arrays. A vertex's and a class's count what the env
# keeps too: the tally, the bounds of its spaces and two observations.
BYTES_A_VERTEX, BYTES_AN_EDGE, BYTES_A_VERTEX_CLASS, BYTES_A_TABLE_ENTRY = 220, 80, 40, 60
BYTES_A_GENERAL_VERTEX, BYTES_A_GENERAL_VERTEX_CLASS = 130, 24


def check_room(graph: Graph, n_edges: int) -> None:
    """Refuse beliefs on a graph, with so many of its edges, if they would not fit in memory."""
    n, k = graph.n_vertices, graph.n_classes
    n_bytes = n * (BYTES_A_VERTEX + k * BYTES_A_VERTEX_CLASS) + n_edges * BYTES_AN_EDGE
    if k > 2:
        n_bytes += n * (BYTES_A_GENERAL_VERTEX + k * BYTES_A_GENERAL_VERTEX_CLASS)
    if graph.couplings.ndim == 3:
        n_bytes += n_edges * k * k * BYTES_A_TABLE_ENTRY
    check_memory(f"beliefs on {graph}", n_bytes + 16 * n_edges * (k if k > 2 else 1))
