"""A row of numbers for each item, from a table or a matrix."""

import logging
import re

import numpy as np
import pandas as pd
from scipy import sparse

from ...limits import check_limit
from ..options import ReadOptions
from .cells import examples
from .columns import UNNAMED, name_key
from .ids import find_ids, items_of
from .items import NamedItems, Numbers
from .opening import Matrix, format_of
from .sources import Source, as_matrix, read_table
from .table import Table

log = logging.getLogger(__name__)

# Meant as a number or as a missing one, even if it cannot be read: `1,5`, `$5`, `1 000`, `NA`.
_NUMBER_LIKE = re.compile(r"(?i)\W*\d[\d.,'\s]*(e[+-]?\d+)?\W*|true|false")
_BLANK = re.compile(r"(?i)\W*|#?n/?a|nan|null|none|-?inf")


def _without_shape_line(table: Table) -> Table:
    """Drop the first line of word2vec's format, which holds the numbers of rows and columns."""
    if table.has_header or len(table) < 2 or len(table.header) < 2:
        return table
    shape = [str(len(table) - 1), str(len(table.header) - 1), ""][: len(table.header)]
    is_shape = [table[at].cells[0] for at in range(len(shape))] == shape
    return table.keep(np.arange(is_shape, len(table)))


def _from_table(table: Table, items: NamedItems) -> tuple[Numbers, Matrix]:
    if not len(table):
        raise ValueError(f"{table.name} needs a row of numbers for each item")
    frame = table.cells if isinstance(table.cells, pd.DataFrame) else pd.DataFrame([[]])
    vectors = [at for at, cell in enumerate(frame.iloc[0]) if isinstance(cell, list | np.ndarray)]
    at = find_ids(table, items, vectors)
    # Row numbers say nothing, and the classes would say too much.
    label = name_key(str(table.options.columns.get("label") or "label"))
    unread = {at, *vectors, *[0] * (name_key(table.header[0]) in UNNAMED)}
    unread |= {c for c, name in enumerate(table.header) if name_key(name) == label}
    columns = [column for column in range(len(table.header)) if column not in unread]
    values = table.numbers(columns)

    def holds_text(column: int) -> bool:
        cells = [text for text in table[column].texts[:1000] if not _BLANK.fullmatch(text)]
        return 2 * sum(bool(_NUMBER_LIKE.fullmatch(text)) for text in cells) < max(1, len(cells))

    kept = np.isfinite(values).all(axis=0)
    for place in np.flatnonzero(~kept):
        if not holds_text(columns[place]):
            table.check_numbers([columns[place]], values[:, [place]])
    if not kept.all():
        texts = examples(table.title(c) for c in np.array(columns)[~kept])
        log.warning("%s: skipped columns without numbers: %s", table.name, texts)
        columns, values = np.array(columns)[kept].tolist(), values[:, kept]
    if not columns and not vectors:
        raise ValueError(f"{table.name} has no column of numbers. Texts go in --texts (texts=)")
    if vectors:  # an embedding in each cell, as Parquet and pandas hold them
        blocks = [np.array(frame.iloc[:, column].tolist(), np.float32) for column in vectors]
        values = np.hstack([values, *blocks]) if columns or len(blocks) > 1 else blocks[0]
    table.report({"vertex": at, "features": columns + vectors})
    return items_of(table, at, items, lists_all=True), values


def read_features(
    source: Source, items: NamedItems, options: ReadOptions
) -> tuple[Numbers, Matrix]:
    """Return the item of each row, and the rows as float32: sparse if most values are zero."""
    name = "the features" if format_of(source) is None else str(source)
    if isinstance(source, dict):
        source = pd.DataFrame(list(source.values()), pd.Index(list(source), tupleize_cols=False))
    elif isinstance(source, pd.Series):
        source = source.to_frame("feature")
    matrix = np.array(source) if isinstance(source, list | tuple) else as_matrix(source)
    if matrix is None:
        table = read_table(source, name, ["vertex"], options, items.names)
        rows, matrix = _from_table(_without_shape_line(table), items)
    elif matrix.ndim != 2 or matrix.dtype.kind not in "biuf" or not matrix.shape[1]:
        raise ValueError(
            f"{name} must be a matrix of numbers, not {matrix.shape} of {matrix.dtype}"
        )
    else:
        rows = items.of_rows(matrix.shape[0], name)
    check_limit("feature values", matrix.size)
    check_limit("feature columns", matrix.shape[1])
    matrix = matrix.astype(np.float32, copy=False)
    values = matrix if isinstance(matrix, np.ndarray) else matrix.data
    if not np.isfinite([values.min(initial=0), values.max(initial=0)]).all():
        raise ValueError(f"{name}: a value is missing, infinite or beyond 3e38")
    if isinstance(matrix, np.ndarray) and 4 * np.count_nonzero(matrix) < matrix.size:
        matrix = sparse.csr_array(matrix)
    return rows, matrix


def in_item_order(rows: Numbers, matrix: Matrix, n_items: int) -> Matrix:
    """Return a row for each item, zeros for one without. Rows in order are not copied."""
    if np.array_equal(rows, np.arange(n_items)):
        return matrix
    if isinstance(matrix, sparse.csr_array):
        ones = np.ones(len(rows), np.float32)
        return sparse.csr_array((ones, (rows, range(len(rows)))), (n_items, len(rows))) @ matrix
    ordered = np.zeros((n_items, matrix.shape[1]), np.float32)
    ordered[rows] = matrix
    return ordered
