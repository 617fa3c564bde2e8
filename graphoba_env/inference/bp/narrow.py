"""Sending one class's change alone, which is what a label does to tiny beliefs.

Near a tie a plain coupling's message is linear, class by class: it is the sender's cavity field
times a gain. Fields and messages are kept at 0 for a class that nothing speaks for, so far from a
label of class c only entry c of each changes. That class is the focus of the step.

A vertex's residual is then split into the part `along` the focus and the part `across` it. While
the second is small enough to keep, the vertex sends entry c and no other.
"""

import math

from ...compiled.jit import inner
from ...compiled.lanes import at_least
from .state import State, arcs_of

UNKNOWN = math.nan


@inner
def linear_gain(strength: float, total: float) -> float:
    """Return the share of a small field that an edge passes on. `total` is Σ exp(field), or K."""
    return strength / (strength + total * 0.5 * (1 - strength))


@inner
def linear_limit(state: State) -> float:
    """Return the field below which the linear message errs by a thousandth of the tolerance."""
    return 0.03 * math.sqrt(min(state.status[0].tolerance, 1e-4))


@inner
def refocus(state: State, v: int) -> None:
    """Make the split of `v` refer to the present focus."""
    split, focus = state.splits[v], state.status[0].focus
    if split.focus != focus:
        split.focus, split.top = focus, UNKNOWN
        split.along, split.across = 0.0, split.across + split.along


@inner(inline=False)
def _rank_others(state: State, v: int) -> None:
    split, top, second, least = state.splits[v], -math.inf, -math.inf, math.inf
    for k in range(state.field.shape[1]):
        if k != split.focus:
            x = state.field[v, k]
            second = at_least(x if x < top else top, second)
            top, least = at_least(x, top), x if x < least else least
    split.top, split.second, split.least = top, second, least


@inner
def top_two(state: State, v: int) -> tuple[float, float, float]:
    """Return the largest, second largest and least entry of a field, mostly from what is kept."""
    refocus(state, v)
    split = state.splits[v]
    if math.isnan(split.top):
        _rank_others(state, v)
    x = state.field[v, split.focus]
    second = at_least(x if x < split.top else split.top, split.second)
    return at_least(x, split.top), second, x if x < split.least else split.least


@inner
def recount_focus(state: State, v: int) -> None:
    """Add up the focus class's entry of a field anew."""
    focus = state.status[0].focus
    field = state.own[v, focus]
    for arc in arcs_of(state, v):
        field += state.message[state.network.arcs[arc].reverse, focus]
    top_two(state, v)
    rival = state.splits[v].top
    state.field[v, focus] = rival if abs(field - rival) <= 1e-12 * abs(rival) else field


@inner
def send_focus(state: State, cavity: float, arc: int, target: int) -> float:
    """Send the focus class's entry of a message. Return how far the target's field moved."""
    focus = state.status[0].focus
    new = cavity * linear_gain(state.network.arcs[arc].strength, state.field.shape[1])
    change, state.message[arc, focus] = new - state.message[arc, focus], new
    state.field[target, focus] += change
    refocus(state, target)
    state.splits[target].along += 0.5 * abs(change)
    return 0.5 * abs(change)
