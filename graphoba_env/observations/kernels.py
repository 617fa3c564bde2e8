"""The kernels that keep a feature table up to date, and the columns of a vertex's own."""

import math

import numpy as np

from ..compiled.addresses import copy_array, unpack
from ..compiled.elementary import exp_and_excess, log
from ..compiled.jit import inner, kernel
from ..compiled.lanes import at_least
from ..compiled.threads import next_task
from ..inference.bp.arithmetic import write_log_odds
from ..inference.bp.kernels import Model
from ..inference.tally import Tally
from .sheet import (
    BOUND,
    DEGREE,
    FIRST_CLASS,
    LABELABLE,
    LABELLED,
    LEAN,
    LEVELS,
    N_SIDES,
    NO_CLASS,
    OWN_GAIN,
    SHARED,
    STRENGTH,
    SURENESS,
    TIED,
    WIDTH,
    Sheet,
)
from .walks import list_row, start_walks, write_neighbourhoods

# At coupling 0.51 a label's effect falls 50-fold a hop, yet a sign three hops away still counts.
# Leans and strengths are raised to the power that makes a typical edge pass on this much.
MIN_WEIGHT = 0.7
# Log-odds below this count as none.
SMALLEST_LOG_ODDS = 1e-15
DECADES = 15


@inner
def _top_two(values: np.ndarray) -> tuple[int, float]:
    """Return where the largest value is, and the next largest."""
    top, best, second = 0, values[0], -math.inf
    for k in range(1, len(values)):
        is_better = values[k] > best
        second = at_least(best if is_better else values[k], second)
        top, best = k if is_better else top, at_least(values[k], best)
    return top, second


@inner(inline=False)
def _own_gain(posterior: np.ndarray) -> float:
    """Return ¼ log of how far one more label for the leading class would raise its Beta tail
    against the next, which is 2^−(a+b) / (a·B(a, b))."""
    top, b = _top_two(posterior)
    a = posterior[top]
    logarithm = math.lgamma(a + b) - math.lgamma(a + 1) - math.lgamma(b) - (a + b) * math.log(2.0)
    return at_least(logarithm / 4, -BOUND)


@inner(inline=False)
def _start_episode(sheet: Sheet, tally: Tally) -> None:
    """Write what the graph alone decides, and the label columns of a vertex that has none."""
    status, n_arcs, typical = sheet.status[0], len(sheet.arcs), 0.0
    for arc in range(n_arcs):
        typical += abs(sheet.arcs[arc].strength)
    typical = typical / n_arcs if n_arcs else 0.0
    status.power = math.log(MIN_WEIGHT) / math.log(typical) if 0 < typical < MIN_WEIGHT else 1.0
    status.typical_weight = at_least(typical, MIN_WEIGHT)
    strength = weight = 0.0
    for arc in range(n_arcs):
        if sheet.arcs[arc].strength != strength:
            strength = sheet.arcs[arc].strength
            weight = math.copysign(abs(strength) ** status.power, strength)
        sheet.links[arc].target, sheet.links[arc].weight = sheet.arcs[arc].target, weight

    own_gain, n_classes = _own_gain(tally.prior), len(tally.prior)
    for v in range(len(sheet.table)):
        row, degree = sheet.table[v], float(sheet.starts[v + 1] - sheet.starts[v])
        row[LABELABLE], row[STRENGTH], row[DEGREE] = (
            sheet.labelable[v],
            typical,
            log(1 + degree) / 2,
        )
        row[LABELLED], row[OWN_GAIN] = 0, own_gain
        for k in range(n_classes):
            row[FIRST_CLASS + n_classes + k] = 0
        for lane in range(N_SIDES, WIDTH):
            sheet.gates[v, lane] = 1
        sheet.gates[v, SHARED], sheet.level[v] = 1 / at_least(degree, 1.0), -1
    _sort_by_degree(sheet)


@inner
def _sort_by_degree(sheet: Sheet) -> None:
    """Fill `by_degree` by a counting sort, with `rows` as scratch."""
    places, n = sheet.rows, len(sheet.table)
    for degree in range(n + 1):
        places[degree] = 0
    for v in range(n):
        places[sheet.starts[v + 1] - sheet.starts[v] + 1] += 1
    for degree in range(n):
        places[degree + 1] += places[degree]
    for v in range(n):
        degree = sheet.starts[v + 1] - sheet.starts[v]
        sheet.by_degree[places[degree]] = v
        places[degree] += 1


@inner
def _write_labels(sheet: Sheet, tally: Tally, v: int) -> None:
    row, n_classes = sheet.table[v], len(tally.prior)
    for k in range(n_classes):
        row[FIRST_CLASS + n_classes + k] = log(1.0 + tally.counts[v, k])
    row[LABELLED] = tally.n_labels[v] / (tally.n_labels[v] + 1)
    row[OWN_GAIN] = _own_gain(tally.posterior[v])


@inner
def _transform_beliefs(sheet: Sheet, n_changed: int) -> None:
    """Fill `tops`, `leans` and `sureness`, and turn `log_odds` into their columns."""
    log_odds, leans, sureness, power = (
        sheet.log_odds,
        sheet.leans,
        sheet.sureness,
        sheet.status[0].power,
    )
    for place in range(n_changed):
        top, second = _top_two(log_odds[place])
        sheet.tops[place], leans[place] = top, log_odds[place, top] - second
    # These two loops have no branches, so that they are vectorised.
    for place in range(n_changed):
        excess = exp_and_excess(-leans[place])[1]
        leans[place] = lean = abs(excess) / (2 + excess)  # tanh of half the lead
        sureness[place] = (lean > 0) * exp_and_excess(power * log(at_least(lean, 1e-300)))[0]
    flat = log_odds.flat
    for place in range(n_changed * log_odds.shape[1]):
        decades = log(1 + abs(flat[place]) * (1 / SMALLEST_LOG_ODDS), False)
        flat[place] = math.copysign(decades * (1 / (DECADES * math.log(10.0))), flat[place])


@inner(inline=False)
def _update(sheet: Sheet, tally: Tally, n_changed: int) -> int:
    last_step, n_rows = sheet.status[0].step, 0
    if last_step < 0:
        _start_episode(sheet, tally)
    _transform_beliefs(sheet, n_changed)
    for place in range(n_changed):
        v = sheet.changed[place]
        row, lean = sheet.table[v], sheet.leans[place]
        if tally.labelled_at[v] > last_step and tally.n_labels[v]:
            _write_labels(sheet, tally, v)
        for k in range(sheet.log_odds.shape[1]):
            row[FIRST_CLASS + k] = sheet.log_odds[place, k]
        row[LEAN], row[SURENESS], row[TIED] = lean, sheet.sureness[place], lean == 0
        level = int(row[SURENESS] * LEVELS + 0.5)
        side = sheet.tops[place] if level else NO_CLASS
        if (level != sheet.level[v]) | (side != sheet.side[v]):  # the neighbours can see it
            sheet.level[v], sheet.side[v] = level, side
            start_walks(sheet, v)
            n_rows = list_row(sheet, v, n_rows)
    n_rows = write_neighbourhoods(sheet, n_rows)
    if n_rows < len(sheet.table):
        for v in sheet.changed[:n_changed]:
            n_rows = list_row(sheet, v, n_rows)
    for v in sheet.rows[:n_rows]:
        sheet.listed[v] = False
    sheet.status[0].step = tally.clock[0]
    return n_rows


@inner
def _write_observation(sheet: Sheet, steps_left: int, budget_left: float, out: np.ndarray) -> None:
    copy_array(sheet.table, out)
    steps, last = math.log1p(steps_left / len(out)), out.shape[1] - 1
    for v in range(len(out)):
        out[v, last - 1], out[v, last] = steps, budget_left


@kernel(allocates=False)
def update(sheet: Sheet, tally: Tally, n_changed: int) -> int:
    """Take in the first entries of `sheet.changed` and `sheet.log_odds`.

    List in `sheet.rows` the vertices whose rows were rewritten, and return their number.
    """
    return _update(sheet, tally, n_changed)


@kernel(allocates=False)
def write_observation(sheet: Sheet, steps_left: int, budget_left: float, out: np.ndarray) -> None:
    """Copy the table to `out`, with the clock in its last two columns."""
    _write_observation(sheet, steps_left, budget_left, out)


@kernel(allocates=False, nogil=True)
def observe_copies(
    job: np.ndarray,
    thread: int,
    like_sheet: Sheet,
    like_model: Model,
    addresses: np.ndarray,
    budget: int,
    out: np.ndarray,
) -> None:
    """Update and write the table of each `bp` copy. `addresses` has its sheet's and its model's."""
    while True:
        i = next_task(job, thread)
        if i < 0:
            return
        sheet, model = unpack(addresses[i, 0], like_sheet), unpack(addresses[i, 1], like_model)
        n_changed, last_step = np.uint64(0), sheet.status[0].step
        for v in range(len(sheet.table)):
            sheet.changed[n_changed] = v
            n_changed += np.uint64(model.state.changed_at[v] > last_step)
        for place in range(n_changed):
            write_log_odds(model.state, sheet.changed[place], sheet.log_odds[place])
        _update(sheet, model.tally, np.int64(n_changed))
        steps_left = budget - model.tally.clock[0]
        _write_observation(sheet, steps_left, steps_left / budget, out[i])
