"""Observations to learn from. Each wrapper takes a single env or a native vector env."""

from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space, iterate
from numpy.typing import ArrayLike

from .env import GraphOBAEnv, Info
from .observers import BeliefObserver, FeatureObserver, GraphObserver, Observation, Observer


class _VectorObservation(VectorWrapper):
    """The wrapper that an `_Observation` turns into on a vector env.

    `single_wrapper` does the same to a single env, so `evaluate` can run a model trained here.
    """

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
        self.autoreset_mode = core.autoreset_mode  # TorchRL looks for it here
        if core.autoreset_mode == AutoresetMode.SAME_STEP:
            core.before_autoreset.append(self._keep_final)

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        _, info = self.env.reset(seed=seed, options=options)
        return self._observer.observe(), info

    def step(
        self, actions: ArrayLike
    ) -> tuple[Observation, np.ndarray, np.ndarray, np.ndarray, Info]:
        _, rewards, terminated, truncated, info = self.env.step(actions)
        if "final_obs" in info:
            final = np.fromiter(iterate(self.observation_space, self._final), object)
            info["final_obs"] = np.where(info["_final_obs"], final, np.array(None))
        return self._observer.observe(), rewards, terminated, truncated, info

    def action_masks(self) -> np.ndarray:
        """Return the wrapped env's mask of allowed actions, as MaskablePPO asks for it."""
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

    def __init__(self, env: Any, make_observer: Callable[..., Observer]) -> None:
        super().__init__(env)
        if not isinstance(env.unwrapped, GraphOBAEnv):
            raise ValueError(f"{type(self).__name__} needs a GraphOBA env, got {env.unwrapped}")
        self.make_observer, self._observer = make_observer, make_observer([env.unwrapped])
        self.columns, self.observation_space = self._observer.columns, self._observer.space

    def observation(self, observation: np.ndarray) -> Observation:
        batch = self._observer.observe()
        return {key: batch[key][0] for key in batch} if isinstance(batch, dict) else batch[0]

    def action_masks(self) -> np.ndarray:
        """Return the wrapped env's mask of allowed actions, as MaskablePPO asks for it."""
        return self.env.get_wrapper_attr("action_masks")()


class FeatureObservation(_Observation, gym.utils.RecordConstructorArgs):
    """Observe the `VertexFeatures` of each vertex, as (N, F) float32 named by `columns`.

    Args:
        env: A single env or a native vector env.

    Raises:
        ValueError: `env` is neither.

    Examples:
        >>> import gymnasium as gym, graphoba_env as oba
        >>> oba.FeatureObservation(gym.make("GraphOBA-v0")).reset(seed=0)[0].shape
        (200, 34)
    """

    def __init__(self, env: gym.Env | VectorEnv) -> None:
        gym.utils.RecordConstructorArgs.__init__(self)
        super().__init__(env, FeatureObserver)


class GraphObservation(_Observation, gym.utils.RecordConstructorArgs):
    """Observe a dict for graph networks, with the table of `FeatureObservation`.

    Each edge appears once in each direction, and zeros pad the arrays to M = 2 × `max_edges`. An
    edge of coupling ½ says nothing, and is left out.

    - `features`: (N, F), as in `FeatureObservation`.
    - `edge_index`: (2, M) senders and receivers.
    - `edge_strength`: (M,) 2c − 1 for a coupling c.
    - `edge_mask`: (M,) 0 on the padding.

    Args:
        env: A single env or a native vector env.
        max_edges: By default a fixed graph's own edges. Where each reset draws a new graph, it is
            twice those of one draw or four a vertex, whichever is more, and six a vertex on
            Attributed and Market.

    Raises:
        ValueError: `env` is neither, or a graph has more than `max_edges`.

    Examples:
        >>> import gymnasium as gym, graphoba_env as oba
        >>> oba.GraphObservation(gym.make("GraphOBA-v0")).reset(seed=0)[0]["edge_index"].shape
        (2, 800)
    """

    def __init__(self, env: gym.Env | VectorEnv, *, max_edges: int | None = None) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, max_edges=max_edges)
        super().__init__(env, partial(GraphObserver, max_edges=max_edges))


class BeliefObservation(_Observation, gym.utils.RecordConstructorArgs):
    """Observe a dict of all that the beliefs know: items, features, annotators, money and rounds.

    - `items`, `episode` and, where workers are chosen, `workers` and `pairs`: the `BeliefTables`,
      whose columns `columns` names.
    - `pair_index`: (2, A) the item and worker of each action, where workers are chosen.
    - `marginals`: (N, K).
    - `features`: (N, 16) the `vertex_embedding`, or zeros without features.
    - `edge_index`, `edge_mask`: as in `GraphObservation`, for every edge.
    - `edge_strength`: (M,) each edge's weight over the largest in size, or 1 without weights.

    Args:
        env: A single env or a native vector env.
        edges: Whether to include the three arrays of edges.
        max_edges: As for `GraphObservation`.

    Raises:
        ValueError: `env` is neither, or a graph has more than `max_edges`.

    Examples:
        >>> import gymnasium as gym, graphoba_env as oba
        >>> env = oba.BeliefObservation(gym.make("GraphOBA-Market-v0"), edges=False)
        >>> {name: array.shape for name, array in env.reset(seed=0)[0].items()}
        {'items': (200, 21), 'workers': (11, 12), 'pairs': (2000, 6), 'episode': (13,),
         'marginals': (200, 8), 'features': (200, 16), 'pair_index': (2, 2000)}
    """

    def __init__(
        self, env: gym.Env | VectorEnv, *, edges: bool = True, max_edges: int | None = None
    ) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, edges=edges, max_edges=max_edges)
        super().__init__(env, partial(BeliefObserver, edges=edges, max_edges=max_edges))
