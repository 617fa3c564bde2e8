"""The feature table that follows one `Beliefs`."""

import numpy as np

from ..compiled.addresses import Packed
from ..compiled.jit import direct
from ..inference.beliefs import Beliefs
from ..inference.bp.network import network_of
from . import kernels, sheet
from .sheet import Sheet, blank_sheet

_update, _write_observation = direct(kernels.update), direct(kernels.write_observation)


class VertexFeatures:
    """A float32 row for each vertex, from `beliefs` alone. No column grows with the graph.

    The first columns, `SHARED_COLUMNS`, are the same for any number and order of classes, and
    change only near a label. Then come each class's log-odds and count, and the clock.

    Args:
        beliefs: The live beliefs to follow, from episode to episode.

    Attributes:
        columns: The names of the F columns.

    Examples:
        >>> import gymnasium as gym, graphoba_env as oba
        >>> beliefs = gym.make("GraphOBA-v0").unwrapped.beliefs
        >>> features = oba.VertexFeatures(beliefs)
        >>> _ = beliefs.observe(action=3, label=1)
        >>> float(features.observation()[3, features.columns.index("labelled")])
        0.5
    """

    NAME = "vertex-features-v1"
    SHARED_COLUMNS = sheet.COLUMNS
    BOUND = sheet.BOUND

    def __init__(self, beliefs: Beliefs) -> None:
        self.beliefs = beliefs
        classes = range(beliefs.graph.n_classes)
        self.columns = (
            *self.SHARED_COLUMNS,
            *(f"{name}_{k}" for name in ("log_odds", "count") for k in classes),
            "steps_left",
            "budget_left",
        )
        self._episode = -1
        self._sheet: Sheet | None = None

    def update(self) -> np.ndarray:
        """Catch up with the beliefs.

        Returns:
            The vertices whose rows may have changed, the clock aside. The next call overwrites
            this array.
        """
        beliefs, (sheet, packed) = self.beliefs, self._current()
        step = sheet.status.item()[0]
        changed = beliefs.changed_since(step) if step >= 0 else np.arange(len(sheet.table))
        n_changed = len(changed)
        sheet.changed[:n_changed], sheet.log_odds[:n_changed] = (
            changed,
            beliefs.log_odds_of(changed),
        )
        return sheet.rows[: _update(packed, beliefs.tally, n_changed)]

    @property
    def table(self) -> np.ndarray:
        """(N, F) the live rows as of the last `update`. The two clock columns are left at 0."""
        if self._sheet is None:
            self.update()
        assert self._sheet is not None
        return self._sheet.table

    def observation(self, out: np.ndarray | None = None) -> np.ndarray:
        """Return all (N, F) columns, up to date.

        Args:
            out: An array to fill and return, in place of a new one.
        """
        self.update()
        beliefs, table = self.beliefs, self.table
        fits = out is not None and (out.shape, out.dtype) == (table.shape, table.dtype)
        target = out if out is not None and fits and out.flags.carray else np.empty_like(table)
        budget_left = beliefs.money_left / beliefs.budget
        _write_observation(self._packed, int(beliefs.steps_left), budget_left, target)
        if out is None or out is target:
            return target
        out[:] = target
        return out

    def __getstate__(self) -> dict[str, object]:
        # A copy works its table out again: joblib would hand this one over read-only.
        return self.__dict__ | {"_sheet": None, "_packed": None, "_episode": -1}

    def _current(self) -> tuple[Sheet, Packed]:
        """Return the sheet of the present episode, and its address."""
        beliefs = self.beliefs
        if self._sheet is None or beliefs.episode != self._episode:
            network, n_classes = network_of(beliefs.graph), beliefs.graph.n_classes
            self._sheet = blank_sheet(network, beliefs.labelable, n_classes, self._sheet)
            self._packed, self._episode = Packed(self._sheet, None), beliefs.episode
        return self._sheet, self._packed
