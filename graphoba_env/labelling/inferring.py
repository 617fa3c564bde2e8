"""A class and a confidence for every vertex."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..io.readers import read_inputs
from .fitting import facts, fit, predict
from .picture import check_picture, draw


def infer(
    graph: Any,
    labels: Any,
    *,
    features: Any = None,
    classes: Sequence[Any] | None = None,
    columns: Mapping[str, str] | None = None,
    picture: str | os.PathLike[str] | None = None,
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
    inputs = read_inputs(graph, labels, features, columns, classes)
    beliefs = fit(inputs)
    predictions, confidence = predict(inputs, beliefs)
    table = pd.DataFrame(
        {
            "vertex": inputs.graph.names,
            "label": pd.Series(inputs.answers.classes or [None]).take(predictions).array,
            "confidence": confidence,
            "n_labels": np.bincount(inputs.answers.items, minlength=len(predictions)),
        }
    )
    table.attrs = facts(inputs, beliefs)
    if picture is not None:
        draw(picture, inputs, beliefs)
    return table
