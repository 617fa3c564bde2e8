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
    Path | None, typer.Option(metavar="FILE", help="Draw the graph in a .png, .svg or .pdf file.")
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
    counts = facts["labels_per_class"]
    per_class = ", ".join(f"{name!r} {count:,}" for name, count in counts.items())
    say(
        f"Vertices: {facts['n_vertices']:,}. Edges: {facts['n_edges']:,}. "
        f"Labels: {sum(counts.values()):,}" + (f" ({per_class})." if counts else ".")
    )
    if facts["n_gold"] or facts["n_predictions"]:
        say(f"Gold: {facts['n_gold']:,}. Predictions: {facts['n_predictions']:,}.")
    if reliabilities := facts["reliabilities"]:
        worst = sorted(reliabilities, key=reliabilities.get)[:3]
        shown = ", ".join(f"{name!r} {reliabilities[name]:.2f}" for name in worst)
        say(f"Workers: {len(reliabilities):,}. Least reliable: {shown}.")
    if len(counts) == 1:
        say("Only one class has been seen, so every vertex is given that class.")
    if any(counts.values()) or facts["n_gold"] or facts["n_predictions"]:
        low, high = facts["accuracy_interval"]
        expected = facts["expected_accuracy"]
        say(f"Expected accuracy: {expected:.1%} (90% interval: {low:.1%} to {high:.1%}).")
