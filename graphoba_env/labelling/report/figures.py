"""The report's two figures: the forecast as SVG, and the data of the map."""

import io
import json

import numpy as np
import pandas as pd

from ...envs.viewer import COLOURS
from ..fitting import Fitted
from ..item_map import is_network, positions
from .markup import Html, shortened

MAX_MAPPED = 30_000
MAP_SIDE = 4000


def forecast_chart(ahead: pd.DataFrame) -> Html:
    """Return accuracy against further labels, with its band."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter, StrMethodFormatter

    figure, text = Figure(figsize=(7.5, 3), layout="constrained"), io.StringIO()
    axes = figure.subplots()
    axes.fill_between(ahead.more_labels, ahead.low, ahead.high, color=COLOURS[0], alpha=0.18, lw=0)
    axes.plot(ahead.more_labels, ahead.accuracy, color=COLOURS[0], lw=2)
    axes.set(xlabel="Further labels", ylabel="Accuracy", xmargin=0)
    axes.set_ylim(top=min(axes.get_ylim()[1], 1))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.3)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "graphoba"}):
        figure.savefig(
            text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
        )
    return Html("<svg" + text.getvalue().partition("<svg")[2])


def class_colours(n_classes: int) -> list[str]:
    """Return the viewer's colours, and after them hues that are a golden angle apart."""
    later = (f"hsl({137.5 * k % 360:.0f} 65% {30 + 12 * (k % 3)}%)" for k in range(n_classes))
    return [*COLOURS, *later][:n_classes]


def map_data(fitted: Fitted, predictions: np.ndarray) -> tuple[Html, int]:
    """Return JSON that is safe inside a script element, and the number of items in it."""
    inputs, n = fitted.inputs, len(predictions)
    items = np.sort(np.random.default_rng(0).permutation(n)[:MAX_MAPPED])
    places = positions(fitted, items)
    places = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9)
    x, y = np.rint(MAP_SIDE * places).astype(int).T.tolist()
    data = {
        "side": MAP_SIDE,
        "x": x,
        "y": y,
        "edges": inputs.graph.edges.tolist() if is_network(fitted) else [],
        "classes": [shortened(name) for name in inputs.classes] or ["no class yet"],
        "colours": class_colours(inputs.graph.n_classes),
        "label": predictions[items].tolist(),
        "percent": np.rint(100 * fitted.marginals[items, predictions[items]]).astype(int).tolist(),
        "labelled": np.isin(items, fitted.labelled).astype(int).tolist(),
        "names": [shortened(name) for name in fitted.names_of(items)],
        "texts": inputs.texts and [shortened(inputs.texts[item]) for item in items.tolist()],
    }
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    return Html(text.replace("<", r"\u003c")), len(items)
