"""The bookkeeping that is the same under every belief model."""

import copy
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from .. import annotators, checks
from ..compiled.jit import direct
from . import tally as kernels
from .pickling import KeptWritable
from .purse import Purse
from .tally import Tally

_answered_since = direct(kernels.pairs_answered_since)
_INT64 = np.dtype(np.int64)
# Agents read these views at every step, so they are made once. A copy must make its own.
_CACHED_VIEWS = ("pairs", "action_mask", "counts", "n_labels")


class Ledger(KeptWritable):
    """The facts of an episode: what is on offer, what was paid, what is out and what came back.

    It is the base of `Beliefs`, and holds no opinion of any class. N counts the items, K the
    classes, A the actions and W the annotators.

    Attributes:
        budget: The steps in an episode or, where there are prices, its money.
        round_size: Answers arrive after so many steps.
        labelable: (N,) which vertices can be sent out.
        prices: (W,) the price of each annotator's answer, or None where a step costs 1.
        gold: (W,) which annotators are known to be right, or None without annotators.
        given: (M, 3) the item, annotator and label of free answers known from the start. They
            are not in `counts`, and their annotators need not be in `pairs`.
    """

    labelable: np.ndarray

    def __init__(self, tally: Tally, budget: float, round_size: int) -> None:
        self.tally, self.budget = tally, budget
        self.round_size = checks.whole_number("round_size", round_size)
        self.prices: np.ndarray | None = None
        self.gold = checks.read_only(np.zeros(self.n_workers, bool)) if self.n_workers else None
        self.given = checks.read_only(np.empty((0, 3), np.int64))
        self._hired = np.flatnonzero(np.bincount(tally.pairs[:, 1]))
        self._n_hired = int(self._hired.max(initial=-1)) + 1
        self._purse: Purse | None = None
        self._pending: list[int] = []

    # Actions.

    @property
    def n_actions(self) -> int:
        """The number of actions, A."""
        return len(self.tally.mask)

    @property
    def n_workers(self) -> int:
        """The number of annotators, W, with those who only appear in `given`."""
        return len(self.tally.reliability)

    @cached_property
    def pairs(self) -> np.ndarray | None:
        """(A, 2) the item and worker of each action, or None where workers are not chosen."""
        return checks.read_only(self.tally.pairs) if len(self.tally.pairs) else None

    @property
    def items(self) -> np.ndarray:
        """(A,) the vertex of every action."""
        return self.items_of(np.arange(self.n_actions))

    def items_of(self, actions: np.ndarray) -> np.ndarray:
        """Return the vertex of each of `actions`."""
        return self.tally.pairs[actions, 0] if len(self.tally.pairs) else actions

    @cached_property
    def action_mask(self) -> np.ndarray:
        """(A,) int8, which is 1 where an action would bring a label and can be paid for."""
        return checks.read_only(self.tally.mask)

    @property
    def supply(self) -> np.ndarray | None:
        """(A,) how often each action can still be taken, or None where there is no end to it."""
        return checks.read_only(self.tally.supply) if len(self.tally.supply) else None

    def checked_actions(self, actions: ArrayLike | None) -> np.ndarray:
        """Return `actions` as a new int64 array, or all actions for None.

        Raises:
            ValueError: An entry is not an action, or a mask was passed.
        """
        if actions is None:
            return np.arange(self.n_actions)
        array = np.array(actions, ndmin=1)
        if array.ndim == 1 and array.dtype is _INT64 and kernels.all_below(array, self.n_actions):
            return array
        if array.ndim != 1 or array.dtype == bool:
            raise ValueError(f"actions must be a list of indices, got {actions!r}")
        if array.dtype == np.int8 and len(array) > 2 and np.array_equal(array, self.tally.mask):
            raise ValueError("actions must be indices, got the mask: pass mask.nonzero()[0]")
        return checks.indices("actions", array, self.n_actions, "an action")

    # Time and money.

    @property
    def step(self) -> int:
        """The steps taken in this episode, with those whose answers are pending."""
        return self.tally.clock.item()

    @property
    def steps_left(self) -> int:
        """The most steps that the budget still allows. It is 0 just when the episode is over."""
        if self._purse is None:
            return int(self.budget) - self.tally.clock.item()
        return self._purse.steps_left

    @property
    def money_left(self) -> float:
        """What is left of the budget. Without prices that is `steps_left`."""
        return self.steps_left if self._purse is None else max(self.budget - self._purse.spent, 0.0)

    @property
    def action_prices(self) -> np.ndarray:
        """(A,) the price of each action, which is 1 without prices."""
        if self._purse is None:
            return np.broadcast_to(1.0, self.n_actions)
        return checks.read_only(self._purse.action_prices)

    def skip(self) -> None:
        """Spend one step on nothing. With prices that costs as much as the cheapest answer.

        Raises:
            ValueError: The budget is spent.
        """
        self._check_budget()
        self.tally.clock[0] += 1
        if self._purse is not None:
            self._purse.spent += self._purse.cheapest
            self._purse.restrict(self.tally.mask)

    # Answers.

    @property
    def pending(self) -> np.ndarray:
        """(P,) the actions that were sent out and not yet answered, in order."""
        return np.array(self._pending, np.int64)

    @property
    def n_pending(self) -> np.ndarray:
        """(N,) the answers that each item is waiting for."""
        return np.bincount(self.items_of(self.pending), minlength=len(self.tally.n_labels))

    def send(self, action: int) -> None:
        """Spend one step on an action, and leave its answer pending until `receive`.

        Raises:
            ValueError: The budget is spent, or the action is masked.
        """
        tally, action = self.tally, self.checked_actions([action]).item()
        self._check_budget()
        if not tally.mask[action]:
            raise ValueError(f"action {action} is masked: it is not on offer, or costs too much")
        tally.clock[0] += 1
        self._pending.append(action)
        if len(tally.supply):
            tally.supply[action] -= 1
            tally.mask[action] = tally.supply[action] > 0
        if self._purse is not None:
            self._purse.spent += self._purse.action_prices.item(action)
            self._purse.restrict(tally.mask)

    @cached_property
    def counts(self) -> np.ndarray:
        """(N, K) the labels received, by class."""
        return checks.read_only(self.tally.counts)

    @cached_property
    def n_labels(self) -> np.ndarray:
        """(N,) the labels that each item has received."""
        return checks.read_only(self.tally.n_labels)

    @property
    def n_answers(self) -> np.ndarray:
        """(W,) the answers received from each annotator."""
        return checks.read_only(self.tally.n_answers)

    @property
    def answered_at(self) -> np.ndarray:
        """(W,) the step at which each annotator's last answer arrived, or 0."""
        return checks.read_only(self.tally.answered_at)

    @property
    def latest_labels(self) -> np.ndarray | None:
        """(A,) each pair's last answer or −1, or None where workers are not chosen."""
        return checks.read_only(self.tally.latest) if len(self.tally.latest) else None

    def answered_since(self, step: int) -> np.ndarray:
        """Return the actions whose item or worker has a new label since `step` steps were taken."""
        if not len(self.tally.pairs):
            return (self.tally.labelled_at > step).nonzero()[0]
        actions = np.empty(self.n_actions, dtype=np.int64)
        return actions[: _answered_since(self.tally, int(step), actions)]

    def __copy__(self) -> Self:
        """Copy deeply, since a copy that shared its arrays would spend the original's budget."""
        return copy.deepcopy(self)

    def __setstate__(self, state: dict[str, object]) -> None:
        super().__setstate__({name: state[name] for name in state if name not in _CACHED_VIEWS})
        for name in ("labelable", "prices", "gold", "given"):
            if (array := getattr(self, name)) is not None:
                setattr(self, name, checks.read_only(array))

    def _check_budget(self) -> None:
        if self.steps_left < 1:
            raise ValueError(f"the budget of {self.budget} is spent: no more labels can be taken")

    def _set_labelable(self, labelable: ArrayLike) -> None:
        if np.shape(labelable) != self.tally.n_labels.shape:
            raise ValueError(f"labelable must be a mask of {len(self.tally.n_labels)} vertices")
        self.labelable = checks.read_only(np.array(labelable, dtype=bool))
        pairs, mask, supply = self.tally.pairs, self.tally.first_mask, self.tally.first_supply
        mask[:] = self.labelable[pairs[:, 0]] if len(pairs) else self.labelable
        if len(supply):
            mask &= supply > 0

    def _set_annotators(
        self, prices: ArrayLike | None, gold: ArrayLike | None, given: ArrayLike | None
    ) -> None:
        if prices is not None:
            self.prices = annotators.checked_prices(prices, self._hired, self.n_workers)
        if gold is not None and (self.n_workers or np.size(gold)):
            self.gold = annotators.checked_gold(gold, self._n_hired, self.n_workers)
        if given is not None:
            self.given = annotators.checked_given(given, *self.tally.counts.shape)
            checks.indices("given annotators", self.given[:, 1], self.n_workers, "a worker")

    def _open_purse(self) -> None:
        """Start the episode's money, once the mask shows all that is on offer."""
        assert self.prices is not None
        self._purse = Purse(self.budget, self.prices[self.tally.pairs[:, 1]])
        self._purse.restrict(self.tally.mask)
        if not self._purse.steps_left:
            cheapest = self._purse.action_prices[self.tally.first_mask != 0].min(initial=np.inf)
            raise ValueError(
                f"budget={self.budget} buys nothing: the cheapest answer costs {cheapest:g}"
            )
