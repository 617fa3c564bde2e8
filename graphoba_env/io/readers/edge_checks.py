"""Refuses tables whose first two columns would pass for edges, and give another graph."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from .cells import NUMBER, as_text, examples
from .columns import find_columns, has_columns, missing_column
from .table import Table

ENDS = ("source", "target")
_LISTED = re.compile(r"""[^\s,;|'"\[\]{}]+""")
_SAMPLE_ROWS = 200


def _refuse_labels(where: str, header: list[Any]) -> None:
    """A table of labels would pass for edges from each vertex to its class or its worker."""
    found = find_columns(header[:2], ("vertex", "worker"), {})
    if "vertex" in found and has_columns(header if "worker" in found else header[:2], "label"):
        raise ValueError(
            f"{where} has the columns of labels ({examples(header)}), but is given as the graph. "
            "If it does hold edges, call their columns source and target"
        )


def check_first_two(table: Table, header: list[Any]) -> None:
    """Under unfamiliar names, the first two columns must look like the ends of edges."""
    _refuse_labels(table.name, header)
    names = {str(name).lower().replace("_", "") for name in header[:2]}
    no_end = names & {"", "id", "index", "edge", "edgeid"} if len(header) > 2 else set()
    shared = np.intersect1d(table.used("source"), table.used("target"), assume_unique=True)
    if no_end or "weight" in names or (len(header) > 2 and len(table) and not len(shared)):
        lacking = "target" if "source" in names else "source"
        raise missing_column(table.name, header, lacking, None)


def check_whole_numbers(table: Table) -> None:
    """pandas writes 7 as 7.0 in a column with a gap, which would make two vertices of one."""
    for plain, pointed in ENDS, ENDS[::-1]:
        if len(table) and table.texts[table.codes[pointed][0]].endswith(".0"):
            twins = table.where(pointed, re.compile(r"\d+\.0").fullmatch)
            if twins.all() and table.where(plain, str.isdigit).all():
                table.refuse(twins, "ids are text, so 7.0 is not 7. Write both columns alike")


def refuse_matrix(where: str, n_rows: int, row: Sequence[Any]) -> None:
    """Rows of numbers that make a square, or only two long ones, are not edges with weights."""
    numbers = len(row) > 3 and all(NUMBER.fullmatch(as_text(cell)) for cell in row[1:])
    if numbers and n_rows in (2, len(row) - 1, len(row)):
        raise ValueError(
            f"{where} looks like an adjacency matrix, or has its edges in columns. Give one edge "
            "a row; if it does have that, call the columns of their ends source and target"
        )


def refuse_triples(where: str, rows: Sequence[Sequence[str]]) -> None:
    """In `ann knows bob` and `a -> b`, the other end is in the third column."""
    first, second, third = ({row[at] for row in rows if len(row) > 2} for at in range(3))
    few_words = len(second) < len(third) and not any(map(NUMBER.fullmatch, second))
    if few_words and first & third and not first & second:
        raise ValueError(
            f"{where}: its second column ({examples(sorted(second), 3)}) does not look like "
            "vertices. Start the file with a header, such as source,relation,target"
        )


def refuse_lists(table: Table) -> None:
    """A cell that lists a vertex's neighbours would become one vertex with a long name."""
    targets = table.texts[table.codes["target"][:_SAMPLE_ROWS]]
    lists = {text: ids for text in targets if len(ids := _LISTED.findall(text)) > 1}
    if lists:
        sources = set(table.texts[table.used("source")])
        found = [text for text in lists if text not in sources and sources >= set(lists[text])]
        if 2 * len(found) > len(lists) and sources.isdisjoint(lists):
            raise ValueError(
                f"{table.name}: cells such as {examples(found, 2)} list several vertices. "
                "Give one edge a row"
            )
