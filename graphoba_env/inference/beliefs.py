"""What every belief model offers to the env and to agents."""

import operator
from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from .. import annotators, checks
from ..compiled.jit import direct
from ..graph import Graph
from ..limits import LIMITS
from . import beta
from .beta import DEFAULT_PRIOR
from .ledger import Ledger
from .tally import forget, new_tally, record
from .watch import GainWatch

PREDICTIVES = ("own", "posterior")

_forget_labels = direct(forget)


class Beliefs(Ledger, ABC):
    """All that a requester could know, as a live view. It holds no θ, truth or random state.

    An action is a vertex or, where `pairs` is given, a row of `pairs`. A model provides `_build`,
    `_forget`, `_observe`, `_gains` and `marginals`. It need not heed `prior`, `evidence` or
    `worker_prior`: they describe the papers' Beta model of each item alone, which is kept beside
    any model so that the papers' baselines run on all.

    Args:
        graph: The items and their relations.
        budget: The steps in an episode or, with `prices`, its money.
        labelable: (N,) which vertices can be sent out; all by default.
        tie_class: The class predicted at an exact tie.
        pairs: (A, 2) the (item, worker) pairs to choose from.
        supply: (A,) how often each action can be taken; without end by default.
        prices: (W,) the price of each annotator's answer.
        gold: (W,) which annotators are known to be right.
        given: (M, 3) the item, annotator and label of free answers.
        round_size: Answers arrive after so many steps.
        prior: The Dirichlet prior of θ, as one number or one a class.
        evidence: A vertex's own term, the posterior "mean" or the "tail".
        worker_prior: The Beta prior of a worker's reliability.

    Raises:
        ValueError: An argument is out of range, or the budget buys nothing.

    Examples:
        >>> import copy, gymnasium as gym
        >>> beliefs = gym.make("graphoba_env:GraphOBA-v0").unwrapped.beliefs
        >>> trial = copy.deepcopy(beliefs)
        >>> trial.observe(action=3, label=0) > 0
        True
        >>> int(trial.predictions()[3]), trial.steps_left, beliefs.steps_left
        (0, 49, 50)
    """

    graph: Graph
    # A model that has no place for gold annotators or given answers sets this to False.
    accepts_gold_and_given: ClassVar[bool] = True

    def __init__(
        self,
        graph: Graph,
        *,
        budget: float = LIMITS["budget"],
        labelable: ArrayLike | None = None,
        tie_class: int = 1,
        pairs: ArrayLike | None = None,
        supply: ArrayLike | None = None,
        prices: ArrayLike | None = None,
        gold: ArrayLike | None = None,
        given: ArrayLike | None = None,
        round_size: int = 1,
        prior: ArrayLike = DEFAULT_PRIOR,
        evidence: str = "mean",
        worker_prior: tuple[float, float] = (4.0, 1.0),
    ) -> None:
        shape = graph.n_vertices, graph.n_classes
        self.evidence = checks.one_of("evidence", evidence, beta.EVIDENCE)
        self.tie_class = int(checks.one_of("tie_class", tie_class, range(graph.n_classes)))
        self.worker_prior = checks.beta_parameters("worker_prior", worker_prior)
        if pairs is not None:
            beta.check_above_chance(self.worker_prior, graph.n_classes)
        pairs = np.array(np.empty((0, 2)) if pairs is None else pairs, dtype=np.int32, order="C")
        checks.indices("pairs", pairs[:, 0], graph.n_vertices, "a vertex")
        given = annotators.checked_given(() if given is None else given, *shape)
        n_workers = max(
            1 + max(pairs[:, 1].max(initial=-1), given[:, 1].max(initial=-1)),
            *(np.size(values) if np.ndim(values) else 0 for values in (prices, gold)),  # type: ignore[arg-type]
        )
        supply = np.array([] if supply is None else supply, dtype=np.int32)
        prior = beta.checked_prior(prior, graph.n_classes)
        tally = new_tally(
            shape, prior, pairs, supply, n_workers, self.worker_prior, evidence == "tail"
        )
        super().__init__(tally, budget, round_size)
        self.episode = 0
        labelable = np.ones(graph.n_vertices, bool) if labelable is None else labelable
        self.restart(graph, labelable, prices=prices, gold=gold, given=given)

    def restart(
        self,
        graph: Graph | None = None,
        labelable: ArrayLike | None = None,
        *,
        prices: ArrayLike | None = None,
        gold: ArrayLike | None = None,
        given: ArrayLike | None = None,
    ) -> None:
        """Forget all bought labels and start another episode. What is left None stays as it was.

        Args:
            graph: Another graph with as many vertices and classes.
            labelable: (N,) which vertices can be sent out.
            prices: (W,) the price of each annotator's answer.
            gold: (W,) which annotators are known to be right.
            given: (M, 3) the item, annotator and label of free answers.

        Raises:
            ValueError: A size has changed, or the budget buys nothing.
        """
        tally = self.tally
        if graph is not None and (graph.n_vertices, graph.n_classes) != tally.counts.shape:
            raise ValueError(f"graph must have the size of {self.graph}, got {graph}")
        if labelable is not None:
            self._set_labelable(labelable)
        self._set_annotators(prices, gold, given)
        has_gold = self.gold is not None and self.gold.any()
        # An annotator who is not for sale is there to give answers, if not in this episode.
        has_giver = len(self.given) or self.n_workers > self._n_hired
        if (has_gold or has_giver) and not self.accepts_gold_and_given:
            raise ValueError(
                f"{type(self).__name__} has no place for gold annotators or given answers: "
                'use inference="auto"'
            )
        _forget_labels(tally)
        if has_gold:
            tally.reliability[self.gold] = beta.GOLD_RELIABILITY
        self._pending = []
        if self.prices is not None:
            self._open_purse()
        self.episode += 1
        if graph is not None:
            self.graph = graph
            self._build()
        self._forget()

    # What a model provides.

    @abstractmethod
    def _build(self) -> None:
        """Prepare for `self.graph`."""

    @abstractmethod
    def _forget(self) -> None:
        """Go back to the beliefs before any bought label."""

    @abstractmethod
    def _observe(self, action: int, label: int) -> float:
        """Pass the label to `_record`, update the beliefs and return the change in Σ h."""

    @abstractmethod
    def _gains(self, actions: np.ndarray) -> np.ndarray:
        """Return the `gains` of checked actions."""

    @property
    @abstractmethod
    def marginals(self) -> np.ndarray:
        """(N, K) the chance of each class."""

    # What a model may do better.

    def _observe_round(self, actions: np.ndarray, labels: np.ndarray) -> float:
        """Do the work of `_observe` for a round of labels, and return the change in Σ h."""
        clock, before, gain = self.tally.clock, self.step, 0.0
        for action, label in zip(actions.tolist(), labels.tolist(), strict=True):
            clock[0] = before  # all of a round's labels arrive at one step
            gain += self._observe(action, label)
        return gain

    @property
    def converged(self) -> bool:
        """Whether the beliefs of every component have settled."""
        return True

    @property
    def reliabilities(self) -> np.ndarray | None:
        """(W,) each worker's expected reliability, or None where workers are not modelled."""
        return self.beta_reliabilities

    @property
    def reliability_deviations(self) -> np.ndarray | None:
        """(W,) the standard deviation of each reliability, or None without workers."""
        return beta.reliability_deviations(self.tally)

    def label_values(self) -> np.ndarray:
        """Return (N,) the worth of one more label on each item: by default its chance of error."""
        return 1 - self.marginals.max(axis=1)

    def observation(self) -> np.ndarray:
        """Return a float32 copy of the marginals."""
        return self.marginals.astype(np.float32)

    def log_odds_of(self, vertices: np.ndarray | slice) -> np.ndarray:
        """Return some rows of `log_odds`."""
        logs = np.log(np.maximum(self._marginals_of(vertices), 1e-300))
        return logs - logs.mean(axis=1, keepdims=True)

    def predictions(self) -> np.ndarray:
        """Return the (N,) likeliest class of each vertex."""
        marginals = self.marginals
        tied = marginals[:, self.tie_class] == marginals.max(axis=1)
        return np.where(tied, self.tie_class, marginals.argmax(axis=1))

    def changed_since(self, step: int) -> np.ndarray:
        """Return the vertices whose marginals may have changed since `step` steps were taken."""
        return np.arange(self.graph.n_vertices if step < self.step else 0)

    def estimate_gains(
        self, actions: ArrayLike | None, precision: ArrayLike
    ) -> tuple[np.ndarray, np.ndarray]:
        """Estimate `gains`, which can be much cheaper than computing them.

        Args:
            actions: The actions to evaluate, or None for all.
            precision: The error allowed, as one number or one an action. Infinity asks only for
                a guess to rank actions by.

        Returns:
            The gains, and a bound on each row's error.
        """
        gains = self.gains(actions)
        return gains, np.zeros(len(gains))

    def watch_gains(self) -> GainWatch:
        """Return staleness bounds, for agents that keep gains from step to step."""
        return GainWatch(self)

    def _marginals_of(self, vertices: np.ndarray | slice) -> np.ndarray:
        return self.marginals[vertices]

    # What all models share.

    def _record(self, action: int, label: int) -> None:
        """Advance the clock, and add a label to `counts` and to the Beta model of its item."""
        record(self.tally, action, label)

    @property
    def log_odds(self) -> np.ndarray:
        """(N, K) log marginals less their mean over classes. BP keeps these exact near a tie."""
        return self.log_odds_of(slice(None))

    def observe(self, action: int, label: int) -> float:
        """Spend one step on an action whose answer arrives at once.

        Args:
            action: A vertex, or a row of `pairs`.
            label: The class that was answered.

        Returns:
            The change in Σ h, the sum over vertices of the largest marginal.

        Raises:
            ValueError: The action or label is out of range, or the budget cannot pay for it.
        """
        tally, purse = self.tally, self._purse
        if not (0 <= action < len(tally.mask) and 0 <= label < self.graph.n_classes):
            self.checked_actions([action])
            checks.indices("label", label, self.graph.n_classes, "a class")
        if purse is None:
            if tally.clock.item() >= self.budget:
                self._check_budget()
            return self._observe(operator.index(action), operator.index(label))
        price = purse.action_prices.item(action)
        if price > purse.limit:
            raise ValueError(f"action {action} costs {price:g}, and {self.money_left:g} is left")
        gain = self._observe(operator.index(action), operator.index(label))
        purse.spent += price
        purse.restrict(tally.mask)
        return gain

    def receive(self, labels: ArrayLike) -> float:
        """Take the answers to all `pending` actions. This spends nothing: `send` has paid.

        Args:
            labels: (P,) a class for each pending action, in their order.

        Returns:
            The change in Σ h.

        Raises:
            ValueError: The labels are not one class a pending action.
        """
        tally, actions = self.tally, self.pending
        labels = checks.indices("labels", labels, self.graph.n_classes, "a class")
        if labels.shape != actions.shape:
            raise ValueError(f"{len(actions)} answers are pending, got shape {labels.shape}")
        if not len(actions):
            return 0.0
        # `record` counts a step and a unit of supply, as `send` has done already.
        step, offered = self.step, tally.mask[actions]
        if len(tally.supply):
            np.add.at(tally.supply, actions, 1)
        tally.clock[0], self._pending = step - 1, []
        gain = self._observe_round(actions, labels)
        tally.clock[0] = tally.labelled_at[self.items_of(actions)] = step
        tally.mask[actions] = offered
        np.minimum(tally.answered_at, step, out=tally.answered_at)
        return gain

    def gains(self, actions: ArrayLike | None = None) -> np.ndarray:
        """Return the change in Σ h for each action (a row; all by default) and label (a column)."""
        return self._gains(self.checked_actions(actions))

    # The papers' Beta model of each item alone.

    @property
    def prior(self) -> np.ndarray:
        """(K,) the Dirichlet parameters of θ before any label; for two classes, (β, α)."""
        return checks.read_only(self.tally.prior)

    @property
    def posterior(self) -> np.ndarray:
        """(N, K) the Dirichlet parameters of each θ, from the item's own labels."""
        return checks.read_only(self.tally.posterior)

    @property
    def beta_reliabilities(self) -> np.ndarray | None:
        """(W,) each worker's expected reliability in this model, whatever `reliabilities` says."""
        return beta.reliabilities(self.tally)

    def solo_gains(self, actions: ArrayLike | None = None) -> np.ndarray:
        """Return `gains` for each item alone and from tails: R₁ and R₂ of Eq. 5."""
        return beta.solo_gains(self.tally, self.checked_actions(actions))

    def predictive(self, actions: ArrayLike | None = None, kind: str = "own") -> np.ndarray:
        """Return a row an action (all by default) with the chance of each label.

        Args:
            actions: The actions to predict.
            kind: "own" uses the item's own labels (Eq. 6); "posterior" heeds the marginals too.
        """
        actions = self.checked_actions(actions)
        own = checks.one_of("predictive", kind, PREDICTIVES) == "own"
        marginals = None if own else self._marginals_of(self.items_of(actions))
        return beta.predictive(self.tally, actions, marginals)
