"""Finds the vertex, label and worker columns of a file or a DataFrame."""

import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .cells import FRACTION, as_text, examples
from .columns import find_columns, has_columns, is_header, may_hold_ids, missing_column, name_key
from .delimited import Delimited
from .graphs import Network
from .layout import find_layout
from .rounds import check_rounds
from .table import Table, object_array, read_table, table_of, without_header

log = logging.getLogger(__name__)

ROLES = ("vertex", "label", "worker")
_PAIR = {"vertex": 0, "label": 1}
_TRIPLE = {"vertex": 0, "worker": 1, "label": 2}


def _by_position(where: str, first: list[Any], width: int) -> dict[str, int]:
    """Without the usual names, columns are `vertex,label` or `task,worker,label`."""
    positions = _PAIR if width == 2 else _TRIPLE
    found = find_columns(first, ROLES, {})
    suggested = "gain" in [str(cell).lower() for cell in first[1:]]
    if suggested and "label" not in found:
        raise ValueError(
            f"{where} has no labels: put them in a new column called 'label', "
            "or name theirs with --label-column"
        )
    if (
        width not in (2, 3)
        or len(first) > width
        or has_columns(first, "source", "target")
        or not found.items() <= positions.items()
        or (width == 3 and found and "worker" not in found)
        or (len(first) == 1 and found)
    ):
        raise missing_column(where, first, "label" if "vertex" in found else "vertex", None)
    return positions


def _check_triple(table: Table, first: list[Any]) -> None:
    """The third of three unnamed columns might as well be a worker, a date or a score."""
    if "worker" in table.codes:
        labels = [text for text in table.texts[table.used("label")] if text]
        few = 1 < len(labels) < len(table.used("worker"))
        if labels and (not few or any(map(FRACTION.fullmatch, labels))):
            raise ValueError(
                f"{table.name}: cannot tell which of {examples(first)} is the label. "
                "Start it with a header, such as task,worker,label"
            )
        log.warning("%s: read the columns as task, worker, label", table.name)


def _refuse_predictions(where: str, header: list[Any], columns: Mapping[str, str]) -> None:
    """Read back as answers, the output of `infer` would confirm itself."""
    if "label" not in columns and has_columns(header, "label", "confidence", "n_labels"):
        raise ValueError(
            f"{where} holds the predictions of infer, not the answers of workers. "
            "If it does hold answers, name their column with --label-column (in Python, columns=)"
        )


def _check_counter(
    where: str,
    header: list[Any],
    rows: Sequence[Sequence[Any]],
    positions: Mapping[str, int],
    network: Network,
    columns: Mapping[str, str],
) -> None:
    """In `id,paper,label`, an `id` that only counts the rows would pass for numbered vertices."""

    def cells(at: int) -> list[str]:
        return [as_text(row[at]) for row in rows if at < len(row)]

    chosen = header[positions["vertex"]]
    ids = cells(positions["vertex"])
    counts = all(map(str.isdecimal, ids)) and set(np.diff(list(map(int, ids)))) == {1}
    if "vertex" in columns or name_key(chosen) not in ("id", "task", "taskid") or not counts:
        return
    for at, name in enumerate(header):
        rival = may_hold_ids(name) and at not in positions.values() and cells(at) not in ([], ids)
        if rival and all(cell in network.names for cell in cells(at)):
            raise ValueError(
                f"{where}: are the vertices in {chosen!r} or in {name!r}? "
                "Say which with --vertex-column (in Python, columns=)"
            )


def _from_file(path: Path, network: Network, columns: Mapping[str, str]) -> Table:
    file = Delimited(path)
    layout = find_layout(file, ROLES[:2], ROLES[2:], columns)
    _refuse_predictions(str(path), layout.first, columns)
    positions = layout.positions or _by_position(str(path), layout.first, layout.width)
    if "gain" in layout.first and layout.first.index("gain") not in positions.values():
        positions = {**positions, "gain": layout.first.index("gain")}  # it may hold stray labels
    hash_names = any(name[:1] == "#" for name in network.names.tolist())
    table = read_table(file, layout._replace(positions=positions), hash_names)
    table.refuse(
        table.where("extra", lambda text: text[:1] not in "#"),
        f"more than the {layout.width} cells of the other rows. Give every column a header, "
        "and quote text that holds the separator",
    )
    first = {role: layout.first[at] for role, at in positions.items() if at < len(layout.first)}
    if layout.positions:
        table = without_header(table, first)
        rows = [record.cells for record in file.head if record.start >= layout.skip]
        _check_counter(table.name, layout.first, rows, positions, network, columns)
    elif len(first) == len(positions):
        body = without_header(table, first)
        ids, labels = (body.texts[body.used(role)] for role in ROLES[:2])
        header = first["vertex"] not in network.names and is_header(
            [first["vertex"], first["label"]], [ids, labels[labels != ""]]
        )
        if header is None:
            raise ValueError(
                f"{path}: is the first row ({examples(layout.first)}) a header or a label? Start "
                "the file with the header vertex,label, or use --vertex-column and --label-column"
            )
        if header:
            table = body
            log.warning("%s: took %s for the header", path, examples(layout.first))
    check_rounds(file, layout, table, network)
    if not layout.positions:
        _check_triple(table, layout.first)
    return table


def _from_frame(frame: pd.DataFrame, network: Network, columns: Mapping[str, str]) -> Table:
    name = "the table of labels"
    if "vertex" not in find_columns(list(frame.columns), ROLES, columns) and (
        frame.shape[1] == 1 or any(frame.index.names)
    ):
        frame = frame.reset_index(names=frame.index.names if any(frame.index.names) else "vertex")
    header = list(frame.columns)
    _refuse_predictions(name, header, columns)
    positions = find_columns(header, ROLES, columns)
    missing = [r for r in ROLES if r not in positions and (r != "worker" or r in columns)]
    if missing and any(role in columns for role in ROLES):
        raise missing_column(name, header, missing[0], columns.get(missing[0]))
    if missing:
        positions = _by_position(name, header, len(header))
    table = table_of(name, {role: frame.iloc[:, at] for role, at in positions.items()})
    if missing:
        _check_triple(table, header)
    _check_counter(name, header, frame.head(200).to_numpy().tolist(), positions, network, columns)
    return table


def read_label_table(labels: Any, network: Network, columns: Mapping[str, str]) -> Table:
    """Read a path, a DataFrame, rows, or a Series or mapping by vertex; None has no rows."""
    if isinstance(labels, str | os.PathLike):
        return _from_file(Path(labels), network, columns)
    if isinstance(labels, list):
        if not all(map(pd.api.types.is_list_like, labels)):
            raise TypeError("a flat list does not say whose labels these are; use {vertex: label}")
        labels = pd.DataFrame(labels)
    if isinstance(labels, pd.DataFrame) and len(labels.columns):
        return _from_frame(labels, network, columns)
    if not (labels is None or isinstance(labels, Mapping | pd.Series | pd.DataFrame)):
        raise TypeError(
            f"labels must be a path, a DataFrame, a Series or a dict, not {type(labels).__name__}"
        )
    pairs = [] if labels is None else list(labels.items())
    values = {role: object_array(pair[at] for pair in pairs) for role, at in _PAIR.items()}
    return table_of("the labels", values)
