"""The arguments and options that name what a user has, for `infer` and `suggest`."""

import inspect
from pathlib import Path
from typing import Annotated, Any

import typer

from .columns import Command, add_options, option

_PANEL = "What you have"
_LABELS = "Rows of vertex,label or of task,worker,label."
_FILES = {
    "labels": f"{_LABELS} Use this where there is no GRAPH.",
    "texts": "A table with a column of texts, or one text a line.",
    "features": "A row for each item: its id, then numbers.",
    "gold": "Classes that are known to be right.",
    "predictions": "A model's classes or probabilities for many items.",
    "exclude": "Items that cannot be sent out.",
    "pending": "Items that are still out, such as the last round.",
}


def _argument(name: str, metavar: str, help: str) -> inspect.Parameter:
    annotation = Annotated[Path | None, typer.Argument(metavar=metavar, help=help)]
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    return inspect.Parameter(name, kind, default=None, annotation=annotation)


_OPTIONS = [
    _argument("graph", "[GRAPH]", "An edge list or a graph file, if you have one."),
    _argument("labels_after_graph", "[LABELS]", _LABELS),
    # Lists, since the last of a repeated option would otherwise silently win.
    *(option(name, list[Path] | None, "FILE", help, _PANEL) for name, help in _FILES.items()),
    option("text_model", str | None, "NAME", "A sentence-embedding model for --texts.", _PANEL),
    option("target", str | None, "CLASS", "A rare class to aim picks and predictions at.", _PANEL),
    option("classes", str | None, "A,B,...", "Every class, if the labels may lack some.", _PANEL),
]


def with_inputs(command: Command) -> Command:
    """Offer the inputs, and hand them to the command as `inputs`, a dict of keyword arguments."""

    @add_options(command, "inputs", _OPTIONS)
    def run(**options: Any) -> None:
        files = {name: options.pop(name) or [] for name in _FILES}
        files["labels"] += filter(None, [options.pop("labels_after_graph")])
        inputs = {name: options.pop(name) for name in ("graph", "text_model", "target", "classes")}
        for name, paths in files.items():
            if len(paths) > 1:
                raise ValueError(f"--{name} takes one file; join {paths[0]} and {paths[1]}")
            inputs[name] = paths[0] if paths else None
        if inputs["classes"] is not None:
            inputs["classes"] = [name.strip() for name in inputs["classes"].split(",")]
        command(**options, inputs=inputs)

    return run


def paths_in(inputs: dict[str, Any]) -> list[Path]:
    """Return the files that a command reads."""
    return [value for value in inputs.values() if isinstance(value, Path)]
