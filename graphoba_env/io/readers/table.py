"""The columns that matter of a file or a DataFrame, as numbers that stand for texts."""

import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...limits import check_limit
from .cells import as_text, clean, examples, is_comment
from .delimited import Delimited
from .layout import Layout

log = logging.getLogger(__name__)

Codes = NDArray[np.int32]
Texts = NDArray[np.object_]
_CHUNK_ROWS = 10_000  # few enough to stay in the cache while they are parsed and hashed
_CHUNKS_A_BATCH = 100


def object_array(values: Iterable[object]) -> Texts:
    """A flat array, even of tuples."""
    return np.fromiter(values, object)


@dataclass(frozen=True)
class Table:
    """Rows of cells. Each distinct text is held once, so that ten million cells stay cheap."""

    name: str
    texts: Texts  # texts[0] is the empty cell
    codes: dict[str, Codes]  # by role: each row's position in `texts`
    lines: Codes  # each row's place in its source
    originals: dict[str, dict[str, Any]] = field(default_factory=dict)  # by role: text to value
    unit: str = "line"

    def __len__(self) -> int:
        return len(self.lines)

    def keep(self, rows: NDArray[np.bool_]) -> Self:
        """The table with only the marked rows."""
        if rows.all():
            return self
        codes = {role: column[rows] for role, column in self.codes.items()}
        return replace(self, codes=codes, lines=self.lines[rows])

    def used(self, *roles: str) -> NDArray[np.intp]:
        """The codes that occur in these columns."""
        seen = np.zeros(len(self.texts), bool)
        for role in roles:
            seen[self.codes[role]] = True
        return np.flatnonzero(seen)

    def where(self, role: str, test: Callable[[str], object]) -> NDArray[np.bool_]:
        """The rows whose cell passes `test`, which runs once for each distinct text."""
        passes, used = np.zeros(len(self.texts), bool), self.used(role)
        passes[used] = np.fromiter(map(test, self.texts[used]), bool, len(used))
        return passes[self.codes[role]]

    def refuse(self, rows: NDArray[np.bool_], cause: str) -> None:
        """Raise at the first of the marked rows, if there is one."""
        if rows.any():
            row = rows.argmax()
            cells = examples(self.texts[codes[row]] for codes in self.codes.values() if codes[row])
            raise ValueError(f"{self.name}, {self.unit} {self.lines[row]} ({cells}): {cause}")


def _with_hashes(chunk: pd.DataFrame) -> tuple[Texts, NDArray[np.int64]]:
    cells = chunk.to_numpy().ravel()
    return cells, np.fromiter(map(hash, cells), np.int64, len(cells))


def _number_cells(chunks: Iterable[pd.DataFrame], width: int) -> tuple[Texts, Codes]:
    """The distinct cells, and a (rows, width) array of positions among them.

    Cells are told apart by their 64-bit hashes, twice as fast as by their texts. Among a million
    ids the chance that two share a hash is 3e-8.
    """
    texts, hashes = object_array([""]), np.array([hash("")])
    parts = [np.empty((0, width), np.int32)]
    hashed = map(_with_hashes, chunks)
    while batch := list(islice(hashed, _CHUNKS_A_BATCH)):
        known = len(texts)
        cells = np.concatenate([cells for cells, _ in batch])
        codes, hashes = pd.factorize(np.concatenate([hashes, *(part for _, part in batch)]))
        codes = codes[known:].astype(np.int32)
        check_limit("vertices", len(hashes) - 1)
        holder = np.empty(len(hashes), np.intp)
        holder[codes] = np.arange(len(codes))
        texts = np.concatenate([texts, cells[holder[known:]]])
        parts.append(codes.reshape(-1, width))
    return texts, np.concatenate(parts)


def _without_comments(table: Table, role: str, hash_names: bool) -> Table:
    """Drop comments. `#python` in the first column is a name if such names are in use."""
    initials = table.texts.astype("U1")
    if not np.isin(initials, ["#", "%"]).any():
        return table
    table = table.keep(~table.where(role, is_comment))
    hashed = {role: (initials == "#")[codes] for role, codes in table.codes.items()}
    marked = hashed.pop(role)
    hashed.pop("extra")
    if hash_names or any(rows.any() for rows in hashed.values()) or 2 * marked.sum() > len(table):
        return table
    if marked.any():
        cells = examples(table.texts[table.codes[role][marked]], 2)
        log.warning("%s: skipped %d lines as comments: %s", table.name, marked.sum(), cells)
    return table.keep(~marked)


def read_table(file: Delimited, layout: Layout, hash_names: bool = False) -> Table:
    """Read the layout's columns, and as `extra` the first cell past its width.

    Empty rows, comments and repeats of the header are dropped.
    """
    positions = {**layout.positions, "extra": layout.width}
    chunks = file.chunks(layout.skip, list(positions.values()), dtype=object, chunksize=_CHUNK_ROWS)
    raw, cells = _number_cells(chunks, len(positions))
    texts = object_array(map(clean, raw))
    if (texts != raw).any():
        merged, texts = pd.factorize(texts)
        cells = merged.astype(np.int32)[cells]
    lines = np.arange(len(cells), dtype=np.int32) + layout.skip + 1
    table = Table(str(file.path), texts, dict(zip(positions, cells.T, strict=True)), lines)

    swallowed = np.fromiter(("\n" in text and file.separator in text for text in texts), bool)
    if swallowed.any():
        table.refuse(
            np.any(swallowed[cells], axis=1), "a quote is left open and swallows other lines"
        )
    table = table.keep(np.any(cells[:, :-1], axis=1))
    for role, position in layout.positions.items():
        if position == 0:
            table = _without_comments(table, role, hash_names)
    return table


def without_header(table: Table, header: Mapping[str, str]) -> Table:
    """Drop the rows that spell `header`: files joined end to end repeat it."""
    repeats = np.ones(len(table), bool)
    for role, name in header.items():
        spellings = object_array({name, name.lower(), name.title(), name.upper()})
        repeats &= np.isin(table.texts, spellings)[table.codes[role]]
    return table.keep(~repeats)


def table_of(name: str, columns: Mapping[str, Any]) -> Table:
    """A table of Python values, one sequence a role. Missing values become empty cells."""
    number = {"": 0}
    codes, originals = {}, {}
    for role, column in columns.items():
        try:
            positions, values = pd.factorize(pd.Series(column))
        except TypeError as error:
            raise TypeError(f"{name}: give each {role} a row of its own ({error})") from None
        values = values.tolist()
        texts = [as_text(value) for value in values]
        lookup = [number.setdefault(text, len(number)) for text in texts]
        codes[role] = np.array([*lookup, 0], np.int32)[positions]
        originals[role] = dict(zip(texts, values, strict=True))
    lines = np.arange(len(positions), dtype=np.int32)
    table = Table(name, object_array(number), codes, lines, originals, "row")
    return table.keep(np.any(list(codes.values()), axis=0))
