"""A class and a confidence for every item."""

from collections.abc import Mapping, Sequence

import pandas as pd

from ..io.options import ReadOptions
from ..io.readers import Source
from .campaign import Campaign
from .fitting import FilePath
from .picture import check_picture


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
    audit: "Source | None" = None,
    aim: object = None,
    classes: Sequence[object] | None = None,
    columns: Mapping[str, str] | None = None,
    reading: ReadOptions | None = None,
    picture: FilePath | None = None,
    probabilities: bool = False,
) -> pd.DataFrame:
    """Return the most likely class of every item, given noisy labels on some of them.

    The arguments that are not listed here are the inputs of a `Campaign`.

    Args:
        graph: A path, a NetworkX graph or a table of edges; None for items without edges.
        labels: A path, a DataFrame (`vertex,label` or `task,worker,label`), a Series or a dict.
        picture: A new `.png`, `.svg` or `.pdf` file in which to draw the result.
        probabilities: Whether to add a column `p_<class>` for each class.

    Returns:
        The columns `vertex`, `label`, `confidence` and `n_labels`. Its `attrs` hold
        `expected_accuracy`, `accuracy_interval` and the rest that `Campaign.infer` lists.

    Raises:
        ValueError: An input cannot be read, or could be read in more than one way.

    Examples:
        >>> import graphoba_env as oba
        >>> oba.infer([("a", "b"), ("c", "d")], {"a": "spam", "c": "ham"}).label.tolist()
        ['spam', 'spam', 'ham', 'ham']
    """
    check_picture(picture)
    campaign = Campaign(
        graph,
        labels,
        features=features,
        texts=texts,
        text_model=text_model,
        gold=gold,
        predictions=predictions,
        exclude=exclude,
        pending=pending,
        audit=audit,
        aim=aim,
        classes=classes,
        columns=columns,
        reading=reading,
    )
    table = campaign.infer(probabilities)
    if picture is not None:
        campaign.write_picture(picture)
    return table
