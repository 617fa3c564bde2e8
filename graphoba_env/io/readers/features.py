"""A row of numbers for each vertex, from a file, a DataFrame or an array."""

import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .answers import check_ids
from .cells import NUMBER, as_text, clean, examples, is_comment
from .columns import find_columns, may_hold_ids
from .delimited import Delimited
from .graphs import Network
from .layout import data_records
from .table import Texts, object_array

log = logging.getLogger(__name__)

_CHUNK_CELLS = 2_000_000
_NUMBER_LIKE = re.compile(r"(?i)\W*\d[\d\We]*|true|false")


def _numbers(frame: pd.DataFrame, header: Sequence[Any], where: str) -> sparse.csr_array:
    """The frame as a matrix; `where` is what comes before a row's index in a message."""
    try:
        values = frame.to_numpy(np.float32)
    except (ValueError, TypeError):
        values = frame.apply(pd.to_numeric, errors="coerce").to_numpy(np.float32, na_value=np.nan)
    if not np.isfinite(values).all():
        row, column = np.argwhere(~np.isfinite(values))[0]
        raise ValueError(
            f"{where} {frame.index[row]}, column {header[column]}: "
            f"{str(frame.iat[row, column])[:60]!r} is not a number such as 0 or 1.5. "
            "Fill in the cell, or drop the column"
        )
    return sparse.csr_array(values)


def _id_column(
    header: Sequence[Any], cells: Callable[[int], Iterable[str]], network: Network, named: Any
) -> int:
    """Of the first column and those named like ids, the one that holds most of the graph's ids.

    A first column without a name, which is how pandas and R write row numbers, loses a tie.
    """
    usual = [*find_columns(header, ["vertex"], named).values()]
    usual += find_columns(header, ["vertex"], {}).values()
    likely = [at for at, name in enumerate(header) if len(network.names) and may_hold_ids(name)]

    def fit(at: int) -> tuple[int, int]:
        ids = set(cells(at))
        return sum(text in network.names for text in ids), len(ids)

    return max([*usual, 0, *likely] if header[0] else [*usual, *likely, 0], key=fit)


def _has_numbers(rows: list[list[str]], at: int) -> bool:
    """Whether a column is meant as numbers, even if they are written as `1,5` or `TRUE`."""
    return any(_NUMBER_LIKE.fullmatch(row[at]) for row in rows if at < len(row))


def _top(file: Delimited, network: Network) -> tuple[int, list[str], list[list[str]]]:
    """The number of lines above the data, the names of the columns, and the first rows."""
    records = data_records(file)
    width = max((len(record.cells) for record in records), default=0)
    if width < 2:
        raise ValueError(f"{file.path} needs a column of vertices and at least one of numbers")
    if len(records) > 1 and records[0].cells[1:] == [str(width - 1)] and width > 2:
        del records[0]  # word2vec's format starts with the shape
    # Titles are narrower than the table, or stand above a header with a usual name.
    first = next(record for record in records if len(record.cells) >= len(records[-1].cells))
    first = next((r for r in records[:10] if find_columns(r.cells, ["vertex"], {})), first)
    name, *others = first.cells
    if name not in network.names and (
        not any(map(NUMBER.fullmatch, others))
        or find_columns(first.cells, ["vertex"], {})
        or (others == list(map(str, range(width - 1))) and (len(network.names) or not name))
    ):
        skip, header = first.end, first.cells
    else:
        hashed = [r for r in file.head if r.cells[0][:1] == "#" and r.cells[0] in network.names]
        skip = min(record.start for record in [records[0], *hashed])
        header = [str(at + 1) for at in range(width)]
    return skip, header, [record.cells for record in records if record.start >= skip]


def _file_blocks(
    path: Path, network: Network, named: Mapping[str, str]
) -> Iterator[tuple[Texts, sparse.csr_array]]:
    file = Delimited(path)
    skip, header, rows = _top(file, network)
    id_at = _id_column(header, lambda at: (r[at] for r in rows if at < len(r)), network, named)
    kept = [at for at, name in enumerate(header) if name and at != id_at]
    if words := [at for at in kept if not _has_numbers(rows, at)]:
        log.warning("%s: skipped columns of text: %s", path, examples(header[at] for at in words))
        kept = sorted(set(kept) - set(words))
    if not kept:
        raise ValueError(f"{path} has no column of numbers")
    for chunk in file.chunks(
        skip,
        [id_at, *kept, len(header)],
        dtype={str(id_at): object, str(len(header)): object},
        chunksize=max(1, _CHUNK_CELLS // len(header)),
        low_memory=False,
    ):
        ids = object_array(map(clean, chunk.iloc[:, 0]))
        rows_kept = np.array([bool(text) and not is_comment(text) for text in ids], bool)
        if not NUMBER.fullmatch(header[id_at]):  # joined files repeat the header
            rows_kept &= (ids != header[id_at]) | (chunk.iloc[:, 1].to_numpy() != header[kept[0]])
        chunk = chunk[rows_kept]
        if len(long := chunk.index[chunk.iloc[:, -1].str.strip() != ""]):
            raise ValueError(f"{path}, line {long[0]}: more than {len(header)} cells")
        names = [header[at] for at in kept]
        yield ids[rows_kept], _numbers(chunk.iloc[:, 1:-1], names, f"{path}, line")


def _indexed(frame: pd.DataFrame, network: Network, named: Mapping[str, str]) -> pd.DataFrame:
    """Ids come from the index, unless that only numbers the rows and a column holds them."""
    if frame.index.name is not None or not pd.api.types.is_integer_dtype(frame.index):
        return frame

    def cells(at: int) -> Iterable[str]:
        return map(as_text, frame.iloc[:200, at - 1] if at else frame.index[:200])

    at = _id_column(["", *frame.columns], cells, network, named)
    return frame.set_index(frame.columns[at - 1]) if at else frame


def read_features(
    features: Any, network: Network, columns: Mapping[str, str]
) -> tuple[Network, sparse.csr_array]:
    """Read features, a row a vertex. The network comes back with the vertices that it lacked."""
    where, originals = "the features", {}
    if isinstance(features, str | os.PathLike):
        where = str(features)
        blocks = list(_file_blocks(Path(features), network, columns))
    elif isinstance(features, pd.DataFrame):
        frame = _indexed(features, network, columns)
        ids = object_array(map(as_text, frame.index))
        originals = dict(zip(ids, frame.index, strict=True))
        blocks = [(ids, _numbers(frame, list(frame.columns), "the features, row"))]
    elif network.source is not None and np.shape(features)[:-1] == (len(network.source),):
        matrix = sparse.csr_array(features, dtype=np.float32)
        if not np.isfinite(matrix.data).all():
            raise ValueError("the features hold a value that is not a finite number")
        blocks = [(object_array(map(as_text, network.source)), matrix)]
    else:
        raise ValueError(
            "features must be a path, a DataFrame, or a matrix with a row for each node of a "
            "NetworkX graph, in the order of its nodes"
        )
    ids = network.spell(np.concatenate([ids for ids, _ in blocks]))
    if len(repeated := ids[pd.Index(ids, dtype=object).duplicated()]):
        raise ValueError(f"{where}: more than one row for {examples(repeated)}")

    strangers = np.sort(ids[network.find(ids) < 0])
    lacking = len(network.names) - (len(ids) - len(strangers))
    if 2 * lacking > len(network.names):
        raise ValueError(
            f"{where}: no row for {lacking:,} of the graph's {len(network.names):,} vertices. "
            f"Its ids look like {examples(ids)}, and the graph's like {examples(network.names)}"
        )
    check_ids(network, strangers, where)
    if lacking:
        log.warning("%s: no row for %d vertices, which get zeros", where, lacking)
    if len(strangers) and len(network.names):
        log.warning(
            "%s: added %d vertices without edges: %s", where, len(strangers), examples(strangers)
        )
    network = network.with_vertices(ids, originals)
    rows = np.full(len(network.names), len(ids))
    rows[network.find(ids)] = np.arange(len(ids))
    zeros = sparse.csr_array((1, blocks[0][1].shape[1]), dtype=np.float32)
    return network, sparse.vstack([*(matrix for _, matrix in blocks), zeros], format="csr")[rows]
