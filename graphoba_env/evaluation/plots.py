"""Curves with interval bands, at the width of a paper's page. No screen or pyplot is needed."""

import math
from collections.abc import Mapping, Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from ..io.files import FilePath, new_file
from .comparison import Comparison

# Okabe and Ito's palette suits colour-blind readers; the dashes survive printing in grey.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ("-", "--", "-.", ":")


def style_of(index: int) -> tuple[str, str]:
    """Return a colour and a dash pattern. The first 28 pairs all differ."""
    return _COLOURS[index % len(_COLOURS)], _DASHES[index % len(_DASHES)]


def draw_band(
    axes: Axes, x: Sequence[float] | np.ndarray, band: np.ndarray, style: tuple[str, str]
) -> Line2D:
    """Draw a line inside its interval, from the rows (mean, low, high)."""
    (mean, low, high), (colour, dashes) = band, style
    axes.fill_between(x, low, high, color=colour, alpha=0.15, linewidth=0)
    return axes.plot(x, mean, dashes, color=colour, linewidth=1.4)[0]


def label_axes(axes: Axes, x_label: str, y_label: str) -> None:
    """Name the axes, and give them the look that all figures share."""
    axes.set_xlabel(x_label, fontsize=9)
    axes.set_ylabel(y_label, fontsize=9)
    axes.tick_params(labelsize=8)
    axes.grid(alpha=0.25, linewidth=0.5)
    axes.spines[["top", "right"]].set_visible(False)


def add_legend(figure: Figure, lines: Mapping[str, Line2D]) -> None:
    """Put a legend below the panels."""
    room, widths = int(15 * figure.get_figwidth()), [len(name) + 8 for name in lines]
    rows = 1 if sum(widths) <= room else math.ceil(len(lines) / max(1, room // max(widths)))
    legend = figure.legend(
        list(lines.values()),
        [" "] * len(lines),
        loc="outside lower center",
        ncols=math.ceil(len(lines) / rows),
        frameon=False,
        fontsize=9,
    )
    for text, name in zip(legend.get_texts(), lines, strict=True):
        text.set(text=name, parse_math=False)  # a name with $ or a leading _ is just a name


def draw_curves(results: Comparison, metrics: Sequence[str]) -> Figure:
    """Draw a panel for each metric, and for returns one for each env that measured them."""
    panels: dict[tuple[str, str], list[str]] = {}
    for metric in metrics:
        for agent in results.agents:
            own = results.own_env_options.get(agent, {}) if metric == "return" else {}
            options = ", ".join(f"{key}={value}" for key, value in sorted(own.items()))
            panels.setdefault((metric, options), []).append(agent)
    figure = Figure(figsize=(min(3.5, 10.5 / len(panels)) * len(panels), 3.1), layout="constrained")
    row = figure.subplots(1, len(panels), squeeze=False)[0]
    lines = {}
    for axes, ((metric, options), agents) in zip(row, panels.items(), strict=True):
        for agent in agents:
            band, style = results.band(agent, metric), style_of(results.agents.index(agent))
            lines[agent] = draw_band(axes, results.steps, band, style)
        label_axes(axes, results.unit.capitalize(), metric.replace("_", " ").capitalize())
        axes.set_title(options, fontsize=8, parse_math=False)
        axes.set_xlim(0, results.budget)
        whole = results.unit == "labels"
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=whole, steps=[1, 2, 5, 10]))
    add_legend(figure, {results.label(agent): lines[agent] for agent in results.agents})
    title = f"{results.title}: mean and 95% interval over {len(results.seeds):,} seeds"
    figure.suptitle(title, fontsize=9, wrap=True)
    return figure


def save_figure(figure: Figure, path: FilePath, overwrite: bool) -> None:
    """Write a figure in the format of the path's suffix."""
    # Many publishers refuse the Type 3 fonts that Matplotlib embeds by default.
    with new_file(path, overwrite) as temporary, matplotlib.rc_context({"pdf.fonttype": 42}):
        figure.savefig(temporary, dpi=300, format=temporary.suffix[1:] or "png")
