"""The options that say how to read tables, for every command that reads a user's files."""

import functools
import inspect
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from ..io.options import ROLES, ReadOptions

Command = Callable[..., None]


def option(
    name: str, kind: object, metavar: str, help: str, panel: str = "Reading files"
) -> inspect.Parameter:
    """Return the parameter of an option whose default is None."""
    described = typer.Option(metavar=metavar, help=help, rich_help_panel=panel)
    annotation = Annotated[kind, described]  # type: ignore[valid-type]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


_COLUMNS = [
    option(f"{role}_column", str | None, "NAME", f"The column with {holds}.")
    for role, holds in ROLES.items()
]
_OTHERS = [
    option(
        "annotator_columns",
        str | None,
        "A,B,...",
        "For labels with a column for each annotator: those columns. * stands for any text.",
    ),
    option("no_answer", list[str] | None, "LABEL", "A label that means no answer. Repeatable."),
    option("encoding", str | None, "NAME", "Of text files, if not UTF-8: cp1252, utf-16, ..."),
    option("decimal", str | None, "MARK", "The decimal mark of text files, if not a point."),
    option("sheet", str | None, "NAME", "The sheet of a workbook that has several."),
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


def add_options(
    command: Command, replaced: str, options: Sequence[inspect.Parameter]
) -> Callable[[Command], Command]:
    """Make a wrapper show the command's parameters, with `options` in place of one of them."""

    def decorate(wrapper: Command) -> Command:
        own = [p for p in inspect.signature(command).parameters.values() if p.name != replaced]
        parameters = sorted([*own, *options], key=lambda parameter: parameter.kind)
        functools.update_wrapper(wrapper, command)
        wrapper.__dict__["__signature__"] = inspect.Signature(parameters)
        wrapper.__annotations__ = {p.name: p.annotation for p in parameters}
        return wrapper

    return decorate


def with_reading(command: Command) -> Command:
    """Offer the reading options, and hand them to the command's argument `reading`."""

    @add_options(command, "reading", [*_COLUMNS, *_OTHERS])
    def run(**options: Any) -> None:
        names = {role: options.pop(f"{role}_column") for role in ROLES}
        others = {p.name: value for p in _OTHERS if (value := options.pop(p.name))}
        if listed := others.get("annotator_columns"):
            others["annotator_columns"] = [name.strip() for name in listed.split(",")]
        reading = ReadOptions({r: name for r, name in names.items() if name is not None}, **others)
        with _showing_roles():
            command(**options, reading=reading)

    return run
