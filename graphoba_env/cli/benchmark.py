"""`graphoba benchmark`."""

from pathlib import Path
from typing import Annotated

import typer

from ..io.files import new_file
from .judging import (
    REFERENCE_AGENTS,
    Agents,
    Cluster,
    Jobs,
    Overwrite,
    Resume,
    check_folder,
    finish,
    running,
)


def benchmark(
    agents: Agents = None,
    envs: Annotated[
        list[str] | None,
        typer.Option(
            "--env", metavar="ID", help="Run only this env of the suite. Repeat for more."
        ),
    ] = None,
    seeds: Annotated[
        int | None, typer.Option(help="Episodes on each env.", show_default="the suite's")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write results and the leaderboard here.")
    ] = None,
    resume: Resume = False,
    overwrite: Overwrite = False,
    jobs: Jobs = 1,
    cluster: Cluster = None,
) -> None:
    """Rank agents against exp on the fixed suite, whose problems training never sees."""
    from ..evaluation import suite
    from ..evaluation.tables import write_csv

    saved = [suite.result_file("", env).name for env in suite.SUITE]
    replace = check_folder(out, saved, ["leaderboard.csv", "leaderboard.md"], resume, overwrite)
    with running(out):
        board = suite.benchmark(
            agents or REFERENCE_AGENTS,
            envs,
            seeds,
            jobs=jobs,
            cluster=cluster,
            out=out,
            resume=resume,
            overwrite=overwrite,
            progress=True,
        )
    typer.echo(board.table())
    if out is not None and board.results:
        whole = suite.Leaderboard.load(out)  # with the envs that earlier runs left there
        write_csv(whole.summary(), out / "leaderboard.csv", replace)
        with new_file(out / "leaderboard.md", replace) as temporary:
            temporary.write_text(whole.table(markdown=True) + "\n", encoding="utf-8")
        typer.echo(f"Wrote the results, leaderboard.csv and leaderboard.md to {out}", err=True)
    traces = [failure.traceback for r in board.results.values() for failure in r.failures]
    finish(board.problems(), traces)
