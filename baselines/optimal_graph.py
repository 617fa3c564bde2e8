"""The optimum on a tiny graph, with the env's own belief model."""

import copy
from itertools import combinations_with_replacement

import numpy as np

from graphoba_env import Beliefs

from .optimal_size import check_graph

# The (item, label) pairs received, sorted: beliefs do not depend on their order.
State = tuple[tuple[int, int], ...]


class GraphSolver:
    """Solves backwards from the last label, and keeps the values while the problem stays."""

    def __init__(self, beliefs: Beliefs, predictive: str) -> None:
        self._beliefs, self._predictive = beliefs, predictive
        self._horizon = _horizon(beliefs)
        check_graph(int(beliefs.labelable.sum()), self._horizon, beliefs.graph.n_classes)
        self._model = copy.deepcopy(beliefs)
        self._values: dict[State, float] = {}

    def fits(self, beliefs: Beliefs) -> bool:
        return (
            beliefs is self._beliefs
            and beliefs.graph is self._model.graph
            and _horizon(beliefs) == self._horizon
            and np.array_equal(beliefs.labelable, self._model.labelable)
        )

    def action_values(self, beliefs: Beliefs) -> np.ndarray:
        cells = np.repeat(np.argwhere(beliefs.counts), beliefs.counts[beliefs.counts > 0], axis=0)
        state = tuple((item, label) for item, label in cells.tolist())
        if state not in self._values:
            self._solve(state)
        values = np.full(beliefs.n_actions, -np.inf)
        items, found = self._evaluate(state)
        values[items] = found
        return values

    def _solve(self, start: State) -> None:
        items = self._model.labelable.nonzero()[0].tolist()
        cells = [(item, label) for item in items for label in range(self._model.graph.n_classes)]
        for more in reversed(range(self._horizon - len(start))):
            for added in combinations_with_replacement(cells, more):
                state = tuple(sorted(start + added))
                self._values[state] = max(self._evaluate(state)[1], default=0.0)

    def _evaluate(self, state: State) -> tuple[np.ndarray, np.ndarray]:
        """Return the items that can be sent out in `state`, and the value of each."""
        model = self._model
        model.restart()
        for item, label in state:
            if not model.action_mask[item]:  # more answers than were recorded: never reached
                return np.empty(0, int), np.empty(0)
            model.observe(item, label)
        items = model.action_mask.nonzero()[0]
        returns = model.gains(items)
        if len(state) + 1 < self._horizon:
            for row, item in enumerate(items.tolist()):
                for label in range(returns.shape[1]):
                    returns[row, label] += self._values[tuple(sorted((*state, (item, label))))]
        return items, np.vecdot(model.predictive(items, self._predictive), returns)


def _horizon(beliefs: Beliefs) -> int:
    return int(beliefs.n_labels.sum()) + beliefs.steps_left
