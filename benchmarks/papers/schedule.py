"""Belief propagation on the schedule that the GraphOBA paper describes (its sections 3.2 and 4).

Messages pass from the leaves to the labelled vertex, the label is taken, and they pass back. Both
passes repeat until they converge, and the next label continues from the last messages. The paper
does not say what a leaf is on a graph with loops. Here vertices are ranked breadth first from the
labelled one, and each edge carries one message towards the lower rank and then one back.
`TreePasses` is the other reading, in which only the edges of that search's tree do.
"""

from typing import NamedTuple

import numpy as np

import graphoba_env as oba
from graphoba_env.compiled.jit import inner
from graphoba_env.inference.tally import record

TOLERANCE = 1e-4  # of the relative change in any message over a pair of passes
MAX_PASSES = 100


class Arcs(NamedTuple):
    """Each edge in both directions, sorted by sender."""

    first: np.ndarray  # (N + 1,) where each vertex's arcs begin
    sender: np.ndarray
    receiver: np.ndarray
    reverse: np.ndarray
    coupling: np.ndarray


class RootedPasses(oba.Beliefs):
    """Two-class beliefs under mean evidence. Messages and beliefs are the odds of class 1."""

    accepts_gold_and_given = False
    tree_only = False

    def _build(self) -> None:
        graph = self.graph
        if graph.n_classes != 2 or graph.couplings.ndim != 1:
            raise ValueError("the paper's schedule needs two classes and one coupling an edge")
        if self.evidence != "mean" or self.pairs is not None:
            raise ValueError("the paper's schedule needs mean evidence and reliable workers")
        both = np.concatenate([graph.edges, graph.edges[:, ::-1]]).astype(np.int64)
        order = np.lexsort(both.T[::-1])
        sender, receiver = both[order].T.copy()
        first = np.searchsorted(sender, np.arange(graph.n_vertices + 1))
        couplings = np.tile(graph.couplings, 2)[order]
        self._arcs = Arcs(first, sender, receiver, np.lexsort((sender, receiver)), couplings)

    def _forget(self) -> None:
        self._messages = np.ones(len(self._arcs.sender))
        self._odds = self.posterior[:, 1] / self.posterior[:, 0]

    @property
    def marginals(self) -> np.ndarray:
        return np.stack([np.ones_like(self._odds), self._odds], axis=1) / (1 + self._odds[:, None])

    def _observe(self, action: int, label: int) -> float:
        outward = _outward_arcs(self._arcs, action, self.tree_only)
        gain = self._take(outward, action, label, self._messages, self._odds)
        record(self.tally, action, label)
        return gain

    def _gains(self, actions: np.ndarray) -> np.ndarray:
        gains = np.empty((len(actions), 2))
        for row, vertex in enumerate(actions.tolist()):
            outward = _outward_arcs(self._arcs, vertex, self.tree_only)
            for label in 0, 1:
                trial = self._messages.copy(), self._odds.copy()
                gains[row, label] = self._take(outward, vertex, label, *trial)
        return gains

    def _take(
        self, outward: np.ndarray, vertex: int, label: int, messages: np.ndarray, odds: np.ndarray
    ) -> float:
        """Pass a label into `messages` and `odds`, and return the change in Σ h."""
        growth = 1 + 1 / self.posterior[vertex, label]
        before = _confidence(odds)
        _pass(self._arcs, outward, vertex, growth if label else 1 / growth, messages, odds)
        return _confidence(odds) - before


class TreePasses(RootedPasses):
    """Passes along the breadth-first tree alone. The other edges keep their last messages."""

    tree_only = True


def _confidence(odds: np.ndarray) -> float:
    return float((np.maximum(odds, 1) / (1 + odds)).sum())


@oba.kernel
def _outward_arcs(arcs: Arcs, root: int, tree_only: bool) -> np.ndarray:
    """List the arcs that lead away from `root`, in the breadth-first order of their senders."""
    n = len(arcs.first) - 1
    rank, queue = np.full(n, n), np.empty(n, np.int64)
    outward = np.empty(len(arcs.sender) // 2, np.int64)
    rank[root], queue[0] = 0, root
    done, found, n_arcs = 0, 1, 0
    while done < found:
        for arc in range(arcs.first[queue[done]], arcs.first[queue[done] + 1]):
            neighbour = arcs.receiver[arc]
            is_new = rank[neighbour] == n
            if is_new:
                rank[neighbour], queue[found] = found, neighbour
                found += 1
            if is_new or (rank[neighbour] > done and not tree_only):
                outward[n_arcs] = arc
                n_arcs += 1
        done += 1
    return outward[:n_arcs]


@oba.kernel
def _pass(
    arcs: Arcs, outward: np.ndarray, root: int, ratio: float, messages: np.ndarray, odds: np.ndarray
) -> None:
    """Pass to `root` and back until convergence. The label scales the root's odds by `ratio`."""
    for done in range(MAX_PASSES):
        change = 0.0
        for arc in outward[::-1]:
            change = max(change, _send(arcs, arcs.reverse[arc], messages, odds))
        if done == 0:
            odds[root] *= ratio
        for arc in outward:
            change = max(change, _send(arcs, arc, messages, odds))
        if change < TOLERANCE:
            return


@inner
def _send(arcs: Arcs, arc: int, messages: np.ndarray, odds: np.ndarray) -> float:
    """Update one message (Eq. 1 and 2) and its receiver, and return its relative change."""
    c, belief, back = arcs.coupling[arc], odds[arcs.sender[arc]], messages[arcs.reverse[arc]]
    message = (c * belief + (1 - c) * back) / ((1 - c) * belief + c * back)
    ratio = message / messages[arc]
    messages[arc] = message
    odds[arcs.receiver[arc]] *= ratio
    return abs(ratio - 1)
