"""The arithmetic of K classes, and of two where couplings are all but 0 or 1.

Fields and messages are logarithms, up to a constant. expm1 and log1p keep them exact near a tie.
"""

import math

import numpy as np

from ...compiled.jit import inner
from ...compiled.lanes import at_least
from ...compiled.prefetch import prefetch_row
from . import narrow
from .network import SMALLEST_ENTRY
from .state import State, arcs_of, if_uncached

SMALL = 0.02
# Evidence is kept at 0 for its least class, unless that would take its largest beyond this.
MAX_OWN = 50.0


@inner
def _small_excess(x: float) -> float:
    return x + x * x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720)))))


@inner
def _exp_and_excess(x: float) -> tuple[float, float]:
    """Return eˣ and eˣ − 1 for x ≤ 0, each with all its digits."""
    if x > -SMALL:
        excess = _small_excess(x)
        return 1 + excess, excess
    value = math.exp(x)
    return value, value - 1


@inner
def _log(value: float, excess: float) -> float:
    """Return log(value), given value − 1 too."""
    if excess > -SMALL:
        z = excess / (2 + excess)
        y = z * z
        return 2 * (z + z * y * (1 / 3 + y * (1 / 5 + y * (1 / 7))))
    return math.log(value)


@inner
def _message(state: State, v: int, arc: int, out: np.ndarray) -> None:
    """Write the message from `v` along an arc, for fields of any size."""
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


@inner(reorders=True)
def _extremes(row: np.ndarray) -> tuple[float, float]:
    """Return the largest and the least entry."""
    most = least = row[0]
    for k in range(len(row)):
        most, least = at_least(row[k], most), row[k] if row[k] < least else least
    return most, least


@inner(inline=False)
def _count(state: State, v: int) -> None:
    """Add up a field anew."""
    field = state.field[v]
    for k in range(len(field)):
        field[k] = state.own[v, k]
    for arc in arcs_of(state, v):
        message = state.message[state.network.arcs[arc].reverse]
        for k in range(len(field)):
            field[k] += message[k]
    # What differs from the top only by rounding is a tie.
    top = _extremes(field)[0]
    for k in range(len(field)):
        field[k] = top if top - field[k] <= 1e-12 * abs(top) else field[k]
    state.splits[v].top = narrow.UNKNOWN


def start_message(state: State, arc: int) -> None:
    for k in range(state.message.shape[1]):
        state.message[arc, k] = 0.0


def recount(state: State, v: int) -> None:
    _count(state, v)
    state.splits[v].across = math.inf


def set_evidence(state: State, v: int, logs: np.ndarray) -> None:
    most, least = _extremes(logs)
    for k in range(len(logs)):
        state.own[v, k] = logs[k] - at_least(least, most - MAX_OWN)


@if_uncached
def _prefetch_rows(state: State, v: int) -> None:
    """Start to load all that sending every class from `v` will read."""
    for arc in arcs_of(state, v):
        link = state.network.arcs[arc]
        for k in range(0, state.field.shape[1], 8):
            prefetch_row(state.message[link.reverse], k)
            prefetch_row(state.message[arc], k)
            prefetch_row(state.field[link.target], k)


def prepare(state: State, v: int, allowed: float) -> tuple[int, bool, float]:
    narrow.refocus(state, v)
    split = state.splits[v]
    is_narrow = split.across <= allowed and not len(state.network.tables)
    if is_narrow:
        narrow.recount_focus(state, v)
    else:
        _prefetch_rows(state, v)
        _count(state, v)
        split.across = 0.0
    split.along, state.vertices[v].residual = 0.0, split.across
    return v, is_narrow, narrow.linear_limit(state)


def send(state: State, sender: tuple[int, bool, float], arc: int, target: int) -> float:
    (v, is_narrow, limit), focus = sender, state.status[0].focus
    cavity = state.field[v, focus] - state.message[state.network.arcs[arc].reverse, focus]
    if is_narrow and abs(cavity) <= limit:
        return narrow.send_focus(state, cavity, arc, target)
    return _send_all(state, v, arc, target, limit)


@inner(inline=False)
def _send_all(state: State, v: int, arc: int, target: int, limit: float) -> float:
    """Send every class's entry. The message is linear if the cavity field is within `limit`."""
    link, new, focus = state.network.arcs[arc], state.scratch[2], state.status[0].focus
    field, received, base = state.field[v], state.message[link.reverse], 0.0
    for k in range(len(new)):
        new[k] = field[k] - received[k]
    most, least = _extremes(new)
    size = math.inf if len(state.network.tables) else at_least(most, -least)
    if size > limit:
        state.splits[v].across = math.inf
    if size <= limit:
        gain = narrow.linear_gain(link.strength, len(new))
        for k in range(len(new)):
            new[k] *= gain
    elif size < SMALL:
        _small_message(new, link.strength)
    else:
        _message(state, v, arc, new)
        most, least = _extremes(new)
        # Less this, it is 0 for the classes that nothing speaks for.
        base = at_least(least, most - MAX_OWN) if link.strength > 0 else most

    along = (new[focus] - base) - state.message[arc, focus]
    high, low = _replace(state.message[arc], new, base, state.field[target], focus)
    narrow.refocus(state, target)
    split = state.splits[target]
    split.along, split.top = split.along + 0.5 * abs(along), narrow.UNKNOWN
    # The other classes' range, with 0: a shift of them all also parts them from the focus.
    split.across += 0.5 * (at_least(high, 0.0) + at_least(-low, 0.0))
    return 0.5 * (at_least(high, along) + at_least(-low, -along))


@inner
def _small_message(row: np.ndarray, strength: float) -> None:
    """Turn a small cavity field into a plain coupling's message, with 0 kept at 0."""
    total = float(len(row))
    for k in range(len(row)):
        row[k] = _small_excess(row[k])
        total += row[k]
    gain = narrow.linear_gain(strength, total)
    for k in range(len(row)):
        y = gain * row[k]
        row[k] = y - y * y * (
            1 / 2 - y * (1 / 3 - y * (1 / 4 - y * (1 / 5 - y * (1 / 6))))
        )  # log1p


@inner
def _replace(
    message: np.ndarray, new: np.ndarray, base: float, field: np.ndarray, focus: int
) -> tuple[float, float]:
    """Make `message` equal `new - base`, and add the change to its receiver's `field`.

    Return the largest and the least change of a class other than `focus`.
    """
    for k in range(len(new)):
        value = new[k] - base
        new[k], message[k] = value - message[k], value
        field[k] += new[k]
    new[focus] = new[np.int64(focus == 0)]
    return _extremes(new)


def margin(state: State, v: int) -> float:
    top, second, least = narrow.top_two(state, v)
    # Where the top two tie, chasing changes down to the rounding would never end.
    gap = 0.5 * at_least(top - second, 1e-10 * at_least(top, -least))
    # More classes make more near ties further on, which smaller changes here decide.
    return gap / 4


def sweep(state: State, v: int, damping: float) -> tuple[float, float]:
    old, new = state.message, state.next_message
    top, least = _extremes(state.field[v])
    before = math.tanh(top - least)
    _count(state, v)
    top, least = _extremes(state.field[v])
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


@inner(reorders=True)
def _unnormalised(state: State, v: int) -> tuple[float, float]:
    """Put the unnormalised marginals in scratch row 0. Return their sum and the top field."""
    field, weights, total = state.field[v], state.scratch[0], 0.0
    top, least = _extremes(field)
    if top - least < SMALL:  # without a branch, the loop is vectorised
        for k in range(len(field)):
            weights[k] = 1 + _small_excess(field[k] - top)
    else:
        for k in range(len(field)):
            weights[k] = _exp_and_excess(field[k] - top)[0]
    for k in range(len(field)):
        total += weights[k]
    return total, top


def confidence(state: State, v: int) -> float:
    return 1 / _unnormalised(state, v)[0]


def publish(state: State, v: int, tie_class: int) -> float:
    total, top = _unnormalised(state, v)
    field, row, share = state.field[v], state.observation[v], 1 / total
    best = len(field)
    for k in range(len(field)):
        row[k] = state.scratch[0, k] * share
    for k in range(len(field)):
        best = min(best, k if field[k] == top else len(field))
    state.predicted[v] = tie_class if field[tie_class] == top else best
    return share


def write_log_odds(state: State, v: int, row: np.ndarray) -> None:
    total = 0.0
    for k in range(len(row)):
        total += state.field[v, k]
    for k in range(len(row)):
        row[k] = state.field[v, k] - total / len(row)


def prefetch_arc(state: State, arc: int) -> None:
    link, focus = state.network.arcs[arc], state.status[0].focus
    prefetch_row(state.message[arc], focus)
    prefetch_row(state.message[link.reverse], focus)
    prefetch_row(state.field[link.target], focus)
    prefetch_row(state.splits, link.target)


def prefetch_field(state: State, v: int) -> None:
    prefetch_row(state.splits, v)
    for k in range(0, state.field.shape[1], 8):
        prefetch_row(state.field[v], k)


def keep_field(state: State, v: int) -> None:
    state.kept_splits[v] = state.splits[v]
    for k in range(state.field.shape[1]):
        state.kept_field[v, k] = state.field[v, k]


def restore_field(state: State, v: int) -> None:
    state.splits[v] = state.kept_splits[v]
    for k in range(state.field.shape[1]):
        state.field[v, k] = state.kept_field[v, k]


def clear_field(state: State, v: int) -> None:
    split = state.splits[v]
    split.focus, split.along, split.across, split.top = 0, 0.0, 0.0, narrow.UNKNOWN
    for k in range(state.field.shape[1]):
        state.field[v, k] = 0.0


def copy_row(to: np.ndarray, source: np.ndarray, row: int) -> None:
    for k in range(to.shape[1]):
        to[row, k] = source[row, k]


def clear_row(array: np.ndarray, row: int) -> None:
    for k in range(array.shape[1]):
        array[row, k] = 0.0
