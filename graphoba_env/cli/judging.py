"""The options and the output that `compare` and `benchmark` share."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from ..io.files import refuse_existing

REFERENCE_AGENTS = ("uniform", "optkg", "exp", "opt")

Agents = Annotated[
    list[str] | None,
    typer.Option(
        "--agent",
        "-a",
        metavar="NAME[:key=value,...]",
        help="An agent's name, module:attribute, or sb3:path=FILE,trust=true. Repeat for more.",
        show_default=", ".join(REFERENCE_AGENTS),
    ),
]
Jobs = Annotated[int, typer.Option("--jobs", "-j", help="Local processes; -1 for one a core.")]
Cluster = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Run on Dask (tcp://host:port) or Ray (ray://host:port)."),
]
Resume = Annotated[bool, typer.Option("--resume", help="Play only what --out still lacks.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the files in --out.")]


def check_folder(
    out: Path | None, saved: Iterable[str], derived: Iterable[str], resume: bool, overwrite: bool
) -> bool:
    """Refuse a taken folder before the work. True if the derived files may be replaced."""
    if out is None:
        if resume:
            raise ValueError("--resume needs --out, the folder of the run to go on with")
        return False
    if out.is_file():
        raise FileExistsError(f"{out} is a file; --out takes the name of a folder")
    has_results = any((out / name).exists() for name in saved)
    if has_results and not (resume or overwrite):
        raise FileExistsError(
            f"{out} already holds results; add --resume or --overwrite, or choose another folder"
        )
    replace = overwrite or has_results
    for name in derived:
        refuse_existing(out / name, replace)
    return replace


@contextmanager
def running(out: Path | None) -> Iterator[None]:
    """Show warnings as plain lines, and say what an interruption leaves."""
    from ..evaluation.run import AgentFailed

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", AgentFailed)  # `finish` reports these, below the tables
        warnings.showwarning = lambda message, *_, **__: typer.echo(f"Warning: {message}", err=True)
        try:
            yield
        except KeyboardInterrupt:
            if out is not None:
                typer.echo(f"Interrupted. Add --resume to go on from what {out} holds.", err=True)
            raise


def finish(problems: list[str], traces: list[str]) -> None:
    """Report what failed, after all that did not is shown and saved."""
    for text in [*traces[:1], *(f"Error: {line}" for line in problems)]:
        typer.echo(text, err=True)
    if problems:
        raise typer.Exit(1)
