"""The arithmetic of K classes, and of two where couplings are all but 0 or 1.

Fields and messages are logarithms, up to a constant. expm1 and log1p keep them exact near a tie.
"""

import math

import numpy as np

from ...compiled.jit import inner
from .network import SMALLEST_ENTRY
from .state import State, arcs_of

SMALL = 0.02


@inner
def _exp_and_excess(x: float) -> tuple[float, float]:
    """eˣ and eˣ − 1 for x ≤ 0, each with all its digits."""
    if x > -SMALL:
        excess = x + x * x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720)))))
        return 1 + excess, excess
    value = math.exp(x)
    return value, value - 1


@inner
def _log(value: float, excess: float) -> float:
    """log(value), given value − 1 too."""
    if excess > -SMALL:
        z = excess / (2 + excess)
        y = z * z
        return 2 * (z + z * y * (1 / 3 + y * (1 / 5 + y * (1 / 7))))
    return math.log(value)


@inner
def _message(state: State, v: int, arc: int, out: np.ndarray) -> None:
    network, link = state.network, state.network.arcs[arc]
    weights, excesses = state.scratch[0], state.scratch[1]
    n_classes = len(out)
    top = -math.inf
    for k in range(n_classes):
        out[k] = state.field[v, k] - state.message[link.reverse, k]
        top = max(top, out[k])
    for k in range(n_classes):
        weights[k], excesses[k] = _exp_and_excess(out[k] - top)

    if len(network.tables):
        for k in range(n_classes):
            value = excess = 0.0
            for j in range(n_classes):
                value += network.tables[arc, j, k] * weights[j]
                excess += network.tables[arc, j, k] * excesses[j]
            out[k] = _log(value, excess) + (
                network.offsets[arc, k] if len(network.offsets) else 0.0
            )
        return

    same = max(0.5 * (1 + link.strength), SMALLEST_ENTRY)
    other = max(0.5 * (1 - link.strength), SMALLEST_ENTRY)
    scale = 1 / (same + (n_classes - 1) * other)
    total_excess = rest = 0.0
    best = 0
    for k in range(n_classes):
        total_excess += excesses[k]
        if weights[k] > weights[best]:
            best = k
    for k in range(n_classes):
        rest += weights[k] if k != best else 0.0
    for k in range(n_classes):
        others = rest if k == best else rest - weights[k] + weights[best]
        value = scale * (same * weights[k] + other * others)
        out[k] = _log(value, scale * (link.strength * excesses[k] + other * total_excess))


@inner
def _top_two(state: State, v: int) -> tuple[float, float, float]:
    """The largest, second largest and least entry of a field."""
    top, second, least = -math.inf, -math.inf, math.inf
    for k in range(state.field.shape[1]):
        x = state.field[v, k]
        top, second, least = max(top, x), max(second, min(top, x)), min(least, x)
    return top, second, least


@inner
def _count(state: State, v: int) -> None:
    top = -math.inf
    for k in range(state.field.shape[1]):
        field = state.own[v, k]
        for arc in arcs_of(state, v):
            field += state.message[state.network.arcs[arc].reverse, k]
        state.field[v, k] = field
        top = max(top, field)
    # What differs from the top only by rounding is a tie.
    for k in range(state.field.shape[1]):
        if top - state.field[v, k] <= 1e-12 * abs(top):
            state.field[v, k] = top


def start_message(state: State, arc: int) -> None:
    for k in range(state.message.shape[1]):
        state.message[arc, k] = 0.0


def recount(state: State, v: int) -> None:
    _count(state, v)


def set_evidence(state: State, v: int, logs: np.ndarray) -> None:
    top = -math.inf
    for k in range(len(logs)):
        top = max(top, logs[k])
    for k in range(len(logs)):
        state.own[v, k] = logs[k] - top


def prepare(state: State, v: int) -> int:
    _count(state, v)
    return v


def send(state: State, v: int, arc: int, target: int) -> float:
    new = state.scratch[2]
    _message(state, v, arc, new)
    most, least = -math.inf, math.inf
    for k in range(len(new)):
        change = new[k] - state.message[arc, k]
        state.message[arc, k] = new[k]
        state.field[target, k] += change
        most, least = max(most, change), min(least, change)
    return 0.5 * (most - least)


def margin(state: State, v: int) -> float:
    top, second, least = _top_two(state, v)
    # Where the top two tie, chasing changes down to the rounding would never end.
    gap = 0.5 * max(top - second, -1e-10 * least)
    # More classes make more near ties further on, which smaller changes here decide.
    return gap / 4


def sweep(state: State, v: int, damping: float) -> tuple[float, float]:
    old, new = state.message, state.next_message
    top, _, least = _top_two(state, v)
    before = math.tanh(top - least)
    _count(state, v)
    top, _, least = _top_two(state, v)
    lean = math.tanh(top - least)
    change, message = 0.0, state.scratch[2]
    for arc in arcs_of(state, v):
        _message(state, v, arc, message)
        if damping:
            _blend(message, old[arc], damping)
        for k in range(len(message)):
            new[arc, k] = message[k]
            # A class that is all but ruled out may go on falling without changing any marginal.
            if max(message[k], old[arc, k]) > -40:
                change = max(change, abs(message[k] - old[arc, k]))
    return change, abs(lean - before) - 1e-3 * lean


@inner
def _blend(message: np.ndarray, old: np.ndarray, damping: float) -> None:
    """Mix two messages as distributions."""
    total = old_total = 0.0
    for k in range(len(message)):
        total += math.exp(message[k])
        old_total += math.exp(old[k])
    for k in range(len(message)):
        kept = damping * math.exp(old[k]) * total / old_total
        message[k] = math.log(kept + (1 - damping) * math.exp(message[k]))


@inner
def _unnormalised(state: State, v: int) -> tuple[float, float]:
    """Put the unnormalised marginals in scratch row 0; return their sum and the top field."""
    top, total = _top_two(state, v)[0], 0.0
    for k in range(state.field.shape[1]):
        state.scratch[0, k] = _exp_and_excess(state.field[v, k] - top)[0]
        total += state.scratch[0, k]
    return total, top


def confidence(state: State, v: int) -> float:
    return 1 / _unnormalised(state, v)[0]


def publish(state: State, v: int, tie_class: int) -> float:
    total, top = _unnormalised(state, v)
    for k in range(state.field.shape[1] - 1, -1, -1):
        state.observation[v, k] = state.scratch[0, k] / total
        if state.field[v, k] == top:
            state.predicted[v] = k
    if state.field[v, tie_class] == top:
        state.predicted[v] = tie_class
    return 1 / total


def write_log_odds(state: State, v: int, row: np.ndarray) -> None:
    total = 0.0
    for k in range(len(row)):
        total += state.field[v, k]
    for k in range(len(row)):
        row[k] = state.field[v, k] - total / len(row)


def keep_field(state: State, v: int) -> None:
    for k in range(state.field.shape[1]):
        state.kept_field[v, k] = state.field[v, k]


def restore_field(state: State, v: int) -> None:
    for k in range(state.field.shape[1]):
        state.field[v, k] = state.kept_field[v, k]


def clear_field(state: State, v: int) -> None:
    for k in range(state.field.shape[1]):
        state.field[v, k] = 0.0


def copy_row(to: np.ndarray, source: np.ndarray, row: int) -> None:
    for k in range(to.shape[1]):
        to[row, k] = source[row, k]


def clear_row(array: np.ndarray, row: int) -> None:
    for k in range(array.shape[1]):
        array[row, k] = 0.0
