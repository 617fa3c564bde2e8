"""The short readers: texts, lists of items, and annotators with their prices."""

import logging
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from ..options import ReadOptions
from .cells import are_prose, examples, object_array, refuse_totals, unescape
from .columns import matches
from .ids import find_ids, items_of, settle_ids
from .items import NamedItems, Numbers
from .opening import format_of
from .sources import Source, read_table
from .table import INDEX, TextColumn

log = logging.getLogger(__name__)


def read_texts(source: Source, items: NamedItems, options: ReadOptions) -> tuple[pd.DataFrame, str]:
    """Return the table without its ids, indexed by item number, and its text column's name."""
    table = read_table(source, "the texts", ["text"], options, items.names, may_be_lines=True)
    if not len(table):
        raise ValueError(f"{table.name} holds no texts")
    text = table.find("text")
    if text is None:
        free = [at for at in range(len(table.header)) if at not in table.candidates("vertex")]
        fits = free if len(free) == 1 else [at for at in free if are_prose(table[at].texts)]
        if len(fits) != 1:
            raise table.question("text", fits) if fits else table.missing("text")
        text = fits[0]
    if (empty := table[text].among([""])).all():
        raise ValueError(f"{table.name}: the column {table.title(text)!r} holds no texts")
    if empty.any():
        log.warning("%s: no text in %d of its rows", table.name, empty.sum())
    at = find_ids(table, items, [text])
    table.report({"vertex": at, "text": text})
    own = {}
    for column, name in enumerate(table.header):
        if column != at and name:
            name = name if table.has_header or column != text else "text"
            if isinstance(table.cells, pd.DataFrame) and column != text:
                own[name] = table.cells.iloc[:, column].array
            else:
                own[name] = object_array(map(unescape, table[column].texts))[table[column].codes]
    frame = pd.DataFrame(own, items_of(table, at, items, lists_all=True))
    return frame, table.header[text] if table.has_header else "text"


def read_item_list(source: Source, what: str, items: NamedItems, options: ReadOptions) -> Numbers:
    """Return the sorted items that a list, a mask or a table names.

    Where `what` is `pending`, rows whose label has been filled in are no longer out.
    """
    name = what
    if getattr(source, "dtype", None) == np.dtype(bool):
        if not isinstance(source, pd.Series):
            return np.sort(items.of_rows(len(np.asarray(source)), name)[np.asarray(source)])
        source = source.index[source.to_numpy()]
    if format_of(source) is not None or isinstance(source, pd.DataFrame):
        table = read_table(source, name, ["vertex"], options, items.names, may_be_lines=True)
        if not len(table):
            return np.empty(0, np.intp)
        name, at = table.name, table.find("vertex")
        if at is None and len(table.header) > 1:
            raise table.missing("vertex")
        at = settle_ids(table, at or 0, items, (), once=False)
        table.report({"vertex": at})
        label = str(options.columns.get("label", "label"))
        for column in matches(table.header, "label", label) if what == "pending" else ():
            answered = table[at].keep(~table[column].among([""])).texts
            table = table.skip(table[at].among(answered), "rows whose item has its label")
        ids = table[at]
    elif isinstance(source, Iterable) and not isinstance(source, Mapping):
        ids = TextColumn.of(object_array(source))
    else:
        raise TypeError(f"{name} must be a path, a table or a list, not {type(source).__name__}")
    ids = ids.keep(~ids.among([""]))
    items.check(ids, name, fate="are passed over")
    numbers = items.find(ids.texts)
    return np.unique(numbers[numbers >= 0])


def read_prices(source: Source, options: ReadOptions) -> tuple[TextColumn, np.ndarray]:
    """Return the annotators, and what each asks for an answer."""
    table = read_table(source, "the annotators", ["worker", "price"], options, NamedItems().names)
    worker, price = table.find("worker"), table.find("price")
    if price is None and len(table.header) == 2 and not table.has_header:
        price = 1
    if price is None:
        raise table.missing("price")
    if (
        worker is None
        and len(table.header) != 2
        and not (table.has_index and table.header[1:] == [])
    ):
        raise table.missing("worker")
    if worker is None:
        worker = 1 - price if len(table.header) == 2 else INDEX
    table.report({"worker": worker, "price": price})
    names, prices = table[worker], table.check_numbers([price], table.numbers([price], float))[:, 0]
    table.refuse(prices <= 0, "a price must be above 0")
    table.refuse(names.among([""]), "a price without an annotator")
    refuse_totals(table.name, names.texts)
    if names.has_repeats:
        repeated = names.texts[np.bincount(names.codes) > 1]
        raise ValueError(f"{table.name}: more than one price for {examples(repeated)}")
    return names, prices
