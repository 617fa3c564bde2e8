"""A user's graph, from an edge list, a graph file, a DataFrame or NetworkX."""

import logging
import os
from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .cells import NUMBER, as_text, examples, in_order, refuse_rounded, unescape
from .columns import find_columns, is_header, missing_column
from .delimited import Delimited
from .edge_checks import (
    ENDS,
    check_first_two,
    check_whole_numbers,
    refuse_lists,
    refuse_matrix,
    refuse_triples,
)
from .graph_formats import FORMATS, read_graph_file
from .layout import data_records, find_layout
from .opening import format_of
from .table import Codes, Table, Texts, object_array, read_table, table_of, without_header

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Network:
    """Named vertices and the edges between them. No number depends on the order of the input."""

    names: pd.Index  # text, one a vertex
    edges: Codes  # (E, 2), with repeats and self loops
    originals: Mapping[str, Any] = field(default_factory=dict)  # the Python values behind names
    source: Any = None  # the NetworkX graph, if there was one

    def values(self, vertices: Any = slice(None)) -> list[Any]:
        """The vertices as the user knows them."""
        names = self.names[vertices].tolist()
        return [self.originals.get(name, name) for name in names] if self.originals else names

    def spell(self, ids: Texts) -> Texts:
        """`ids` without the apostrophe that kept them from being spreadsheet formulas."""
        return object_array(
            plain if plain == text or plain in self.names or text not in self.names else text
            for text, plain in zip(ids, map(unescape, ids), strict=True)
        )

    def find(self, ids: Texts) -> NDArray[np.intp]:
        """The number of each id, or -1."""
        return self.names.get_indexer(pd.Index(ids, dtype=object))

    def with_vertices(self, ids: Texts, originals: Mapping[str, Any]) -> Self:
        """The network with those `ids` that it lacks added last, without edges."""
        new = pd.unique(ids[self.find(ids) < 0])
        if not len(new):
            return self
        names = pd.Index(np.concatenate([self.names, new[in_order(new)]]), dtype=object)
        added = {name: originals[name] for name in new if name in originals}
        return replace(self, names=names, originals={**self.originals, **added})


def _sorted(texts: Texts, used: NDArray[np.intp], edges: Codes) -> tuple[pd.Index, Codes]:
    used = used[in_order(texts[used])]
    number = np.empty(len(texts), np.int32)
    number[used] = np.arange(len(used))
    return pd.Index(texts[used], dtype=object), number[edges]


def _from_table(table: Table) -> Network:
    edges = np.column_stack([table.codes[end] for end in ENDS])
    table.refuse(
        (edges == 0).any(axis=1),
        "an edge needs two vertices. Delete the row, or join a lone vertex to itself",
    )
    refuse_lists(table)
    names, edges = _sorted(table.texts, table.used(*ENDS), edges)
    originals = {**table.originals.get("target", {}), **table.originals.get("source", {})}
    return Network(names, edges, originals)


def _from_networkx(graph: Any, keep_values: bool) -> Network:
    texts = object_array(map(as_text, graph))
    if len(twins := texts[pd.Index(texts, dtype=object).duplicated()]):
        raise ValueError(f"different vertices of the graph are all spelt {examples(twins, 1)}")
    number = {vertex: at for at, vertex in enumerate(graph)}
    ends = np.fromiter((number[end] for edge in graph.edges() for end in edge), np.int32)
    names, edges = _sorted(texts, np.arange(len(texts)), ends.reshape(-1, 2))
    return Network(names, edges, dict(zip(texts, graph, strict=True)) if keep_values else {}, graph)


def _read_edge_list(path: Path, columns: Mapping[str, str]) -> Table:
    file = Delimited(path)
    if not file.head:
        raise ValueError(f"{path} is empty. For items without edges, give only a header")
    layout = find_layout(file, ENDS, (), columns)
    positions = layout.positions or {"source": 0, "target": 1}
    table = read_table(file, layout._replace(positions=positions))
    if layout.positions:
        table = without_header(table, {end: layout.first[at] for end, at in positions.items()})
    elif len(layout.first) > 1:
        first = dict(zip(ENDS, layout.first, strict=False))
        body = without_header(table, first)
        vertices = body.texts[body.used(*ENDS)]
        header = is_header(layout.first[:2], [vertices, vertices]) if layout.first[0] else True
        if header is None and body.lines[0] == table.lines[0]:
            header = False  # edges such as `#python,#rust` stand above it
        if header is None and len(layout.first) > 2:
            # A weight tells: it is a number in every row but the header.
            numbers = [NUMBER.fullmatch(c[-1]) for c in (layout.first, file.head[-1].cells)]
            header = not numbers[0] if numbers[1] else None
        if header is None:
            raise ValueError(
                f"{path}: is the first row ({examples(layout.first)}) a header or an edge? Start "
                "the file with the header source,target, or use --source-column and --target-column"
            )
        if header:
            table = body
            check_first_two(table, layout.first)
            log.warning("%s: took %s for the header", path, examples(layout.first))
        else:
            refuse_matrix(table.name, len(table), file.head[-1].cells)
            refuse_triples(table.name, [record.cells for record in data_records(file)])

    check_whole_numbers(table)
    refuse_rounded(table.name, (table.texts[c] for end in ENDS for c in table.codes[end][:10_000]))
    if table.codes["extra"].any():
        # A weight or a comment may trail an edge. A vertex or a word means another format.
        is_vertex = np.isin(table.codes["extra"], table.used(*ENDS))
        harmless = table.where("extra", lambda text: text[:1] in "#{" or NUMBER.fullmatch(text))
        table.refuse(
            (table.codes["extra"] > 0) & (is_vertex | ~harmless),
            f"more than the {layout.width} cells of the other rows. Give one edge a row, "
            "and quote names that hold the separator",
        )
    return table


def _edge_frame(frame: pd.DataFrame, columns: Mapping[str, str]) -> Table:
    name, header = "the table of edges", list(frame.columns)
    found = find_columns(header, ENDS, columns)
    by_name = len(found) == 2
    if not by_name and (len(header) < 2 or any(end in columns for end in ENDS)):
        end = next(end for end in ENDS if end not in found)
        raise missing_column(name, header, end, columns.get(end))
    positions = found if by_name else {"source": 0, "target": 1}
    table = table_of(name, {end: frame.iloc[:, at] for end, at in positions.items()})
    if not by_name:
        refuse_matrix(name, len(frame), frame.tail(1).to_numpy().ravel().tolist())
        check_first_two(table, header)
    return table


def _pairs(edges: Any) -> Any:
    if isinstance(edges, np.ndarray):
        if edges.shape[1:] != (2,):
            raise ValueError(f"an array of edges must have shape (E, 2), got {edges.shape}")
        return edges
    first = next(iter(edges), ())
    if not pd.api.types.is_list_like(first):
        raise TypeError(f"each edge must be a pair of vertices, not {first!r}")
    refuse_matrix("the list of edges", len(edges), first)
    return [edge[:2] for edge in edges]


def read_network(graph: Any, columns: Mapping[str, str]) -> Network:
    """Read a path, a DataFrame of edges, pairs of vertices or a NetworkX graph; None is empty."""
    if isinstance(graph, str | os.PathLike):
        path = Path(graph)
        if format_of(path) in FORMATS:
            return _from_networkx(read_graph_file(path), keep_values=False)
        return _from_table(_read_edge_list(path, columns))
    if graph is None or isinstance(graph, list | tuple | Set | np.ndarray):
        graph = pd.DataFrame(_pairs(() if graph is None else graph), columns=ENDS)
    if isinstance(graph, pd.DataFrame):
        return _from_table(_edge_frame(graph, columns))
    import networkx as nx

    if not isinstance(graph, nx.Graph):
        raise TypeError(
            f"graph must be a path, a NetworkX graph or a DataFrame, not {type(graph).__name__}"
        )
    return _from_networkx(graph, keep_values=True)
