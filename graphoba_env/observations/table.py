"""The feature table that follows one `Beliefs`."""

import math
from typing import Any

import numpy as np

from ..compiled.jit import direct
from ..inference.beliefs import Beliefs
from ..inference.bp.network import network_of
from . import kernels
from .kernels import Sheet

# At coupling 0.51 a label's pull falls 50-fold a hop, yet a sign three hops away still counts.
# Leans and strengths are raised to the power that makes a typical edge pass on this much.
MIN_TRUST = 0.7

_update = direct(kernels.update)


class VertexFeatures:
    """A float32 row for each vertex, from `beliefs` alone. No column grows with the graph.

    The first columns, `SHARED_COLUMNS`, are the same for any number and order of classes, and
    change only near a label. Then come each class's log-odds and count, and the steps left.
    """

    NAME = "vertex-features-v1"
    SHARED_COLUMNS = kernels.COLUMNS
    BOUND = kernels.BOUND

    def __init__(self, beliefs: Beliefs) -> None:
        self.beliefs = beliefs
        classes = range(beliefs.graph.n_classes)
        self.columns = (
            *self.SHARED_COLUMNS,
            *(f"{name}_{k}" for name in ("log_odds", "count") for k in classes),
            "steps_left",
            "budget_left",
        )
        self._episode = self._step = -1

    def update(self) -> np.ndarray:
        """Catch up with the beliefs. Return the vertices whose rows may have changed, the clock
        aside; the next call overwrites that array."""
        beliefs, tally = self.beliefs, self.beliefs.tally
        if beliefs.episode != self._episode:
            self._sheet = _blank_sheet(beliefs, len(self.columns))
            changed = np.arange(beliefs.graph.n_vertices)
        else:
            changed = beliefs.changed_since(self._step)
        self._episode, self._step = beliefs.episode, beliefs.step
        changed = np.ascontiguousarray(changed, np.int64)
        log_odds = np.ascontiguousarray(beliefs.log_odds_of(changed), float)
        n_rows = _update(self._sheet, changed, log_odds, tally.counts, tally.posterior)
        return self._sheet.rows[:n_rows]

    @property
    def table(self) -> np.ndarray:
        """(N, F) the live rows as of the last `update`. The two clock columns are left at 0."""
        return self._sheet.table

    def observation(self, out: np.ndarray | None = None) -> np.ndarray:
        """(N, F) all columns, up to date, in a new array or in `out`."""
        self.update()
        out = np.empty_like(self.table) if out is None else out
        out[:] = self.table
        steps_left = self.beliefs.steps_left
        out[:, -2] = math.log1p(steps_left / len(out))
        out[:, -1] = steps_left / self.beliefs.budget
        return out

    def __getstate__(self) -> dict[str, Any]:
        # A copy works its table out again: joblib would hand this one over read-only.
        return self.__dict__ | {"_sheet": None, "_episode": -1}


def _blank_sheet(beliefs: Beliefs, n_columns: int) -> Sheet:
    network, n = network_of(beliefs.graph), beliefs.graph.n_vertices
    strengths = network.arcs["strength"]
    typical = float(np.abs(strengths).mean()) if len(strengths) else 0.0
    power = math.log(MIN_TRUST) / math.log(typical) if 0 < typical < MIN_TRUST else 1.0
    table = np.zeros((n, n_columns), np.float32)
    table[:, kernels.LABELABLE] = beliefs.labelable
    table[:, kernels.STRENGTH] = typical
    table[:, kernels.DEGREE] = np.log1p(np.diff(network.starts)) / 2
    return Sheet(
        starts=network.starts,
        targets=network.arcs["target"].copy(),
        trust=np.copysign(np.abs(strengths) ** power, strengths).astype(np.float32),
        typical_trust=max(typical, MIN_TRUST),
        power=power,
        table=table,
        level=np.full(n, -1, np.int8),
        side=np.zeros(n, np.int8),
        gates=np.empty((n, kernels.N_WALKS), np.float32),
        sums=np.empty((kernels.HOPS, n, kernels.N_WALKS), np.float32),
        totals=np.empty(kernels.N_WALKS),
        listed=np.zeros(n, bool),
        rows=np.empty(n + 1, np.uint32),
    )
