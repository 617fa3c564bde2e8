"""The options and the output that `compare` and `benchmark` share."""

import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

REFERENCE_AGENTS = ("uniform", "optkg", "exp", "opt")

AgentTexts = Annotated[
    list[str] | None,
    typer.Option(
        "--agent",
        "-a",
        metavar="AGENT[:key=value,...]",
        help="An agent's name, module:attribute, or sb3:path=FILE,trust=true. Repeat for more. "
        "LABEL=AGENT names its row, and agents under one label are training runs of one agent.",
    ),
]
Jobs = Annotated[int, typer.Option("--jobs", "-j", help="Local processes; -1 for one a core.")]
Cluster = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Run on Dask (tcp://host:port) or Ray (ray://host:port)."),
]
Resume = Annotated[bool, typer.Option("--resume", help="Play only what --out still lacks.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the files in --out.")]


def named(typed: Iterable[str]) -> dict[str, str | list[str]]:
    """Name each `--agent`. Those typed as `NAME=AGENT` under one name are its training runs."""
    runs: dict[str, list[str]] = {}
    for text in typed:
        match = re.fullmatch(r"([^:=/\\]+)=(.+)", text)
        name, agent = (match[1].strip(), match[2]) if match else (text, text)
        if agent in runs.setdefault(name, []):
            raise ValueError(f"the agent {agent} is given twice")
        runs[name].append(agent)
    return {name: agents[0] if len(agents) == 1 else agents for name, agents in runs.items()}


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
