"""The rows of a text file or of a workbook's sheet, each with its line number."""

import csv
import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count, islice, repeat
from operator import attrgetter, methodcaller
from pathlib import Path

import pandas as pd

from ..options import ReadOptions
from .cells import as_text, examples, is_comment
from .columns import ROLE_NAMES, name_key, names_roles
from .opening import check_size, format_of, naming_faults, open_file

log = logging.getLogger(__name__)

Record = tuple[list[str], int]
SEPARATORS = "\t;,|"  # a tie goes to the first: `a;b;0,5` has a decimal comma
WHOLE_LINES = "\x1f"  # the separator of a file that has one column
_BAD_QUOTE = "\0"
_QUOTED_OR_BRACED = re.compile(r'(?<![^\s,;|])"(?:[^"]|"")*+"|\{[^{}\n]*\}')
_OTHER_FORMAT = re.compile(
    r"\s*(<\?xml|<!DOCTYPE|<(graphml|gexf|html)\b|%%MatrixMarket|nodedef>|\*(vertices|network)\b"
    r'|(strict )?(di)?graph\b[^\n,;\t]*\s*[\[{]|Creator "|dl\s+n\s*=|[\[{]\s*[\[{"]|PK\x03|PAR1)',
    re.IGNORECASE,
)


def read_head(path: Path, encoding: str) -> str:
    """Return the first lines of a text file, unless they show that it is not a table."""
    check_size(path, "a table")
    with open_file(path, encoding) as file:
        head = (file.read(1 << 17) + "".join(islice(file, 3))).lstrip("\ufeff")
        if "\0" in head:
            raise UnicodeError  # UTF-16 without a byte-order mark is valid UTF-8
    if _OTHER_FORMAT.match(head):
        raise ValueError(
            f"{path} starts with {head.lstrip()[:20]!r}, so it is not a table. Give it the "
            "extension of its format, such as .graphml, .mtx or .json, or save it as CSV"
        )
    return head


def find_separator(path: Path, head: str, may_be_lines: bool) -> str:
    """Return the separator that splits most lines alike; a space stands for any run of blanks.

    Texts and ids `may_be_lines`: there, only a tab, a header or a name in `.csv` makes columns.
    """
    every = [line.strip() for line in _QUOTED_OR_BRACED.sub("x", head).split("\n")]
    lines = [line for line in every if re.search(r"[\s;,|]", line) and not is_comment(line)]
    plain = [line for line in lines if line[0] != "#"]  # the others may be rows of hashtags
    lines = (plain if len(plain) > 1 else lines)[:200]

    def lines_alike(separator: str) -> int:
        counts = Counter(line.count(separator) for line in lines if separator in line)
        return max(counts.values(), default=0)

    best = max(SEPARATORS, key=lines_alike)
    split = sum(best in line for line in lines)
    if may_be_lines:
        top = head.lstrip().partition("\n")[0]
        best = next((mark for mark in [best, *SEPARATORS] if mark in top), best)
        names = [name_key(cell) in ROLE_NAMES for cell in top.split(best)]
        is_split = split and 2 * split >= len(lines) and (best == "\t" or format_of(path) == ".csv")
        return best if names != [True] and (any(names) or is_split) else WHOLE_LINES
    mixed_blanks = best == "\t" and split < len(lines) and len({len(x.split()) for x in lines}) == 1
    return " " if 2 * split < len(lines) or mixed_blanks else best


def text_records(path: Path, separator: str, encoding: str) -> Iterator[Record]:
    """Yield the records of a text file. A quote that swallows other lines is an error in CSV,
    while TSV and plain lines are often written with no quoting at all."""
    csv.field_size_limit(2**31 - 1)  # a cell may hold a document

    def parse(quoted: bool, strict: bool = False) -> Iterator[Record]:
        with open_file(path, encoding) as file:
            lines = map(methodcaller("lstrip", "\ufeff"), file)  # joined files repeat the mark
            if separator == " ":
                lines = map(methodcaller("replace", "\t", " "), map(str.strip, lines))
            quote = '"' if quoted else None
            reader = csv.reader(
                lines, delimiter=separator, skipinitialspace=True, quotechar=quote, strict=strict
            )
            while True:
                try:
                    yield from zip(reader, map(attrgetter("line_num"), repeat(reader)))  # noqa: B905
                    return
                except csv.Error:
                    yield [_BAD_QUOTE], reader.line_num

    if separator == WHOLE_LINES and format_of(path) != ".csv":
        return parse(quoted=False)
    with open_file(path) as file:
        has_quotes = any(b'"' in block for block in iter(lambda: file.read(1 << 22), b""))
    start = 1
    for cells, end in parse(quoted=True, strict=True) if has_quotes else ():
        if end > start or cells == [_BAD_QUOTE]:
            holds_rows = "".join(cells).count("\t") == (end - start) * (len(cells) - 1)
            if separator == "\t" and (cells == [_BAD_QUOTE] or holds_rows):
                return parse(quoted=False)
            if cells == [_BAD_QUOTE] and end > start:
                raise ValueError(f"{path}, line {start}: a quote is left open and swallows lines")
        start = end + 1
    return parse(quoted=True)


def sheet_records(path: Path, roles: Sequence[str], options: ReadOptions) -> Iterator[Record]:
    """Yield the rows of the sheet that the user names, or of the only one that names `roles`."""
    check_size(path, "a workbook or JSON file")
    with naming_faults(path, "a workbook"):
        book = pd.read_excel(
            path, None, header=None, dtype=object, na_filter=False, engine="calamine"
        )
    sheets = {
        name: [list(map(as_text, row)) for row in sheet.fillna("").to_numpy()]
        for name, sheet in book.items()
        if not sheet.empty
    }
    chosen = list(sheets)
    if len(sheets) > 1:
        fits = [
            n for n in sheets if any(names_roles(r, roles, options.columns) for r in sheets[n][:10])
        ]
        chosen = [options.sheet] if options.sheet else fits
        if len(chosen) != 1 or chosen[0] not in sheets:
            raise ValueError(
                f"{path} has the sheets {examples(sheets, 20)}. Choose one with --sheet"
            )
        log.warning("%s: read only the sheet %r", path, chosen[0])
    return zip(sheets[chosen[0]] if chosen else [], count(1))
