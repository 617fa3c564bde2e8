"""The optimum for unrelated items, which are interchangeable.

An item's *kind* is its counts, sorted where the prior treats the classes alike. A state is a
multiset of kinds, written in descending order. States are numbered without gaps, so their
values fill one flat array.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from graphoba_env import Beliefs, kernel, tails

from .optimal_size import check_items

Counts = tuple[int, ...]


class ValueTable(NamedTuple):
    """S kinds, of which 0 is the unlabelled item; K classes; M items; T labels."""

    depth: np.ndarray  # (S,) labels held
    after: np.ndarray  # (S, K) the kind that each label leads to
    chances: np.ndarray  # (S, K)
    gain: np.ndarray  # (S,) the expected change in h
    below: np.ndarray  # (M+1, T+1, S+1) multisets of m kinds under s that hold t labels
    starts: np.ndarray  # (T+1,) the number of the first state with t labels
    values: np.ndarray  # the return to expect from each state with fewer than T labels


def item_values(beliefs: Beliefs) -> np.ndarray:
    """Compute `Optimal.action_values` for a problem without edges."""
    held = int(beliefs.n_labels.sum())
    horizon = held + beliefs.steps_left
    # More items than labels add nothing.
    n_items = min(int(beliefs.labelable.sum()), horizon)
    prior = tuple(beliefs.prior.tolist())
    table, number = solve(n_items, horizon, prior, beliefs.evidence)

    labelled = beliefs.n_labels.nonzero()[0]
    kinds = [number[_kind(counts, prior)] for counts in beliefs.counts[labelled].tolist()]
    state = np.array(sorted(kinds, reverse=True) + [0] * (n_items - len(kinds)))
    by_slot = np.empty(n_items)
    _evaluate(table, state, held, by_slot)
    values = np.where(beliefs.action_mask, by_slot[-1], -np.inf)
    values[labelled] = by_slot[np.searchsorted(-state, np.negative(kinds))]
    return values


@lru_cache(maxsize=2)
def solve(
    n_items: int, horizon: int, prior: tuple[float, ...], evidence: str
) -> tuple[ValueTable, dict[Counts, int]]:
    """Return the table of values, and the number of each kind."""
    n_classes = len(prior)
    check_items(n_items, horizon, n_classes, symmetric=len(set(prior)) == 1)
    kinds: list[Counts] = [(0,) * n_classes]
    number, successors = {kinds[0]: 0}, []
    for counts in kinds:  # grows as it is walked, in order of depth
        if sum(counts) == horizon:
            break
        for label in range(n_classes):
            kind = _kind([n + (k == label) for k, n in enumerate(counts)], prior)
            if kind not in number:
                number[kind] = len(kinds)
                kinds.append(kind)
            successors.append(number[kind])

    depth, posterior = np.sum(kinds, axis=1), np.add(kinds, prior)
    chances = posterior / posterior.sum(axis=1, keepdims=True)
    confidence = (tails(posterior) if evidence == "tail" else chances).max(axis=1)
    after = np.reshape(successors, (-1, n_classes))
    gain = np.vecdot(chances[: len(after)], confidence[after]) - confidence[: len(after)]
    below = _count_multisets(depth, n_items, horizon)
    starts = np.append(0, below[n_items, :horizon, -1].cumsum())
    table = ValueTable(depth, after, chances, gain, below, starts, np.empty(starts[-1]))
    _fill(table, np.empty(n_items, np.int64), np.empty(n_items))
    return table, number


def _kind(counts: list[int], prior: tuple[float, ...]) -> Counts:
    return tuple(sorted(counts) if len(set(prior)) == 1 else counts)


def _count_multisets(depth: np.ndarray, n_items: int, horizon: int) -> np.ndarray:
    below = np.zeros((n_items + 1, horizon + 1, len(depth) + 1), np.int64)
    below[0, 0] = 1
    for size in range(1, n_items + 1):
        for held in range(horizon + 1):
            # Those whose highest kind is s: the rest are under s + 1 and hold the other labels.
            top = (depth <= held).nonzero()[0]
            below[size, held, top + 1] = below[size - 1, held - depth[top], top + 1]
        below[size] = below[size].cumsum(axis=1)
    return below


@kernel(allocates=False)
def _fill(table: ValueTable, state: np.ndarray, by_slot: np.ndarray) -> None:
    for held in range(len(table.starts) - 2, -1, -1):
        for place in range(table.starts[held], table.starts[held + 1]):
            _decode(table, place - table.starts[held], held, state)
            table.values[place] = _evaluate(table, state, held, by_slot)


@kernel(allocates=False)
def _decode(table: ValueTable, rank: int, held: int, state: np.ndarray) -> None:
    """Write to `state` the multiset of this rank among those that hold `held` labels."""
    high = len(table.depth) - 1
    for slot in range(len(state)):
        below, low = table.below[len(state) - slot, held], 0
        while low < high:
            middle = (low + high + 1) // 2
            low, high = (middle, high) if below[middle] <= rank else (low, middle - 1)
        state[slot] = low
        rank -= below[low]
        held -= table.depth[low]


@kernel(allocates=False)
def _evaluate(table: ValueTable, state: np.ndarray, held: int, by_slot: np.ndarray) -> float:
    """Write the value of labelling each item of `state` to `by_slot`, and return the best."""
    best = value = -np.inf
    for slot in range(len(state)):
        kind = state[slot]
        if slot == 0 or kind != state[slot - 1]:
            value = table.gain[kind]
            if held + 2 < len(table.starts):
                for label in range(table.after.shape[1]):
                    place = _place(table, state, held + 1, slot, table.after[kind, label])
                    value += table.chances[kind, label] * table.values[place]
        by_slot[slot] = value
        best = max(best, value)
    return best


@kernel(allocates=False, forceinline=True)
def _place(table: ValueTable, state: np.ndarray, held: int, slot: int, grown: int) -> int:
    """Return the number of `state` once `slot` has become the higher kind `grown`."""
    place = table.starts[held]
    for i in range(len(state)):
        # `grown` moves to the left, and pushes the kinds that it passes one slot on.
        kind = state[i]
        if i <= slot and kind < grown:
            kind = grown if i == 0 else min(grown, state[i - 1])
        place += table.below[len(state) - i, held, kind]
        held -= table.depth[kind]
        if held == 0:
            break
    return place
