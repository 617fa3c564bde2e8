"""Finds the table among a file's records: its titles, comments, header and rows."""

import logging
import re
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from operator import methodcaller

import numpy as np
import pandas as pd
import pyarrow as pa

from ..options import ReadOptions
from .cells import NUMBER, clean, examples, is_comment
from .columns import matches, names_roles
from .headers import SAME_ROUNDS, with_first_row_settled, without_repeated_header
from .records import SEPARATORS, WHOLE_LINES, Record
from .table import Table

log = logging.getLogger(__name__)

_MAX_TITLE_ROWS = 10
_BLOCK_CELLS = 100_000


def _trimmed(cells: list[str], separator: str) -> list[str]:
    """Drop a row's empty last cells. Between blanks, also drop a closing comment, and make one
    cell of NetworkX's `{'weight': 1}`."""
    for at in range(2, len(cells)) if separator == " " else ():
        if cells[at][:1] in ("{", "#"):
            cells = cells[:at] + [" ".join(cells[at:])] * (cells[at][0] == "{")
            break
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def _top(
    head: list[Record], separator: str, roles: Sequence[str], options: ReadOptions
) -> tuple[list[str] | None, int, int]:
    """Return the header if one names `roles`, the last line above the rows, and their width."""
    head = [(cells, line) for cells, line in head if _trimmed(cells, separator)]
    plain = [record for record in head if not is_comment(record[0][0])]
    if len(unhashed := [record for record in plain if record[0][0][:1] != "#"]) > 1:
        plain = unhashed
    if not plain:
        return None, 0, len(roles)
    widths = Counter(len(_trimmed(c, separator) if separator == " " else c) for c, _ in plain)
    width = min(widths, key=lambda w: (w == 1 and separator != WHOLE_LINES, -widths[w], w))

    # `# source target` is a header too, but other comments can hold the same words.
    comments = [(c, line) for c, line in head if line < plain[0][1]]
    comments += [(c[1:], line) for c, line in comments if c[0] == "#" and len(c) > width]
    comments = [record for record in comments if len(record[0]) == width]
    for cells, line in plain[: _MAX_TITLE_ROWS if width > 1 else 3] + comments:
        if names_roles(cells, roles, options.columns) and (
            len(_trimmed(cells, separator)) > 1 or width == 1
        ):
            return list(map(clean, cells)), line, width

    def is_title(cells: list[str]) -> bool:
        if len(cells) < width > 3 and not any(map(NUMBER.fullmatch, cells)):
            return True
        cells = _trimmed(cells, separator)
        if separator == " " and len(cells) > width:
            return not NUMBER.fullmatch(cells[-1])
        return len(cells) < min(2, max(len(_trimmed(c, separator)) for c, _ in plain[-3:]))

    first = next((at for at, (cells, _) in enumerate(plain) if not is_title(cells)), 0)
    return None, plain[first - 1][1] if first else 0, width


def lay_out(
    name: str,
    records: Iterator[Record],
    separator: str,
    roles: Sequence[str],
    options: ReadOptions,
    known: pd.Index,
    quoted_start: bool = False,
) -> Table:
    """Build the table of a file whose header, if it has one, should name `roles`.

    Args:
        name: The file's name, for messages.
        records: All its records.
        separator: What split them; empty for a workbook.
        roles: The roles by whose names a header is known.
        options: The user's names for columns.
        known: The ids of the items so far, which tell data from titles and comments.
        quoted_start: Whether rows start with a quote, as R's row names do.
    """
    head, size = list[Record](), 0
    while len(head) < 200 and (size < 50_000 or len(head) < 4) and (record := next(records, None)):
        head.append(record)
        size += len(record[0])
    header, above, width = _top(head, separator, roles, options)
    body = [cells for cells, line in head if line > above and any(cells) and cells[0][:1] != "#"]

    # R writes no name above its row numbers.
    top, rows = (header, body) if header else (body[0] if body else [], body[1:])
    if rows and {len(_trimmed(cells, separator)) for cells in rows} == {len(top) + 1}:
        numbers = {cells[0] for cells in rows if cells[0].isdecimal()}
        are_names = not any(map(NUMBER.fullmatch, top)) and (quoted_start or not header)
        if are_names and (len(numbers) == len(rows) or (quoted_start and not header)):
            above = max([above, *(line for cells, line in head if cells is top)])
            header, width = ["", *map(clean, top)], len(top) + 1
    width = len(header) if header else width

    titles = [(c, line) for c, line in head if line < above + (not header) and any(c)]
    for cells, line in titles:
        first, *rest = re.split(f"[{SEPARATORS}]", ",".join(_trimmed(cells, separator)))
        if any(rest) and first in known:
            raise ValueError(f"{name}, line {line}: a row above the header. {SAME_ROUNDS}")
    if titles:
        log.warning(
            "%s: skipped above the table: %s", name, examples(" ".join(c) for c, _ in titles)
        )

    # Texts and labels may start with `#`, so only a first column of ids can hold comments.
    ids_first = any(0 in matches(header or [], role) for role in ("vertex", "source", "target"))
    ids_first |= bool(header and header[0] == options.columns.get("vertex"))
    ids_first |= separator == " " or (not header and "text" not in roles)
    below = chain((record for record in head if record[1] > above), records)
    cells, lines = _blocks(name, below, separator, width, ids_first)
    names = header or [f"column{at + 1}" for at in range(width)]
    table = Table(name, names, cells, lines, np.arange(len(lines)), options, bool(header))
    table = _without_hashed(table, known) if ids_first else table
    if not header and len(table) and (separator != WHOLE_LINES or name.lower().endswith(".csv")):
        table = with_first_row_settled(table, roles, known)
        if (
            separator == ","
            and not table.has_header
            and body[:1] in ([["0", "1"]], [["0", "1", "2"]])
        ):
            log.warning("%s: read the first row as data; delete it if it is pandas' header", name)
    return without_repeated_header(table, known) if table.has_header else table


def _blocks(
    name: str, records: Iterator[Record], separator: str, width: int, ids_first: bool
) -> tuple[list[pa.Array], np.ndarray]:
    """Return the cells of all rows, padded to `width`, and the line of each row."""
    blocks, block, lines, comments = [], list[str](), array("i"), []
    for cells, line in records:
        if len(cells) != width or cells[0][:1] in "#%` ":  # an empty cell passes too
            kept = _trimmed(cells, separator)
            if not kept:
                continue
            fits = len(kept) <= width <= len(cells)
            is_text = not ids_first and (len(kept) > 1 or width == 1)
            if (kept[0][:1] == "#" and not fits) or (
                is_comment(kept[0]) and not (fits and is_text)
            ):
                comments.append(line)
                continue
            if len(kept) > width:
                raise ValueError(
                    f"{name}, line {line} ({examples(kept)}): more than the {width} cells of the "
                    "other rows. Give every column a header, and quote names that hold the "
                    "separator"
                )
            if len(cells) == 1 < width and re.search(f"[{SEPARATORS}]", cells[0]):
                raise ValueError(f"{name}, line {line}: another separator. {SAME_ROUNDS}")
            cells = kept + [""] * (width - len(kept))
        block += cells
        lines.append(line)
        if len(block) >= _BLOCK_CELLS:
            blocks.append(pa.array(block, pa.string()))
            block.clear()
    if comments:
        log.warning(
            "%s: skipped %d comments (the first on line %d)", name, len(comments), comments[0]
        )
    return [*blocks, pa.array(block, pa.string())], np.array(lines)


def _without_hashed(table: Table, known: pd.Index) -> Table:
    """Drop rows such as `#note,x`, unless ids such as `#python` are in use."""
    hashed = table[0].where(methodcaller("startswith", "#"))
    if not hashed.any() or 2 * hashed.sum() > len(table):
        return table
    names = chain(known, table[min(1, len(table.header) - 1)].keep(~hashed).texts)
    return table if any(name[:1] == "#" for name in names) else table.skip(hashed, "comments")
