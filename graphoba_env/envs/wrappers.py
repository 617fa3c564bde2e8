"""Observations to learn from. Each wrapper takes a single env or a native vector env."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space, iterate

from .. import checks
from ..graph import Graph, once_a_graph
from ..inference.bp.network import network_of
from ..limits import check_limit
from ..observations import FeatureBatch, VertexFeatures
from .env import GraphOBAEnv

Observation = np.ndarray | dict[str, np.ndarray]


class _FeatureObserver:
    """Makes the observations of some copies of an env, with a row for each copy."""

    def __init__(self, envs: Sequence[GraphOBAEnv]) -> None:
        self._features = FeatureBatch([env.beliefs for env in envs])
        self.columns, bound = self._features.columns, VertexFeatures.BOUND
        shape = (envs[0].beliefs.graph.n_vertices, len(self.columns))
        self.space: gym.Space = spaces.Box(-bound, bound, shape, np.float32)

    def observe(self) -> Observation:
        return self._features.observation()


class _GraphObserver(_FeatureObserver):
    def __init__(self, envs: Sequence[GraphOBAEnv], max_edges: int | None) -> None:
        super().__init__(envs)
        self._copies = [env.beliefs for env in envs]
        graph, source = envs[0].beliefs.graph, envs[0].source
        if max_edges is None and source.is_fixed:
            max_edges = max(graph.n_edges, 1)
        elif max_edges is None:
            # The same draw whatever the env has played, so that its copies agree.
            typical = source.draw(np.random.default_rng(0)).graph
            max_edges = max(2 * typical.n_edges, 4 * graph.n_vertices)
        self._room = 2 * checks.whole_number("max_edges", max_edges)
        check_limit("edges", max_edges)
        self.space = spaces.Dict(
            features=self.space,
            edge_index=spaces.Box(0, graph.n_vertices, (2, self._room), np.int64),
            edge_strength=spaces.Box(-1, 1, (self._room,), np.float32),
            edge_mask=spaces.MultiBinary(self._room),
        )

    def observe(self) -> Observation:
        n, room = len(self._copies), self._room
        index, strength = np.empty((n, 2, room), np.int64), np.empty((n, room), np.float32)
        mask = np.ones((n, room), np.int8)
        for row, beliefs in enumerate(self._copies):
            ends, strengths = _arcs(beliefs.graph)
            used = len(strengths)
            if used > room:
                raise ValueError(
                    f"this graph has {used // 2} edges, but the observation has room for "
                    f"{room // 2}: give GraphObservation a larger max_edges"
                )
            index[row, :, :used], strength[row, :used] = ends, strengths
            if used < room:
                index[row, :, used:] = strength[row, used:] = mask[row, used:] = 0
        features = self._features.observation()
        return {
            "features": features,
            "edge_index": index,
            "edge_strength": strength,
            "edge_mask": mask,
        }


@once_a_graph
def _arcs(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """Return the senders and receivers of a graph's arcs, and their strengths."""
    arcs = network_of(graph).arcs
    ends = np.array([arcs["target"][arcs["reverse"]], arcs["target"]], np.int64)
    return ends, arcs["strength"].astype(np.float32)


class _VectorObservation(VectorWrapper):
    """What an `_Observation` turns into on a vector env. `single_wrapper` does the same to a
    single env, which lets `evaluate` run a model that was trained here."""

    def __init__(self, env: VectorEnv, single_wrapper: Callable[[gym.Env], "_Observation"]):
        super().__init__(env)
        self.single_wrapper = single_wrapper
        core: Any = env.unwrapped
        if not hasattr(core, "beliefs"):
            raise ValueError(
                f"{type(core).__name__} is not GraphOBA's native vector env: wrap each of its "
                "copies instead, with gym.make_vec(..., wrappers=[...])"
            )
        self._observer = single_wrapper(core.envs[0]).make_observer(core.envs)
        self.columns, self.single_observation_space = self._observer.columns, self._observer.space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        if core.autoreset_mode == AutoresetMode.SAME_STEP:
            core.before_autoreset.append(self._keep_final)

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        _, info = self.env.reset(seed=seed, options=options)
        return self._observer.observe(), info

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        _, rewards, terminated, truncated, info = self.env.step(actions)
        if "final_obs" in info:
            final = np.fromiter(iterate(self.observation_space, self._final), object)
            info["final_obs"] = np.where(info["_final_obs"], final, np.array(None))
        return self._observer.observe(), rewards, terminated, truncated, info

    def action_masks(self) -> np.ndarray:
        inner: Any = self.env
        while not hasattr(inner, "action_masks"):
            inner = inner.env
        return inner.action_masks()

    def _keep_final(self) -> None:
        self._final = self._observer.observe()


class _Observation(gym.ObservationWrapper):
    def __new__(cls, env: Any = None, **options: Any) -> Any:
        if isinstance(env, VectorEnv):
            return _VectorObservation(env, partial(cls, **options))
        return super().__new__(cls)

    def __init__(self, env: Any, make_observer: Callable[..., _FeatureObserver]) -> None:
        super().__init__(env)
        if not isinstance(env.unwrapped, GraphOBAEnv):
            raise ValueError(f"{type(self).__name__} needs a GraphOBA env, got {env.unwrapped}")
        self.make_observer, self._observer = make_observer, make_observer([env.unwrapped])
        self.columns, self.observation_space = self._observer.columns, self._observer.space

    def observation(self, observation: np.ndarray) -> Observation:
        batch = self._observer.observe()
        return {key: batch[key][0] for key in batch} if isinstance(batch, dict) else batch[0]

    def action_masks(self) -> np.ndarray:
        return self.env.get_wrapper_attr("action_masks")()


class FeatureObservation(_Observation, gym.utils.RecordConstructorArgs):
    """Observe (N, F) float32: the `VertexFeatures` of each vertex, named by `columns`."""

    def __init__(self, env: gym.Env | VectorEnv) -> None:
        gym.utils.RecordConstructorArgs.__init__(self)
        super().__init__(env, _FeatureObserver)


class GraphObservation(_Observation, gym.utils.RecordConstructorArgs):
    """Observe a dict for graph networks. Each edge appears once in each direction, and zeros pad
    the arrays to M = 2 × `max_edges`. An edge of coupling ½ says nothing, and is left out.

    features: (N, F), as in `FeatureObservation`.
    edge_index: (2, M) senders and receivers.
    edge_strength: (M,) 2c − 1 for a coupling c.
    edge_mask: (M,) 0 on the padding.

    Args:
        max_edges: by default a fixed graph's own edges; where each reset draws a new graph, twice
            those of one draw or four a vertex, whichever is more.
    """

    def __init__(self, env: gym.Env | VectorEnv, *, max_edges: int | None = None) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, max_edges=max_edges)
        super().__init__(env, partial(_GraphObserver, max_edges=max_edges))
