"""What every belief model offers to the env and to agents."""

import copy
import operator
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from .. import checks
from ..compiled.jit import direct
from ..graph import Graph
from ..limits import LIMITS
from . import tally as kernels
from .tally import Tally
from .watch import GainWatch

DEFAULT_PRIOR = 0.1
EVIDENCE = ("mean", "tail")
PREDICTIVES = ("own", "posterior")

_forget_labels = direct(kernels.forget)
_solo_gains = direct(kernels.solo_gains)
_own_predictive = direct(kernels.own_predictive)
_answered_since = direct(kernels.pairs_answered_since)


class Beliefs(ABC):
    """All that a requester could know, as a live view. It holds no θ, truth or random state.

    An action is a vertex or, where `pairs` is given, a row of `pairs`.

    Args:
        budget: steps in an episode.
        labelable: (N,) which vertices can be sent out; all by default.
        prior: the Dirichlet prior of θ, one number or one a class.
        evidence: a vertex's own term, the posterior "mean" or the "tail".
        tie_class: the class predicted at an exact tie.
        pairs: (A, 2) the (item, worker) pairs to choose from.
        supply: (A,) how often each action can be taken; without end by default.
        worker_prior: the Beta prior of a worker's reliability.
    """

    graph: Graph

    def __init__(
        self,
        graph: Graph,
        *,
        budget: int = LIMITS["budget"],
        labelable: np.ndarray | None = None,
        prior: Any = DEFAULT_PRIOR,
        evidence: str = "mean",
        tie_class: int = 1,
        pairs: np.ndarray | None = None,
        supply: np.ndarray | None = None,
        worker_prior: tuple[float, float] = (4.0, 1.0),
    ) -> None:
        self.budget = budget
        self.evidence = checks.one_of("evidence", evidence, EVIDENCE)
        self.tie_class = int(checks.one_of("tie_class", tie_class, range(graph.n_classes)))
        self.worker_prior = checks.beta_parameters("worker_prior", worker_prior)
        if pairs is not None:
            _check_above_chance(self.worker_prior, graph.n_classes)
        self.episode = 0
        self._first_supply = np.array([] if supply is None else supply, dtype=np.int32)
        self.tally = _new_tally(graph, prior, pairs, self._first_supply, evidence == "tail")
        self.restart(graph, np.ones(graph.n_vertices, bool) if labelable is None else labelable)

    def restart(self, graph: Graph | None = None, labelable: np.ndarray | None = None) -> None:
        """Forget all labels, and move to another graph of the same size if one is given."""
        tally = self.tally
        if graph is not None and (graph.n_vertices, graph.n_classes) != tally.counts.shape:
            raise ValueError(f"graph must have the size of {self.graph}, got {graph}")
        if labelable is not None:
            if np.shape(labelable) != tally.n_labels.shape:
                raise ValueError(f"labelable must be a mask of {len(tally.n_labels)} vertices")
            self.labelable = checks.read_only(np.array(labelable, dtype=bool))
            self._first_mask = self.labelable[self.items].astype(np.int8)
            if len(tally.supply):
                self._first_mask &= self._first_supply > 0
        _forget_labels(tally, self._first_mask, self._first_supply, *self.worker_prior)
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
        """Go back to the beliefs before any label."""

    @abstractmethod
    def _observe(self, action: int, label: int) -> float:
        """Pass the label to `tally.record`, update the beliefs and return the change in Σ h."""

    @abstractmethod
    def _gains(self, actions: np.ndarray) -> np.ndarray:
        """`gains` of checked actions."""

    @property
    @abstractmethod
    def marginals(self) -> np.ndarray:
        """(N, K) the chance of each class."""

    # What a model may do better.

    @property
    def converged(self) -> bool:
        """False while the beliefs of some component have not settled."""
        return True

    def observation(self) -> np.ndarray:
        """A float32 copy of the marginals."""
        return self.marginals.astype(np.float32)

    def log_odds_of(self, vertices: Any) -> np.ndarray:
        """Some rows of `log_odds`."""
        logs = np.log(np.maximum(self._marginals_of(vertices), 1e-300))
        return logs - logs.mean(axis=1, keepdims=True)

    def predictions(self) -> np.ndarray:
        """(N,) the likeliest class of each vertex."""
        marginals = self.marginals
        tied = marginals[:, self.tie_class] == marginals.max(axis=1)
        return np.where(tied, self.tie_class, marginals.argmax(axis=1))

    def changed_since(self, step: int) -> np.ndarray:
        """The vertices whose marginals may have changed since `step` steps had been taken."""
        return np.arange(self.graph.n_vertices if step < self.step else 0)

    def estimate_gains(self, actions: Any, precision: Any) -> tuple[np.ndarray, np.ndarray]:
        """`gains` to within `precision` (one number, or one an action), which can be much cheaper,
        and a bound on each row's error. Infinity asks only for a guess to rank actions by."""
        gains = self.gains(actions)
        return gains, np.zeros(len(gains))

    def watch_gains(self) -> GainWatch:
        """A helper for agents that keep gains from step to step."""
        return GainWatch(self)

    # What all models share.

    @property
    def log_odds(self) -> np.ndarray:
        """(N, K) log marginals less their mean over classes. BP keeps these exact near a tie."""
        return self.log_odds_of(slice(None))

    def observe(self, action: int, label: int) -> float:
        """Spend one step on a label, and return the change in Σ h."""
        if not (0 <= action < len(self.tally.mask) and 0 <= label < self.graph.n_classes):
            self.checked_actions([action])
            checks.indices("label", label, self.graph.n_classes, "a class")
        return self._observe(operator.index(action), operator.index(label))

    def skip(self) -> None:
        """Spend one step on nothing."""
        self.tally.clock[0] += 1

    def gains(self, actions: Any = None) -> np.ndarray:
        """A row an action (all by default): the change in Σ h if its label were each class."""
        return self._gains(self.checked_actions(actions))

    def solo_gains(self, actions: Any = None) -> np.ndarray:
        """Like `gains`, for the item alone and from tails: R₁ and R₂ of Eq. 5."""
        actions = self.checked_actions(actions)
        gains = np.empty((len(actions), self.graph.n_classes))
        _solo_gains(self.tally, actions, gains)
        return gains

    def predictive(self, actions: Any = None, kind: str = "own") -> np.ndarray:
        """A row an action: the chance of each label, by Eq. 6 or heeding the neighbours too."""
        actions = self.checked_actions(actions)
        chances = np.empty((len(actions), self.graph.n_classes))
        if checks.one_of("predictive", kind, PREDICTIVES) == "own":
            _own_predictive(self.tally, actions, chances)
        else:
            marginals = self._marginals_of(self.items_of(actions))
            kernels.posterior_predictive(self.tally, actions, marginals, chances)
        return chances

    def answered_since(self, step: int) -> np.ndarray:
        """The actions whose item or worker has a new label since `step` steps had been taken."""
        if not len(self.tally.pairs):
            return (self.tally.labelled_at > step).nonzero()[0]
        actions = np.empty(self.n_actions, dtype=np.int64)
        return actions[: _answered_since(self.tally, int(step), actions)]

    def items_of(self, actions: np.ndarray) -> np.ndarray:
        """The vertex of each action."""
        return self.tally.pairs[actions, 0] if len(self.tally.pairs) else actions

    @property
    def items(self) -> np.ndarray:
        """(A,) the vertex of every action."""
        return self.items_of(np.arange(self.n_actions))

    @property
    def n_actions(self) -> int:
        return len(self.tally.mask)

    @property
    def step(self) -> int:
        """Steps taken in this episode."""
        return self.tally.clock.item()

    @property
    def steps_left(self) -> int:
        return self.budget - self.step

    @property
    def action_mask(self) -> np.ndarray:
        """(A,) int8: 1 where an action would bring a label."""
        return checks.read_only(self.tally.mask)

    @property
    def counts(self) -> np.ndarray:
        """(N, K) labels received, by class."""
        return checks.read_only(self.tally.counts)

    @property
    def n_labels(self) -> np.ndarray:
        """(N,) labels received."""
        return checks.read_only(self.tally.n_labels)

    @property
    def prior(self) -> np.ndarray:
        """(K,) Dirichlet parameters of θ before any label; for two classes, (β, α)."""
        return checks.read_only(self.tally.prior)

    @property
    def posterior(self) -> np.ndarray:
        """(N, K) Dirichlet parameters of each θ, from the item's own labels."""
        return checks.read_only(self.tally.posterior)

    @property
    def pairs(self) -> np.ndarray | None:
        """(A, 2) the item and worker of each action; None where workers are not chosen."""
        return checks.read_only(self.tally.pairs) if len(self.tally.pairs) else None

    @property
    def reliabilities(self) -> np.ndarray | None:
        """(W,) each worker's expected reliability; None where workers are not modelled."""
        beta = self.tally.reliability
        return beta[:, 0] / beta.sum(axis=1) if len(beta) else None

    def __copy__(self) -> "Beliefs":
        """A copy that shared its arrays would spend the original's budget."""
        return copy.deepcopy(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update({name: _writable(value) for name, value in state.items()})
        self.labelable = checks.read_only(self.labelable)

    def _marginals_of(self, vertices: Any) -> np.ndarray:
        return self.marginals[vertices]

    def checked_actions(self, actions: Any) -> np.ndarray:
        """A new int64 array of actions; all of them from None."""
        if actions is None:
            return np.arange(self.n_actions)
        array = np.array(actions, ndmin=1)
        if array.ndim != 1 or array.dtype == bool:
            raise ValueError(f"actions must be a list of indices, got {actions!r}")
        if array.dtype == np.int64 and kernels.all_below(array, self.n_actions):
            return array
        if array.dtype == np.int8 and len(array) > 2 and np.array_equal(array, self.tally.mask):
            raise ValueError("actions must be indices, got the mask: pass mask.nonzero()[0]")
        return checks.indices("actions", array, self.n_actions, "an action")


def _check_above_chance(worker_prior: tuple[float, float], n_classes: int) -> None:
    """At chance an answer would move no belief, and below it would count against its class."""
    agrees, disagrees = worker_prior
    if agrees * (n_classes - 1) <= disagrees:
        raise ValueError(
            f"worker_prior must have a mean above chance, 1/{n_classes}, got {worker_prior}: "
            "nothing else says that workers tend to be right"
        )


def _writable(value: Any) -> Any:
    """joblib, Dask and Ray hand over large arrays read-only, and kernels write to them."""
    if isinstance(value, np.ndarray):
        return np.require(value, requirements=("ALIGNED", "WRITEABLE", "ENSUREARRAY"))
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        fields = [_writable(field) for field in value]
        return value if all(map(operator.is_, fields, value)) else type(value)(*fields)
    return value


def _new_tally(
    graph: Graph, prior: Any, pairs: np.ndarray | None, supply: np.ndarray, tail: bool
) -> Tally:
    n, k = graph.n_vertices, graph.n_classes
    prior = [checks.positive_number("prior", x) for x in np.broadcast_to(prior, k)]
    pairs = np.array(np.empty((0, 2)) if pairs is None else pairs, dtype=np.int32, order="C")
    checks.indices("pairs", pairs[:, 0], n, "a vertex")
    n_workers = pairs[:, 1].max(initial=-1) + 1
    return Tally(
        clock=np.zeros(1, np.int64),
        counts=np.zeros((n, k), np.int32),
        n_labels=np.zeros(n, np.int32),
        labelled_at=np.zeros(n, np.int32),
        prior=np.array(prior),
        posterior=np.empty((n, k)),
        mask=np.empty(len(pairs) or n, np.int8),
        supply=supply.copy(),
        pairs=pairs,
        reliability=np.empty((n_workers, 2)),
        answered_at=np.zeros(n_workers, np.int32),
        scratch=np.zeros((3, k)),
        tail=tail,
    )
