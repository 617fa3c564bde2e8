"""A user's graph, from an edge list, a graph file, a DataFrame or NetworkX."""

import logging
import os
import re
from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .cells import NUMBER, as_text, examples, in_order, unescape
from .columns import find_columns, has_columns, is_header, missing_column
from .delimited import Delimited
from .graph_formats import FORMATS, read_graph_file
from .layout import find_layout
from .opening import format_of
from .table import Codes, Table, Texts, object_array, read_table, table_of, without_header

log = logging.getLogger(__name__)

ENDS = ("source", "target")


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


def _refuse_labels(where: str, header: list[Any]) -> None:
    """A table of labels would pass for edges from each vertex to its class or its worker."""
    found = find_columns(header[:2], ("vertex", "worker"), {})
    if "vertex" in found and has_columns(header if "worker" in found else header[:2], "label"):
        raise ValueError(
            f"{where} has the columns of labels ({examples(header)}), but is given as the graph. "
            "If it does hold edges, call their columns source and target"
        )


def _check_first_two(table: Table, header: list[Any]) -> None:
    """Under unfamiliar names, the first two columns must look like the ends of edges."""
    _refuse_labels(table.name, header)
    names = {str(name).lower().replace("_", "") for name in header[:2]}
    no_end = names & {"", "id", "index", "edge", "edgeid"} if len(header) > 2 else set()
    shared = np.intersect1d(table.used("source"), table.used("target"), assume_unique=True)
    if no_end or "weight" in names or (len(header) > 2 and len(table) and not len(shared)):
        lacking = "target" if "source" in names else "source"
        raise missing_column(table.name, header, lacking, None)


def _check_whole_numbers(table: Table) -> None:
    """pandas writes 7 as 7.0 in a column with a gap, which would make two vertices of one."""
    for plain, pointed in ENDS, ENDS[::-1]:
        if len(table) and table.texts[table.codes[pointed][0]].endswith(".0"):
            twins = table.where(pointed, re.compile(r"\d+\.0").fullmatch)
            if twins.all() and table.where(plain, str.isdigit).all():
                table.refuse(twins, "ids are text, so 7.0 is not 7. Write both columns alike")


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
            _check_first_two(table, layout.first)
            log.warning("%s: took %s for the header", path, examples(layout.first))
        elif layout.width == len(table) > 3 and len(vertices) <= 2:
            raise ValueError(f"{path} looks like an adjacency matrix; give one edge a row")

    _check_whole_numbers(table)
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
        _check_first_two(table, header)
    return table


def read_network(graph: Any, columns: Mapping[str, str]) -> Network:
    """Read a path, a DataFrame of edges, pairs of vertices or a NetworkX graph; None is empty."""
    if isinstance(graph, str | os.PathLike):
        path = Path(graph)
        if format_of(path) in FORMATS:
            return _from_networkx(read_graph_file(path), keep_values=False)
        return _from_table(_read_edge_list(path, columns))
    if graph is None or isinstance(graph, list | tuple | Set | np.ndarray):
        rows = graph if isinstance(graph, np.ndarray) else [edge[:2] for edge in graph or ()]
        if isinstance(rows, np.ndarray) and rows.shape[1:] != (2,):
            raise ValueError(f"an array of edges must have shape (E, 2), got {rows.shape}")
        graph = pd.DataFrame(rows, columns=ENDS)
    if isinstance(graph, pd.DataFrame):
        return _from_table(_edge_frame(graph, columns))
    import networkx as nx

    if not isinstance(graph, nx.Graph):
        raise TypeError(
            f"graph must be a path, a NetworkX graph or a DataFrame, not {type(graph).__name__}"
        )
    return _from_networkx(graph, keep_values=True)
