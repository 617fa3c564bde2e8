"""Finds the column of a table that holds the ids, and so the item of each row."""

import logging
from collections.abc import Collection

import numpy as np

from .cells import (
    FRACTION,
    are_prose,
    examples,
    refuse_rounded,
    refuse_totals,
)
from .columns import UNNAMED, matches, may_hold_ids, name_key, option
from .items import NamedItems, Numbers
from .table import INDEX, Table, TextColumn

log = logging.getLogger(__name__)

BY_ROW = "; `index` numbers the rows from 0"


def counts_rows(column: TextColumn) -> bool:
    """Tell whether a column could be row numbers, of a table that was sorted or filtered too."""
    return (
        not column.has_repeats and len(column.texts) > 1 and all(map(str.isdecimal, column.texts))
    )


def settle_ids(table: Table, at: int, items: NamedItems, taken: Collection[int], once: bool) -> int:
    """Return the column of ids: `at`, unless it may only number the rows beside the real ids.

    Args:
        table: A table about items.
        at: The column that a name or the order of the columns points to.
        items: The items so far.
        taken: The columns that have other roles.
        once: Whether the table has one row for each item.
    """
    key = name_key(table.title(at))
    named = str(table.options.columns.get("vertex"))
    if name_key(named) == key or key in ("vertex", "node", "item") or not counts_rows(table[at]):
        return at
    in_sequence = set(np.diff(table[at].cells.astype(float))) == {1}
    if key not in UNNAMED and not in_sequence:
        return at

    def could_be_ids(other: int) -> bool:
        column = table[other]
        is_varied = len(column.texts) > min(20, (len(table) + 1) / 2)  # unlike a grade or a flag
        if (once and column.has_repeats) or not (is_varied or may_hold_ids(table.header[other])):
            return False
        if len(items.names):
            return items.share_known(column) > 0.9
        plain = not are_prose(column.texts) and not any(map(FRACTION.match, column.texts))
        return once and key in UNNAMED and other == at + 1 and table.has_header and plain

    others = [o for o, name in enumerate(table.header) if o < 30 or may_hold_ids(name)]
    rivals = [o for o in others if o != at and o not in taken and could_be_ids(o)]
    rivals = [o for o in rivals if key in UNNAMED or (table[o].cells != table[at].cells).any()]
    if len(rivals) == 1 and key in UNNAMED:
        is_only_fit = len(items.names) and items.share_known(table[at]) < 0.5
        same = (table[rivals[0]].cells == table[at].cells).all()
        if is_only_fit or same or may_hold_ids(table.header[rivals[0]]):
            return rivals[0]
    if rivals:
        raise table.question("vertex", [at, *rivals])
    return at


def find_ids(table: Table, items: NamedItems, taken: Collection[int] = ()) -> int:
    """Return the column of ids in a table with one row for each item, or `INDEX` if it has none."""

    def could_be_ids(at: int) -> bool:
        texts = table[at].texts
        if at in taken or 2 * len(texts) <= len(table):
            return False
        plain = may_hold_ids(table.header[at]) or not any(map(FRACTION.match, texts))
        return items.share_known(table[at]) > 0.5 or (plain and (at == 0 or items.names.empty))

    named = table.options.columns.get("vertex")
    found = [at for at in table.candidates("vertex") if at not in taken]
    if named and len(found) == 1 and matches([table.title(found[0])], "vertex", str(named)):
        return found[0]
    if named == "index" or (table.has_index and not _is_numbered(table[INDEX])):
        return INDEX
    # Among word counts, `node` and `item` are words.
    found = [at for at in found if at == 0 or could_be_ids(at)]
    if len(found) > 1:
        raise table.question("vertex", found)
    if found or table.has_index:
        return settle_ids(table, found[0] if found else INDEX, items, taken, once=True)
    return settle_ids(table, 0, items, taken, once=True) if could_be_ids(0) else INDEX


def _is_numbered(index: TextColumn) -> bool:
    return all(isinstance(value, int | np.integer) for value in index.values)


def items_of(table: Table, at: int, items: NamedItems, lists_all: bool = False) -> Numbers:
    """Return the item of each row, whose id is in column `at`, adding the items that are new.

    A table that `lists_all` items has one row for each, and must have one for most of them.
    """
    if at == INDEX and not table.has_index:
        return items.of_rows(len(table), table.name)
    ids = table[at]
    table.refuse(ids.among([""]), "a row without a vertex")
    table.refuse(ids.holding("\n"), "a quote is left open and swallows lines")
    if not lists_all:
        items.check(ids, table.name)
        return items.add(ids)
    if ids.has_repeats:
        repeated = ids.texts[np.bincount(ids.codes) > 1]
        raise ValueError(
            f"{table.name}: more than one row for {examples(repeated)}. If {table.title(at)!r} "
            f"does not hold the ids, name their column with {option('vertex')}{BY_ROW}"
        )
    lacking = len(items.names) - int((items.find(ids.texts) >= 0).sum())
    if 2 * lacking > len(items.names):
        raise ValueError(
            f"{table.name}: no row for {lacking:,} of the {len(items.names):,} items. "
            f"Its ids look like {examples(ids.texts)}, and the items' like {examples(items.names)}"
        )
    refuse_rounded(table.name, ids.texts)
    refuse_totals(table.name, set(ids.cells[-1:]).difference(items.names))
    items.check(ids, table.name, some=False)
    if lacking:
        log.warning("%s: no row for %d items, which get zeros or no text", table.name, lacking)
    numbers = items.add(ids)
    if items.order is None:
        items.order = numbers
    return numbers
