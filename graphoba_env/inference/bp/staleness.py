"""Which gains a label may have changed, and by how much."""

import math
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ...compiled.jit import direct, inner, short_loop_kernel
from ..beliefs import Beliefs
from ..watch import GainWatch
from .state import INDEX, MessageNetwork, State

# An effect on a gain is followed no further once it is this small.
NEGLIGIBLE = 3e-6
MAX_DEPTH = 1000

# One vertex of a path being walked.
HOP = np.dtype([("arc", INDEX), ("last", INDEX), ("back", np.int64), ("influence", float)])


class Move(NamedTuple):
    """How one vertex's marginal has changed."""

    size: float  # of the change in a marginal, summed over classes
    gap: float  # the closest that the best class came to another
    response: float  # the change in what a unit push on the vertex does to Σ h


class LocalGainWatch(GainWatch):
    """Follows each changed marginal back along the paths by which a trial could reach it."""

    def __init__(self, beliefs: Beliefs, state: State) -> None:
        super().__init__(beliefs)
        self._beliefs, self._state = beliefs, state
        self._seen = state.observation.copy()
        self._path = np.zeros(MAX_DEPTH, HOP)
        self._budgets = np.zeros(len(state.network.components), np.int64)
        blank = not (beliefs.step or state.vertices["field"].any() or len(state.network.offsets))
        if blank and state.field.ndim == 1 and beliefs.pairs is None:
            self._start_from_ceilings()

    def _start_from_ceilings(self) -> None:
        """Bound the gains while all beliefs are ties, so that most are never evaluated.

        A label then moves no vertex by more than the paths to it allow.
        """
        beliefs, network = self._beliefs, self._state.network
        prior = beliefs.prior[0]
        alone = beliefs.solo_gains([0]).max() if beliefs.tally.tail else 0.5 / (1 + 2 * prior)
        unique = network.components["unique"][network.sites["component"]]
        self.staleness[unique] = alone * (1 + 1.02 * network.sites["reach"][unique])

    def _raise_staleness(self) -> None:
        beliefs, state = self._beliefs, self._state
        by_pair = beliefs.pairs is not None
        staleness = np.zeros(len(self._seen)) if by_pair else self.staleness
        changed = beliefs.changed_since(self.step)
        spread_staleness(
            state.network,
            changed,
            self._seen,
            state.observation,
            self._path,
            self._budgets,
            staleness,
        )
        if by_pair:
            self.staleness += staleness[beliefs.items]
        self.staleness[beliefs.answered_since(self.step)] = np.inf

    @property
    def work(self) -> int:
        return int(self._state.status["work"][0])


@short_loop_kernel
def _spread_staleness(
    network: MessageNetwork,
    changed: np.ndarray,
    seen: np.ndarray,
    now: np.ndarray,
    path: np.ndarray,
    budgets: np.ndarray,
    staleness: np.ndarray,
) -> None:
    """Add to `staleness` for the move of each changed vertex from `seen` to `now`."""
    for v in changed:
        index = network.sites[v].component
        component = network.components[index]
        is_local = component.unique and not component.dense
        budgets[index] = 1000 + 100 * component.n_arcs if is_local else 0
    for v in changed:
        index = network.sites[v].component
        move = _take_move(seen[v], now[v], network.sites[v].reach)
        if budgets[index] > 0:
            budgets[index] -= _walk(network, v, move, path, budgets[index], staleness)
            budgets[index] = max(budgets[index], 0)
        if budgets[index] == 0:
            component = network.components[index]
            for member in network.members[component.first : component.last]:
                staleness[member] = math.inf
            budgets[index] = -1


spread_staleness = direct(_spread_staleness, variant=attrgetter("bias.ndim"))


@inner
def _take_move(seen: np.ndarray, now: np.ndarray, reach: float) -> Move:
    """Describe how a marginal moved, and update `seen`."""
    best = 0
    for k in range(len(now)):
        if now[k] > now[best]:
            best = k
    moved, gap = 0.0, 1.0
    for k in range(len(now)):
        moved += abs(now[k] - seen[k])
        if k != best:
            gap = min(gap, now[best] - now[k], seen[best] - seen[k])
    # With two classes a vertex answers a push in proportion to 1 − lean², which is flat at a tie.
    bend = max(abs(now[1] - now[0]), abs(seen[1] - seen[0])) if len(now) == 2 else 1.0
    for k in range(len(now)):
        seen[k] = now[k]
    return Move(moved, gap, moved * bend * (1 + reach))


@inner
def _effect(influence: float, move: Move) -> float:
    """Return how much a vertex's move can change a trial that pushes it by up to `influence`.

    The vertex and those behind it answer the push a little differently; and if the push can
    carry it across a tie, where h has its kink, it may turn from a gain into a loss.
    """
    kink = min(move.size, 2 * influence) if move.gap < influence else 0.0
    return influence * move.response + kink


@inner
def _walk(
    network: MessageNetwork,
    v: int,
    move: Move,
    path: np.ndarray,
    budget: int,
    staleness: np.ndarray,
) -> int:
    """Walk depth first from `v` without backtracking, and return the work that it took."""
    staleness[v] += _effect(1.0, move)
    depth = work = 0
    _enter(network, path, 0, v, -1, 1.0)
    while depth >= 0 and move.size > NEGLIGIBLE:
        hop = path[depth]
        if hop.arc == hop.last:
            depth -= 1
            continue
        arc = network.arcs[hop.arc]
        hop.arc += 1
        if hop.arc - 1 == hop.back:
            continue
        influence = hop.influence * abs(arc.strength)
        staleness[arc.target] += _effect(influence, move)
        work += 1
        if work >= budget or depth + 1 == len(path):
            return budget
        further = influence * network.sites[arc.target].strongest
        if _effect(further, move) > NEGLIGIBLE:
            depth += 1
            _enter(network, path, depth, arc.target, arc.reverse, influence)
    return work


@inner
def _enter(
    network: MessageNetwork, path: np.ndarray, depth: int, v: int, back: int, influence: float
) -> None:
    hop = path[depth]
    hop.arc, hop.last = network.starts[v], network.starts[v + 1]
    hop.back, hop.influence = back, influence
