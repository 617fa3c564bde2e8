"""`graphoba suggest`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..io.options import ReadOptions
from . import labelling as shared
from .columns import with_reading
from .inputs import paths_in, with_inputs


@with_reading
@with_inputs
def suggest(
    batch: Annotated[
        int | None,
        typer.Option(metavar="K", min=1, help="How many to send out: 25, or 100 for an audit."),
    ] = None,
    annotators: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Rows of annotator,price: those for hire.")
    ] = None,
    money: Annotated[
        float | None, typer.Option(metavar="SUM", help="How much to spend on the --annotators.")
    ] = None,
    audit: Annotated[
        bool, typer.Option("--audit", help="Draw a random sample for infer --audit instead.")
    ] = False,
    out: shared.Out = None,
    picture: shared.Picture = None,
    overwrite: shared.Overwrite = False,
    *,
    inputs: dict[str, Any],
    reading: ReadOptions,
) -> None:
    """Choose the items to send out next, and say what they should gain."""
    from .. import labelling

    inputs["annotators"] = annotators
    shared.check_table_names(out)
    with shared.new_files([out, picture], paths_in(inputs), overwrite) as (out, picture):
        table = labelling.suggest(
            **inputs, batch=batch, money=money, audit=audit, reading=reading, picture=picture
        )
        shared.write(table, out)
    shared.summarise(table.attrs)
    if table.empty:
        shared.say("No item is left to send out.")
    elif audit:
        shared.say(
            f"Drew {len(table):,} at random. Fill in their true classes under 'label', "
            "and give the file to infer --audit."
        )
    else:
        if annotators:
            shares = ", ".join(
                f"{who!r} {n:,}" for who, n in table.annotator.value_counts().items()
            )
            shared.say(f"Cost: {table.price.sum():,.10g}. Items for each annotator: {shares}.")
        gain = table["gain"].sum()
        shared.say(
            f"Expected gain from these {len(table):,}: {gain:,.1f} more right predictions "
            f"({100 * gain / table.attrs['n_vertices']:.2f} points of accuracy)."
        )
