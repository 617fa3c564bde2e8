"""The items to send out next."""

from collections.abc import Mapping, Sequence

import pandas as pd

from ..io.options import ReadOptions
from ..io.readers import Source
from .campaign import Campaign
from .fitting import FilePath
from .picture import check_picture


def suggest(
    graph: "Source | None" = None,
    labels: "Source | None" = None,
    batch: int | None = None,
    *,
    features: "Source | None" = None,
    texts: "Source | None" = None,
    text_model: FilePath | None = None,
    gold: "Source | None" = None,
    predictions: "Source | None" = None,
    exclude: "Source | None" = None,
    pending: "Source | None" = None,
    annotators: "Source | None" = None,
    aim: object = None,
    classes: Sequence[object] | None = None,
    columns: Mapping[str, str] | None = None,
    reading: ReadOptions | None = None,
    picture: FilePath | None = None,
    money: float | None = None,
    audit: bool = False,
) -> pd.DataFrame:
    """Return the different items whose labels, together, would teach the most.

    The arguments that are not listed here are the inputs of a `Campaign`. The same inputs always
    give the same round.

    Args:
        graph: A path, a NetworkX graph or a table of edges; None for items without edges.
        labels: The answers so far, as for `infer`.
        batch: The most items to send out: 25, unless there is `money`, or 100 for an audit.
        picture: A new `.png`, `.svg` or `.pdf` file in which to draw the round.
        money: The most to spend on the `annotators`.
        audit: Whether to draw a random sample instead, as `Campaign.draw_audit` does.

    Returns:
        The columns `vertex` and `gain`, and the rest that `Campaign.suggest` lists.

    Raises:
        ValueError: An input cannot be read, or `money` buys nothing.

    Examples:
        >>> import graphoba_env as oba
        >>> oba.suggest([("hub", leaf) for leaf in "abcde"], batch=1).vertex.tolist()
        ['hub']
    """
    if not isinstance(audit, bool):
        raise TypeError("suggest draws an audit with audit=True; give its answers to infer")
    if audit and (money is not None or annotators is not None):
        raise ValueError("an audit is labelled by someone sure, so it takes no annotators or money")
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
        annotators=annotators,
        aim=aim,
        classes=classes,
        columns=columns,
        reading=reading,
    )
    if audit:
        table = campaign.draw_audit() if batch is None else campaign.draw_audit(batch)
    else:
        table = campaign.suggest(batch, money)
    if picture is not None:
        campaign.write_picture(picture, table["vertex"].tolist())
    return table
