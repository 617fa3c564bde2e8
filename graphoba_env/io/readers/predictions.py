"""A model's predictions: a class for each item, or a probability for each item and class."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..options import ReadOptions
from .cells import examples, object_array
from .columns import UNNAMED, name_key
from .ids import find_ids, items_of
from .items import NamedItems, Numbers
from .labels import Labelled, labels_in
from .opening import format_of
from .sources import Source, read_table
from .table import TextColumn

_PREFIX = re.compile(r"(?i)(?:p|pr|prob|proba|probability)(?:[_ :.]+(.+)|\((.+)\))")


@dataclass(frozen=True)
class Scored:
    """Probabilities by item, before classes have numbers."""

    name: str
    items: Numbers
    probabilities: np.ndarray
    classes: TextColumn | None  # of each column; None where the columns have no names


def read_predictions(source: Source, items: NamedItems, options: ReadOptions) -> Labelled | Scored:
    """Read predicted classes in the forms of labels, or a table with a column for each class."""
    if isinstance(source, Mapping | pd.Series) and len(source):
        keys, values = (object_array(pair[at] for pair in source.items()) for at in (0, 1))
        if pd.api.types.is_list_like(values[0]):
            frame = pd.DataFrame(values.tolist(), pd.Index(keys, tupleize_cols=False))
            source = frame.fillna(0) if isinstance(values[0], Mapping) else frame
    roles = ["vertex", "prediction"] if format_of(source) is None else ["vertex"]
    table = read_table(source, "the predictions", roles, options, items.names)
    found = {at: m[1] or m[2] for at, n in enumerate(table.header) if (m := _PREFIX.fullmatch(n))}
    if len(found) < 2 or "prediction" in options.columns:
        if not len(table) or table.candidates("prediction"):
            return labels_in(table, "prediction", items)
        found = {at: n for at, n in enumerate(table.header) if name_key(n) not in UNNAMED}
    cells = dict(zip(found, table.numbers(list(found), float).T, strict=True))
    found = {at: name for at, name in found.items() if not np.isnan(cells[at]).all()}
    shares = [at for at in found if not (abs(cells[at] - 0.5) > 0.5).any()]  # so they are not ids
    at = find_ids(table, items, shares if len(shares) > 1 else ())
    found.pop(at, None)
    if len(found) < 2:
        return labels_in(table, "prediction", items)
    table.report({"vertex": at, "probabilities": list(found)})
    rows = items_of(table, at, items)
    filled = ~np.all([np.isnan(cells[column]) for column in found], axis=0)
    table = table.skip(~filled, "rows without a prediction")
    chances = table.check_numbers(list(found), table.numbers(list(found), float))
    totals = chances.sum(axis=1, keepdims=True)
    table.refuse(
        (chances < 0).any(axis=1) | (abs(totals[:, 0] - 1) > 0.02 + 0.002 * len(found)),
        f"the columns {examples(found.values())} are not probabilities that sum to 1. For "
        "predicted classes, name their column with --prediction-column",
    )
    names = list(found.values())
    unnamed = not table.has_header or names == list(map(str, range(len(names))))
    if isinstance(table.cells, pd.DataFrame) and names == [table.header[c] for c in found]:
        names = table.cells.columns[list(found)]
    classes = None if unnamed else TextColumn.of(object_array(names))
    return Scored(table.name, rows[filled], chances / totals, classes)
