"""`graphoba suggest`."""

from pathlib import Path
from typing import Annotated

import typer

from . import labelling as shared
from .columns import with_columns


@with_columns
def suggest(
    graph: shared.GraphFile,
    labels: Annotated[
        Path | None, typer.Argument(metavar="[LABELS]", help=shared.LABELS_HELP)
    ] = None,
    batch: Annotated[int, typer.Option(metavar="K", min=1, help="How many to send out.")] = 25,
    features: shared.Features = None,
    classes: shared.Classes = None,
    out: shared.Out = None,
    picture: shared.Picture = None,
    overwrite: shared.Overwrite = False,
    *,
    columns: dict[str, str],
) -> None:
    """Choose the vertices of your graph to send out next, and say what they should gain."""
    from .. import labelling

    shared.check_csv_names(out)
    with shared.new_files([out, picture], [graph, labels, features], overwrite) as (out, picture):
        table = labelling.suggest(
            graph,
            labels,
            batch,
            features=features,
            classes=shared.split_classes(classes),
            columns=columns,
            picture=picture,
        )
        shared.write(table, out)
    shared.summarise(table.attrs)
    gain = table["gain"].sum()
    shared.say(
        f"Expected gain from these {len(table):,}: {gain:,.1f} more right predictions "
        f"({100 * gain / table.attrs['n_vertices']:.1f} points of accuracy)."
    )
