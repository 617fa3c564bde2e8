"""`graphoba infer`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..io.options import ReadOptions
from . import labelling as shared
from .columns import with_reading
from .inputs import paths_in, with_inputs

if TYPE_CHECKING:
    import pandas as pd

MAX_CLASSES_SHOWN = 10


def _file(help: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="FILE", help=help)


@with_reading
@with_inputs
def infer(
    out: shared.Out = None,
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="Add a column for each class.")
    ] = False,
    audit: Annotated[Path | None, _file("Score on this sample from suggest --audit.")] = None,
    forecast: Annotated[
        int | None, typer.Option(metavar="K", min=1, help="Forecast up to K more labels.")
    ] = None,
    report: Annotated[Path | None, _file("Write a report, as one .html page.")] = None,
    workers_out: Annotated[Path | None, _file("Write how each worker has done.")] = None,
    suspects_out: Annotated[Path | None, _file("Write the answers, most doubtful first.")] = None,
    sizes_out: Annotated[Path | None, _file("Write the classes' sizes.")] = None,
    picture: shared.Picture = None,
    overwrite: shared.Overwrite = False,
    *,
    inputs: dict[str, Any],
    reading: ReadOptions,
) -> None:
    """Give every item a class and a confidence, from the labels so far."""
    from ..labelling import Campaign
    from ..labelling.picture import check_picture
    from ..labelling.report import check_report

    if not any(inputs[name] for name in ("labels", "gold", "predictions")):
        raise ValueError("infer needs labels: give them with --labels, or after a GRAPH")
    inputs["audit"], tables = audit, [out, workers_out, suspects_out, sizes_out]
    shared.check_table_names(*tables)
    files = shared.new_files([*tables, report, picture], paths_in(inputs), overwrite)
    with files as (out, workers_out, suspects_out, sizes_out, report, picture):
        check_report(report)
        check_picture(picture)
        campaign = Campaign(**inputs, reading=reading)
        table, sizes = campaign.infer(probabilities), campaign.class_sizes()
        ahead = campaign.forecast(forecast) if forecast else None
        if workers_out:
            shared.write(campaign.annotators(), workers_out)
        if suspects_out:
            shared.write(campaign.suspects(), suspects_out)
        if sizes_out:
            shared.write(sizes, sizes_out)
        if report:
            campaign.write_report(report)
        if picture:
            campaign.write_picture(picture)
        shared.write(table, out)
    shared.summarise(table.attrs)
    if len(sizes) > 1:
        _say_sizes(sizes)
    if ahead is not None:
        _say_forecast(ahead)


def _say_sizes(sizes: "pd.DataFrame") -> None:
    largest = sizes.nlargest(MAX_CLASSES_SHOWN, "size").itertuples(index=False)
    shown = [f"{name!r} {size:,.0f} ({low:,} to {high:,})" for name, size, low, high, _ in largest]
    shared.say(f"Class sizes: {', '.join(shown)}{', ..' * (len(sizes) > len(shown))}.")


def _say_forecast(ahead: "pd.DataFrame") -> None:
    from ..labelling.forecast import milestones
    from ..labelling.summary import span

    for more, accuracy, low, high in milestones(ahead).itertuples(index=False):
        shared.say(f"With {more:,} more labels: {accuracy:.1%} ({span(low, high)}).")
