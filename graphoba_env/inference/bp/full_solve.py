"""The full solve of a component: synchronous sweeps from a cold start."""

import math

import numpy as np

from ...compiled.jit import inner
from ...compiled.prefetch import prefetch_row
from .arithmetic import clear_field, copy_row, recount, start_message, sweep
from .propagate import is_large, keep_messages, touch
from .state import State, arcs_of, if_uncached

SWEEPS = 500


@inner(inline=False)
def full_solve(state: State, component: np.record, trial: bool) -> None:
    """Run synchronous BP from uninformative messages, which is what defines the beliefs."""
    network, status = state.network, state.status[0]
    members = network.members[component.first : component.last]
    for slot, v in enumerate(members):
        touch(state, v)
        if trial:
            keep_messages(state, v)
        state.queue[slot] = v
        state.vertices[v].residual = state.extras[v].leeway = 0.0
        clear_field(state, v)
        for arc in arcs_of(state, v):
            start_message(state, arc)

    # With one fixed point the sweeps are sure to get there, but a long path needs many.
    undamped = SWEEPS + (100 * SWEEPS + len(members) if component.unique else 0)
    n_awake, n_sweeps = len(members), 0
    while n_awake and n_sweeps < undamped + SWEEPS:
        n_awake = _sweep(state, members, n_awake, 0.0 if n_sweeps < undamped else 0.5)
        n_sweeps += 1

    for slot, v in enumerate(members):
        _prefetch_incoming(state, members, slot)
        state.vertices[v].residual = 0.0
        recount(state, v)
    if not trial:
        head = state.vertices[members[0]]
        status.n_stuck += np.int64(n_awake > 0) - np.int64(head.stuck)
        head.stuck = n_awake > 0


@inner
def _sweep(state: State, members: np.ndarray, n_awake: int, damping: float) -> int:
    """Sweep the queued vertices, queue those that heard something new, and return how many.

    The messages of all other vertices would not change.
    """
    threshold, work = 0.01 * state.status[0].tolerance, 0
    senders = state.queue[:n_awake]
    for slot, v in enumerate(senders):
        _prefetch_incoming(state, senders, slot)
        change, drift = sweep(state, v, damping)
        state.vertices[v].residual += change if drift <= 0 else math.inf
    for v in senders:
        due = state.vertices[v].residual > threshold
        state.vertices[v].residual = 0.0 if due else state.vertices[v].residual
        state.awake[v] |= due & (damping > 0)
        for arc in arcs_of(state, v):
            copy_row(state.message, state.next_message, arc)
            if due:
                state.awake[state.network.arcs[arc].target] = True
            work += 1
    state.status[0].work += work
    n_queued = 0
    for v in members:
        state.queue[n_queued] = v
        n_queued += state.awake[v]
        state.awake[v] = False
    return n_queued


@if_uncached
def _prefetch_incoming(state: State, vertices: np.ndarray, slot: int) -> None:
    if is_large(state) and slot + 3 < len(vertices):
        for arc in arcs_of(state, vertices[slot + 3]):
            prefetch_row(state.message, state.network.arcs[arc].reverse)
