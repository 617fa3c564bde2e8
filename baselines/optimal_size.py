"""Counts the states of the exact optimum, so that it can refuse before any work."""

import math

import numpy as np

MAX_ITEM_STATES = 30_000_000
MAX_GRAPH_STATES, MAX_GRAPH_TRIALS = 200_000, 20_000_000

# Counting stops here, far past what fits, so that refusing stays quick.
_COUNTED_LABELS, _COUNTED_ITEMS = 500, 50


def check_items(n_items: int, n_labels: int, n_classes: int, symmetric: bool) -> None:
    """Refuse too many unrelated items. A state is a multiset of the items' counts."""
    items, labels = min(n_items, _COUNTED_ITEMS), min(n_labels, _COUNTED_LABELS)
    kinds = _count_vectors(labels, n_classes, symmetric)
    # ways[i, t]: the multisets of i labelled items that hold t labels.
    ways = np.zeros((items + 1, labels + 1))
    ways[0, 0] = 1
    for depth in range(1, labels + 1):
        before, choices = ways.copy(), 1.0
        for times in range(1, min(items, labels // depth) + 1):
            choices = min(choices * (kinds[depth] + times - 1) / times, 1e150)
            ways[times:, times * depth :] += choices * before[:-times, : -times * depth]
        ways.clip(max=1e150, out=ways)
    # With very few items, the table that numbers the states is larger than they are many.
    size = max(ways[:, :-1].sum(), kinds.sum() * (items + 1) * (labels + 1))
    whole = (items, labels) == (n_items, n_labels) and size < 1e150
    _check(math.log10(size), MAX_ITEM_STATES, n_labels, whole)


def check_graph(n_items: int, n_labels: int, n_classes: int) -> None:
    """Refuse too large a graph. A state is a multiset of under `n_labels` (item, label) pairs."""
    cells = n_items * n_classes
    log_size = math.lgamma(cells + n_labels) - math.lgamma(cells + 1) - math.lgamma(n_labels)
    limit = min(MAX_GRAPH_STATES, max(1, MAX_GRAPH_TRIALS // cells))  # each state tries every cell
    _check(log_size / math.log(10), limit, n_labels, True)


def _count_vectors(n_labels: int, n_classes: int, symmetric: bool) -> np.ndarray:
    """Count the ways one item can hold 0, 1, … labels; if `symmetric`, up to renaming classes."""
    ways = np.zeros(n_labels + 1)
    ways[0] = 1
    for part in range(1, n_classes + 1) if symmetric else [1] * n_classes:
        for first in range(part):
            ways[first::part] = ways[first::part].cumsum()
    return ways


def _check(log_size: float, limit: int, n_labels: int, whole: bool) -> None:
    if log_size > math.log10(limit):
        power, rest = divmod(log_size, 1)
        size = f"{10**log_size:,.0f}" if power < 12 else f"{10**rest:.1f}e{power:.0f}"
        raise ValueError(
            f"optimal: spending {n_labels:,} labels here takes {'' if whole else 'more than '}"
            f"{size} states, over the limit of {limit:,}; use a smaller budget or fewer items"
        )
