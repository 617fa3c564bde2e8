"""The vertices to send out next."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..checks import whole_number
from ..io.readers import read_inputs
from .fitting import facts, fit
from .picture import check_picture, draw


def suggest(
    graph: Any,
    labels: Any = None,
    batch: int = 25,
    *,
    features: Any = None,
    classes: Sequence[Any] | None = None,
    columns: Mapping[str, str] | None = None,
    picture: str | os.PathLike[str] | None = None,
) -> pd.DataFrame:
    """The `batch` different vertices whose labels, together, would teach the most.

    The other arguments are those of `infer`. The same inputs always give the same batch.

    Returns:
        The columns `vertex` and `gain`, in the order of choice. A gain is the number of right
        predictions that the label is expected to add to those above it. `attrs` are as in `infer`.

    >>> suggest([("hub", leaf) for leaf in "abcde"], batch=1).vertex.tolist()
    ['hub']
    """
    batch = whole_number("batch", batch, least=1)
    check_picture(picture)
    inputs = read_inputs(graph, labels, features, columns, classes)
    beliefs = fit(inputs)
    n = inputs.graph.n_vertices
    vertices, gains = beliefs.selection(np.random.default_rng(0)).batch(np.ones(n), min(batch, n))
    names = [inputs.graph.names[vertex] for vertex in vertices]
    table = pd.DataFrame({"vertex": names, "gain": gains})
    table.attrs = facts(inputs, beliefs)
    if picture is not None:
        draw(picture, inputs, beliefs, vertices)
    return table
