"""`graphoba infer`."""

from pathlib import Path
from typing import Annotated

import typer

from . import labelling as shared
from .columns import with_columns


@with_columns
def infer(
    graph: shared.GraphFile,
    labels: Annotated[Path, typer.Argument(metavar="LABELS", help=shared.LABELS_HELP)],
    features: shared.Features = None,
    classes: shared.Classes = None,
    out: shared.Out = None,
    workers_out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write each worker's reliability here.")
    ] = None,
    picture: shared.Picture = None,
    overwrite: shared.Overwrite = False,
    *,
    columns: dict[str, str],
) -> None:
    """Give every vertex of your graph a class and a confidence, from the labels so far."""
    import pandas as pd

    from .. import labelling

    shared.check_csv_names(out, workers_out)
    files = shared.new_files([out, workers_out, picture], [graph, labels, features], overwrite)
    with files as (out, workers_out, picture):
        table = labelling.infer(
            graph,
            labels,
            features=features,
            classes=shared.split_classes(classes),
            columns=columns,
            picture=picture,
        )
        if workers_out:
            workers = table.attrs["reliabilities"].items()
            if not workers:
                raise ValueError(f"{labels} names no workers; is --worker-column needed?")
            shared.write(pd.DataFrame(workers, columns=["worker", "reliability"]), workers_out)
        shared.write(table, out)
    shared.summarise(table.attrs)
