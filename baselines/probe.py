"""Explore, then exploit: test every worker first, and then use the best."""

import numpy as np

from graphoba_env import Beliefs, checks

from .uncertainty import Margin


class Probe(Margin):
    """Has all workers answer the same few items, and then plays `margin` with the best of them.

    Testing everyone before choosing is the scheme of Donmez, Carbonell and Schneider (2009) and of
    Tran-Thanh et al. (2014). Here the reliabilities come from the env's beliefs and are updated
    to the end. Without workers to choose from, it is `margin`.

    Args:
        seed: Seeds `rng`.
        tests: The answers that each worker gives in the test. A gold worker is not tested.
        share: The test ends early once it has spent this share of the budget. The cheapest
            workers, and those with the most answers on offer, are tested first.
        spread: As for `ItemAgent`, but lower, since the test has checked everyone.
        **options: As for `margin`.
    """

    def __init__(
        self,
        seed: int | None = None,
        tests: int = 2,
        share: float = 0.15,
        spread: float = 0.1,
        **options: float,
    ) -> None:
        super().__init__(seed, spread=spread, **options)
        self.tests = checks.whole_number("tests", tests, least=0)
        self.share = float(checks.numbers("share", share, 0, 1))

    def act(self, beliefs: Beliefs) -> int:
        action = self._next_test(self.check_beliefs(beliefs))
        return super().act(beliefs) if action is None else action

    def _next_test(self, beliefs: Beliefs) -> int | None:
        allowance = beliefs.money_left - (1 - self.share) * beliefs.budget
        if beliefs.pairs is None or allowance <= 0:
            return None
        assert beliefs.gold is not None and beliefs.latest_labels is not None
        (items, workers), pending = beliefs.pairs.T, beliefs.pending
        is_open = (beliefs.action_mask != 0) & (beliefs.latest_labels < 0)
        is_open[pending] = False
        on_offer = np.bincount(workers[is_open], minlength=beliefs.n_workers)
        is_open &= ((self.n_asked(beliefs) < self.tests) & ~beliefs.gold)[workers]
        actions = np.flatnonzero(is_open & (beliefs.action_prices <= allowance))
        if not len(actions):
            return None
        promise = on_offer[workers[actions]] / beliefs.action_prices[actions]
        # Answers can only be compared where they meet.
        company = (beliefs.n_labels + beliefs.n_pending)[items[actions]]
        return int(actions[np.lexsort((self.rng.random(len(actions)), promise, company))[-1]])
