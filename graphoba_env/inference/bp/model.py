"""The belief models `bp` and `independent`."""

from collections.abc import Sequence
from functools import cached_property, partial
from operator import attrgetter
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from ... import checks
from ...compiled.addresses import Packed
from ...compiled.jit import direct
from ...graph import Graph
from ...limits import check_memory
from ..beliefs import Beliefs
from ..watch import GainWatch
from . import dense, kernels, trials
from .memory import check_room
from .network import network_of
from .staleness import LocalGainWatch
from .state import MessageNetwork, State, moved_to, new_state, variant_of

DEFAULT_TOLERANCE = 2e-5

_by_variant = partial(direct, variant=attrgetter("variant"))
_forget, _solve_all, _observe = map(
    _by_variant, (kernels.forget, kernels.solve_all, kernels.observe)
)
_gains, _guesses, _estimate = map(_by_variant, (trials.gains, trials.guesses, dense.estimate))


class BPBeliefs(Beliefs):
    """Sum-product belief propagation (Eq. 1–3 of Kulkarni et al. 2023).

    The beliefs are those of synchronous sweeps from uninformative messages, so they do not depend
    on the order of labels. Where there is only one fixed point, a label is followed only as far
    as it matters; elsewhere its component gets a full solve.

    Args:
        graph: The items and their couplings.
        tolerance: The error allowed in a marginal.
        **options: Those of `Beliefs`.
    """

    accepts_gold_and_given = False
    state: State
    packed: Packed  # the arrays, as kernels take them

    def __init__(
        self, graph: Graph, *, tolerance: float = DEFAULT_TOLERANCE, **options: Any
    ) -> None:
        self.tolerance = checks.positive_number("tolerance", tolerance)
        check_room(graph, self._coupled(graph).n_edges)
        self._has_tried = False
        super().__init__(graph, **options)

    def _coupled(self, graph: Graph) -> Graph:
        """Return the graph whose edges pass messages."""
        return graph

    def _network(self) -> MessageNetwork:
        return network_of(self._coupled(self.graph))

    def _build(self) -> None:
        network, last = self._network(), getattr(self, "state", None)
        if last is not None and last.own.ndim == network.bias.ndim:
            self.state = moved_to(last, network)
        else:
            self.state = new_state(network, self.graph.n_classes, self.tie_class, self.tolerance)
            # The system supplies an array's memory only once it is written to.
            if not network.components["unique"].all():
                check_memory(f"full solves on {self.graph}", 2 * self.state.message.nbytes)
        self._pack()

    def _pack(self) -> None:
        self.packed = Packed(kernels.Model(self.state, self.tally), variant_of(self.state))
        self._n_stuck = self.state.status["n_stuck"]
        self.__dict__.pop("_dense_parts", None)

    def _forget(self) -> None:
        if not _forget(self.packed):
            _solve_all(self.packed)

    def _observe(self, action: int, label: int) -> float:
        return _observe(self.packed, action, label)

    def _gains(self, actions: np.ndarray) -> np.ndarray:
        return self.estimate_gains(actions, 0.0)[0]

    def estimate_gains(
        self, actions: ArrayLike | None, precision: ArrayLike
    ) -> tuple[np.ndarray, np.ndarray]:
        actions = self.checked_actions(actions)
        if not self._has_tried:
            check_memory(f"looking ahead on {self.graph}", self.state.kept_message.nbytes)
            self._has_tried = True
        gains, errors = np.empty((len(actions), self.graph.n_classes)), np.empty(len(actions))
        errors[:] = precision
        in_turn = _guesses if isinstance(precision, float) and precision == np.inf else _gains
        if not self._dense_parts:
            in_turn(self.packed, actions, errors, gains)
            return gains, errors
        left = self._estimate_in_lanes(actions, errors, gains)
        found, reached = gains[left], errors[left]
        in_turn(self.packed, actions[left], reached, found)
        gains[left], errors[left] = found, reached
        return gains, errors

    def _estimate_in_lanes(
        self, actions: np.ndarray, errors: np.ndarray, gains: np.ndarray
    ) -> np.ndarray:
        """Fill the rows of the actions in dense components, and return a mask of those left."""
        items, left = self.items_of(actions), np.ones(len(actions), bool)
        components = self.state.network.sites["component"][items]
        for component, part in self._dense_parts.items():
            rows = np.flatnonzero((components == component) & (errors >= dense.FINEST))
            if len(rows):
                rows = rows[errors[rows].argsort()]  # lanes run until the last of them is settled
                found, reached = np.empty((len(rows), 2)), errors[rows].clip(max=dense.COARSEST)
                places = np.searchsorted(part.members, items[rows])
                _estimate(self.packed, part, actions[rows], places, reached, found)
                gains[rows], errors[rows], left[rows] = found, reached, False
        return left

    @cached_property
    def _dense_parts(self) -> dict[int, dense.Part]:
        network = self.state.network
        marked = np.flatnonzero(network.components["dense"]).tolist()
        return {component: dense.new_part(network, component) for component in marked}

    @property
    def converged(self) -> bool:
        return not self._n_stuck.item()

    @property
    def fields(self) -> np.ndarray:
        """(N,) half log-odds in the two-class arithmetic, or (N, K) logarithms."""
        return self.state.vertices["field"] if self.state.field.ndim == 1 else self.state.field

    @property
    def marginals(self) -> np.ndarray:
        return self._marginals_of(slice(None))

    def _marginals_of(self, vertices: np.ndarray | slice) -> np.ndarray:
        field = self.fields[vertices]
        if field.ndim == 1:
            half = 0.5 * np.tanh(field)
            return _side_by_side(0.5 - half, 0.5 + half)
        weights = np.exp(field - field.max(axis=1, keepdims=True))
        return weights / weights.sum(axis=1, keepdims=True)

    def log_odds_of(self, vertices: np.ndarray | slice) -> np.ndarray:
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
        return LocalGainWatch(self, self.state)

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"packed": None, "_dense_parts": None}

    def __setstate__(self, state: dict[str, object]) -> None:
        super().__setstate__(state)
        self._pack()


def _side_by_side(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Do `np.stack`, without the several microseconds of its checks."""
    both = np.empty((len(first), 2))
    both[:, 0], both[:, 1] = first, second
    return both


class IndependentBeliefs(BPBeliefs):
    """Judges each vertex by its own labels alone: the paper's "without BP"."""

    def _coupled(self, graph: Graph) -> Graph:
        return graph.without_edges


def packed_models(copies: Sequence[Beliefs]) -> list[Packed]:
    """Return the arrays of each copy of some beliefs, or nothing unless one kernel serves all."""
    first = copies[0]
    is_plain = first.prices is None and first.round_size == 1
    if not is_plain or type(first) not in (BPBeliefs, IndependentBeliefs):
        return []
    models = [copy.packed for copy in cast(Sequence[BPBeliefs], copies)]
    return models if len({model.variant for model in models}) == 1 else []
