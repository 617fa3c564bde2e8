"""Taking a label, and trying one without taking it."""

import math
from typing import NamedTuple

import numpy as np

from ...compiled.jit import inner, kernel
from ...compiled.prefetch import AHEAD, prefetch_row
from ...compiled.references import by_reference
from ..dirichlet import log_evidence
from ..tally import Tally, item_of, posterior_after, record
from .arithmetic import (
    clear_field,
    clear_row,
    confidence,
    copy_row,
    keep_field,
    margin,
    prefetch_field,
    publish,
    recount,
    restore_field,
    set_evidence,
)
from .full_solve import full_solve
from .propagate import ESTIMATE, REAL, TRIAL, enqueue, is_large, residual_effect, spread, touch
from .state import TINY_FIELD, State, arcs_of, if_uncached

# A local update that passes more than this many sweeps' worth of messages gets a full solve.
MAX_LOCAL_SWEEPS = 40
# A guess passes so many messages, and so many more for each neighbour: about two hops.
GUESS_WORK, GUESS_WORK_A_NEIGHBOUR = 100, 12
SMALL_COMPONENT = 100  # arcs
# Within this factor of a trial's precision, an estimate saves little and errs more.
FINEST_ESTIMATE = 8
# NumPy scalars: Numba compiles a function anew for each Python constant that it is passed.
AS_TRIAL, FOR_GOOD = np.True_, np.False_


@by_reference
class Model(NamedTuple):
    """All the arrays of one `BPBeliefs`."""

    state: State
    tally: Tally


@inner(inline=False)
def _set_posterior(state: State, tally: Tally, v: int, posterior: np.ndarray) -> None:
    log_evidence(posterior, tally.tail, tally.scratch[2])
    set_evidence(state, v, tally.scratch[2])


@inner
def _start_at(state: State, v: int) -> None:
    touch(state, v)
    recount(state, v)
    enqueue(state, v)


@inner
def _keep(state: State, v: int) -> None:
    extra = state.extras[v]
    extra.kept_residual, extra.kept_leeway = state.vertices[v].residual, extra.leeway
    keep_field(state, v)


@if_uncached
def _prefetch_published(state: State, v: int) -> None:
    prefetch_row(state.vertices, v)
    prefetch_row(state.extras, v)
    prefetch_row(state.observation, v)
    prefetch_row(state.changed_at, v)
    prefetch_field(state, v)


@inner
def _publish_touched(state: State, step: int) -> float:
    """Write the marginals of the vertices that changed, and return the change in Σ h."""
    status, gain = state.status[0], 0.0
    tie_class, keeping = status.tie_class, status.keeping
    touched, large = state.touched[: status.n_touched], is_large(state)
    for slot, v in enumerate(touched):
        if large and slot + AHEAD < len(touched):
            _prefetch_published(state, touched[slot + AHEAD])
        vertex = state.vertices[v]
        if margin(state, v) < TINY_FIELD and vertex.slack == math.inf:
            recount(state, v)  # other vertices did so when they sent
        now = publish(state, v, tie_class)
        gain += now - vertex.confidence
        vertex.confidence, vertex.touched = now, False
        if keeping:
            _keep(state, v)
        state.changed_at[v] = step
    status.n_touched = 0
    return gain


@kernel(allocates=False)
def forget(model: Model) -> bool:
    """Clear all labels. Return whether ties are the solution; if not, `solve_all` must follow."""
    state, tally = model.state, model.tally
    network, status = state.network, state.status[0]
    logs = tally.scratch[2]
    log_evidence(tally.prior, tally.tail, logs)
    neutral = len(network.offsets) == 0
    for k in range(len(logs)):
        neutral &= logs[k] == logs[0]
    status.n_stuck = status.keeping = status.focus = 0
    for arc in range(len(state.message)):
        clear_row(state.message, arc)
    for v in range(len(state.vertices)):
        vertex, site = state.vertices[v], network.sites[v]
        # The residuals around w move w's marginal by at most ½·slack·reach(w).
        vertex.slack = 1.8 * status.tolerance / site.exposure if site.onward else math.inf
        vertex.residual, vertex.stuck = 0.0, False
        if is_large(state):
            state.extras[v].leeway = 0.0
        set_evidence(state, v, logs)
        clear_field(state, v)
        vertex.confidence = publish(state, v, status.tie_class)
        state.changed_at[v] = 0
    return neutral


@kernel(allocates=False)
def solve_all(model: Model) -> None:
    """Give every component a full solve, before any label."""
    for component in model.state.network.components:
        full_solve(model.state, component, FOR_GOOD)
    _publish_touched(model.state, np.int64(0))


@kernel(allocates=False)
def observe(model: Model, action: int, label: int) -> float:
    """Call `take_label` from Python."""
    return take_label(model.state, model.tally, action, label)


@inner
def take_label(state: State, tally: Tally, action: int, label: int) -> float:
    """Take a label, and return the change in Σ h."""
    record(tally, action, label)
    state.status[0].focus = label
    v = item_of(tally, action)
    _set_posterior(state, tally, v, tally.posterior[v])
    component = state.network.components[state.network.sites[v].component]
    done = False
    if component.unique:
        _start_at(state, v)
        done = spread(state, 0.0, MAX_LOCAL_SWEEPS * component.n_arcs, REAL)
    if not done:
        full_solve(state, component, FOR_GOOD)
    return _publish_touched(state, tally.clock[0])


@inner
def _spread_until(state: State, precision: float, max_work: int, mode: int) -> float:
    """Pass on ever smaller changes until the rest could not move Σ h by `precision`.

    Return how far they could, or infinity if that took too long.
    """
    status, floor = state.status[0], precision / 16
    last_work = status.work + max_work
    while spread(state, floor, last_work - status.work, mode):
        touched, neglected = state.touched[: status.n_touched], 0.0
        for v in touched:
            neglected += residual_effect(state, v, mode)
        if neglected <= precision:
            return neglected
        floor *= min(0.25, (precision / neglected) ** 2)
        for v in touched:
            if residual_effect(state, v, mode) > floor:
                enqueue(state, v)
    return math.inf


@inner
def _undo(state: State) -> float:
    """Put back all that a trial changed, and return its change in Σ h."""
    status, gain, large = state.status[0], 0.0, is_large(state)
    for v in state.touched[: status.n_touched]:
        vertex, extra = state.vertices[v], state.extras[v]
        gain += confidence(state, v) - vertex.confidence
        vertex.residual = extra.kept_residual
        if large:
            extra.leeway = extra.kept_leeway
        restore_field(state, v)
        if vertex.sent:
            for arc in arcs_of(state, v):
                copy_row(state.message, state.kept_message, arc)
        vertex.touched = vertex.sent = False
    status.n_touched = 0
    return gain


@inner(inline=False)
def try_label(
    state: State, tally: Tally, action: int, label: int, precision: float
) -> tuple[float, float]:
    """Return the change in Σ h if `label` arrived, and a bound on its error.

    At `precision` 0 that is the reward of the step. Above, it is an estimate so close to it. At
    infinity it is a guess from close by, with no bound.
    """
    if not state.status[0].keeping:
        state.status[0].keeping = True
        for v in range(len(state.vertices)):
            _keep(state, v)
    v = item_of(tally, action)
    component = state.network.components[state.network.sites[v].component]
    if precision == math.inf and component.n_arcs <= SMALL_COMPONENT:
        precision = 0.0
    state.status[0].focus = label
    undecided, guess = margin(state, v) == 0, precision == math.inf
    posterior_after(tally, action, label, tally.scratch[0])
    _set_posterior(state, tally, v, tally.scratch[0])
    error, finest = math.inf, 15 * state.status[0].tolerance
    if component.unique or guess:
        _start_at(state, v)
        max_work = MAX_LOCAL_SWEEPS * component.n_arcs
        if guess:
            degree = state.network.starts[v + 1] - state.network.starts[v]
            max_work = GUESS_WORK + GUESS_WORK_A_NEIGHBOUR * degree
        mode = ESTIMATE if precision > FINEST_ESTIMATE * finest else TRIAL
        error = _spread_until(
            state, finest if guess or mode == TRIAL else precision, max_work, mode
        )
        error = 0.0 if mode == TRIAL and error < math.inf else error
    if error == math.inf and not guess:
        full_solve(state, component, AS_TRIAL)
        error = 0.0
    _set_posterior(state, tally, v, tally.posterior[v])
    gain = _undo(state)
    if guess and undecided and not component.unique:
        # Its solutions are mirror images, and a first label picks one for all its vertices.
        gain += 0.5 * (component.last - component.first)
    return gain, math.inf if guess else error


@kernel(allocates=False)
def gains(model: Model, actions: np.ndarray, precisions: np.ndarray, out: np.ndarray) -> None:
    """Fill `out`, and replace each of `precisions` by the error that was reached."""
    state, tally = model.state, model.tally
    for row in range(len(actions)):
        precision, precisions[row] = precisions[row], 0.0
        for label in range(out.shape[1]):
            out[row, label], error = try_label(state, tally, actions[row], label, precision)
            precisions[row] = max(precisions[row], error)
