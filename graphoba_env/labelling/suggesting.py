"""The vertices to send out next."""

from collections.abc import Mapping, Sequence

import pandas as pd

from ..checks import whole_number
from ..io.options import ReadOptions
from ..io.readers import Source, read_inputs
from .fitting import FilePath, fit
from .picture import check_picture, draw
from .rounds import choose, round_table


def suggest(
    graph: "Source | None" = None,
    labels: "Source | None" = None,
    batch: int = 25,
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
    vertices, gains = choose(fitted, batch)
    named = {**(reading.columns if reading else {}), **(columns or {})}
    table = round_table(inputs, vertices, {"gain": gains}, named)
    table.attrs = fitted.facts(fitted.likeliest)
    if picture is not None:
        draw(picture, inputs, fitted.beliefs, vertices)
    return table
