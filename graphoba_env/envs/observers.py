"""Makes the wrappers' observations of some copies of an env, with a row for each copy."""

from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from .. import checks
from ..graph import Graph, once_a_graph
from ..inference.bp.network import network_of
from ..limits import check_limit, check_memory
from ..observations import FeatureBatch, VertexFeatures
from ..observations.belief_tables import N_COMPONENTS, BeliefTables
from ..observations.embedding import vertex_embedding
from .env import GraphOBAEnv

Observation = np.ndarray | dict[str, np.ndarray]
# A graph's (2, M) senders and receivers, and their (M,) strengths.
ArcsOf = Callable[[Graph], tuple[np.ndarray, np.ndarray]]


class Observer(Protocol):
    """What a wrapper needs: one copy's space and column names, and all copies' observations."""

    @property
    def space(self) -> gym.Space: ...
    @property
    def columns(self) -> Sequence[str] | Mapping[str, Sequence[str]]: ...
    def observe(self) -> Observation: ...


class FeatureObserver:
    """The observer of `FeatureObservation`."""

    def __init__(self, envs: Sequence[GraphOBAEnv]) -> None:
        self._features = FeatureBatch([env.beliefs for env in envs])
        self.columns, bound = self._features.columns, VertexFeatures.BOUND
        shape = (envs[0].beliefs.graph.n_vertices, len(self.columns))
        self.space = spaces.Box(-bound, bound, shape, np.float32)

    def observe(self) -> np.ndarray:
        return self._features.observation()


class GraphObserver:
    """The observer of `GraphObservation`."""

    def __init__(self, envs: Sequence[GraphOBAEnv], max_edges: int | None) -> None:
        self._features = FeatureObserver(envs)
        self._edges = _PaddedEdges(envs, max_edges, _coupled_arcs)
        self.columns = self._features.columns
        self.space = spaces.Dict(features=self._features.space, **self._edges.spaces)  # type: ignore[arg-type]

    def observe(self) -> dict[str, np.ndarray]:
        return {"features": self._features.observe(), **self._edges.observe()}


class BeliefObserver:
    """The observer of `BeliefObservation`."""

    def __init__(self, envs: Sequence[GraphOBAEnv], edges: bool, max_edges: int | None) -> None:
        self._tables = [BeliefTables(env.beliefs) for env in envs]
        with_edges = checks.one_of("edges", edges, (False, True))
        self._edges = _PaddedEdges(envs, max_edges, _weighted_arcs) if with_edges else None
        beliefs, bound = envs[0].beliefs, BeliefTables.BOUND
        highs = {"marginals": 1, "pair_index": max(beliefs.graph.n_vertices, beliefs.n_workers)}
        boxes: dict[str, gym.Space] = {}
        arrays = _belief_arrays(self._tables[0])
        size = sum(array.size for array in arrays.values())
        check_memory(f"{len(envs):,} observations of {size:,} numbers", 24 * len(envs) * size)
        for name, array in arrays.items():
            low, high = (0.0, highs[name]) if name in highs else (-bound, bound)
            boxes[name] = spaces.Box(low, high, array.shape, array.dtype.type)
        self.columns = {
            name: names for name, names in BeliefTables.COLUMNS.items() if name in boxes
        }
        self.space = spaces.Dict(boxes | (self._edges.spaces if self._edges else {}))

    def observe(self) -> dict[str, np.ndarray]:
        rows = [_belief_arrays(tables) for tables in self._tables]
        batch = {name: np.array([row[name] for row in rows]) for name in rows[0]}
        return batch | (self._edges.observe() if self._edges else {})


def _belief_arrays(tables: BeliefTables) -> dict[str, np.ndarray]:
    beliefs, bound = tables.beliefs, BeliefTables.BOUND
    arrays = tables.observation()
    arrays["marginals"] = beliefs.observation()
    arrays["features"] = vertex_embedding(beliefs.graph, N_COMPONENTS).clip(-bound, bound)
    if beliefs.pairs is not None:
        arrays["pair_index"] = beliefs.pairs.T.astype(np.int64)
    return arrays


class _PaddedEdges:
    """Each copy's arcs, padded with zeros to one length."""

    def __init__(self, envs: Sequence[GraphOBAEnv], max_edges: int | None, arcs_of: ArcsOf) -> None:
        self._copies, self._arcs_of = [env.beliefs for env in envs], arcs_of
        max_edges = envs[0].source.room_for_edges() if max_edges is None else max_edges
        self._room = room = 2 * checks.whole_number("max_edges", max_edges)
        check_limit("edges", max_edges)
        # Two observations and their bounds.
        check_memory(f"{len(envs):,} × {max_edges:,} padded edges", 100 * len(envs) * room)
        self.spaces: dict[str, gym.Space] = {
            "edge_index": spaces.Box(0, envs[0].problem.n_vertices, (2, room), np.int64),
            "edge_strength": spaces.Box(-1, 1, (room,), np.float32),
            "edge_mask": spaces.MultiBinary(room),
        }

    def observe(self) -> dict[str, np.ndarray]:
        n, room = len(self._copies), self._room
        index, strength = np.empty((n, 2, room), np.int64), np.empty((n, room), np.float32)
        mask = np.ones((n, room), np.int8)
        for row, beliefs in enumerate(self._copies):
            ends, strengths = self._arcs_of(beliefs.graph)
            used = len(strengths)
            if used > room:
                raise ValueError(
                    f"this graph has {used // 2} edges, but the observation has room for "
                    f"{room // 2}: give the wrapper a larger max_edges"
                )
            index[row, :, :used], strength[row, :used] = ends, strengths
            if used < room:
                index[row, :, used:] = strength[row, used:] = mask[row, used:] = 0
        return {"edge_index": index, "edge_strength": strength, "edge_mask": mask}


@once_a_graph
def _coupled_arcs(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    arcs = network_of(graph).arcs
    ends = np.array([arcs["target"][arcs["reverse"]], arcs["target"]], np.int64)
    return ends, arcs["strength"].astype(np.float32)


@once_a_graph
def _weighted_arcs(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    weights = np.ones(graph.n_edges) if graph.weights is None else graph.weights
    strengths = (weights / (np.abs(weights).max(initial=0) or 1)).astype(np.float32)
    return np.hstack([graph.edges.T, graph.edges.T[::-1]]).astype(np.int64), np.tile(strengths, 2)
