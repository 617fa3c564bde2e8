"""The feature tables of many copies of an env."""

from collections.abc import Sequence

import numpy as np

from ..compiled.addresses import Packed
from ..compiled.threads import Team
from ..inference import Beliefs
from ..inference.bp import packed_models
from ..limits import check_memory
from .kernels import observe_copies
from .table import VertexFeatures

# An entry is held in the table, in two observations and in the bounds of their space.
BYTES_A_VERTEX, BYTES_AN_EDGE, BYTES_AN_ENTRY = 180, 16, 24


class FeatureBatch:
    """Writes the `VertexFeatures` of all copies: for `bp`, in one threaded kernel call."""

    def __init__(self, copies: Sequence[Beliefs]) -> None:
        self._copies = copies
        self._features = [VertexFeatures(beliefs) for beliefs in copies]
        self.columns = self._features[0].columns
        self._shape = len(copies), copies[0].graph.n_vertices, len(self.columns)
        self._episodes: list[int] = []
        graph = copies[0].graph
        by_vertex = BYTES_A_VERTEX + BYTES_AN_ENTRY * len(self.columns)
        n_bytes = len(copies) * (graph.n_vertices * by_vertex + BYTES_AN_EDGE * graph.n_edges)
        check_memory(f"the features of {len(copies):,} × {graph}", n_bytes)

    def observation(self) -> np.ndarray:
        """Return a new (copies, N, F) array."""
        out = np.empty(self._shape, np.float32)
        episodes = [beliefs.episode for beliefs in self._copies]
        if episodes != self._episodes:
            self._follow(episodes)
        if self._packed:
            sheet, model = self._packed[0]
            args = sheet, model, self._addresses, int(self._copies[0].budget), out
            self._team.run(observe_copies, model.variant, *args)
        else:
            for features, table in zip(self._features, out, strict=True):
                features.observation(table)
        return out

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"_episodes": [], "_packed": [], "_team": None}

    def _follow(self, episodes: list[int]) -> None:
        """Note where the arrays of each copy's present episode are."""
        if not self._episodes:
            self._team = Team(len(episodes), len(episodes) * self._shape[1])
        pairs = zip(self._features, packed_models(self._copies), strict=False)
        self._packed: list[tuple[Packed, Packed]] = [(f._current()[1], model) for f, model in pairs]
        self._addresses, self._episodes = np.array(self._packed, np.int64), episodes
