"""Turns a path or a Python object into a table."""

import json
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from ...limits import check_limit
from ..label_studio import flatten_tasks
from ..options import ReadOptions
from .cells import as_text, object_array
from .layout import lay_out
from .opening import ARRAYS, check_size, format_of, naming_faults, open_file, read_array
from .records import find_separator, read_head, sheet_records, text_records
from .table import Table

if TYPE_CHECKING:
    import networkx as nx

Source: TypeAlias = (
    "str | os.PathLike[str] | pd.DataFrame | pd.Series | np.ndarray | sparse.sparray"
    " | sparse.spmatrix | nx.Graph | Collection[Any]"
)
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_NOT_READ = (
    ".7z .adjlist .arff .bz2 .col .dimacs .dl .doc .docx .dot .feather .g6 .gdf .gexf .gml .gr "
    ".graph .graphml .gv .gw .h5 .html .lgl .mat .metis .net .numbers .nt .paj .pdf .pickle .pkl "
    ".pt .rda .rds .sif .tar .tgf .tlp .ttl .vna .xml .xz .yaml .zip .zst"
)


def as_matrix(source: Source) -> np.ndarray | sparse.csr_array | None:
    """Return `source` as an array if it is one or names one, and None if it may be a table."""
    if format_of(source) in ARRAYS:
        return read_array(Path(str(source)))
    if sparse.issparse(source):
        return sparse.csr_array(source)
    is_array = hasattr(source, "__array__") and not hasattr(source, "columns")
    return np.asarray(source) if is_array and not isinstance(source, pd.Series) else None


def several(source: Source) -> list[Source]:
    """Return the files in a list of `Path`s, or else a list of the one source."""
    if isinstance(source, list) and source and all(isinstance(p, os.PathLike) for p in source):
        return source
    return [source]


def read_table(
    source: Source,
    name: str,
    roles: Sequence[str],
    options: ReadOptions,
    known: pd.Index,
    may_be_lines: bool = False,
) -> Table:
    """Read a file, a DataFrame, a Series or dict by item, or a list of rows or of values.

    Args:
        source: What the user gave.
        name: What messages call it if it is not a file.
        roles: The roles that its header should name; a Series or dict gives the first and last.
        options: How to read it.
        known: The ids of the items so far.
        may_be_lines: Whether a file may hold one value a line, with any punctuation in it.
    """
    kind = format_of(source)
    if kind is None or kind in ARRAYS:
        return _from_object(source, str(source) if kind else name, roles, options)
    path = Path(str(source))
    if kind in (".parquet", ".pq"):
        return _from_frame(_read_parquet(path), str(path), options, from_file=True)
    if kind in (".json", ".jsonl"):
        return _from_frame(_read_json(path, options.encoding), str(path), options, from_file=True)
    if kind in _WORKBOOKS:
        table = lay_out(str(path), sheet_records(path, roles, options), "", roles, options, known)
        return replace(table, options=replace(options, decimal="."), unit="row")
    if kind in _NOT_READ.split():
        raise ValueError(f"{path}: {kind} files are not read as {name}; save it as CSV")
    head = read_head(path, options.encoding)
    separator = find_separator(path, head, may_be_lines)
    records = text_records(path, separator, options.encoding)
    quoted_start = head.count('\n"') >= max(1, head.count("\n") - 1)
    return lay_out(str(path), records, separator, roles, options, known, quoted_start)


def _read_parquet(path: Path) -> pd.DataFrame:
    from pyarrow.parquet import read_metadata

    check_size(path, "an array file")
    with naming_faults(path, "Parquet"):
        shape = read_metadata(path)
        check_limit("lines in a table", shape.num_rows)
        check_limit("feature values", shape.num_rows * shape.num_columns)
        return pd.read_parquet(path)


def _read_json(path: Path, encoding: str) -> pd.DataFrame:
    check_size(path, "a workbook or JSON file")
    with open_file(path, encoding) as file:
        text = file.read().lstrip("\ufeff")
    with naming_faults(path, "JSON"):
        parts = filter(str.strip, text.split("\n")) if format_of(path) == ".jsonl" else None
        records = json.loads(text) if parts is None else list(map(json.loads, parts))
        if not isinstance(records, list) or not all(isinstance(row, dict) for row in records):
            raise ValueError(
                "it must list records, as Label Studio's export does. Or save it as CSV"
            )
        return pd.DataFrame(flatten_tasks(records), dtype=object)


def _from_object(source: Source, name: str, roles: Sequence[str], options: ReadOptions) -> Table:
    if isinstance(source, pd.Series) and len(source.index.names) > 1 and all(source.index.names):
        source = source.to_frame(roles[-1])  # such as labels by task and worker
    if isinstance(source, pd.Series | Mapping):
        key = "worker" if "price" in roles else "vertex"
        keys, values = (object_array(pair[at] for pair in source.items()) for at in (0, 1))
        frame = pd.DataFrame({key: keys, roles[-1]: values})
        table = _from_frame(frame, name, replace(options, columns={}, annotator_columns=()))
        return replace(table, is_mapping=True)
    if (matrix := as_matrix(source)) is not None:
        source = matrix.toarray() if isinstance(matrix, sparse.csr_array) else matrix
    elif hasattr(source, "columns") and not isinstance(source, pd.DataFrame):
        raise TypeError(f"{name}: convert the {type(source).__name__} to a pandas DataFrame")
    elif not isinstance(source, Iterable):
        raise TypeError(f"{name} must be a path, a table or a list, not {type(source).__name__}")
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, name, options)
    frame = pd.DataFrame(source if isinstance(source, np.ndarray) else list(source))
    return replace(_from_frame(frame, name, options), has_index=False)


def _from_frame(
    frame: pd.DataFrame, name: str, options: ReadOptions, from_file: bool = False
) -> Table:
    has_header = list(frame.columns) != list(range(frame.shape[1]))
    header = [as_text(c) if has_header else f"column{c + 1}" for c in frame.columns]
    has_index = not (from_file and frame.index.equals(pd.RangeIndex(len(frame))))
    if any(frame.index.names):  # an index with a name is a column like any other, and the first
        levels = [str(level) for level in frame.index.names if level not in frame.columns]
        frame = frame.reset_index(drop=not levels, allow_duplicates=True)
        header = [*map(str, frame.columns[: frame.shape[1] - len(header)]), *header]
        has_index = False
    rows = np.arange(len(frame))
    return Table(name, header, frame, rows, rows, options, has_header, has_index, "row")
