"""Estimates many gains at once on a dense, weakly coupled component of two classes.

A label there moves every vertex, so a trial costs many sweeps. But with weak couplings t a message
is a series in the leans p of its sender and q of its receiver (Thouless, Anderson and Palmer 1977):

    atanh(message) = t·p − t²·q(1 − p²) + t³·(p(1 − p²)(1 − 2q²) + p³/3) + O(t⁴).

So a trial needs one number a vertex and none an arc, and trials run side by side in lanes.

Its gains are those of converged BP, to about 2e-4. A real step keeps a residual at each vertex, so
its reward can differ from that by a few times 1e-3, but by nearly the same for all good actions.
"""

import math
from typing import NamedTuple

import numpy as np

from ...compiled.jit import inner, kernel
from ...compiled.lanes import load, store_at
from ...compiled.prefetch import aligned_zeros
from ...compiled.references import by_reference
from ..tally import item_of
from .kernels import Model
from .state import INDEX, MessageNetwork
from .trials import own_shift

WIDTH = 32
MAX_SWEEPS = 100
# Finer precisions are lost in float32. After the few sweeps that a coarser one takes, the error is
# not yet known.
FINEST, COARSEST = 1e-4, 0.3
LINK = np.dtype([("target", INDEX), ("strength", np.float32), ("square", np.float32)])
# The rows of `Part.totals`.
ZERO, UNSETTLED, GAIN = range(3)


@by_reference
class Part(NamedTuple):
    """A dense component of n vertices, numbered from 0, and the scratch of its trials."""

    members: np.ndarray  # (n,) ascending
    starts: np.ndarray  # (n + 1,)
    links: np.ndarray  # LINK
    squares: np.ndarray  # (n,) Σ t² over a vertex's edges
    reach: np.ndarray  # (n,)
    radius: float  # an estimate of the spectral radius at ties
    now: np.ndarray  # (n,) the present leans
    received: np.ndarray  # (n, WIDTH) the series' sum of a vertex's present messages
    unmoved: np.ndarray  # (n, WIDTH) the leans in each trial if no message changed
    leans: np.ndarray  # (n, WIDTH)
    totals: np.ndarray  # (3, WIDTH)


def new_part(network: MessageNetwork, component: int) -> Part:
    """Lay out a component that `structure` has marked as dense."""
    first, last = network.components[["first", "last"]][component]
    members = network.members[first:last]
    degrees = np.diff(network.starts)
    arcs = network.arcs[np.repeat(network.sites["component"] == component, degrees)]
    starts = np.append(0, degrees[members].cumsum()).astype(INDEX)
    links = np.empty(len(arcs), LINK)
    links["target"] = np.searchsorted(members, arcs["target"])
    links["strength"], links["square"] = arcs["strength"], arcs["strength"] ** 2
    reach, sizes, n = network.sites["reach"][members], np.abs(arcs["strength"]), len(members)
    lanes = aligned_zeros((3 * n + 3) * WIDTH, np.dtype(np.float32)).reshape(-1, WIDTH)
    return Part(
        members,
        starts,
        links,
        np.add.reduceat(links["square"], starts[:-1]),
        reach.astype(np.float32),
        float(1 - sizes.sum() / max(reach.sum(), sizes.sum(), 1e-100)),
        np.empty(n, np.float32),
        *np.split(lanes, [n, 2 * n, 3 * n]),
    )


@inner
def _received(part: Part, v: int) -> float:
    """Return, in each lane, the series for the sum of the messages to `v`, in half log-odds."""
    first = second = third = mixed = load(part.totals, ZERO, WIDTH)
    for arc in range(np.uint64(part.starts[v]), np.uint64(part.starts[v + 1])):
        link = part.links[arc]
        x = link.strength * load(part.leans, link.target, WIDTH)
        y = x * x
        first, second, third, mixed = first + x, second + y, third + x * y, mixed + link.square * x
    q = load(part.leans, v, WIDTH)
    return first + (
        q * (second - part.squares[v]) + (1 - 2 * q * q) * (mixed - third) + third * (1 / 3)
    )


@inner
def _sweep(part: Part, relaxation: float) -> None:
    """Update each lean in turn with over-relaxation, and bound what later sweeps could add."""
    unsettled = load(part.totals, ZERO, WIDTH)
    for v in range(len(part.members)):
        # tanh(field + x), by the addition formula and a Padé approximant of tanh x.
        x = _received(part, v) - load(part.received, v, WIDTH)
        y = x * x
        above = x * (135135 + y * (17325 + y * (378 + y)))
        below = 135135 + y * (62370 + y * (3150 + y * 28))
        unmoved, last = load(part.unmoved, v, WIDTH), load(part.leans, v, WIDTH)
        change = (unmoved * below + above) / (below + unmoved * above) - last
        store_at(part.leans, v * WIDTH, last + relaxation * change, 0)
        unsettled += abs(change) * part.reach[v]
    store_at(part.totals, UNSETTLED * WIDTH, 0.25 * unsettled, 0)


@inner
def _start_trials(part: Part) -> None:
    for v in range(len(part.members)):
        now = part.now[v] + load(part.totals, ZERO, WIDTH)
        store_at(part.unmoved, v * WIDTH, now, 0)
        store_at(part.leans, v * WIDTH, now, 0)


@inner
def _add_up(part: Part) -> None:
    """Write each trial's change in Σ h."""
    gain = load(part.totals, ZERO, WIDTH)
    for v in range(len(part.members)):
        gain += abs(load(part.leans, v, WIDTH)) - abs(part.now[v])
    store_at(part.totals, GAIN * WIDTH, 0.5 * gain, 0)


@kernel(allocates=False)
def estimate(
    model: Model,
    part: Part,
    actions: np.ndarray,
    places: np.ndarray,
    precisions: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill `out` with the gains of actions on the part's vertices `places`, and replace each of
    `precisions` by an estimate of the error."""
    state, tally, slope = model.state, model.tally, 0.0
    for v, member in enumerate(part.members):
        part.now[v] = math.tanh(state.vertices[member].field)
        slope += (1 - part.now[v] ** 2) * (part.starts[v + 1] - part.starts[v]) / len(part.links)
    relaxation = 2 / (1 + math.sqrt(1 - (slope * part.radius) ** 2))  # Young's optimum
    _start_trials(part)
    for v in range(len(part.members)):
        store_at(part.received, v * WIDTH, _received(part, v), 0)

    for first in range(0, len(actions), WIDTH // 2):
        n_lanes = min(WIDTH, 2 * (len(actions) - first))
        _start_trials(part)
        for lane in range(n_lanes):
            action, v = actions[first + lane // 2], places[first + lane // 2]
            field = state.vertices[item_of(tally, action)].field
            lean = math.tanh(field + own_shift(state, tally, action, lane % 2))
            part.unmoved[v, lane] = part.leans[v, lane] = lean
        for _ in range(MAX_SWEEPS):
            _sweep(part, relaxation)
            state.status[0].work += len(part.links) // 2  # about its cost in messages
            is_settled = True
            for lane in range(n_lanes):
                is_settled &= part.totals[UNSETTLED, lane] <= 0.5 * precisions[first + lane // 2]
            if is_settled:
                break
        _add_up(part)
        for lane in range(n_lanes):
            row, error = first + lane // 2, part.totals[UNSETTLED, lane]
            out[row, lane % 2] = part.totals[GAIN, lane]
            precisions[row] = max(error, precisions[row] if lane % 2 else 0.0)
