"""Following a change outwards, only as far as it matters."""

import math

import numpy as np

from ...compiled.intrinsics import trailing_zeros
from ...compiled.jit import inner
from ...compiled.prefetch import AHEAD, prefetch_row
from .arithmetic import copy_row, margin, prefetch_arc, prefetch_field, prepare, send
from .state import State, arcs_of, if_uncached, outgrows_cache

# A change is passed on once it is this share of the vertex's own log-odds, however small both
# are: far from any label, the prediction is the sign of a tiny number.
RELATIVE_SLACK = 0.02
# On a large graph it must also be able to move some neighbour by a share of that one's log-odds,
# unless it is as large as the vertex's own. That halves the work, with a finer slack.
LARGE_ARCS, LARGE_RELATIVE_SLACK, NEIGHBOUR_SLACK = 200_000, 0.01, 0.1

# A trial is undone afterwards, and follows a real step closely enough to foretell its reward.
# An estimate is a trial that goes only as far as the precision asked of it needs.
REAL, TRIAL, ESTIMATE = np.arange(3)


@inner
def is_large(state: State) -> bool:
    """Return whether the rule for large graphs applies."""
    return outgrows_cache(state) and len(state.message) > LARGE_ARCS


@inner
def _allowed(state: State, v: int) -> float:
    """Return the residual that is small beside the log-odds of `v`, or of its neighbours."""
    lead = margin(state, v)
    if is_large(state):
        return max(LARGE_RELATIVE_SLACK * lead, min(lead, state.extras[v].leeway))
    return RELATIVE_SLACK * lead


@inner
def residual_effect(state: State, v: int, mode: int) -> float:
    """Return how far Σ h could change if `v` sent the residual that a trial of this mode heeds.

    In a real step it is 1 if the residual is too large a share of the vertex's log-odds, else 0.
    """
    vertex, allowed = state.vertices[v], _allowed(state, v)
    if mode == ESTIMATE:
        new = vertex.residual - (0.0 if vertex.sent else state.extras[v].kept_residual)
        real_step_sends = vertex.residual > min(allowed, vertex.slack)
        return real_step_sends * 0.5 * new * state.network.sites[v].onward
    # A leaf, whose slack is infinite, has nobody to pass a change on to.
    matters = (vertex.residual > allowed) & (vertex.slack < math.inf)
    return matters * (
        1.0 if mode == REAL else 0.5 * vertex.residual * state.network.sites[v].onward
    )


@inner
def touch(state: State, v: int) -> None:
    """List `v` as changed."""
    status, vertex = state.status[0], state.vertices[v]
    if not vertex.touched:
        vertex.touched = True
        state.touched[status.n_touched] = v
        status.n_touched += 1


@inner
def enqueue(state: State, v: int) -> None:
    """List `v` as a sender of the next round."""
    state.queue[state.status[0].n_queued] = v
    state.status[0].n_queued += 1


@inner
def keep_messages(state: State, v: int) -> None:
    """Save the messages from `v` before a trial first changes them."""
    if not state.vertices[v].sent:
        state.vertices[v].sent = True
        for arc in arcs_of(state, v):
            copy_row(state.kept_message, state.message, arc)


@if_uncached
def _set_leeways(state: State, v: int) -> None:
    """Compute the leeway of `v`, which has just sent, and narrow those of its neighbours."""
    lead, leeway = margin(state, v), math.inf
    for arc in arcs_of(state, v):
        link = state.network.arcs[arc]
        scale = NEIGHBOUR_SLACK / max(abs(link.strength), 1e-100)  # a table may say nothing
        leeway = min(leeway, scale * margin(state, link.target))
        state.extras[link.target].leeway = min(state.extras[link.target].leeway, scale * lead)
    state.extras[v].leeway = leeway


@if_uncached
def _prefetch_ahead(state: State, slot: int, n_queued: int) -> None:
    """Fetch in three stages what the next senders will need; each stage reads the one before."""
    network = state.network
    if slot + 9 < n_queued:
        v = state.queue[slot + 9]
        prefetch_row(network.starts, v)
        prefetch_row(state.vertices, v)
    if slot + 6 < n_queued:
        first = network.starts[state.queue[slot + 6]]
        prefetch_row(state.message, first)
        prefetch_row(network.arcs, first)
        prefetch_row(network.arcs, first + 4)
        prefetch_row(network.arcs, first + 8)
    if slot + 3 < n_queued:
        for arc in arcs_of(state, state.queue[slot + 3]):
            link = network.arcs[arc]
            prefetch_arc(state, arc)
            prefetch_row(state.vertices, link.target)
            if is_large(state):
                prefetch_row(state.extras, link.target)


@if_uncached
def _prefetch_receiver(state: State, slot: int, mode: int) -> None:
    prefetch_row(state.vertices, state.heard[slot])
    prefetch_row(state.extras, state.heard[slot])
    prefetch_field(state, state.heard[slot])
    if mode != REAL:
        prefetch_row(state.network.sites, state.heard[slot])


@if_uncached
def _sort_heard(state: State, n_heard: int) -> None:
    """Put the vertices that have heard in the order of memory."""
    vertices = state.heard[:n_heard]
    marks: np.ndarray = state.marks  # type: ignore[assignment]
    one, slot = np.uint64(1), np.uint64(0)
    for v in vertices:
        marks[v >> 6] |= one << np.uint64(v & 63)
    for word in range(len(marks)):
        bits, marks[word] = marks[word], 0
        while bits:
            vertices[slot] = 64 * word + np.int64(trailing_zeros(bits))
            bits, slot = bits & (bits - one), slot + one


@inner
def spread(state: State, floor: float, max_work: int, mode: int) -> bool:
    """Let queued vertices send until no residual is too large. Return False if out of work."""
    starts, status = state.network.starts, state.status[0]
    n_queued, n_touched, work = np.uint64(status.n_queued), np.uint64(status.n_touched), 0
    finished, large = True, is_large(state)
    # Lists are always written to, and grown by 0 or 1: branches would be mispredicted.
    while n_queued:
        n_heard = np.uint64(0)
        for slot in range(n_queued):
            if finished:
                _prefetch_ahead(state, np.int64(slot), np.int64(n_queued))
            v = state.queue[slot]
            first, last = starts[v], starts[v + 1]
            if work + (last - first) > max_work:
                finished = False
                continue
            work += last - first
            if mode != REAL:
                keep_messages(state, v)
            sender = prepare(state, v, min(_allowed(state, v), state.vertices[v].slack))
            for arc in range(np.uint64(first), np.uint64(last)):
                w = state.network.arcs[arc].target
                receiver = state.vertices[w]
                receiver.residual += send(state, sender, arc, w)
                state.heard[n_heard] = w
                n_heard += np.uint64(receiver.heard == 0)
                receiver.heard = True
            if large:
                _set_leeways(state, v)

        if 32 * n_heard > len(state.vertices):
            _sort_heard(state, n_heard)
        n_queued = np.uint64(0)
        for slot in range(n_heard):
            ahead = slot + np.uint64(AHEAD)
            if large and ahead < n_heard:
                _prefetch_receiver(state, ahead, mode)
            w = state.heard[slot]
            receiver = state.vertices[w]
            state.queue[n_queued] = state.touched[n_touched] = w
            n_touched += np.uint64(receiver.touched == 0)
            receiver.heard, receiver.touched = False, True
            due = (receiver.residual > receiver.slack) & (mode != ESTIMATE)
            n_queued += np.uint64(due | (residual_effect(state, w, mode) > floor))
    status.n_queued, status.n_touched = 0, n_touched
    status.work += work
    return finished
