"""All that a user has about their items, read together and numbered in common."""

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...graph.graph import Graph
from ...limits import check_limit
from ..options import ReadOptions
from .cells import NUMBER, as_text, examples, in_order, loosely, unescape
from .classes import number_classes
from .features import in_item_order, read_features
from .graphs import read_graph
from .items import NamedItems, Numbers
from .labels import Labelled, read_audit, read_labels, read_rounds
from .lists import read_item_list, read_prices, read_texts
from .opening import Matrix
from .predictions import Scored, read_predictions
from .sources import Source, several
from .table import TextColumn

log = logging.getLogger(__name__)

_NONE = np.empty(0, np.intp)


class AnswerRows(NamedTuple):
    """One entry for each answer, sorted, so that nothing depends on the order of the rows."""

    items: Numbers
    labels: Numbers
    workers: Numbers | None
    classes: list[object]
    worker_names: list[object]


class Gold(NamedTuple):
    """The items whose class is known, each once and in order, and those classes."""

    items: Numbers
    labels: Numbers


class Audit(NamedTuple):
    """The classes found in a random sample of `n_drawn` items. Some may have been left blank."""

    known: Gold
    n_drawn: int


class Predictions(NamedTuple):
    """The M items that a model has judged, in order, and an (M, K) array of probabilities."""

    items: Numbers
    probabilities: np.ndarray


@dataclass(frozen=True)
class Inputs:
    """What a requester has. Items are numbered as in `graph.names`, and classes as in `classes`."""

    graph: Graph  # without the features
    classes: list[object]
    answers: AnswerRows
    gold: Gold
    truth: Gold  # for scoring only
    audit: Audit | None  # for scoring only
    predictions: Predictions | None
    features: Matrix | None  # float32; it may be the caller's own array
    texts: list[str] | None
    table: pd.DataFrame | None  # the texts' own columns, a row for each item
    exclude: Numbers
    pending: Numbers
    prices: dict[object, float]  # by annotator, named as in `answers.worker_names`


def _answered(found: Labelled, labels: Numbers) -> np.ndarray:
    if skipped := int((labels < 0).sum()):
        log.warning("%s: skipped %d labels that mark a missing value", found.name, skipped)
    return labels >= 0


def _answers(found: Labelled, labels: Numbers, classes: list[object]) -> AnswerRows:
    kept = _answered(found, labels)
    items, labels = found.items[kept], labels[kept]
    workers = None if found.workers is None else found.workers.keep(kept)
    if workers is None or not any(workers.texts):
        order = np.lexsort((labels, items))
        return AnswerRows(items[order], labels[order], None, classes, [])
    by_name = in_order(workers.texts)
    names = [
        unescape(t) if isinstance(v, str) else v
        for t, v in zip(workers.texts, workers.values, strict=True)
    ]
    numbers = np.argsort(by_name)[workers.codes]
    order = np.lexsort((labels, numbers, items))
    return AnswerRows(
        items[order], labels[order], numbers[order], classes, [names[at] for at in by_name]
    )


def _one_class_each(found: Labelled, labels: Numbers, items: NamedItems) -> Gold:
    pairs = np.unique(np.column_stack([found.items, labels])[_answered(found, labels)], axis=0)
    if len(torn := np.unique(pairs[1:, 0][np.diff(pairs[:, 0]) == 0])):
        raise ValueError(f"{found.name}: more than one class for {examples(items.names[torn])}")
    return Gold(pairs[:, 0], pairs[:, 1])


def _name_columns(
    scored: Scored, seen: Mapping[str, TextColumn], stated: Sequence[object] | None
) -> TextColumn:
    """Name columns of probabilities by the classes in order, as scikit-learn lays them out."""
    width = scored.probabilities.shape[1]
    names = number_classes(seen, stated)[0]
    if stated is None and {loosely(as_text(name)) for name in names} < set(map(str, range(width))):
        names = list(range(width))
    if len(names) != width:
        raise ValueError(
            f"{scored.name}: its {width} columns have no names, and the classes are "
            f"{examples(names)}. Name each column by its class, or list the classes in the order "
            "of the columns with --classes (in Python, classes=)"
        )
    if stated is None:  # scikit-learn puts capitals first, and sorts numbers by value
        numeric = all(NUMBER.fullmatch(as_text(name)) for name in names)
        names = sorted(names, key=lambda name: float(as_text(name)) if numeric else str(name))
    log.warning("%s: took the columns for the classes %s", scored.name, examples(names, 10))
    return TextColumn.of(pd.Series(names, dtype=object))


def _predictions(
    found: Labelled | Scored, numbers: Numbers, items: NamedItems, k: int
) -> Predictions:
    check_limit("feature values", len(found.items) * k)
    if isinstance(found, Labelled):
        chosen = _one_class_each(found, numbers, items)
        return Predictions(chosen.items, np.eye(k)[chosen.labels])
    if len(set(numbers) - {-1}) < len(numbers):
        raise ValueError(f"{found.name}: each column of probabilities needs a class of its own")
    rows, first = np.unique(found.items, return_index=True)
    if len(rows) < len(found.items):
        repeated = np.flatnonzero(np.bincount(found.items) > 1)
        raise ValueError(f"{found.name}: more than one row for {examples(items.names[repeated])}")
    return Predictions(rows, found.probabilities[first] @ np.eye(k)[numbers])


def _report_only_predicted(names: list[object], numbers: Mapping[str, Numbers]) -> None:
    """Name the classes that a model alone gives, since its slips of spelling become classes."""
    used = {name: set(np.unique(part).tolist()) - {-1} for name, part in numbers.items()}
    predicted, seen = used.pop("the predictions"), set[int]().union(*used.values())
    if seen and (only := [names[number] for number in sorted(predicted - seen)]):
        log.warning(
            "only the predictions give the class %s; if it is none, correct it or give --no-answer",
            examples(only),
        )


def _listed(source: "Source | None", what: str, items: NamedItems, options: ReadOptions) -> Numbers:
    parts = [] if source is None else several(source)
    lists = [read_item_list(part, what, items, options) for part in parts]
    return np.unique(np.concatenate([_NONE, *lists]))


def read_inputs(
    graph: "Source | None" = None,
    labels: "Source | None" = None,
    features: "Source | None" = None,
    columns: Mapping[str, str] | None = None,
    classes: Sequence[object] | None = None,
    *,
    texts: "Source | None" = None,
    gold: "Source | None" = None,
    predictions: "Source | None" = None,
    exclude: "Source | None" = None,
    pending: "Source | None" = None,
    annotators: "Source | None" = None,
    reading: ReadOptions | None = None,
    truth: "Source | None" = None,
    audit: "Source | None" = None,
) -> Inputs:
    """Read paths or Python objects, as docs/files.md describes them.

    `columns` adds to those of `reading`. `truth` is read as `gold` is, or names a node attribute.
    """
    options = reading or ReadOptions()
    options = replace(options, columns={**options.columns, **(columns or {})})
    if labels is None and "label" in options.columns:  # it can only be meant for the known classes
        options = replace(options, columns={"gold": options.columns["label"], **options.columns})
    items = read_graph(graph, options)
    own = None if texts is None else read_texts(texts, items, options)
    matrix = None if features is None else read_features(features, items, options)
    predicted = None if predictions is None else read_predictions(predictions, items, options)
    if isinstance(truth, str | os.PathLike) and items.attributes and not os.path.exists(truth):
        attribute = os.fspath(truth)
        truth = {node: values.get(attribute) for node, values in items.attributes.items()}
        if all(value is None for value in truth.values()):
            raise ValueError(f"truth: {attribute} is neither a file nor an attribute of the nodes")
    given = read_rounds({} if labels is None else labels, items, options)
    known = read_labels({} if gold is None else gold, "the gold", "gold", items, options)
    true = read_labels({} if truth is None else truth, "the truth", "gold", items, options)
    audited = None if audit is None else read_audit(audit, items, options)
    excluded = _listed(exclude, "exclude", items, options)
    out = _listed(pending, "pending", items, options)
    if not (n_items := len(items.names)):
        raise ValueError("there are no items: give a graph, texts, features or labels")

    spelt = {"the labels": given.labels, "the gold": known.labels, "the truth": true.labels}
    if audited:
        spelt["the audit"] = audited[0].labels
    if isinstance(predicted, Scored):
        spelt["the predictions"] = predicted.classes or _name_columns(predicted, spelt, classes)
    elif predicted is not None:
        spelt["the predictions"] = predicted.labels
    names, numbers = number_classes(spelt, classes)
    n_classes = max(2, len(names))
    if classes is None and isinstance(predicted, Labelled):
        _report_only_predicted(names, numbers)
    answers = _answers(given, numbers["the labels"], names)

    prices = {}
    if annotators is not None:
        workers, amounts = read_prices(annotators, options)
        same = {as_text(name): name for name in answers.worker_names}
        for code, amount in zip(workers.codes, amounts.tolist(), strict=True):
            text, value = unescape(workers.texts[code]), workers.values[code]
            prices[same.get(text, text if isinstance(value, str) else value)] = amount
    table = None if own is None else own[0].reindex(range(n_items))
    return Inputs(
        Graph.from_edges(
            items.edges, n_items, n_classes=n_classes, names=items.values(), weights=items.weights
        ),
        names,
        answers,
        _one_class_each(known, numbers["the gold"], items),
        _one_class_each(true, numbers["the truth"], items),
        audited and Audit(_one_class_each(audited[0], numbers["the audit"], items), audited[1]),
        _predictions(predicted, numbers["the predictions"], items, n_classes)
        if predicted
        else None,
        matrix and in_item_order(*matrix, n_items),
        own and own[0][own[1]].reindex(range(n_items), fill_value="").tolist(),
        table,
        excluded,
        out,
        prices,
    )
