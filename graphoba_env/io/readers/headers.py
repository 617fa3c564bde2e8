"""Tells a header from data where it has no usual names, and finds its repeats."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from .cells import NUMBER, clean, examples
from .columns import ID_NAMES, ROLE_NAMES, matches, name_key, option
from .table import Table

SAME_ROUNDS = "Give every round the same separator, and the same columns in the same order"


def _shape(text: str) -> str:
    return "a" if len(text) == 1 and text.isalpha() else re.sub(r"\d+", "0", text)


def with_first_row_settled(table: Table, roles: Sequence[str], known: pd.Index) -> Table:
    """Take a first row without the usual names for a header, or for data, or ask which it is."""
    assert not isinstance(table.cells, pd.DataFrame)
    width = len(table.header)
    cells = pa.chunked_array(table.cells).slice(int(table.rows[0]) * width, width)
    top = list(map(clean, cells.to_pylist()))
    columns = [table[at] for at in range(min(width, 4))]
    others = np.any([column.codes != column.codes[0] for column in columns], axis=0)
    is_header = _is_header(top, [column.keep(others).texts for column in columns], known)
    named = [str(table.options.columns.get(role, "")) for role in roles]
    if any(name and matches(top, "", name) for name in named):
        is_header = True
    if is_header is None and not any(name in table.header for name in named):
        raise ValueError(
            f"{table.name}: is the first row ({examples(top)}) a header or data? Start the file "
            f"with a header such as {','.join(roles)}, or name a column with {option(roles[0])}: "
            "by its header, or as column1, column2 and so on if there is none"
        )
    return replace(table, header=top, rows=table.rows[1:], has_header=True) if is_header else table


def _is_header(top: list[str], below: list[np.ndarray], known: pd.Index) -> bool | None:
    """Compare the first row with the distinct cells of its first columns; None if nothing tells."""
    pairs = [(cell, texts[texts != ""]) for cell, texts in zip(top, below, strict=False)]
    numbered = [str(at) for at in range(len(top))]  # what pandas calls columns without names
    if len(top) > 1 and not top[0] and all(top[1:]):
        return True
    over_words = any(len(texts) and not any(map(NUMBER.fullmatch, texts)) for _, texts in pairs)
    if top == numbered and (over_words or len(top) > 3):
        return True
    if top[0] in known:
        return False
    # A word above a column of numbers, or above ids that all hold digits, is a name.
    stands_out = [
        len(texts) > 0
        and bool(cell)
        and not NUMBER.fullmatch(cell.replace(",", "."))
        and all("0" in (shape := _shape(text)) and shape != _shape(cell) for text in texts[:1000])
        for cell, texts in pairs
    ]
    if any(stands_out[2:]) and all(stands_out[2:]):
        return True
    words = [cell for cell in top[:4] if cell and not NUMBER.fullmatch(cell.replace(",", "."))]
    if any((texts == cell).any() for cell in words for _, texts in pairs[:3]):
        return False
    if all(_shape(cell) in map(_shape, texts[:1000]) for cell, texts in pairs):
        return False
    parts = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", " ".join(w for w in words if len(w.split()) < 3))
    usual = not (ID_NAMES | ROLE_NAMES).isdisjoint(map(str.lower, parts))
    if not all(re.fullmatch(r"[^\W\d][^\d@/?!]{0,30}\d?", cell) for cell in top[:2]):
        if stands_out[0] and (len(top) > 3 or top[1:] == numbered[:-1]):
            return True  # `paper,2019,2020,2021`
        return name_key(top[0]) in ID_NAMES | ROLE_NAMES or (None if all(stands_out) else False)
    return True if usual or any(stands_out) else None if len(below[0]) else False


def without_repeated_header(table: Table, known: pd.Index) -> Table:
    """Drop the header's repeats, which files joined end to end have, and refuse other headers."""
    names = {*filter(None, table.header[:50]), *ROLE_NAMES}
    spellings = {
        spelt for name in names for spelt in (name, name.lower(), name.title(), name.upper())
    }
    suspects = np.flatnonzero(table[0].among(spellings if table.header[0] else [""]))
    if not len(suspects):
        return table
    rows = table.keep(suspects)
    top = table.header[:4]
    columns = [rows[at] for at in range(len(top))]
    keys = np.array([[name_key(cell) for cell in column.cells] for column in columns])
    same = (np.array(list(map(name_key, top))) == keys.T).all(axis=1)
    if len(top) > 1:
        other = columns[1].among(spellings) & ~same & ~columns[0].among(known)
        other &= (keys[0] != keys[1]) & np.isin(keys[:2], list(ROLE_NAMES)).any(axis=0)
        rows.refuse(other & (keys[0] != ""), f"another header. {SAME_ROUNDS}")
    return table.keep(~np.isin(np.arange(len(table)), suspects[same]))
