"""What `infer` and `suggest` share: their output files and their summary."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..io.files import new_file

if TYPE_CHECKING:
    import pandas as pd

Out = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write the table here, not to standard output.")
]
Picture = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Draw the items in a .png, .svg or .pdf file.")
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace output files that exist.")]


def check_table_names(*paths: Path | None) -> None:
    """Excel, say, would refuse a CSV that is called a workbook."""
    from ..io.writing import check_table_name

    for path in filter(None, paths):
        check_table_name(path)


@contextmanager
def new_files(
    outputs: list[Path | None], inputs: Iterable[Path], overwrite: bool
) -> Iterator[list[Path | None]]:
    """A temporary path for each output. None is written unless the whole command succeeds."""
    taken = {path.resolve() for path in inputs}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise ValueError(f"{path} is already an input or an output; choose another name")
        taken.add(path.resolve())
    with ExitStack() as stack:
        yield [path and stack.enter_context(new_file(path, overwrite)) for path in outputs]


def write(table: "pd.DataFrame", path: Path | None) -> None:
    from ..io.writing import write_table

    write_table(table, path or sys.stdout.buffer)
    sys.stdout.flush()


def say(text: str) -> None:
    typer.echo(text, err=True)


def summarise(facts: dict[str, Any]) -> None:
    """Say what was read, so that a misread shows, and how far to trust the result."""
    from ..labelling.summary import inputs_lines, result_lines

    for line in *inputs_lines(facts), *result_lines(facts):
        say(line)
