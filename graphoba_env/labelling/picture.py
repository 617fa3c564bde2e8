"""A picture of what the labels say, and of where the next ones go."""

import os
from pathlib import Path

from numpy.typing import ArrayLike

from ..envs.viewer import draw_beliefs
from ..inference import Beliefs
from ..io.files import new_file, refuse_existing
from ..io.readers import Inputs

_FORMATS = (".png", ".svg", ".pdf")


def check_picture(path: str | os.PathLike[str] | None) -> None:
    """Refuse a name that cannot be written before any work is done."""
    if path is not None:
        if Path(path).suffix.lower() not in _FORMATS:
            raise ValueError(f"a picture's name ends in {', '.join(_FORMATS)}: {Path(path).name}")
        refuse_existing(path)


def draw(
    path: str | os.PathLike[str], inputs: Inputs, beliefs: Beliefs, suggested: ArrayLike = ()
) -> None:
    """Draw the graph coloured by class, with a ring around each suggested vertex."""
    from matplotlib.figure import Figure

    graph, answers = inputs.graph, inputs.answers
    names = [str(name)[:24] for name in answers.classes]
    names += ["another class"] if len(names) == 1 else []
    title = f"Vertices: {graph.n_vertices:,}   Labels: {len(answers.items):,}"
    figure = Figure(figsize=(8, 8), dpi=150)
    draw_beliefs(figure, beliefs, suggested, title, names, highlight_name="suggested")
    with new_file(path) as temporary:
        figure.savefig(temporary, bbox_inches="tight")
