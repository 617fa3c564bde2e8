"""The exact optimum, by dynamic programming."""

import numpy as np

from graphoba_env import Agent, Beliefs, checks

from .optimal_graph import GraphSolver
from .optimal_items import item_values

TIE = 1e-12


class Optimal(Agent):
    """The policy of highest expected return, the change in Σ h over the whole budget.

    A problem whose states would not fit is refused at the first call, with its size.

    Args:
        predictive: On a graph, the chance of each label, as for `exp`. By default "posterior"
            under tail evidence, where it is the true chance on a forest, and otherwise "own".
    """

    def __init__(self, seed: int | None = None, predictive: str | None = None) -> None:
        super().__init__(seed)
        self.predictive = checks.one_of("predictive", predictive, (None, "own", "posterior"))
        self._solver: GraphSolver | None = None

    def act(self, beliefs: Beliefs) -> int:
        return self.best_action(beliefs, self.action_values(beliefs), TIE)

    def action_values(self, beliefs: Beliefs) -> np.ndarray:
        """Give the return to expect from each action and best play after it; −∞ where masked."""
        if self.check_beliefs(beliefs).pairs is not None:
            raise ValueError(
                "optimal cannot choose workers, whose beliefs depend on the order of answers: "
                "make the env with workers=False"
            )
        if beliefs.round_size > 1:
            raise ValueError("optimal plans on each answer before the next: it needs round_size=1")
        if beliefs.steps_left < 1:
            raise ValueError(f"the budget of {beliefs.budget} is spent")
        # An item that can run out of answers is not like the others.
        if beliefs.graph.n_edges == 0 and beliefs.supply is None:
            return item_values(beliefs)
        if self._solver is None or not self._solver.fits(beliefs):
            default = "posterior" if beliefs.evidence == "tail" else "own"
            self._solver = GraphSolver(beliefs, self.predictive or default)
        return self._solver.action_values(beliefs)
