"""Shows the graph coloured by belief, with the labelled vertices and the last action."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..inference import Beliefs
from .layout import layout

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The Okabe–Ito palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#F0E442", "#000000")
MAX_EDGES_DRAWN = 50_000
MAX_NAMED_VERTICES = 60
MAX_TEXT_VERTICES = 4000


def draw_beliefs(
    figure: Figure,
    beliefs: Beliefs,
    highlighted: Any = (),
    title: str = "",
    class_names: Sequence[str] | None = None,
    highlight_name: str = "last action",
    positions: np.ndarray | None = None,
) -> None:
    """Hue is the predicted class and depth the confidence; labelled vertices have a rim."""
    from matplotlib.collections import LineCollection
    from matplotlib.colors import to_rgba_array
    from matplotlib.lines import Line2D

    graph, k = beliefs.graph, beliefs.graph.n_classes
    positions = layout(graph) if positions is None else positions
    palette = to_rgba_array([COLOURS[c % len(COLOURS)] for c in range(k)])[:, :3]
    # Any lean at all shows, since the sign of a tiny one decides the prediction.
    sureness = (beliefs.marginals.max(axis=1) - 1 / k) / (1 - 1 / k)
    depth = (0.35 + 0.65 * np.sqrt(sureness.clip(0)))[:, None]
    colours = 1 - depth * (1 - palette[beliefs.predictions()])
    colours[np.ptp(beliefs.log_odds, axis=1) == 0] = 0.8

    figure.clear()
    axes: Any = figure.add_axes((0.01, 0.09, 0.98, 0.85))
    edges = graph.edges[:: 1 + graph.n_edges // MAX_EDGES_DRAWN]
    width = min(0.6, 15 / np.sqrt(len(edges) + 1))
    axes.add_collection(LineCollection(list(positions[edges]), colors="0.75", linewidths=width))
    size, labelled = min(120.0, 12_000 / graph.n_vertices + 1), beliefs.n_labels > 0
    axes.scatter(*positions[~labelled].T, size, colours[~labelled], linewidths=0, zorder=2)
    rim = {"edgecolors": "black", "linewidths": min(1.2, 0.2 + size / 40), "zorder": 3}
    axes.scatter(*positions[labelled].T, 1.3 * size, colours[labelled], **rim)
    rings = positions[np.asarray(highlighted, dtype=int)]
    axes.scatter(*rings.T, 3 * size + 90, "none", edgecolors="#7B1FA2", linewidths=2, zorder=4)
    if graph.n_vertices <= MAX_NAMED_VERTICES:
        _write_names(axes, graph.names, positions)
    axes.set_title(title, fontsize=11, parse_math=False)
    axes.set_axis_off()

    names = [f"class {c}" for c in range(k)] if class_names is None else list(class_names)
    keys = [(name, palette[c], "none") for c, name in enumerate(names[: len(COLOURS)])]
    keys += [("labelled", "none", "black"), (highlight_name, "none", "#7B1FA2")]
    dots = [Line2D([], [], ls="", marker="o", ms=8, mfc=face, mec=edge) for _, face, edge in keys]
    legend = figure.legend(
        dots, [name for name, *_ in keys], loc="lower center", ncols=5, frameon=False, fontsize=9
    )
    for text in legend.get_texts():
        text.set_parse_math(False)


def _write_names(axes: Any, names: Sequence[object], positions: np.ndarray) -> None:
    """Long ids, such as addresses, differ at the end. A name that the font lacks is left out."""
    from matplotlib.font_manager import FontProperties, findfont, get_font

    letters = set(map(chr, get_font(findfont(FontProperties())).get_charmap()))
    below = {"xytext": (0, -12), "textcoords": "offset points", "ha": "center", "va": "top"}
    for name, position in zip(map(str, names), positions, strict=True):
        text = name if len(name) <= 16 else f"…{name[-15:]}"
        if letters.issuperset(text):
            axes.annotate(text, position, fontsize=7, parse_math=False, **below)


class Viewer:
    def __init__(self, mode: str, fps: float) -> None:
        self.mode, self.fps = mode, fps
        self._figure: Any = None
        self._graph: Any = None

    def render(self, beliefs: Beliefs, last_action: int | None) -> np.ndarray | str | None:
        last = beliefs.items_of(np.array([] if last_action is None else [last_action], dtype=int))
        title = f"Step {beliefs.step} of {beliefs.budget}"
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
    """A character a vertex, 50 to a line."""
    shown = min(beliefs.graph.n_vertices, MAX_TEXT_VERTICES)
    marks = np.where(beliefs.n_labels > 0, "●", "·")
    marks[last] = "◎"
    tied = np.ptp(beliefs.log_odds, axis=1) == 0
    codes = np.where(tied, 90, np.array([34, 31, 32, 35, 33, 36])[beliefs.predictions() % 6])
    cells = [f"\x1b[{codes[v]}m{marks[v]}" for v in range(shown)]
    lines = [f"{v:>5} {''.join(cells[v : v + 50])}\x1b[0m" for v in range(0, shown, 50)]
    if shown < beliefs.graph.n_vertices:
        lines.append(f"and {beliefs.graph.n_vertices - shown} more vertices")
    if len(last):
        title += f", last action: vertex {last[0]}"
    return "\n".join([title, *lines, "colour: predicted class   ● labelled   ◎ last action"])
