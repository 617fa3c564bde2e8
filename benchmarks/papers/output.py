"""Each experiment is one long table, from which its plot is drawn."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

import graphoba_env as oba
from graphoba_env.evaluation.intervals import mean_and_bounds

OUT = Path("results/papers")
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#555555", "#E69F00", "#56B4E9")
DASHES = ("-", "--", "-.", ":", (0, (6, 2)), "-", "--")


def band_rows(
    panel: str,
    line: str,
    names: tuple[str, str],
    x: ArrayLike,
    samples: np.ndarray,
    baseline: np.ndarray | None = None,
) -> pd.DataFrame:
    """A row for each x: the mean of `samples` (seeds, x), with its 95% interval."""
    columns = {"panel": panel, "line": line, "x_name": names[0], "y_name": names[1], "x": x}
    columns["seeds"] = len(samples)
    columns |= zip(("mean", "low", "high"), mean_and_bounds(samples), strict=True)
    if baseline is not None:
        paired = ("difference", "difference_low", "difference_high")
        columns |= zip(paired, mean_and_bounds(samples - baseline), strict=True)
    return pd.DataFrame(columns)


def write(table: pd.DataFrame, name: str, share_y: bool = False) -> Path:
    """Write the table and its plot into `OUT`, and return the plot's path."""
    stem = OUT / name
    with oba.new_file(stem.with_suffix(".csv"), overwrite=True) as path:
        table.to_csv(path, index=False, float_format="%.5g")
    panels, order = table.groupby("panel", sort=False), table["line"].unique().tolist()
    n_rows = 1 + (len(panels) > 3)
    figure = Figure(figsize=(9, 0.7 + 2.7 * n_rows), layout="constrained")
    handles, legend_each = {}, len(order) > len(COLOURS)
    all_axes = np.ravel(figure.subplots(n_rows, -(-len(panels) // n_rows), sharey=share_y))
    for axes in all_axes[len(panels) :]:
        axes.remove()
    for axes, (title, panel) in zip(all_axes, panels, strict=False):
        for line, rows in panel.groupby("line", sort=False):
            colour, dashes = (s[order.index(line) % len(s)] for s in (COLOURS, DASHES))
            band = rows[["low", "high"]].clip(
                0, 1 if panel["y_name"].iloc[0] == "Accuracy" else None
            )
            axes.fill_between(rows["x"], band["low"], band["high"], color=colour, alpha=0.15, lw=0)
            (handles[line],) = axes.plot(rows["x"], rows["mean"], color=colour, ls=dashes)
        axes.set(title=title, xlabel=panel["x_name"].iloc[0], ylabel=panel["y_name"].iloc[0])
        if panel["x_name"].iloc[0] == "Labels":
            axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
        if legend_each:
            axes.legend(
                *zip(*((h, line) for line, h in handles.items() if h.axes is axes), strict=True),
                frameon=False,
                fontsize=8,
            )
        axes.grid(alpha=0.25, linewidth=0.5)
        axes.spines[["top", "right"]].set_visible(False)
    counts = table["seeds"].unique()
    seeds = " or ".join(str(count) for count in counts if count > 1)
    note = f"Mean and 95% interval over {seeds} seeds" if seeds else "One seed"
    if seeds and 1 in counts:
        note += "; a line without a band is one seed"
    if legend_each:
        figure.supxlabel(note, fontsize=10)
    else:
        place = {"loc": "outside lower center", "ncols": len(order), "columnspacing": 1}
        figure.legend(handles.values(), order, frameon=False, title=note, **place)
    with oba.new_file(stem.with_suffix(".png"), overwrite=True) as path:
        figure.savefig(path, dpi=100)
    return stem.with_suffix(".png")
