"""The items that the inputs name, and which item each row of a table is about."""

import logging
import re
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...limits import check_limit
from .cells import (
    FRACTION,
    Objects,
    are_prose,
    examples,
    in_order,
    object_array,
    refuse_rounded,
    refuse_totals,
    unescape,
)
from .columns import UNNAMED, matches, may_hold_ids, name_key, option
from .table import INDEX, Column, Table

log = logging.getLogger(__name__)

Numbers = NDArray[np.intp]
BY_ROW = "; `index` numbers the rows from 0"
# Leading zeros, zero decimals and thousands separators.
_NUMBER_FORMAT = re.compile(r"^0+(?=\d+$)|(?<=\d)(\.00?$|[., ](?=\d{3}\b))")


def _as_retyped(text: str) -> str:
    """Return what is left of an id once a spreadsheet or a typist has been at it."""
    return _NUMBER_FORMAT.sub("", unicodedata.normalize("NFKC", text)).casefold()


@dataclass
class Items:
    """The named items and the edges between them. It grows as the inputs are read.

    No item's number depends on the order of the rows in any input.
    """

    names: pd.Index = field(default_factory=lambda: pd.Index([], dtype=object))
    edges: np.ndarray = field(default_factory=lambda: np.empty((0, 2), np.int32))
    weights: np.ndarray | None = None
    originals: dict[str, object] = field(default_factory=dict)  # the Python values behind names
    attributes: Mapping[object, Mapping[str, object]] = field(default_factory=dict)  # by node
    order: Numbers | None = None  # the items as the first input that lists them all has them
    is_numbered: bool = False  # the graph is a matrix, so it has no vertices but its rows
    order_is_of_nodes: bool = False

    def values(self) -> list[object]:
        """Return the items as the user knows them."""
        names = self.names.tolist()
        return [self.originals.get(name, name) for name in names] if self.originals else names

    def find(self, ids: Objects) -> Numbers:
        """Return the number of each id, or -1. Ids may have been escaped for a spreadsheet."""
        found = self.names.get_indexer(pd.Index(ids, dtype=object))
        if escaped := [at for at, text in enumerate(ids) if text[:1] == "'"]:
            plain = self.names.get_indexer([unescape(ids[at]) for at in escaped])
            found[escaped] = np.where(plain < 0, found[escaped], plain)
        return found

    def add(self, ids: Column) -> Numbers:
        """Return each row's item, after adding those that are new, last and without edges."""
        new = np.flatnonzero(self.find(ids.texts) < 0)
        check_limit("vertices", len(self.names) + len(new))
        names = object_array(map(unescape, ids.texts[new]))
        self.names = self.names.append(pd.Index(names[in_order(names)], dtype=object).unique())
        pairs = zip(names, ids.values[new], strict=True)
        self.originals |= {name: value for name, value in pairs if not isinstance(value, str)}
        return self.find(ids.texts)[ids.codes]

    def check(self, ids: Column, where: str, fate: str = "get no edges", some: bool = True) -> None:
        """Report unknown ids and their `fate`. Refuse them if they look damaged, or if they are
        most of a table that is about `some` of the items."""
        strangers = np.sort(ids.texts[self.find(ids.texts) < 0])
        if not len(strangers) or not len(self.names):
            return
        place = "in the graph" if len(self.edges) else "among the items"
        damaged = {_as_retyped(re.split(r"[\t;|]", text)[0]): text for text in strangers}
        for name in self.names.tolist():
            if stranger := damaged.get(_as_retyped(name)):
                raise ValueError(
                    f"{where}: {stranger!r} is not {place}, but {name!r} is. Ids are text: "
                    "did a spreadsheet change them, or has the row another separator? If it is "
                    "another item, list it too (in a graph, join it to itself)"
                )
        refuse_totals(where, strangers)
        refuse_rounded(where, strangers)
        if not len(self.edges) and self.order is None:
            return  # nothing has listed the items, so each table may bring its own
        count = f"{len(strangers):,} of {len(ids.texts):,} ids are not {place}"
        if self.is_numbered or (some and 2 * len(strangers) > len(ids.texts)):
            raise ValueError(
                f"{where}: {count}, such as {examples(strangers)}. "
                f"The items' ids look like {examples(self.names)}"
            )
        log.warning("%s: %s, and %s: %s", where, count, fate, examples(strangers))

    def of_rows(self, n_rows: int, where: str) -> Numbers:
        """Return the items that rows without ids stand for, where only one order fits."""
        check_limit("vertices", n_rows)
        numbered = pd.Index(map(str, range(n_rows + 1)), dtype=object)
        from_zero, from_one = self.names.get_indexer(numbered[:-1]), self.find(numbered[1:])
        if self.order is not None:
            shuffled = from_zero.min(initial=0) >= 0 and not np.array_equal(from_zero, self.order)
            if len(self.order) == n_rows and (self.order_is_of_nodes or not shuffled):
                return self.order
        elif len(self.names) == n_rows and from_one.min(initial=0) >= 0:
            log.warning("%s: took the rows for the items 1 to %d", where, n_rows)
            return from_one
        elif (from_zero >= 0).sum() == len(self.names) and ("0" in self.names or self.names.empty):
            self.edges = numbered.get_indexer(self.names).astype(np.int32)[self.edges]
            if self.originals or self.names.empty:
                self.originals = dict(zip(numbered, range(n_rows), strict=False))
            self.names, self.order = numbered[:-1], np.arange(n_rows)
            log.info("%s: the rows are the items 0 to %d", where, n_rows - 1)
            return self.order
        raise ValueError(
            f"{where}: nothing says which of the {len(self.names):,} items "
            f"({examples(self.names)}) each of its {n_rows:,} rows is about. Give a table with a "
            "column of ids, or in Python a DataFrame, Series or dict by item"
        )

    def share_known(self, ids: Column) -> float:
        """Return the share of the distinct `ids` that are items."""
        return float((self.find(ids.texts) >= 0).sum() / max(1, len(ids.texts)))


def counts_rows(column: Column) -> bool:
    """Tell whether a column could be row numbers, of a table that was sorted or filtered too."""
    return (
        not column.has_repeats and len(column.texts) > 1 and all(map(str.isdecimal, column.texts))
    )


def settle_ids(table: Table, at: int, items: Items, taken: Collection[int], once: bool) -> int:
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


def find_ids(table: Table, items: Items, taken: Collection[int] = ()) -> int:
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


def _is_numbered(index: Column) -> bool:
    return all(isinstance(value, int | np.integer) for value in index.values)


def items_of(table: Table, at: int, items: Items, lists_all: bool = False) -> Numbers:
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
