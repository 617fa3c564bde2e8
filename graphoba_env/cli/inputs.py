"""The arguments and options that name what a user has, for `infer` and `suggest`."""

import inspect
from pathlib import Path
from typing import Annotated, Any

import typer

from .columns import Command, add_options, option

_PANEL = "What you have"
_LABELS = "Rows of vertex,label or of task,worker,label."
_FILES = {
    "labels": f"{_LABELS} Needs no GRAPH. Repeatable.",
    "texts": "A table with a column of texts, or one text a line.",
    "features": "A row for each item: its id, then numbers.",
    "gold": "Classes that are known to be right.",
    "predictions": "A model's classes or probabilities for many items.",
    "exclude": "Items that cannot be sent out. Repeatable.",
    "pending": "Items that are still out, such as the last round. Repeatable.",
}
_REPEATABLE = "labels", "exclude", "pending"


def _argument(name: str, kind: object, metavar: str, help: str) -> inspect.Parameter:
    annotation = Annotated[kind, typer.Argument(metavar=metavar, help=help)]  # type: ignore[valid-type]
    return inspect.Parameter(
        name, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=None, annotation=annotation
    )


_OPTIONS = [
    _argument("graph", Path | None, "GRAPH", "An edge list or a graph file, if you have one."),
    _argument("labels_after_graph", list[Path] | None, "LABELS", _LABELS),
    # Lists, since the last of a repeated option would otherwise silently win.
    *(option(name, list[Path] | None, "FILE", help, _PANEL) for name, help in _FILES.items()),
    option("text_model", str | None, "NAME", "A sentence-embedding model for --texts.", _PANEL),
    option("aim", str | None, "CLASS", "A rare class to aim picks and predictions at.", _PANEL),
    option("classes", str | None, "A,B,...", "Every class, if the labels may lack some.", _PANEL),
]


def with_inputs(command: Command) -> Command:
    """Offer the inputs, and hand them to the command as `inputs`, a dict of keyword arguments."""

    @add_options(command, "inputs", _OPTIONS)
    def run(**options: Any) -> None:
        files = {name: options.pop(name) or [] for name in _FILES}
        files["labels"] += options.pop("labels_after_graph") or []
        inputs = {name: options.pop(name) for name in ("graph", "text_model", "aim", "classes")}
        for name, paths in files.items():
            if len(paths) > 1 and name not in _REPEATABLE:
                raise ValueError(f"--{name} takes one file; join {paths[0]} and {paths[1]}")
            inputs[name] = (paths if name in _REPEATABLE else paths[0]) if paths else None
        if inputs["classes"] is not None:
            inputs["classes"] = [name.strip() for name in inputs["classes"].split(",")]
        command(**options, inputs=inputs)

    return run


def paths_in(inputs: dict[str, Any]) -> list[Path]:
    """Return the files that a command reads."""
    lists = [value if isinstance(value, list) else [value] for value in inputs.values()]
    return [path for paths in lists for path in paths if isinstance(path, Path)]
