"""A text file of rows: its separator, its first records, and its body through pandas."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

import pandas as pd

from .cells import clean, is_comment
from .opening import check_size, format_of, open_text

_HEAD_CHARACTERS = 1 << 18
_HEAD_RECORDS = 200
_SEPARATORS = "\t;,|"  # a tie goes to the first: `a;b;0,5` has a decimal comma
_QUOTED_OR_BRACED = re.compile(r'(?<![^\s,;|])"(?:[^"]|"")*+"|\{[^{}\n]*\}')
NOT_TABLES = {
    *(".xlsx", ".xls", ".ods", ".parquet", ".npy", ".npz", ".pkl", ".zip", ".bz2", ".xz"),
    *(".json", ".jsonl", ".gexf", ".dot", ".mtx", ".adjlist"),
}


class Record(NamedTuple):
    """One row near the top of a file, without its empty last cells."""

    start: int  # lines above it
    end: int  # lines up to and including it
    cells: list[str]


def _separator(text: str) -> str:
    """The separator that splits most lines alike; a space stands for any run of blanks."""
    lines = [line.strip() for line in _QUOTED_OR_BRACED.sub("x", text).split("\n")]
    lines = [line for line in lines if re.search(r"[\s;,|]", line) and not is_comment(line)]
    lines = ([line for line in lines if line[0] != "#"] or lines)[:_HEAD_RECORDS]

    def lines_alike(separator: str) -> int:
        counts = Counter(line.count(separator) for line in lines if separator in line)
        return max(counts.values(), default=0)

    best = max(_SEPARATORS, key=lines_alike)
    split = sum(best in line for line in lines)
    mixed_blanks = best == "\t" and split < len(lines) and len({len(x.split()) for x in lines}) == 1
    return " " if 2 * split < len(lines) or mixed_blanks else best


class _WithHeader(io.TextIOBase):
    """A stream under a header of our own, so that pandas pads short rows and cuts long ones."""

    def __init__(self, header: str, body: IO[str]) -> None:
        self._header, self._body = header, body
        self.n_lines, self._open_line = 0, False

    def read(self, size: int | None = -1) -> str:
        header, self._header = self._header, ""
        if header:
            return header
        text = self._body.read(size or -1)
        self.n_lines += text.count("\n") if text else self._open_line
        self._open_line = bool(text) and text[-1] != "\n"
        return text


class Delimited:
    """A CSV, TSV or space-separated file. Only its head is read until `chunks` is called."""

    def __init__(self, path: Path) -> None:
        check_size(path, is_table=True)
        if format_of(path) in NOT_TABLES:
            raise ValueError(f"{path}: {format_of(path)} files are not read; save it as CSV")
        with open_text(path) as file:
            text = file.read(_HEAD_CHARACTERS) + file.readline()
            if text.lstrip().startswith(("<?xml", "<graphml", "<!DOCTYPE")):
                raise ValueError(f"{path} holds XML, not rows; a GraphML file ends in .graphml")
            self.path, self.separator = path, _separator(text)
            self.head = list(islice(self._records(text), _HEAD_RECORDS))

    def _reader(self, lines: Iterable[str], strict: bool = False) -> Any:
        csv.field_size_limit(2**31 - 1)  # a cell may hold a document
        tab = " " if self.separator == " " else "\t"
        lines = (line.replace("\t", tab).lstrip(" ") for line in lines)
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=strict)

    def _records(self, text: str) -> Iterator[Record]:
        reader, start = self._reader(io.StringIO(text)), 0
        for row in reader:
            cells = [clean(cell) for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Record(start, reader.line_num, cells)
            start = reader.line_num

    def chunks(self, skip: int, columns: list[int], **options: Any) -> Iterator[pd.DataFrame]:
        """The chosen columns below the first `skip` lines, indexed by line number."""
        names = [str(column) for column in range(max(columns) + 1)]
        with open_text(self.path) as file:
            for _ in range(skip):
                file.readline()
            body, n_rows = _WithHeader(self.separator.join(names) + "\n", file), 0
            for chunk in pd.read_csv(
                body,
                sep=r"\s+" if self.separator == " " else self.separator,
                usecols=columns,
                index_col=False,
                na_filter=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                **options,
            ):
                chunk.index += skip + 1
                n_rows += len(chunk)
                yield chunk[[names[column] for column in columns]]
        if n_rows < body.n_lines:
            self._check_quotes()

    def _check_quotes(self) -> None:
        """A cell of several lines must end at its quote. If not, it has swallowed other rows."""
        with open_text(self.path) as file:
            reader = self._reader(file, strict=True)
            while True:
                line = reader.line_num + 1
                try:
                    if next(reader, None) is None:
                        return
                except csv.Error:
                    if reader.line_num > line:
                        raise ValueError(
                            f"{self.path}, line {line}: a quote is left open and swallows other "
                            "lines"
                        ) from None
