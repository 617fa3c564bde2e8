"""The kernels that start an episode and take a label."""

import math
from typing import NamedTuple

import numpy as np

from ...compiled.intrinsics import seldom
from ...compiled.jit import inner, short_loop_kernel
from ...compiled.prefetch import AHEAD, prefetch_row
from ...compiled.references import by_reference
from ..dirichlet import log_evidence
from ..tally import Tally, item_of, record
from ..tally import forget as forget_labels
from .arithmetic import (
    clear_field,
    clear_row,
    keep_field,
    margin,
    prefetch_field,
    publish,
    recount,
    set_evidence,
)
from .full_solve import full_solve
from .propagate import REAL, enqueue, is_large, spread, touch
from .state import TINY_FIELD, State, if_uncached

# A local update that passes more than this many sweeps' worth of messages gets a full solve.
MAX_LOCAL_SWEEPS = 40
# NumPy scalars: Numba compiles a function anew for each Python constant that it is passed.
AS_TRIAL, FOR_GOOD = np.True_, np.False_

# Python calls `record` too, and machine code for that would be made here to no purpose.
_record = inner(record.py_func)


@by_reference
class Model(NamedTuple):
    """All the arrays of one `BPBeliefs`."""

    state: State
    tally: Tally


@inner(inline=False)
def set_posterior(state: State, tally: Tally, v: int, posterior: np.ndarray) -> None:
    """Set a vertex's own term from the Dirichlet parameters of its θ."""
    log_evidence(posterior, tally.tail, tally.scratch[2])
    set_evidence(state, v, tally.scratch[2])


@inner
def start_at(state: State, v: int) -> None:
    """Queue a vertex whose own term has changed."""
    touch(state, v)
    recount(state, v)
    enqueue(state, v)


@inner
def keep(state: State, v: int) -> None:
    """Save what a trial can change of a vertex."""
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
        if seldom(margin(state, v) < TINY_FIELD) and vertex.slack == math.inf:
            recount(state, v)  # other vertices did so when they sent
        now = publish(state, v, tie_class)
        gain += now - vertex.confidence
        vertex.confidence, vertex.touched = now, False
        if keeping:
            keep(state, v)
        state.changed_at[v] = step
    status.n_touched = 0
    return gain


@short_loop_kernel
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


@short_loop_kernel
def solve_all(model: Model) -> None:
    """Give every component a full solve, before any label."""
    for component in model.state.network.components:
        full_solve(model.state, component, FOR_GOOD)
    _publish_touched(model.state, np.int64(0))


_forget_labels, _forget, _solve_all = (
    inner(step.py_func) for step in (forget_labels, forget, solve_all)
)


@inner
def start_over(model: Model) -> None:
    """Do to the arrays what `restart` does where the graph and the annotators stay."""
    _forget_labels(model.tally)
    if not _forget(model):
        _solve_all(model)


@short_loop_kernel
def observe(model: Model, action: int, label: int) -> float:
    """Call `take_label` from Python."""
    return take_label(model.state, model.tally, action, label)


@inner
def take_label(state: State, tally: Tally, action: int, label: int) -> float:
    """Take a label, and return the change in Σ h."""
    _record(tally, action, label)
    state.status[0].focus = label
    v = item_of(tally, action)
    set_posterior(state, tally, v, tally.posterior[v])
    component = state.network.components[state.network.sites[v].component]
    done = False
    if component.unique:
        start_at(state, v)
        done = spread(state, 0.0, MAX_LOCAL_SWEEPS * component.n_arcs, REAL)
    if not done:
        full_solve(state, component, FOR_GOOD)
    return _publish_touched(state, tally.clock[0])
