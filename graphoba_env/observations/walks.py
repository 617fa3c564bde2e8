"""The columns that sum over a vertex's neighbourhood."""

import numpy as np

from ..compiled.elementary import log
from ..compiled.jit import inner
from ..compiled.lanes import at_least, load, store_at
from .sheet import (
    BEYOND_ONE,
    BEYOND_TWO,
    FIRST_SIDE,
    HOPS,
    LEVELS,
    N_SIDES,
    N_WALKS,
    NO_CLASS,
    OPEN,
    SHARED,
    SIZE,
    UNSURE,
    WIDTH,
    Sheet,
)

# Lanes that are the same for every vertex: those of the two sides, and each column's scale.
CONSTANTS = np.zeros((4, WIDTH), np.float32)
NOTHING, BOTH_SIDES, OPPOSITE_SIDES, SCALES = range(4)
CONSTANTS[1:, :N_SIDES] = (0.5, 0.5), (0.5, -0.5), (1, 1)
CONSTANTS[SCALES, N_SIDES:] = 0.5
# Past this share of all rows, it is cheaper to rewrite the rest than to find those that changed.
MAX_LISTED = 0.5


@inner
def start_walks(sheet: Sheet, v: int) -> None:
    """Set what a walk finds if it ends at `v`, and how much of it goes on if it does not."""
    sureness, weight = sheet.level[v] / LEVELS, sheet.status[0].typical_weight
    found, gates = sheet.sums[0, v], sheet.gates[v]
    gates[OPEN] = found[OPEN] = 1 - sureness * sureness
    found[SIZE] = 1
    found[UNSURE] = 1 - sureness
    found[BEYOND_ONE] = at_least(1 - sureness / weight, 0.0)
    found[BEYOND_TWO] = at_least(1 - sureness / (weight * weight), 0.0)
    found[SHARED] = (1 - sureness) * gates[SHARED]


@inner
def list_row(sheet: Sheet, v: int, n_rows: int) -> int:
    """Add `v` to `sheet.rows` unless it is there, and return their new number."""
    sheet.rows[n_rows] = v
    n_rows += not sheet.listed[v]
    sheet.listed[v] = True
    return n_rows


@inner
def write_neighbourhoods(sheet: Sheet, n_rows: int) -> int:
    """Rewrite all rows within reach of the listed ones, list them too, and return their number."""
    n_expanded, n_vertices = 0, len(sheet.table)
    for hops in range(1, HOPS + 1):
        frontier, n_expanded = sheet.rows[n_expanded:n_rows], n_rows
        for v in frontier:
            if n_rows > MAX_LISTED * n_vertices:
                break
            for arc in range(np.uint64(sheet.starts[v]), np.uint64(sheet.starts[v + 1])):
                n_rows = list_row(sheet, sheet.links[arc].target, n_rows)
        if MAX_LISTED * n_vertices < n_rows < n_vertices + (hops == 1):
            n_rows = n_vertices
            for slot in range(n_vertices):  # in this order the loops' lengths are predictable
                sheet.rows[slot], sheet.listed[slot] = sheet.by_degree[slot], True
        _write_walks(sheet, sheet.rows[:n_rows], hops)
    return n_rows


@inner
def _write_walks(sheet: Sheet, rows: np.ndarray, hops: int) -> None:
    """Sum over the walks of so many hops from each of `rows` that never turn straight back.

    They are each neighbour's walks of one hop less, but for those that begin with the edge back.
    """
    sums, gates, table = sheet.sums, sheet.gates, sheet.table
    none, one, two = sums[0], sums[1], sums[2]
    for v in rows:
        arcs = range(np.uint64(sheet.starts[v]), np.uint64(sheet.starts[v + 1]))
        totals, gate = load(CONSTANTS, NOTHING, WIDTH), load(gates, v, WIDTH)
        if hops == 1:
            size = balance = np.float32(0)
            for arc in arcs:
                w, weight = sheet.links[arc].target, sheet.links[arc].weight
                totals += abs(weight) * load(none, w, WIDTH)
                vote = weight * np.float32(sheet.level[w])
                size += abs(vote)
                balance += vote if sheet.side[w] == sheet.side[v] else -vote
            totals += size / LEVELS * load(CONSTANTS, BOTH_SIDES, WIDTH)
            share = (sheet.side[v] != NO_CLASS) / LEVELS
            totals += share * balance * load(CONSTANTS, OPPOSITE_SIDES, WIDTH)
        elif hops == 2:
            for arc in arcs:
                w, weight = sheet.links[arc].target, abs(sheet.links[arc].weight)
                back = weight * load(none, v, WIDTH)
                totals += weight * (load(one, w, WIDTH) - load(gates, w, WIDTH) * back)
        else:
            for arc in arcs:
                w, weight = sheet.links[arc].target, abs(sheet.links[arc].weight)
                back = weight * (load(one, v, WIDTH) - gate * weight * load(none, w, WIDTH))
                totals += weight * (load(two, w, WIDTH) - load(gates, w, WIDTH) * back)
        totals = at_least(totals, 0)
        columns = log(1 + totals, False) * load(CONSTANTS, SCALES, WIDTH)
        start = np.int64(v) * table.shape[1] + FIRST_SIDE
        if hops == 1:
            store_at(table, start, columns, 0)
        else:
            store_at(table, start + N_SIDES + (hops - 1) * N_WALKS, columns, N_SIDES)
        if hops < HOPS:
            store_at(sums[hops], np.int64(v) * WIDTH, gate * totals, 0)
