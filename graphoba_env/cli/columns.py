"""The options `--vertex-column` and the like, for every command that reads a user's tables."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

_HOLDS = {
    "source": "one end of each edge",
    "target": "the other end",
    "vertex": "the labelled vertices",
    "label": "the labels",
    "worker": "the workers",
}


def _option(role: str) -> inspect.Parameter:
    option = typer.Option(
        metavar="NAME", help=f"The column with {_HOLDS[role]}.", rich_help_panel="Columns"
    )
    return inspect.Parameter(
        f"{role}_column",
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[str | None, option],
    )


def with_columns(command: Callable[..., None]) -> Callable[..., None]:
    """Offer an option for each role, and hand those given to the command's argument `columns`."""

    @functools.wraps(command)
    def run(**options: Any) -> None:
        names = {role: options.pop(f"{role}_column") for role in _HOLDS}
        command(**options, columns={role: name for role, name in names.items() if name is not None})

    own = [p for p in inspect.signature(command).parameters.values() if p.name != "columns"]
    parameters = [*own, *map(_option, _HOLDS)]
    run.__dict__["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
