"""Refuses a fit that cannot get its memory, before any of it is allocated."""

from collections.abc import Iterable

from ...graph import Graph
from ...limits import check_memory
from .components.features import Matrix

# Peak bytes of a fit and a round of picks, as measured on large inputs and rounded down.
A_VERTEX, A_VERTEX_AND_CLASS = 400, 50
A_VERTEX_WITH_EDGES, AN_EDGE = 300, 70
A_VERTEX_WITH_FEATURES, A_FEATURE_VALUE = 1000, 10
AN_ANSWERED_ITEM, AN_ANSWERED_ITEM_AND_CLASS, AN_ANSWER = 700, 100, 80


def check_fit(graph: Graph, features: Iterable[Matrix], n_answers: int = 0) -> None:
    """Raise a `ValueError` if `auto` needs more memory for these inputs than is free."""
    n, n_classes = graph.n_vertices, graph.n_classes
    size = n * (A_VERTEX + A_VERTEX_AND_CLASS * n_classes)
    size += n * A_VERTEX_WITH_EDGES * (graph.n_edges > 0) + AN_EDGE * graph.n_edges
    size += sum(n * A_VERTEX_WITH_FEATURES + A_FEATURE_VALUE * table.size for table in features)
    size += min(n, n_answers) * (AN_ANSWERED_ITEM + AN_ANSWERED_ITEM_AND_CLASS * n_classes)
    size += AN_ANSWER * n_answers
    answers = f" with {n_answers:,} answers" if n_answers else ""
    check_memory(f"the belief model auto on {graph}{answers}", size)
