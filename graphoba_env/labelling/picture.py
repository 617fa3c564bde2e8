"""A picture of what the labels say, and of where the next ones go."""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ..envs.viewer import draw_beliefs
from ..io.files import new_file, refuse_existing
from .fitting import FilePath, Fitted
from .item_map import positions

_FORMATS = (".png", ".svg", ".pdf")


def check_picture(path: FilePath | None) -> None:
    """Refuse a name that cannot be written before any work is done."""
    if path is not None:
        if Path(path).suffix.lower() not in _FORMATS:
            raise ValueError(f"a picture's name ends in {', '.join(_FORMATS)}: {Path(path).name}")
        refuse_existing(path)


def draw(path: FilePath, fitted: Fitted, suggested: ArrayLike = ()) -> None:
    """Draw the graph coloured by class, with a ring around each suggested vertex."""
    from matplotlib.figure import Figure

    graph, answers = fitted.inputs.graph, fitted.inputs.answers
    names = [str(name)[:24] for name in fitted.inputs.classes]
    names += ["another class"] if len(names) == 1 else []
    title = f"Vertices: {graph.n_vertices:,}   Labels: {len(answers.items):,}"
    figure = Figure(figsize=(8, 8), dpi=150)
    places = None if graph.n_edges else positions(fitted, np.arange(graph.n_vertices))
    key = "suggested" if np.size(suggested) else None
    draw_beliefs(figure, fitted.beliefs, suggested, title, names, key, places)
    with new_file(path) as temporary:
        figure.savefig(temporary, bbox_inches="tight")
