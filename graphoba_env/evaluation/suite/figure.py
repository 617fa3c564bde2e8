"""A track's scores and performance profiles, at the width of a paper's page."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..plots import add_legend, draw_band, label_axes, style_of
from .standings import Standing, Standings
from .tracks import UNIFORM

MAX_PROFILES = 6
MAX_NAME_LENGTH = 28
_GREY = "0.55"


def draw_standings(standings: Standings, profiled: Sequence[str] | None) -> Figure:
    """Draw every agent's score, and the profiles of those named or else of the best."""
    rows = [row for row in standings.rows if row.episode_scores]
    if profiled is None:
        profiled = [row.agent for row in rows if row.agent != UNIFORM][:MAX_PROFILES]
    legal = [row for row in rows if row.agent in profiled and row.legal]
    styles = {row: style_of(index) for index, row in enumerate(legal)}
    others = [row for row in rows if row.agent in profiled and not row.legal]
    styles |= {row: ("black", style_of(index + 1)[1]) for index, row in enumerate(others)}

    figure = Figure(figsize=(7, max(2.9, 1.3 + 0.17 * len(rows))), layout="constrained")
    left, right = figure.subplots(1, 2)
    _draw_scores(left, rows, {row: colour for row, (colour, _) in styles.items()})
    scores = np.concatenate([[0], *(t.ravel() for row in styles for t in row.episode_scores)])
    least, most = np.quantile(scores, [0.02, 1])
    thresholds = np.linspace(np.clip(least, -1, -0.05), min(1, most + 0.05), 201)
    lines = {
        _name(row): draw_band(right, thresholds, row.profile(thresholds), styles[row])
        for row in rows
        if row in styles
    }
    right.axvline(0, color=_GREY, linewidth=0.7, zorder=1)
    right.set(xlim=thresholds[[0, -1]], ylim=(-0.01, 1.01))
    label_axes(right, "Share of uniform's errors removed, $\\tau$", "Episodes with score > $\\tau$")
    if lines:
        add_legend(figure, lines)
    note = "; † not a legal entry" * any(not row.legal for row in rows)
    figure.suptitle(f"{standings.title}; 95% intervals{note}", fontsize=9)
    return figure


def _draw_scores(axes: Axes, rows: Sequence[Standing], colours: dict[Standing, str]) -> None:
    axes.axvline(0, color=_GREY, linewidth=0.7, zorder=1)
    for place, row in enumerate(rows):
        (score, low, high), colour = row.score, colours.get(row, _GREY)
        axes.plot([low, high], [place, place], color=colour, linewidth=2, solid_capstyle="butt")
        face = colour if row.legal else "white"
        axes.plot(score, place, "o", color=colour, markerfacecolor=face, markersize=5)
    axes.set_yticks(range(len(rows)), [_name(row) for row in rows], parse_math=False)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    label_axes(axes, "Score (interquartile mean)", "")
    axes.tick_params(axis="y", length=0)


def _name(row: Standing) -> str:
    """Shorten a long name in the middle: names that start alike differ at the end."""
    half, name = MAX_NAME_LENGTH // 2, row.agent
    name = name if len(name) <= MAX_NAME_LENGTH else f"{name[: half - 1]}…{name[-half:]}"
    return name + " †" * (not row.legal)
