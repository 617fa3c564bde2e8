"""Curves with interval bands, at the width of a paper's page. No screen or pyplot is needed."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

import matplotlib
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from ..io.files import new_file

if TYPE_CHECKING:
    from .results import Results

# Okabe and Ito's palette suits colour-blind readers; the dashes survive printing in grey.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ("-", "--", "-.", ":")


def draw_curves(results: Results, metrics: Sequence[str]) -> Figure:
    figure = Figure(figsize=(3.5 * len(metrics), 3.1), layout="constrained")
    lines: dict[str, Line2D] = {}
    for axes, metric in zip(
        figure.subplots(1, len(metrics), squeeze=False)[0], metrics, strict=True
    ):
        for index, agent in enumerate(results.agents):
            mean, low, high = results.band(agent, metric)
            colour, dashes = _COLOURS[index % len(_COLOURS)], _DASHES[index % len(_DASHES)]
            axes.fill_between(results.steps, low, high, color=colour, alpha=0.18, linewidth=0)
            (lines[agent],) = axes.plot(results.steps, mean, dashes, color=colour, linewidth=1.4)
        axes.set_xlabel("Labels", fontsize=9)
        axes.set_ylabel(metric.replace("_", " ").capitalize(), fontsize=9)
        axes.set_xlim(0, results.budget)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
        axes.tick_params(labelsize=8)
        axes.grid(alpha=0.25, linewidth=0.5)
        axes.spines[["top", "right"]].set_visible(False)
    columns = max(1, 45 * len(metrics) // (max(map(len, lines)) + 8))
    legend = figure.legend(
        list(lines.values()),
        [" "] * len(lines),
        loc="outside lower center",
        ncols=min(len(lines), columns),
        frameon=False,
        fontsize=9,
    )
    for text, agent in zip(legend.get_texts(), lines, strict=True):
        text.set(text=agent, parse_math=False)  # a name with $ or a leading _ is just a name
    title = f"{results.title}: mean and 95% interval over {len(results.seeds):,} seeds"
    figure.suptitle(title, fontsize=9, wrap=True)
    return figure


def save_figure(figure: Figure, path: str | os.PathLike[str], overwrite: bool) -> None:
    # Many publishers refuse the Type 3 fonts that Matplotlib embeds by default.
    with new_file(path, overwrite) as temporary, matplotlib.rc_context({"pdf.fonttype": 42}):
        figure.savefig(temporary, dpi=300, format=temporary.suffix[1:] or "png")
