"""Finds where a file's table starts and which of its columns to read."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from .cells import NUMBER, is_comment
from .columns import find_columns, missing_column
from .delimited import Delimited, Record

log = logging.getLogger(__name__)

_MAX_TITLE_ROWS = 10


class Layout(NamedTuple):
    """Where a table lies in its file."""

    skip: int  # lines above the first row to read
    width: int
    positions: dict[str, int]  # empty if no header names the roles
    first: list[str]  # the header, or else the first row


def _width(cells: list[str]) -> int:
    """The number of cells before a closing comment or NetworkX's `{'weight': 1}`."""
    return len(cells[:2]) + len(list(takewhile(lambda c: c[:1] not in ("#", "{"), cells[2:])))


def data_records(file: Delimited) -> list[Record]:
    """The records of the head that are neither comments nor a title of one cell."""
    records = [record for record in file.head if not is_comment(record.cells[0])]
    records = [record for record in records if record.cells[0][:1] != "#"] or records
    return [record for record in records if sum(map(bool, record.cells)) > 1] or records


def find_layout(
    file: Delimited, required: Sequence[str], optional: Sequence[str], named: Mapping[str, str]
) -> Layout:
    """Look for a header that names the `required` roles; failing that, describe the first row."""
    roles = [*required, *optional]
    needed = [role for role in roles if role in required or role in named]
    records = data_records(file)
    if not records:
        return Layout(file.head[-1].end if file.head else 0, len(required), {}, [])
    widths = Counter(_width(record.cells) for record in records)
    width = max(len(required), min(widths, key=lambda width: (-widths[width], width)))

    # `# source target` is a header too, but other comments can hold the same words.
    comments = [r for r in file.head if r.start < records[0].start and r.cells[0][:1] == "#"]
    comments = [r._replace(cells=r.cells[r.cells[0] == "#" :]) for r in comments]
    for record in records[:_MAX_TITLE_ROWS] + [r for r in comments if len(r.cells) == width]:
        positions = find_columns(record.cells, roles, named)
        if all(role in positions for role in needed):
            above = [r.cells for r in records if r.start < record.start]
            if any(len(cells) == len(record.cells) and all(cells) for cells in above):
                log.warning("%s: skipped all above the header on line %d", file.path, record.end)
            return Layout(record.end, len(record.cells), positions, record.cells)

    # A header is as wide as its rows, and a title is not.
    first = next(
        (
            record
            for record in records
            if _width(record.cells) == width
            or find_columns(record.cells, roles, named)
            or NUMBER.fullmatch(record.cells[-1])
            or (len(record.cells) > 1 and file.separator != " ")
            or len(record.cells) == len(required)
        ),
        records[0],
    )
    if any(role in named for role in roles):
        found = find_columns(first.cells, roles, named)
        role = next((role for role in needed if role not in found), needed[0])
        raise missing_column(str(file.path), first.cells, role, named.get(role))
    if lost := [r for r in file.head if r.start < first.start and r.cells[0][:1] not in "#%"]:
        log.warning("%s: skipped line %d as a title", file.path, lost[0].end)
    # Rows such as `#python,#rust` may be data, which only the whole table can tell.
    hashed = [r for r in file.head if r.cells[0][:1] == "#" and not is_comment(r.cells[0])]
    return Layout(min(r.start for r in [first, *hashed]), width, {}, first.cells)
