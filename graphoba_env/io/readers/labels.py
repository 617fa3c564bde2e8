"""Finds the item, the label and the annotator of each answer in a table."""

import logging
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from itertools import permutations

import numpy as np
import pandas as pd

from ..options import ReadOptions
from .cells import FRACTION, as_text, examples, loosely
from .columns import ANSWER_IDS, NAMES, VOID_FLAGS, matches, name_key, option
from .headers import SAME_ROUNDS
from .ids import BY_ROW, find_ids, items_of, settle_ids
from .items import NamedItems, Numbers
from .sources import Source, read_table, several
from .table import INDEX, Table, TextColumn

log = logging.getLogger(__name__)

_WIDE = (
    ". For a row an item and a column an annotator, name those columns with --annotator-columns "
    "(in Python, ReadOptions)"
)


@dataclass(frozen=True)
class Labelled:
    """One entry for each answer, before classes and annotators have numbers."""

    name: str
    items: Numbers
    labels: TextColumn
    workers: TextColumn | None = None


def _by_position(
    table: Table, role: str, found: dict[str, int], items: NamedItems
) -> dict[str, int]:
    """Read columns without the usual names as `vertex,label` or `task,worker,label`."""
    width, keys = len(table.header), set(map(name_key, table.header))
    if "gain" in keys and role not in found:
        raise ValueError(
            f"{table.name} has no labels: put them in a new column called 'label', "
            f"or name theirs with {option(role)}"
        )
    by_index = table.options.columns.get("vertex") == "index"
    by_index |= table.has_index and not table[INDEX].where(str.isdecimal).all()
    if "vertex" not in found and (
        (width == 1 and table.unit == "row") or (by_index and role in found)
    ):
        return {role: 0} | found | {"vertex": INDEX}
    if (
        matches(table.header, "text") == [0]
        and len(items.names)
        and not items.share_known(table[0])
    ):
        raise table.missing("vertex", BY_ROW)
    roles = {"vertex": 0, role: 1} if width == 2 else {"vertex": 0, "worker": 1, role: 2}
    if (
        width not in (2, 3)
        or keys >= {"source", "target"}
        or not found.items() <= roles.items()
        or (width == 3 and found and "worker" not in found)
    ):
        raise table.missing(role if "vertex" in found else "vertex", _WIDE)
    ids, classes = table[0], set(table[width - 1].texts) - {""}
    alike = ids.has_repeats and len(ids.texts) < 2 * len(classes) and classes & set(ids.texts)
    swapped = items.share_known(table[width - 1]) > 0.9 and len(ids.texts) < len(classes)
    unsure = width == 3 and role not in found and "worker" not in found and bool(classes)
    if unsure:  # the third column might as well be an annotator, a date or a score
        unsure = not 1 < len(classes) < len(table[1].texts) or any(map(FRACTION.match, classes))
    if not found.keys() & {"vertex"} and (alike or swapped or unsure):
        raise ValueError(
            f"{table.name}: cannot tell which of {examples(table.header)} is the {role}. Start it "
            f"with a header such as vertex,label or task,worker,label, or use {option(role)}{_WIDE}"
        )
    return roles


def _differs_among(other: TextColumn, labels: TextColumn, classes: set[str]) -> bool:
    """Tell whether a column holds mostly the same classes as the labels, on other rows."""
    shared = len(classes.intersection(other.texts))
    return (
        2 * shared > len(other.texts) and shared > 1 and bool((other.cells != labels.cells).any())
    )


def _check_labels(table: Table, role: str, roles: dict[str, int]) -> None:
    """Refuse a column that has the name or the place of labels but may hold something else."""
    at, keys = roles[role], list(map(name_key, table.header))
    labels, title = table[at], table.title(at)
    classes = set(labels.texts) - {""}
    if structured := [text for text in classes if text[0] + text[-1] in ("[]", "{}")]:
        raise ValueError(
            f"{table.name}: the column {title!r} holds lists or JSON, such as "
            f"{examples([min(structured)])}. Give one class a cell, or use {option(role)}"
        )
    if role == "prediction" and any(
        text.startswith(("0.", "0,")) for text in filter(FRACTION.match, classes)
    ):
        raise ValueError(f"{table.name}: give classes, or a column of probabilities for each class")
    if "gain" in keys:  # a round without that column puts its labels there
        stray = table[keys.index("gain")].among(classes - {"0"}) & labels.among([""])
        table.refuse(stray, f"the label is in the column 'gain'. {SAME_ROUNDS}")
    if role in table.options.columns:
        return
    if role == "label" and {"label", "confidence", "nlabels"} <= set(keys):
        raise ValueError(  # read back as answers, they would confirm themselves
            f"{table.name} holds the predictions of infer, not the answers of workers. "
            f"If it does hold answers, name their column with {option(role)}"
        )
    # `label` beside `label2`, or a `truth` beside other answers, is not the only one that fits.
    others = [o for o in range(len(keys)) if o not in roles.values()]
    rivals = [o for o in others if keys[o].rstrip("0123456789") == keys[at]]
    is_truth = keys[at] in NAMES["label"][1]
    if (
        "worker" in roles
        and roles["vertex"] != INDEX
        and (ids := table[roles["vertex"]]).has_repeats
    ):  # nobody ever disagrees
        is_truth |= len(np.unique(ids.codes * len(labels.texts) + labels.codes)) == len(ids.texts)
    if role == "label" and is_truth:
        rivals += [o for o in others if _differs_among(table[o], labels, classes)]
    if rivals:
        raise table.question(role, [at, *rivals])
    n_answers = int((~labels.among([""])).sum())
    if len(classes) > 0.9 * n_answers and (n_answers > 20 or "timeset" in keys):
        raise ValueError(
            f"{table.name}: the column {title!r} holds names ({examples(labels.texts, 3)}), hardly "
            f"any of them twice. Name the column of classes with {option(role)}"
        )


def _without_void_rows(table: Table, roles: dict[str, int]) -> Table:
    """Drop answers that the platform rejected, and copies that overlapping exports leave."""
    others = {name_key(n): at for at, n in enumerate(table.header) if at not in roles.values()}
    for key, at in others.items():
        if key == "assignmentstatus" or (key == "status" and "worker" in roles):
            table = table.skip(
                table[at].where(lambda t: t.lower() == "rejected"), "rejected answers"
            )
        if key in VOID_FLAGS:
            table = table.skip(table[at].where(lambda t: loosely(t) == "1"), "rejected answers")

    def copies(*columns: int) -> np.ndarray:
        return pd.DataFrame({at: table[at].codes for at in columns}).duplicated().to_numpy()

    ids = [others[key] for key in ANSWER_IDS if key in others]
    if ids:
        again = copies(ids[0], *roles.values()) & ~table[ids[0]].among([""])
        table = table.skip(again, "repeats of an annotation")
        twice = copies(ids[0], roles["vertex"]) & ~table[ids[0]].among([""])
        table.refuse(twice, "an earlier row has this annotation with another label. Keep one")
    elif "worker" in roles and (again := copies(*range(len(table.header)), *roles.values())).any():
        # Only a column that tells answers apart, such as a time, shows that a row is a copy.
        rest = table.keep(~again)
        if rest[roles["vertex"]].has_repeats and not all(
            rest[o].has_repeats for o in others.values()
        ):
            return table.skip(again, "repeats of an annotation")
        log.warning("%s: %d rows repeat an earlier one, and all count", table.name, again.sum())
    return table


def _read_wide(table: Table, items: NamedItems) -> Labelled:
    """Read a table with a row for each item and a column for each annotator."""
    columns: list[int] = []
    for pattern in map(str, table.options.annotator_columns):
        found = [at for at, name in enumerate(table.header) if name == pattern]
        found = found or [at for at, n in enumerate(table.header) if n and fnmatchcase(n, pattern)]
        if not found:
            raise ValueError(
                f"{table.name} has no column {pattern!r}, only {examples(table.header, 40)}"
            )
        columns += [at for at in found if at not in columns]
    at = table.find("vertex")
    at = find_ids(table, items, columns) if at is None else at
    columns = [column for column in columns if column != at]
    table.report({"vertex": at, "annotators": columns})
    labels = TextColumn.of(np.concatenate([table[c].values[table[c].codes] for c in columns]))
    workers = TextColumn.of(np.repeat(np.array(table.header, object)[columns], len(table)))
    answered = ~labels.among([""]) & ~_no_answer(labels, table.options)
    rows = np.tile(items_of(table, at, items), len(columns))
    log.info("%s: %d cells hold no answer", table.name, (~answered).sum())
    return Labelled(table.name, rows[answered], labels.keep(answered), workers.keep(answered))


def _no_answer(labels: TextColumn, options: ReadOptions) -> np.ndarray:
    keys = {loosely(as_text(value)) for value in options.no_answer}
    return labels.where(lambda text: loosely(text) in keys) if keys else np.zeros(1, bool)


def read_labels(
    source: Source, name: str, role: str, items: NamedItems, options: ReadOptions
) -> Labelled:
    """Read answers, or with the `role` of `gold` or `prediction` one class for each item."""
    if isinstance(source, list) and not all(map(pd.api.types.is_list_like, source)):
        raise TypeError("a flat list does not say whose labels these are; use {vertex: label}")
    wide = role == "label" and options.annotator_columns
    table = read_table(source, name, ["vertex"] if wide else ["vertex", role], options, items.names)
    return (
        _read_wide(table, items)
        if wide and table.options.annotator_columns
        else labels_in(table, role, items)
    )


def read_rounds(source: Source, items: NamedItems, options: ReadOptions) -> Labelled:
    """Read answers from one source, or from a list of files as if they were joined end to end."""
    parts = [read_labels(part, "the labels", "label", items, options) for part in several(source)]
    if len(answered := [part for part in parts if len(part.items)]) < 2:
        return (answered or parts)[0]
    rows = [
        pd.DataFrame(
            {
                "item": part.items,
                "label": part.labels.values[part.labels.codes],
                "worker": part.workers.values[part.workers.codes] if part.workers else "",
            }
        )
        for part in answered
    ]
    distinct = [set(table.astype(str).itertuples(index=False)) for table in rows]
    for (one, ours), (other, theirs) in permutations(zip(answered, distinct, strict=True), 2):
        if ours <= theirs:  # as where each export holds all the rounds so far
            raise ValueError(
                f"{other.name} already has every answer of {one.name}. Leave that out or, if its "
                "answers are new, join the two into one file"
            )
    if again := sum(map(len, distinct)) - len(set().union(*distinct)):
        log.warning("the labels: %d answers repeat one of another file, and all count", again)
    joined = pd.concat(rows)
    labels, workers = TextColumn.of(joined.label), TextColumn.of(joined.worker)
    return Labelled("the labels", joined["item"].to_numpy(), labels, workers)


def read_audit(source: Source, items: NamedItems, options: ReadOptions) -> tuple[Labelled, int]:
    """Read the true classes of a random sample, and count its items, those left blank included."""
    table = read_table(source, "the audit", ["vertex", "gold"], options, items.names)
    if "gain" in map(name_key, table.header):
        raise ValueError(
            f"{table.name} is a round that suggest chose, not a random sample. "
            "Draw one with suggest --audit (in Python, audit=True)"
        )
    at = table.find("vertex")
    n_drawn = len(table) if at is None else len(set(table[at].texts) - {""})
    return labels_in(table, "gold", items), n_drawn


def labels_in(table: Table, role: str, items: NamedItems) -> Labelled:
    """Read a table with one answer in each row."""
    if not len(table):
        return Labelled(table.name, np.empty(0, np.intp), TextColumn.of(np.empty(0)))
    columns = table.options.columns
    if role != "label" and columns.get("label") in table.header and not table.candidates(role):
        table = replace(
            table, options=replace(table.options, columns={**columns, role: columns["label"]})
        )
    wanted = ["vertex", role, "worker"] if role == "label" else ["vertex", role]
    roles = {r: at for r in wanted if (at := table.find(r)) is not None}
    if "vertex" not in roles or role not in roles:
        if (
            "vertex" in columns
            and "vertex" not in roles
            and columns["vertex"] != "index"
            and len(table.header) > 2
        ):
            raise table.missing("vertex")
        roles = _by_position(table, role, roles, items)
    if roles["vertex"] == INDEX and not table.has_index:  # in the order of the items
        rows = np.empty(len(table.lines), np.intp)
        rows[table.rows] = items.of_rows(len(table), table.name)
    else:
        taken = [at for r, at in roles.items() if r != "worker" or table.has_header]
        taken += [at for at, n in enumerate(table.header) if name_key(n) in ANSWER_IDS]
        roles["vertex"], rows = settle_ids(table, roles["vertex"], items, taken, once=False), None
        table = _without_void_rows(table, roles)
    _check_labels(table, role, roles)
    table.report({r: at for r, at in roles.items() if r != "worker" or role == "label"})
    if rows is None and not len(items.edges) and items.order is None:
        ids = table[roles["vertex"]]  # with no other list of the items, the unlabelled count too
        items.check(ids := ids.keep(~ids.among([""])), table.name)
        items.add(ids)
    table = table.skip(table[roles[role]].among([""]), "empty labels")
    table = table.skip(_no_answer(table[roles[role]], table.options), "labels that mean no answer")
    rows = items_of(table, roles["vertex"], items) if rows is None else rows[table.rows]
    workers = table[roles["worker"]] if role == "label" and "worker" in roles else None
    return Labelled(table.name, rows, table[roles[role]], workers)
