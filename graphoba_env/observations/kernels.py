"""The columns of the feature table, and the kernel that keeps them up to date.

Stored agents depend on every number here: a change needs a new `VertexFeatures.NAME`.
"""

import math
from typing import NamedTuple

import numpy as np

from ..compiled.jit import inner, kernel

OWN = ("labelable", "strength", "degree", "labelled", "own_gain", "lean", "sureness", "tied")
SIDES = ("agreeing", "disagreeing")
WALKS = ("size", "doubt", "beyond_one", "beyond_two", "shared", "open")
HOPS = 3
COLUMNS = (*OWN, *SIDES, *(f"{walk}_{hop + 1}" for hop in range(HOPS) for walk in WALKS))

LABELABLE, STRENGTH, DEGREE, LABELLED, OWN_GAIN, LEAN, SURENESS, TIED = range(len(OWN))
AGREEING, DISAGREEING, FIRST_WALK = range(len(OWN), len(OWN) + 3)
SIZE, DOUBT, BEYOND_ONE, BEYOND_TWO, SHARED, OPEN = range(len(WALKS))
N_WALKS, FIRST_CLASS = len(WALKS), len(COLUMNS)

# Neighbours see a vertex's sureness rounded to so many levels, so that small changes stop there.
LEVELS = 32
# Log-odds below this count as none.
SMALLEST_LOG_ODDS = 1e-15
NO_CLASS = -1
# No column is further from 0.
BOUND = 50.0


class Sheet(NamedTuple):
    """N vertices, M arcs, K classes, W kinds of walk."""

    starts: np.ndarray  # (N + 1,) the arcs from v are starts[v]:starts[v + 1]
    targets: np.ndarray  # (M,)
    trust: np.ndarray  # (M,) the tempered strength, with its sign
    typical_trust: float
    power: float  # tempers a lean or a strength
    table: np.ndarray  # (N, len(COLUMNS) + 2K + 2)
    level: np.ndarray  # (N,) rounded sureness; −1 before the first update
    side: np.ndarray  # (N,) the likeliest class, or NO_CLASS at level 0
    gates: np.ndarray  # (N, W) the share of a walk that a vertex lets through
    sums: np.ndarray  # (HOPS, N, W) over walks of 0, 1, 2 hops, times the vertex's gate
    totals: np.ndarray  # (W,) scratch
    listed: np.ndarray  # (N,) bool
    rows: np.ndarray  # (N + 1,) the vertices whose rows changed


@inner
def _log1p(x: float) -> float:
    return math.log(np.float32(1) + np.float32(x))


@inner
def _top_two(values: np.ndarray) -> tuple[int, float]:
    """Where the largest value is, and the next largest."""
    top, second = 0, -math.inf
    for k in range(1, len(values)):
        second = max(second, min(values[k], values[top]))
        if values[k] > values[top]:
            top = k
    return top, second


@inner
def _log_own_gain(posterior: np.ndarray) -> float:
    """How far one more label for the leading class would raise its Beta tail against the next:
    2^−(a+b) / (a·B(a, b))."""
    top, b = _top_two(posterior)
    a = posterior[top]
    return math.lgamma(a + b) - math.lgamma(a + 1) - math.lgamma(b) - (a + b) * math.log(2.0)


@inner
def _write_labels(row: np.ndarray, counts: np.ndarray, log_own_gain: float) -> None:
    n_labels = 0
    for k in range(len(counts)):
        n_labels += counts[k]
        row[FIRST_CLASS + len(counts) + k] = _log1p(counts[k])
    row[LABELLED] = n_labels / (n_labels + 1)
    row[OWN_GAIN] = max(log_own_gain / 4, -BOUND)


@inner
def _write_belief(sheet: Sheet, v: int, log_odds: np.ndarray) -> bool:
    """Return whether the neighbours can see the change."""
    row = sheet.table[v]
    for k in range(len(log_odds)):
        decades = math.log10(1 + abs(log_odds[k]) / SMALLEST_LOG_ODDS)
        row[FIRST_CLASS + k] = math.copysign(decades / 15, log_odds[k])
    top, second = _top_two(log_odds)
    lean = math.tanh((log_odds[top] - second) / 2)
    row[LEAN], row[SURENESS], row[TIED] = lean, lean**sheet.power, lean == 0
    level = int(row[SURENESS] * LEVELS + 0.5)
    side = top if level else NO_CLASS
    changed = level != sheet.level[v] or side != sheet.side[v]
    sheet.level[v], sheet.side[v] = level, side
    return changed


@inner
def _start_walks(sheet: Sheet, v: int) -> None:
    """What a walk finds if it ends at `v`, and how much of it goes on if it does not."""
    sureness, trust = sheet.level[v] / LEVELS, sheet.typical_trust
    found, gates = sheet.sums[0, v], sheet.gates[v]
    for walk in range(N_WALKS):
        gates[walk] = 1
    gates[SHARED] = 1 / max(1.0, sheet.starts[v + 1] - sheet.starts[v])
    gates[OPEN] = 1 - sureness**2
    found[SIZE] = 1
    found[DOUBT] = 1 - sureness
    found[BEYOND_ONE] = max(0.0, 1 - sureness / trust)
    found[BEYOND_TWO] = max(0.0, 1 - sureness / trust**2)
    found[SHARED] = (1 - sureness) * gates[SHARED]
    found[OPEN] = gates[OPEN]


@inner
def _write_sides(sheet: Sheet, v: int) -> None:
    total = balance = 0.0
    for arc in range(sheet.starts[v], sheet.starts[v + 1]):
        w = sheet.targets[arc]
        pull = sheet.trust[arc] * sheet.level[w] / LEVELS
        total += abs(pull)
        balance += pull if sheet.side[w] == sheet.side[v] else -pull
    if sheet.side[v] == NO_CLASS:
        balance = 0.0
    sheet.table[v, AGREEING] = _log1p((total + balance) / 2)
    sheet.table[v, DISAGREEING] = _log1p((total - balance) / 2)


@inner
def _write_walks(sheet: Sheet, v: int, hops: int) -> None:
    """Sum over the walks from `v` that never turn straight back: a neighbour's walks, less those
    that begin with the edge to `v`."""
    sums, gates, row = sheet.sums, sheet.gates, sheet.table[v]
    first, totals = FIRST_WALK + (hops - 1) * N_WALKS, sheet.totals
    for walk in range(N_WALKS):
        totals[walk] = 0.0
    for arc in range(np.uint64(sheet.starts[v]), np.uint64(sheet.starts[v + 1])):
        w, trust = sheet.targets[arc], abs(sheet.trust[arc])
        for walk in range(N_WALKS):
            back = 0.0
            if hops == 2:
                back = trust * sums[0, v, walk]
            elif hops == 3:
                back = trust * (sums[1, v, walk] - gates[v, walk] * trust * sums[0, w, walk])
            totals[walk] += trust * (sums[hops - 1, w, walk] - gates[w, walk] * back)
    for walk in range(N_WALKS):
        total = max(totals[walk], 0.0)
        row[first + walk] = _log1p(total) / 2
        if hops < HOPS:
            sums[hops, v, walk] = gates[v, walk] * total


@inner
def _list(sheet: Sheet, v: int, n_rows: int) -> int:
    sheet.rows[n_rows] = v
    n_rows += not sheet.listed[v]
    sheet.listed[v] = True
    return n_rows


@kernel(allocates=False)
def update(
    sheet: Sheet,
    changed: np.ndarray,
    log_odds: np.ndarray,
    counts: np.ndarray,
    posterior: np.ndarray,
) -> int:
    """Take in the `changed` vertices, which have a row each in `log_odds`. List in `sheet.rows`
    all that were rewritten, and return their number."""
    n_rows, blank_gain = 0, math.nan
    for place, v in enumerate(changed):
        is_blank = True
        for count in counts[v]:
            is_blank &= count == 0
        if not is_blank:
            _write_labels(sheet.table[v], counts[v], _log_own_gain(posterior[v]))
        elif sheet.level[v] < 0:
            if math.isnan(blank_gain):
                blank_gain = _log_own_gain(posterior[v])
            _write_labels(sheet.table[v], counts[v], blank_gain)
        if _write_belief(sheet, v, log_odds[place]):
            _start_walks(sheet, v)
            n_rows = _list(sheet, v, n_rows)

    n_expanded = 0
    for hops in range(1, HOPS + 1):
        frontier, n_expanded = sheet.rows[n_expanded:n_rows], n_rows
        for v in frontier:
            for arc in range(sheet.starts[v], sheet.starts[v + 1]):
                n_rows = _list(sheet, sheet.targets[arc], n_rows)
        for v in sheet.rows[:n_rows]:
            _write_walks(sheet, v, hops)
            if hops == 1:
                _write_sides(sheet, v)

    for v in changed:
        n_rows = _list(sheet, v, n_rows)
    for v in sheet.rows[:n_rows]:
        sheet.listed[v] = False
    return n_rows
