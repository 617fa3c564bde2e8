"""The options that say how to read tables, for every command that reads a user's files."""

import functools
import inspect
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from ..io.options import ROLES, ReadOptions


def _option(name: str, kind: object, metavar: str, help: str) -> inspect.Parameter:
    option = typer.Option(metavar=metavar, help=help, rich_help_panel="Reading files")
    annotation = Annotated[kind, option]  # type: ignore[valid-type]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


_COLUMNS = [
    _option(f"{role}_column", str | None, "NAME", f"The column with {holds}.")
    for role, holds in ROLES.items()
]
_OTHERS = [
    _option(
        "annotator_columns",
        str | None,
        "A,B,...",
        "For labels with a column for each annotator: those columns. * stands for any text.",
    ),
    _option("no_answer", list[str] | None, "LABEL", "A label that means no answer. Repeatable."),
    _option("encoding", str | None, "NAME", "Of text files, if not UTF-8: cp1252, utf-16, ..."),
    _option("decimal", str | None, "MARK", "The decimal mark of text files, if not a point."),
    _option("sheet", str | None, "NAME", "The sheet of a workbook that has several."),
]


@contextmanager
def _showing_roles() -> Iterator[None]:
    """Put the readers' account of each file on standard error."""
    log, handler = logging.getLogger("graphoba_env.io"), logging.StreamHandler()
    level = log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


def with_reading(command: Callable[..., None]) -> Callable[..., None]:
    """Offer the reading options, and hand them to the command's argument `reading`."""

    @functools.wraps(command)
    def run(**options: Any) -> None:
        names = {role: options.pop(f"{role}_column") for role in ROLES}
        others = {p.name: value for p in _OTHERS if (value := options.pop(p.name))}
        if listed := others.get("annotator_columns"):
            others["annotator_columns"] = [name.strip() for name in listed.split(",")]
        reading = ReadOptions({r: name for r, name in names.items() if name is not None}, **others)
        with _showing_roles():
            if "columns" in inspect.signature(command).parameters:
                return command(**options, columns=reading.columns)
            command(**options, reading=reading)

    own = [
        p
        for p in inspect.signature(command).parameters.values()
        if p.name not in ("reading", "columns")
    ]
    parameters = [*own, *_COLUMNS, *_OTHERS]
    run.__dict__["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


with_columns = with_reading
