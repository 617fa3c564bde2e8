"""The belief models `bp` and `independent`."""

from typing import Any

import numpy as np

from ... import checks
from ...compiled.jit import direct
from ...graph import Graph
from ..beliefs import Beliefs
from ..watch import GainWatch
from . import kernels
from .network import network_of
from .staleness import LocalGainWatch
from .state import Network, State, new_state, variant_of

DEFAULT_TOLERANCE = 2e-5

_forget, _observe, _gains = (
    direct(kernel, variant=variant_of)
    for kernel in (kernels.forget, kernels.observe, kernels.gains)
)


class BPBeliefs(Beliefs):
    """Sum-product belief propagation (Eq. 1–3 of Kulkarni et al. 2023).

    The beliefs are those of synchronous sweeps from uninformative messages, so they do not depend
    on the order of labels. Where there is only one fixed point, a label is followed only as far
    as it matters; elsewhere its component is solved afresh.

    Args:
        tolerance: the error allowed in a marginal.
    """

    state: State

    def __init__(self, graph: Graph, *, tolerance: float = DEFAULT_TOLERANCE, **options: Any):
        self.tolerance = checks.positive_number("tolerance", tolerance)
        super().__init__(graph, **options)

    def _network(self) -> Network:
        return network_of(self.graph)

    def _build(self) -> None:
        n_classes = self.graph.n_classes
        self.state = new_state(self._network(), n_classes, self.tie_class, self.tolerance)
        self._sure_to_converge = bool(self.state.network.components["unique"].all())

    def _forget(self) -> None:
        _forget(self.state, self.tally)

    def _observe(self, action: int, label: int) -> float:
        return _observe(self.state, self.tally, action, label)

    def _gains(self, actions: np.ndarray) -> np.ndarray:
        return self.estimate_gains(actions, 0.0)[0]

    def estimate_gains(self, actions: Any, precision: Any) -> tuple[np.ndarray, np.ndarray]:
        actions = self.checked_actions(actions)
        gains, errors = np.empty((len(actions), self.graph.n_classes)), np.empty(len(actions))
        errors[:] = precision
        _gains(self.state, self.tally, actions, errors, gains)
        return gains, errors

    @property
    def converged(self) -> bool:
        return self._sure_to_converge or not self.state.status["n_stuck"][0]

    @property
    def fields(self) -> np.ndarray:
        """(N,) half log-odds in the two-class arithmetic, or (N, K) logarithms."""
        return self.state.vertices["field"] if self.state.field.ndim == 1 else self.state.field

    @property
    def marginals(self) -> np.ndarray:
        return self._marginals_of(slice(None))

    def _marginals_of(self, vertices: Any) -> np.ndarray:
        field = self.fields[vertices]
        if field.ndim == 1:
            half = 0.5 * np.tanh(field)
            return _side_by_side(0.5 - half, 0.5 + half)
        weights = np.exp(field - field.max(axis=1, keepdims=True))
        return weights / weights.sum(axis=1, keepdims=True)

    def log_odds_of(self, vertices: Any) -> np.ndarray:
        field = self.fields[vertices]
        if field.ndim == 1:
            return _side_by_side(-field, field)
        return field - field.mean(axis=1, keepdims=True)

    def observation(self) -> np.ndarray:
        return self.state.observation.copy()

    def predictions(self) -> np.ndarray:
        return self.state.predicted.astype(np.int64)

    def changed_since(self, step: int) -> np.ndarray:
        return (self.state.changed_at > step).nonzero()[0]

    def watch_gains(self) -> GainWatch:
        return LocalGainWatch(self)


def _side_by_side(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """np.stack, less the several microseconds of its checks."""
    both = np.empty((len(first), 2))
    both[:, 0], both[:, 1] = first, second
    return both


class IndependentBeliefs(BPBeliefs):
    """Each vertex by its own labels alone: the paper's "without BP"."""

    def _network(self) -> Network:
        return network_of(self.graph.without_edges)
