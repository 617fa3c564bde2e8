"""Shows the graph coloured by belief, with the labelled vertices and the last action."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ..graph import Graph
from ..inference import Beliefs
from .layout import layout

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# The Okabe–Ito palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#F0E442", "#000000")
# Later classes take the colours again, each time in another shape: 13 × 8 covers the limit.
MARKERS = "os^DvP*X<>phd"
MAX_EDGES_DRAWN = 50_000
MAX_NAMED_VERTICES = 60
MAX_TEXT_VERTICES = 4000


def draw_beliefs(
    figure: Figure,
    beliefs: Beliefs,
    highlighted: ArrayLike = (),
    title: str = "",
    class_names: Sequence[str] | None = None,
    highlight_name: str | None = "last action",
    positions: np.ndarray | None = None,
) -> None:
    """Draw each vertex in its predicted class's colour and shape, deeper with confidence.

    Labelled vertices have a rim, and highlighted ones a ring.
    """
    from matplotlib.collections import LineCollection
    from matplotlib.colors import to_rgba_array

    graph, k = beliefs.graph, beliefs.graph.n_classes
    positions = layout(graph) if positions is None else positions
    palette = to_rgba_array([COLOURS[c % len(COLOURS)] for c in range(k)])[:, :3]
    # Any lean at all shows, since the sign of a tiny one decides the prediction.
    sureness = (beliefs.marginals.max(axis=1) - 1 / k) / (1 - 1 / k)
    depth = (0.35 + 0.65 * np.sqrt(sureness.clip(0)))[:, None]
    predictions, tied = beliefs.predictions(), np.ptp(beliefs.log_odds, axis=1) == 0
    colours = np.where(tied[:, None], 0.8, 1 - depth * (1 - palette[predictions]))
    shapes = np.where(tied, 0, predictions // len(COLOURS))

    figure.clear()
    names = [f"class {c}" for c in range(k)] if class_names is None else list(class_names)
    bottom = _add_legend(figure, names, highlight_name)
    axes: Any = figure.add_axes((0.01, bottom, 0.98, 0.94 - bottom))
    edges = graph.edges[:: 1 + graph.n_edges // MAX_EDGES_DRAWN]
    width = min(0.6, 15 / np.sqrt(len(edges) + 1))
    axes.add_collection(LineCollection(list(positions[edges]), colors="0.75", linewidths=width))
    size, labelled = min(120.0, 12_000 / graph.n_vertices + 1), beliefs.n_labels > 0
    rim = {"edgecolors": "black", "linewidths": min(1.2, 0.2 + size / 40), "zorder": 3}
    for shape in np.unique(shapes):
        bare, rimmed = (shapes == shape) & ~labelled, (shapes == shape) & labelled
        marker = MARKERS[shape]
        axes.scatter(*positions[bare].T, size, colours[bare], marker=marker, linewidths=0, zorder=2)
        axes.scatter(*positions[rimmed].T, 1.3 * size, colours[rimmed], marker=marker, **rim)
    rings = positions[np.asarray(highlighted, dtype=int)]
    axes.scatter(*rings.T, 3 * size + 90, "none", edgecolors="#7B1FA2", linewidths=2, zorder=4)
    if graph.n_vertices <= MAX_NAMED_VERTICES:
        _write_names(axes, graph.names, positions)
    axes.set_title(title, fontsize=11, parse_math=False)
    axes.set_axis_off()


def _add_legend(figure: Figure, names: Sequence[str], highlight_name: str | None) -> float:
    """Add a key to every class, and return the share of the figure's height that it takes."""
    from matplotlib.lines import Line2D

    def dot(marker: str, face: str, edge: str) -> Line2D:
        return Line2D([], [], ls="", marker=marker, ms=0.9 * points, mfc=face, mec=edge)

    points = 9 if len(names) <= 24 else 6
    labels = [*(_shortened(str(name), 28) for name in names), "labelled"]
    places = [divmod(c, len(COLOURS)) for c in range(len(names))]
    dots = [dot(MARKERS[shape], COLOURS[colour], "none") for shape, colour in places]
    dots.append(dot("o", "none", "black"))
    if highlight_name:
        labels.append(highlight_name)
        dots.append(dot("o", "none", "#7B1FA2"))
    width, height = 72 * figure.get_size_inches() / points  # in lines of text
    columns = max(1, int(width / (0.56 * max(map(len, labels)) + 2.5)))
    tight = {"handlelength": 1, "handletextpad": 0.5, "columnspacing": 1}
    legend = figure.legend(
        dots,
        [" "] * len(dots),
        loc="lower center",
        ncols=columns,
        frameon=False,
        fontsize=points,
        **tight,
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=label, parse_math=False)
    return min(0.75, (1.55 * -(-len(labels) // columns) + 2) / height)


def _shortened(name: str, length: int) -> str:
    """Keep the end of a long name: ids such as addresses differ there."""
    return name if len(name) <= length else f"…{name[1 - length :]}"


def _write_names(axes: Axes, names: Sequence[object], positions: np.ndarray) -> None:
    """Write each vertex's name below it, unless the font lacks one of its letters."""
    from matplotlib.font_manager import FontProperties, findfont, get_font

    letters = set(map(chr, get_font(findfont(FontProperties())).get_charmap()))
    below: dict[str, Any] = {"xytext": (0, -12), "textcoords": "offset points", "va": "top"}
    for name, position in zip(map(str, names), positions, strict=True):
        text = _shortened(name, 16)
        if letters.issuperset(text):
            axes.annotate(text, position, fontsize=7, ha="center", parse_math=False, **below)


class Viewer:
    """Renders an env in one of Gymnasium's modes, and keeps its figure between frames."""

    def __init__(self, mode: str, fps: float) -> None:
        self.mode, self.fps = mode, fps
        self._figure: Any = None
        self._graph: Graph | None = None

    def render(self, beliefs: Beliefs, last_action: int | None) -> np.ndarray | str | None:
        """Return a frame or its text, or in the mode "human" show it."""
        last = beliefs.items_of(np.array([] if last_action is None else [last_action], dtype=int))
        title = f"Step {beliefs.step} of {beliefs.budget}"
        if beliefs.prices is not None:
            title = f"Step {beliefs.step}, {beliefs.money_left:g} of {beliefs.budget:g} left"
        if self.mode == "ansi":
            return _as_text(beliefs, last, title)
        if self._figure is None:
            self._figure = self._new_figure()
        if self._graph is not beliefs.graph:
            self._graph, self._positions = beliefs.graph, layout(beliefs.graph)
        draw_beliefs(self._figure, beliefs, last, title, positions=self._positions)
        canvas = self._figure.canvas
        canvas.draw()
        if self.mode == "human":
            canvas.start_event_loop(1 / self.fps)
            return None
        return np.asarray(canvas.buffer_rgba())[..., :3].copy()

    def close(self) -> None:
        """Close the window, if there is one."""
        if self.mode == "human" and self._figure is not None:
            from matplotlib import pyplot

            pyplot.close(self._figure)

    def _new_figure(self) -> Figure:
        if self.mode == "human":
            from matplotlib import pyplot

            figure = pyplot.figure(figsize=(6.4, 6.4))
            pyplot.show(block=False)
            return figure
        from matplotlib.backends.backend_agg import FigureCanvasAgg
        from matplotlib.figure import Figure

        return FigureCanvasAgg(Figure(figsize=(6.4, 6.4), dpi=100)).figure


def _as_text(beliefs: Beliefs, last: np.ndarray, title: str) -> str:
    """Write a character for each vertex, 50 to a line."""
    shown = min(beliefs.graph.n_vertices, MAX_TEXT_VERTICES)
    marks = np.where(beliefs.n_labels > 0, "●", "·")
    marks[last] = "◎"
    tied = np.ptp(beliefs.log_odds, axis=1) == 0
    # The terminal's six colours, and then 107 of its colour cube, spread so that neighbours differ.
    palette = ["34", "31", "32", "35", "33", "36"]
    palette += [f"38;5;{17 + 2 * (47 * c % 107)}" for c in range(107)]
    codes = np.where(tied, "90", np.array(palette)[beliefs.predictions()])
    cells = [f"\x1b[{codes[v]}m{marks[v]}" for v in range(shown)]
    lines = [f"{v:>5} {''.join(cells[v : v + 50])}\x1b[0m" for v in range(0, shown, 50)]
    if shown < beliefs.graph.n_vertices:
        lines.append(f"and {beliefs.graph.n_vertices - shown} more vertices")
    if len(last):
        title += f", last action: vertex {last[0]}"
    return "\n".join([title, *lines, "colour: predicted class   ● labelled   ◎ last action"])
