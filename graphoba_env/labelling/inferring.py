"""A class and a confidence for every vertex."""

from collections.abc import Mapping, Sequence

import pandas as pd

from ..io.options import ReadOptions
from ..io.readers import Source, read_inputs
from .fitting import FilePath, fit
from .picture import check_picture, draw


def infer(
    graph: "Source | None" = None,
    labels: "Source | None" = None,
    *,
    features: "Source | None" = None,
    texts: "Source | None" = None,
    text_model: FilePath | None = None,
    gold: "Source | None" = None,
    predictions: "Source | None" = None,
    exclude: "Source | None" = None,
    pending: "Source | None" = None,
    classes: Sequence[object] | None = None,
    columns: Mapping[str, str] | None = None,
    reading: ReadOptions | None = None,
    picture: FilePath | None = None,
) -> pd.DataFrame:
    """The most likely class of every vertex, given noisy labels on some of them.

    Args:
        graph: a path, a NetworkX graph or a DataFrame of edges; None for items without edges.
        labels: a path, a DataFrame (`vertex,label` or `task,worker,label`), a Series or a dict.
        features: a path, a DataFrame indexed by vertex, or a matrix in the order of the nodes.
        classes: every class, if the labels may not show them all. Any other label is an error.
        columns: the names of columns by role: `source`, `target`, `vertex`, `label`, `worker`.
        picture: a new .png, .svg or .pdf file in which to draw the result.

    Returns:
        The columns `vertex`, `label`, `confidence` and `n_labels`. Its `attrs` hold
        `expected_accuracy`, the mean confidence, and `reliabilities`, a dict by worker.

    >>> infer([("a", "b"), ("c", "d")], {"a": "spam", "c": "ham"}).label.tolist()
    ['spam', 'spam', 'ham', 'ham']
    """
    check_picture(picture)
    inputs = read_inputs(
        graph,
        labels,
        features,
        columns,
        classes,
        texts=texts,
        gold=gold,
        predictions=predictions,
        exclude=exclude,
        pending=pending,
        reading=reading,
    )
    fitted = fit(inputs, text_model)
    table = pd.DataFrame(
        {
            "vertex": inputs.graph.names,
            "label": pd.Series(inputs.answers.classes or [None]).take(fitted.likeliest).array,
            "confidence": fitted.confidence(fitted.likeliest),
            "n_labels": fitted.n_labels,
        }
    )
    table.attrs = fitted.facts(fitted.likeliest)
    if picture is not None:
        draw(picture, inputs, fitted.beliefs)
    return table
