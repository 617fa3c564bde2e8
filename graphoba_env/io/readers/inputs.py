"""A user's graph, labels and features, read together."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ...graph.graph import DEFAULT_COUPLING, Graph
from .answers import Answers, read_answers
from .columns import check_roles
from .features import read_features
from .graphs import Network, read_network


class Inputs(NamedTuple):
    """What a requester has. `graph.names` holds the vertices as the user knows them."""

    graph: Graph
    answers: Answers


def read_items(graph: Any, features: Any, columns: Mapping[str, str]) -> tuple[Network, Any]:
    """The network, with the vertices that only the features name, and the features or None."""
    check_roles(columns)
    network = read_network(graph, columns)
    return (network, None) if features is None else read_features(features, network, columns)


def build_graph(
    network: Network, features: Any, n_classes: int, coupling: Any = DEFAULT_COUPLING
) -> Graph:
    """The checked graph. Vertices added since the features were read get a row of zeros."""
    n_vertices = len(network.names)
    if not n_vertices:
        raise ValueError("there are no vertices: neither the graph nor the labels name any")
    if features is not None:
        features.resize((n_vertices, features.shape[1]))
    return Graph.from_edges(
        network.edges, n_vertices, coupling, max(2, n_classes), features, network.values()
    )


def read_inputs(
    graph: Any,
    labels: Any = None,
    features: Any = None,
    columns: Mapping[str, str] | None = None,
    classes: Sequence[Any] | None = None,
) -> Inputs:
    """Read paths or Python objects, as docs/files.md describes them."""
    network, matrix = read_items(graph, features, columns or {})
    network, answers = read_answers(labels, network, columns or {}, classes)
    return Inputs(build_graph(network, matrix, len(answers.classes)), answers)
