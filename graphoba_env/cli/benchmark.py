"""`graphoba benchmark`."""

from pathlib import Path
from typing import Annotated

import typer

from .judging import (
    REFERENCE_AGENTS,
    AgentTexts,
    Cluster,
    Jobs,
    Overwrite,
    Resume,
    finish,
    named,
    running,
)


def benchmark(
    agents: AgentTexts = None,
    track: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="paper, graphs or crowds, with all its reference rows."),
    ] = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="Play fewer seeds, and leave out the slowest tasks.")
    ] = False,
    references: Annotated[
        list[str] | None,
        typer.Option(
            "--reference",
            metavar="AGENT",
            help="Play only this reference beside uniform. Repeat for more.",
            show_default="the track's",
        ),
    ] = None,
    envs: Annotated[
        list[str] | None,
        typer.Option("--env", metavar="ID", help="Play only this task. Repeat for more."),
    ] = None,
    seeds: Annotated[
        int | None, typer.Option(help="Episodes on each task.", show_default="the track's")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write results, tables and the figure here."),
    ] = None,
    resume: Resume = False,
    overwrite: Overwrite = False,
    jobs: Jobs = 1,
    cluster: Cluster = None,
) -> None:
    """Score agents on a track of fixed tasks, which training never sees."""
    from ..evaluation import suite

    with running(out):
        board = suite.benchmark(
            named(agents or (() if track or references else REFERENCE_AGENTS)),
            envs,
            seeds,
            track=track,
            quick=quick,
            references=references,
            jobs=jobs,
            cluster=cluster,
            out=out,
            resume=resume,
            overwrite=overwrite,
            progress=True,
        )
    typer.echo(board.table())
    if out is not None and board.results:
        typer.echo(f"Wrote the results and the leaderboard to {out}", err=True)
    traces = [failure.traceback for r in board.results.values() for failure in r.failures]
    finish(board.problems(), traces)
