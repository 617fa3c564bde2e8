"""Trying a label without taking it."""

import math

import numpy as np

from ...compiled.jit import inner, short_loop_kernel
from ..tally import Tally, item_of, posterior_after
from .arithmetic import confidence, copy_row, margin, prepare, restore_field, send
from .full_solve import full_solve
from .kernels import AS_TRIAL, MAX_LOCAL_SWEEPS, Model, keep, set_posterior, start_at
from .propagate import ESTIMATE, TRIAL, enqueue, is_large, residual_effect, spread, touch
from .state import State, arcs_of

# A trial leaves out tiny beliefs once they could not move Σ h by so many times the tolerance.
TRIAL_TOLERANCES = 15
# Within this factor of a trial's precision, an estimate saves little and errs more.
FINEST_ESTIMATE = 8
# A guess passes so many messages, and so many more for each neighbour: about two hops.
GUESS_WORK, GUESS_WORK_A_NEIGHBOUR = 100, 12
# Of a hub that is too large for that, it asks about so many neighbours.
SAMPLE = 32
SMALL_COMPONENT = 100  # arcs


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
        share = precision / neglected
        floor *= min(0.25, share * share)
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


@inner
def _suppose(state: State, tally: Tally, action: int, label: int) -> int:
    """Give the action's vertex the own term that `label` would bring, and return the vertex."""
    if not state.status[0].keeping:
        state.status[0].keeping = True
        for v in range(len(state.vertices)):
            keep(state, v)
    state.status[0].focus = label
    posterior_after(tally, action, label, tally.scratch[0])
    set_posterior(state, tally, item_of(tally, action), tally.scratch[0])
    return item_of(tally, action)


@inner
def own_shift(state: State, tally: Tally, action: int, label: int) -> float:
    """Return how far a label would move its vertex's own term, in the two-class arithmetic."""
    v = _suppose(state, tally, action, label)
    after = state.own[v]
    set_posterior(state, tally, v, tally.posterior[v])
    return after - state.own[v]


@inner(inline=False)
def try_label(
    state: State, tally: Tally, action: int, label: int, precision: float
) -> tuple[float, float]:
    """Return the change in Σ h if `label` arrived, and a bound on its error.

    At `precision` 0 that is the reward of the step. Above, it is an estimate so close to it.
    """
    v = _suppose(state, tally, action, label)
    component = state.network.components[state.network.sites[v].component]
    error, finest = math.inf, TRIAL_TOLERANCES * state.status[0].tolerance
    if component.unique:
        start_at(state, v)
        mode = ESTIMATE if precision > FINEST_ESTIMATE * finest else TRIAL
        max_work = MAX_LOCAL_SWEEPS * component.n_arcs
        error = _spread_until(state, finest if mode == TRIAL else precision, max_work, mode)
        error = 0.0 if mode == TRIAL and error < math.inf else error
    if error == math.inf:
        full_solve(state, component, AS_TRIAL)
        error = 0.0
    set_posterior(state, tally, v, tally.posterior[v])
    return _undo(state), error


@inner
def _guess(state: State, tally: Tally, action: int, label: int) -> float:
    """Return a guess at the change in Σ h from close by, with no bound on its error."""
    network = state.network
    v = _suppose(state, tally, action, label)
    undecided = margin(state, v) == 0
    start_at(state, v)
    max_work = GUESS_WORK + GUESS_WORK_A_NEIGHBOUR * len(arcs_of(state, v))
    _spread_until(state, TRIAL_TOLERANCES * state.status[0].tolerance, max_work, ESTIMATE)
    gain = 0.0
    for arc in arcs_of(state, v):
        w = network.arcs[arc].target
        if not state.vertices[w].sent and len(arcs_of(state, w)) > 2 * SAMPLE:
            gain += _sample_hub(state, w)
    set_posterior(state, tally, v, tally.posterior[v])
    gain += _undo(state)
    component = network.components[network.sites[v].component]
    if undecided and not component.unique:
        # Its solutions are mirror images, and a first label picks one for all its vertices.
        gain += 0.5 * (component.last - component.first)
    return gain


@inner
def _sample_hub(state: State, hub: int) -> float:
    """Send to a sample of a hub's neighbours. Return the change in h to expect of the others."""
    first, degree = state.network.starts[hub], len(arcs_of(state, hub))
    sender, gain = prepare(state, hub, 0.0), 0.0
    for place in range(SAMPLE):
        arc = np.uint64(first + (2 * place + 1) * degree // (2 * SAMPLE))
        w = state.network.arcs[arc].target
        touch(state, w)
        gain -= confidence(state, w)
        copy_row(state.kept_message, state.message, arc)
        send(state, sender, arc, w)
        copy_row(state.message, state.kept_message, arc)
        gain += confidence(state, w)
    state.status[0].work += SAMPLE
    return gain * (degree / SAMPLE - 1)


@short_loop_kernel
def gains(model: Model, actions: np.ndarray, precisions: np.ndarray, out: np.ndarray) -> None:
    """Fill `out`, and replace each of `precisions` by the error that was reached."""
    state, tally = model.state, model.tally
    for row in range(len(actions)):
        precision, precisions[row] = precisions[row], 0.0
        for label in range(out.shape[1]):
            out[row, label], error = try_label(state, tally, actions[row], label, precision)
            precisions[row] = max(precisions[row], error)


@short_loop_kernel
def guesses(model: Model, actions: np.ndarray, errors: np.ndarray, out: np.ndarray) -> None:
    """Fill `out` with guesses. In a small component it gets the gains, and `errors` gets 0."""
    state, tally = model.state, model.tally
    for row, action in enumerate(actions):
        site = state.network.sites[item_of(tally, action)]
        for label in range(out.shape[1]):
            if state.network.components[site.component].n_arcs <= SMALL_COMPONENT:
                out[row, label], errors[row] = try_label(state, tally, action, label, 0.0)
            else:
                out[row, label] = _guess(state, tally, action, label)
