"""`graphoba suggest`."""

from typing import Annotated, Any

import typer

from ..io.options import ReadOptions
from . import labelling as shared
from .columns import with_reading
from .inputs import paths_in, with_inputs


@with_reading
@with_inputs
def suggest(
    batch: Annotated[int, typer.Option(metavar="K", min=1, help="How many to send out.")] = 25,
    out: shared.Out = None,
    picture: shared.Picture = None,
    overwrite: shared.Overwrite = False,
    *,
    inputs: dict[str, Any],
    reading: ReadOptions,
) -> None:
    """Choose the vertices of your graph to send out next, and say what they should gain."""
    from .. import labelling

    shared.check_table_names(out)
    with shared.new_files([out, picture], paths_in(inputs), overwrite) as (out, picture):
        table = labelling.suggest(**inputs, reading=reading, picture=picture, batch=batch)
        shared.write(table, out)
    shared.summarise(table.attrs)
    gain = table["gain"].sum()
    shared.say(
        f"Expected gain from these {len(table):,}: {gain:,.1f} more right predictions "
        f"({100 * gain / table.attrs['n_vertices']:.1f} points of accuracy)."
    )
