"""The items that the inputs name, and the edges between them."""

import logging
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...limits import check_limit
from .cells import (
    Objects,
    examples,
    in_order,
    object_array,
    refuse_rounded,
    refuse_totals,
    unescape,
)
from .table import TextColumn

log = logging.getLogger(__name__)

Numbers = NDArray[np.intp]
# Leading zeros, zero decimals and thousands separators.
_NUMBER_FORMAT = re.compile(r"^0+(?=\d+$)|(?<=\d)(\.00?$|[., ](?=\d{3}\b))")


def _as_retyped(text: str) -> str:
    """Return what is left of an id once a spreadsheet or a typist has been at it."""
    return _NUMBER_FORMAT.sub("", unicodedata.normalize("NFKC", text)).casefold().removesuffix(".")


@dataclass
class NamedItems:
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

    def add(self, ids: TextColumn) -> Numbers:
        """Return each row's item, after adding those that are new, last and without edges."""
        new = np.flatnonzero(self.find(ids.texts) < 0)
        check_limit("vertices", len(self.names) + len(new))
        names = object_array(map(unescape, ids.texts[new]))
        self.names = self.names.append(pd.Index(names[in_order(names)], dtype=object).unique())
        pairs = zip(names, ids.values[new], strict=True)
        self.originals |= {name: value for name, value in pairs if not isinstance(value, str)}
        return self.find(ids.texts)[ids.codes]

    def check(
        self, ids: TextColumn, where: str, fate: str = "get no edges", some: bool = True
    ) -> None:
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

    def report_twins(self, where: str) -> None:
        """Warn of ids such as `bo` and `Bo`. A sample shows a habit, and costs little."""
        sample = self.names[:50_000]
        twins = sample[pd.Index(map(_as_retyped, sample), dtype=object).duplicated(keep=False)]
        if len(twins):
            log.warning(
                "%s: ids are text, so these are different items: %s", where, examples(twins)
            )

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

    def share_known(self, ids: TextColumn) -> float:
        """Return the share of the distinct `ids` that are items."""
        return float((self.find(ids.texts) >= 0).sum() / max(1, len(ids.texts)))
