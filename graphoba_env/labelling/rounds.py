"""One round of items to send out, as a table that is ready to upload."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..inference.auto import Selection
from ..inference.auto.acquisition.aiming import AimedSelection
from ..io.readers import Inputs
from ..io.readers.columns import steers_labels
from .fitting import Fitted


def sendable(inputs: Inputs) -> np.ndarray:
    """Return (N,) which items may be sent out: not excluded, not out already, and not gold.

    Where texts are all that is known, an empty one would give a worker nothing to judge.
    """
    free = np.ones(inputs.graph.n_vertices, bool)
    if inputs.texts is not None and inputs.features is None and not inputs.graph.n_edges:
        free[:] = [bool(text.strip()) for text in inputs.texts]
    free[inputs.exclude] = free[inputs.pending] = free[inputs.gold.items] = False
    return free


def still_out(fitted: Fitted) -> np.ndarray:
    """Return the pending items that have no answer and no known class yet."""
    return np.setdiff1d(fitted.inputs.pending, fitted.labelled)


def start_selection(fitted: Fitted, accuracy: float | None = None) -> Selection:
    """Start to pick items for answers of this `accuracy`, allowing for those that are out."""
    selection = fitted.beliefs.selection(np.random.default_rng(0), still_out(fitted), accuracy)
    return selection if fitted.aim is None else AimedSelection(selection, fitted.aim)


def choose(fitted: Fitted, batch: int) -> tuple[np.ndarray, np.ndarray]:
    """Return at most `batch` items, and their gains."""
    free = sendable(fitted.inputs)
    return start_selection(fitted).batch(free.astype(float), min(batch, int(free.sum())))


def round_table(
    fitted: Fitted, items: np.ndarray, columns: Mapping[str, object], named: Mapping[str, str]
) -> pd.DataFrame:
    """Return the items' ids, the `columns`, and then the items' own columns.

    An own column gets the prefix `own_` if it could be misread when the table comes back as labels.
    `named` holds the user's names of columns by role.
    """
    table = pd.DataFrame({"vertex": fitted.names_of(items), **columns})
    if (own := fitted.inputs.table) is not None:
        for name, values in own.iloc[items].items():
            while name in table or steers_labels(str(name), named):
                name = f"own_{name}"
            table[name] = values.array
    return table
