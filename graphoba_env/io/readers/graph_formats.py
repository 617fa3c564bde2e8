"""GraphML, GEXF, GML and Pajek files, as NetworkX graphs."""

import io
import logging
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import networkx as nx

from ...limits import check_limit
from .opening import check_size, naming_faults, open_file

log = logging.getLogger(__name__)


def _named(graph: nx.Graph, path: Path, *attributes: str) -> nx.Graph:
    """Name the vertices by the first of `attributes` that tells them all apart, else by id."""
    for attribute in attributes:
        names = nx.get_node_attributes(graph, attribute)
        if len(set(map(str, names.values()))) == len(graph):
            log.info("%s: vertices go by their %ss", path, attribute)
            return nx.relabel_nodes(graph, names)
        if names:
            log.warning("%s: %ss repeat or are missing, so they name no vertex", path, attribute)
    log.info("%s: vertices go by their ids", path)
    return graph


def _parse_xml(text: str, path: Path, kind: str) -> nx.Graph:
    if kind == "GraphML":
        graph = nx.parse_graphml(text.lstrip(), force_multigraph=True)
    else:
        graph = nx.read_gexf(io.StringIO(text.lstrip()))
    # NetworkX passes over nested and further graphs without a word.
    tags = re.findall(r"(?s)<!--.*?-->|<!\[CDATA\[.*?]]>|<(?:\w+:)?(node|edge)\s", text)
    if tags.count("node") > len(graph) or tags.count("edge") > graph.number_of_edges():
        raise ValueError("it nests graphs, holds several or repeats ids. Save one flat graph")
    counted = list(graph) == [f"n{at}" for at in range(len(graph))]  # igraph's own ids
    return _named(graph, path, *["name"] * counted)


def _parse_gml(text: str, path: Path) -> nx.Graph:
    # NetworkX refuses repeated edges unless the file declares them, and few files do.
    text = re.sub(r"(?m)^\s*graph\s*\[", "graph [ multigraph 1 ", text, count=1)
    return _named(nx.parse_gml(text, label=None), path, "label", "name")


def _parse_pajek(text: str, path: Path) -> nx.Graph:
    """Parse Pajek here: NetworkX fails on most of its forms, and igraph stops at an empty line."""
    graph, names, section, n_vertices = nx.MultiGraph(), {}, "", None
    for line in text.split("\n"):
        cells = [quoted or plain for quoted, plain in re.findall(r'"([^"]*)"|(\S+)', line)]
        if not cells or cells[0][:1] == "%":
            continue
        if cells[0].lower() in ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy"):
            log.warning("%s: skipped the section %s", path, line.strip())
            section = "skipped"
        elif cells[0][:1] == "*" and (section != "skipped" or cells[0].lower() == "*network"):
            section = cells[0].lower()
            if section in ("*network", "*vertices") and n_vertices is not None:
                raise ValueError("it holds several networks. Save one alone")
            if section == "*vertices":
                check_limit("vertices", n_vertices := int(cells[1]))
                graph.add_nodes_from(range(1, n_vertices + 1))
        elif section == "*vertices":
            names[int(cells[0])] = cells[:2][-1]
        elif section in ("*edges", "*arcs") and len(cells) > 1:
            has_weight = len(cells) > 2 and not cells[2].isalpha()
            graph.add_edge(
                int(cells[0]), int(cells[1]), weight=float(cells[2]) if has_weight else 1
            )
        elif section in ("*edgeslist", "*arcslist"):
            graph.add_edges_from((int(cells[0]), int(cell)) for cell in cells[1:])
        elif section != "skipped":
            raise ValueError(f"{line[:40]!r} is no vertex or edge under *Vertices, *Edges or *Arcs")
    if len(graph) != n_vertices or not re.search(r"(?im)^\s*\*(edges|arcs)", text):
        raise ValueError("it needs a *Vertices line that counts every vertex, then *Edges or *Arcs")
    if len(graph := nx.relabel_nodes(graph, {v: names.get(v, str(v)) for v in graph})) < n_vertices:
        raise ValueError("each vertex needs a name of its own")
    return graph


_PARSERS: dict[str, Callable[[str, Path], nx.Graph]] = {
    "GraphML": partial(_parse_xml, kind="GraphML"),
    "GEXF": partial(_parse_xml, kind="GEXF"),
    "GML": _parse_gml,
    "Pajek": _parse_pajek,
}


def read_graph_file(path: Path, kind: str, encoding: str) -> nx.Graph:
    """Read a file with the parser of its kind."""
    check_size(path, "a GraphML, GEXF, GML or Pajek file")
    with open_file(path, encoding) as file:
        text = file.read().lstrip("\ufeff")
    with naming_faults(path, kind):
        return _PARSERS[kind](text, path)
