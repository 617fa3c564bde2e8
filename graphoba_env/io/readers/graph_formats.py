"""GraphML, GML and Pajek, through NetworkX."""

import logging
import re
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree.ElementTree import ParseError

from .opening import check_size, format_of, open_text

if TYPE_CHECKING:
    import networkx as nx

log = logging.getLogger(__name__)

FORMATS = {
    ".graphml": "GraphML",
    ".xml": "GraphML",
    ".gml": "GML",
    ".net": "Pajek",
    ".paj": "Pajek",
}


def _parse_gml(text: str, path: Path) -> "nx.Graph":
    import networkx as nx

    # NetworkX refuses repeated edges unless the file declares them, and few files do.
    text = re.sub(r"(?m)^\s*graph\s*\[", "graph [ multigraph 1 ", text, count=1)
    graph = nx.parse_gml(text, label=None)
    labels = nx.get_node_attributes(graph, "label")
    if len(set(map(str, labels.values()))) == len(graph):
        return nx.relabel_nodes(graph, labels)
    if labels:
        log.warning("%s: labels repeat or are missing, so vertices go by their ids", path)
    return graph


def _parse_pajek(text: str) -> "nx.Graph":
    import networkx as nx

    # NetworkX would read these sections as plain edges, and merge vertices of the same name.
    if section := re.search(r"(?im)^\*(edges|arcs)list", text):
        raise ValueError(f"{section[0]} is not read; save it with *Edges or *Arcs")
    graph = nx.parse_pajek([line for line in text.split("\n") if line.strip()[:1] not in "%"])
    declared = re.search(r"(?im)^\*vertices\s+(\d+)", text)
    if not declared or int(declared[1]) != len(graph):
        raise ValueError("it needs a *Vertices line, then each vertex with a name of its own")
    return graph


def read_graph_file(path: Path) -> "nx.Graph":
    """Read a file whose extension is one of `FORMATS`."""
    import networkx as nx

    check_size(path, is_table=False)
    kind = FORMATS[format_of(path)]
    with open_text(path) as file:
        text = file.read()
    try:
        if kind == "GraphML":
            return nx.parse_graphml(text.lstrip())
        return _parse_gml(text, path) if kind == "GML" else _parse_pajek(text)
    except (
        *(nx.NetworkXError, ParseError, ValueError, LookupError, TypeError, AttributeError),
        *(StopIteration, UnboundLocalError, RecursionError),
    ) as error:
        cause = str(error) or "it ends too early"
        raise ValueError(f"{path} cannot be read as {kind}: {cause}") from error
