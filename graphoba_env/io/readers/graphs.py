"""A user's graph, from a table of edges, a graph file, a matrix or NetworkX."""

import logging
import sys
from collections.abc import Iterable, Mapping, Sequence, Set
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from ... import checks
from ...limits import check_limit
from ..options import ReadOptions
from .cells import NUMBER, examples, in_order, object_array
from .edge_lists import ENDS, read_edges
from .items import NamedItems
from .opening import Matrix, format_of
from .sources import Source, as_matrix, read_table
from .table import TextColumn

if TYPE_CHECKING:
    import networkx as nx

log = logging.getLogger(__name__)

GRAPH_FORMATS = {".graphml": "GraphML", ".xml": "GraphML", ".gexf": "GEXF", ".gml": "GML"}
GRAPH_FORMATS |= {".net": "Pajek", ".paj": "Pajek"}
_TEXT_TABLES = (
    "",
    ".csv",
    ".tsv",
    ".tab",
    ".txt",
    ".dat",
    ".edges",
    ".edgelist",
    ".cites",
    ".ncol",
)


def _from_columns(columns: Sequence[TextColumn]) -> tuple[NamedItems, list[np.ndarray]]:
    """Return the items that `columns` name, sorted, and each column as item numbers."""
    merged, texts = pd.factorize(np.concatenate([column.texts for column in columns]))
    check_limit("vertices", len(texts))
    order = in_order(texts)
    number = np.empty(len(texts), np.int32)
    number[order] = np.arange(len(texts))
    parts = np.split(number[merged], np.cumsum([len(column.texts) for column in columns]))
    items = NamedItems(pd.Index(texts[order], dtype=object))
    for column in columns:
        if len(column.values) and (column.values != column.texts).any():
            items.originals |= dict(zip(column.texts, column.values, strict=True))
    return items, [part[column.codes] for part, column in zip(parts, columns, strict=False)]


def _from_networkx(graph: "nx.Graph", weight: str, keep_values: bool) -> NamedItems:
    nodes = TextColumn.of(object_array(graph))
    if nodes.has_repeats:
        twins = nodes.texts[np.bincount(nodes.codes) > 1]
        raise ValueError(f"different vertices of the graph are all spelt {examples(twins, 1)}")
    items, (order,) = _from_columns([nodes])
    number = dict(zip(graph, order.tolist(), strict=True))
    edges = list(graph.edges(data=weight, default=1))
    items.edges = np.array([(number[u], number[v]) for u, v, _ in edges], np.int32).reshape(-1, 2)
    if weight not in ("", "weight") and not any(
        weight in data for *_, data in graph.edges(data=True)
    ):
        raise ValueError(f"no edge of the graph has the attribute {weight!r}")
    items.weights = checks.numbers(f"the edges' {weight}", [w for *_, w in edges], -np.inf, np.inf)
    items.order, items.order_is_of_nodes, items.attributes = order, True, graph.nodes
    items.originals = items.originals if keep_values else {}
    return items


def _from_adjacency(matrix: Matrix, name: str, first: int) -> NamedItems:
    n_rows = matrix.shape[0]
    dense = isinstance(matrix, np.ndarray)
    if matrix.shape != (n_rows, n_rows) or (dense and n_rows == 3 and (matrix != matrix.T).any()):
        raise ValueError(
            f"{name} must be a square adjacency matrix, or edges of shape (E, 2) or (2, E), "
            f"not an array of shape {matrix.shape}. Features go in --features (features=)"
        )
    check_limit("vertices", n_rows)
    entries = sparse.coo_array(matrix)
    items, (order,) = _from_columns([TextColumn.of(np.arange(n_rows) + first)])
    items.edges = np.column_stack(entries.coords)
    items.weights = checks.numbers(name, entries.data, -np.inf, np.inf)
    items.order, items.is_numbered = order, True
    log.info("%s: an adjacency matrix of the vertices %d to %d", name, first, first + n_rows - 1)
    return items


def _from_table(source: Source, options: ReadOptions) -> NamedItems:
    table = read_table(source, "the graph", ENDS, options, NamedItems().names)
    if table.unit == "line" and not table.has_header and not len(table):
        raise ValueError(f"{table.name} is empty. For items without edges, give no graph")
    if table.unit == "line" and format_of(source) not in _TEXT_TABLES:
        cells = (text for at in range(len(table.header)) for text in table[at].texts)
        if not all(map(table.candidates, ENDS)) and not all(map(NUMBER.fullmatch, cells)):
            raise ValueError(
                f"{table.name}: the format {format_of(source)} is unknown. If the file lists one "
                "edge a row, end its name in .txt, or start it with the header source,target"
            )
    *ends, weights = read_edges(table)
    name = table.name
    del table  # its cells are most of the memory
    items, numbers = _from_columns(ends)
    items.edges, items.weights = np.column_stack(numbers), weights
    items.report_twins(name)
    return items


def _read(graph: Source, options: ReadOptions) -> NamedItems:
    kind, weight = format_of(graph), options.columns.get("weight", "weight")
    if kind in GRAPH_FORMATS:
        from .graph_formats import read_graph_file

        nodes = read_graph_file(Path(str(graph)), GRAPH_FORMATS[kind], options.encoding)
        return _from_networkx(nodes, weight, keep_values=False)
    if "networkx" in sys.modules and isinstance(graph, sys.modules["networkx"].Graph):
        return _from_networkx(graph, weight, keep_values=True)
    if (matrix := as_matrix(graph)) is not None:
        if (
            isinstance(matrix, np.ndarray)
            and matrix.ndim == 2
            and 2 in matrix.shape
            and kind != ".mtx"
        ):
            pairs = matrix if matrix.shape[1] == 2 else matrix.T
            return _from_table(pd.DataFrame(pairs, columns=ENDS), ReadOptions())
        return _from_adjacency(matrix, str(graph) if kind else "the graph", int(kind == ".mtx"))
    if kind is not None or isinstance(graph, pd.DataFrame):
        return _from_table(graph, options)
    is_list = isinstance(graph, Set) or not isinstance(graph, Mapping | pd.Series)
    rows: list[Any] = list(graph) if is_list and isinstance(graph, Iterable) else [str(graph)]
    if not all(map(pd.api.types.is_list_like, rows[:1])):
        raise TypeError(f"each edge must be a pair of vertices, not {rows[0]!r:.60}")
    if not rows or isinstance(rows[0], Mapping):
        return _from_table(rows, options) if rows else NamedItems()
    if len(rows[0]) == 2 or isinstance(rows[0][-1], Mapping):  # as from `edges(data=True)`
        rows = [(u, v, rest[-1].get(weight, 1) if rest else 1) for u, v, *rest in rows]
        return _from_table(pd.DataFrame(rows, columns=[*ENDS, "weight"]), ReadOptions())
    return _from_table(rows, options)


def read_graph(graph: "Source | None", options: ReadOptions) -> NamedItems:
    """Return the vertices and edges of a graph, without the edges whose weight is zero."""
    items = NamedItems() if graph is None else _read(graph, options)
    if items.weights is not None:
        if not (counts := items.weights != 0).all():
            log.warning("the graph: left out %d edges whose weight is 0", (~counts).sum())
            items.edges, items.weights = items.edges[counts], items.weights[counts]
        if options.columns.get("weight") == "" or (items.weights == 1).all():
            items.weights = None
    return items
