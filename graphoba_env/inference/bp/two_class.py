"""The arithmetic of two classes.

A field is half the log-odds H, and a message is a lean u = P(1) − P(0) = tanh H. Both are exact
near a tie, and a message is a rational function of leans: with the sender's lean m, the message
w that it got from the receiver, and t = 2c − 1, it is t·(m − w)/(1 − m·w).
"""

import math

import numpy as np

from ...compiled.intrinsics import seldom
from ...compiled.jit import inner
from ...compiled.prefetch import prefetch_row
from .state import TINY_FIELD, State, arcs_of

# Below these, five and two terms of a series are good to 1e-12 and much cheaper than exp or log.
SMALL, TINY = 0.07, 1e-3
# So many factors 1 ± u cannot underflow.
CHUNK = 64


@inner
def _tanh(x: float) -> float:
    if seldom(abs(x) >= SMALL):
        z = math.exp(-2 * abs(x))
        return math.copysign((1 - z) / (1 + z), x)
    y = x * x
    return x + x * y * (-1 / 3 + y * (2 / 15 + y * (-17 / 315 + y * (62 / 2835))))


@inner
def _atanh(x: float) -> float:
    if abs(x) < TINY:
        return x + x * x * x * (1 / 3)
    if seldom(abs(x) >= SMALL):
        return math.copysign(0.5 * math.log((1 + abs(x)) / (1 - abs(x))), x)
    y = x * x
    return x + x * y * (1 / 3 + y * (1 / 5 + y * (1 / 7 + y * (1 / 9))))


@inner
def _message(state: State, lean: float, arc: int) -> float:
    link = state.network.arcs[arc]
    received = state.message[link.reverse]
    return link.strength * (lean - received) / (1 - lean * received)


@inner
def _product(state: State, first: int, last: int) -> tuple[float, float, float, float]:
    """Return Π(1 + u), Π(1 − u), their exact difference and Σ|u| over incoming messages u."""
    up = down = 1.0
    difference = size = 0.0
    for arc in range(np.uint64(first), np.uint64(last)):
        u = state.message[state.network.arcs[arc].reverse]
        difference += u * (up + down)
        up *= 1 + u
        down *= 1 - u
        size += abs(u)
    return up, down, difference, size


@inner
def _tie_if_rounding(value: float, size: float) -> float:
    return 0.0 if abs(value) <= 1e-12 * size else value


@inner
def _total_field(state: State, v: int) -> float:
    field, total = state.own[v], 0.0
    last = state.network.starts[v + 1]
    for first in range(state.network.starts[v], last, CHUNK):
        up, down, difference, size = _product(state, first, min(first + CHUNK, last))
        lean = difference / (up + down)
        field += _atanh(lean) if abs(lean) < SMALL else 0.5 * (math.log(up) - math.log(down))
        total += size
    return _tie_if_rounding(field, total)


def start_message(state: State, arc: int) -> None:
    # It cancels the offset that is in the receiver's bias.
    state.message[arc] = -_tanh(state.network.offsets[arc]) if len(state.network.offsets) else 0.0


def recount(state: State, v: int) -> None:
    state.vertices[v].field = _total_field(state, v)


def set_evidence(state: State, v: int, logs: np.ndarray) -> None:
    state.own[v] = state.network.bias[v] + 0.5 * (logs[1] - logs[0])


def prepare(state: State, v: int, allowed: float) -> float:
    state.vertices[v].residual = 0.0
    if seldom(abs(state.vertices[v].field) < TINY_FIELD):
        state.vertices[v].field = _total_field(state, v)
    return _tanh(state.vertices[v].field)


def send(state: State, lean: float, arc: int, target: int) -> float:
    old, new = state.message[arc], _message(state, lean, arc)
    state.message[arc] = new
    change = _atanh((new - old) / (1 - new * old))
    state.vertices[target].field += change
    return abs(change)


def margin(state: State, v: int) -> float:
    return abs(state.vertices[v].field)


def sweep(state: State, v: int, damping: float) -> tuple[float, float]:
    old, new = state.message, state.next_message
    first, last = state.network.starts[v], state.network.starts[v + 1]
    if last - first <= CHUNK and abs(state.own[v]) < 4:
        up, down, difference, size = _product(state, first, last)
        own, total = _tanh(state.own[v]), up + down
        lean = _tie_if_rounding((difference + own * total) / (total + own * difference), size)
        lean = min(max(lean, -1.0), 1.0)
    else:
        lean = _tanh(_total_field(state, v))
    change = 0.0
    for arc in arcs_of(state, v):
        new[arc] = damping * old[arc] + (1 - damping) * _message(state, lean, arc)
        change = max(change, abs(new[arc] - old[arc]))
    # The field holds the lean until `recount`.
    moved, state.vertices[v].field = abs(lean - state.vertices[v].field), lean
    return change, moved - 1e-3 * abs(lean)


def confidence(state: State, v: int) -> float:
    return 0.5 * abs(_tanh(state.vertices[v].field))


def publish(state: State, v: int, tie_class: int) -> float:
    field = state.vertices[v].field
    half = 0.5 * _tanh(field)
    state.observation[v, 0], state.observation[v, 1] = 0.5 - half, 0.5 + half
    state.predicted[v] = (field > 0) | ((field == 0) & (tie_class == 1))
    return abs(half)


def write_log_odds(state: State, v: int, row: np.ndarray) -> None:
    row[0], row[1] = -state.vertices[v].field, state.vertices[v].field


def prefetch_arc(state: State, arc: int) -> None:
    prefetch_row(state.message, state.network.arcs[arc].reverse)


def prefetch_field(state: State, v: int) -> None:
    pass


def keep_field(state: State, v: int) -> None:
    state.extras[v].kept_field = state.vertices[v].field


def restore_field(state: State, v: int) -> None:
    state.vertices[v].field = state.extras[v].kept_field


def clear_field(state: State, v: int) -> None:
    state.vertices[v].field = 0.0


def copy_row(to: np.ndarray, source: np.ndarray, row: int) -> None:
    to[row] = source[row]


def clear_row(array: np.ndarray, row: int) -> None:
    array[row] = 0.0
