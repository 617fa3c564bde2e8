"""`graphoba infer`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..io.options import ReadOptions
from . import labelling as shared
from .columns import with_reading
from .inputs import paths_in, with_inputs


@with_reading
@with_inputs
def infer(
    out: shared.Out = None,
    workers_out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write each worker's reliability here.")
    ] = None,
    picture: shared.Picture = None,
    overwrite: shared.Overwrite = False,
    *,
    inputs: dict[str, Any],
    reading: ReadOptions,
) -> None:
    """Give every vertex of your graph a class and a confidence, from the labels so far."""
    import pandas as pd

    from .. import labelling

    shared.check_table_names(out, workers_out)
    files = shared.new_files([out, workers_out, picture], paths_in(inputs), overwrite)
    with files as (out, workers_out, picture):
        table = labelling.infer(**inputs, reading=reading, picture=picture)
        if workers_out:
            workers = table.attrs["reliabilities"].items()
            if not workers:
                raise ValueError("the labels name no workers; is --worker-column needed?")
            shared.write(pd.DataFrame(workers, columns=["worker", "reliability"]), workers_out)
        shared.write(table, out)
    shared.summarise(table.attrs)
