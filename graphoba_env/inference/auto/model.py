"""The belief model `auto`, step by step and in one batch."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from ... import checks
from ...compiled.jit import direct
from ...graph import Graph
from ...limits import check_limit
from .. import tally as tallies
from ..beliefs import Beliefs
from . import accuracy
from .acquisition.prices import annotator_values
from .acquisition.selection import Selection
from .annotators.answers import Log
from .blas_threads import BlasThreadsFor
from .chances import write_likeliest
from .components import basis_of, build_basis, features_of
from .components.features import Matrix
from .estimator import Estimator
from .link import softmax
from .memory import check_fit
from .posterior import Posterior
from .solvers.choice import is_small
from .sources import Probabilities

# A refit is due once the answers have grown by this share, within these bounds.
REFIT_GROWTH, MIN_INTERVAL, MAX_INTERVAL = 0.25, 8, 400
# The answers of a round whose columns of the covariance are held together.
MAX_AT_ONCE = 64
# The random products from which `label_values` estimates the scores of a large graph.
VALUE_SKETCH = 16
# Annotators who are numbered after the named ones.
ANONYMOUS, GOLD, MODEL = range(3)

Labelled = tuple[ArrayLike, ArrayLike]
_record = direct(tallies.record)


class AutoBeliefs(Beliefs):
    """Beliefs with nothing to tune.

    They learn how neighbours relate, what the features say, how common each class is and how far
    each annotator can be believed. `prior` and `evidence` play no part in the marginals. Each label
    updates the field at once. At growing intervals everything is refitted, which `gains` does not
    foresee.

    Attributes:
        field: The posterior. Its inside is not part of the interface.

    Examples:
        >>> import graphoba_env as oba
        >>> beliefs = oba.AutoBeliefs(oba.Graph.from_edges([(0, 1), (2, 3)]))
        >>> _ = beliefs.observe(0, label=1), beliefs.observe(2, label=0)
        >>> beliefs.predictions().tolist()
        [1, 1, 0, 0]
    """

    field: Posterior
    _features: Mapping[str, Matrix] | None = None  # in place of the graph's own

    def _build(self) -> None:
        own = self._features
        check_fit(self.graph, (own or features_of(self.graph)).values())
        self._basis = build_basis(self.graph, own) if own else basis_of(self.graph)

    def _forget(self) -> None:
        self._start(Log(*self.given.T.astype(np.int64)), self.n_workers)

    def _start(self, log: Log, n_named: int, probabilities: Probabilities | None = None) -> None:
        """Fit a log from cold. Whoever has `given` answers is a model."""
        is_gold, is_model = np.zeros((2, n_named + MODEL + 1), bool)
        is_gold[: self.n_workers] = self.gold if self.n_workers else False
        is_gold[n_named + GOLD] = is_model[n_named + MODEL] = is_model[self.given[:, 1]] = True
        self._estimator = Estimator(
            self._basis, self.graph.n_classes, is_gold, is_model, probabilities
        )
        self._n_named = n_named
        self._refit(log, None)

    def _observe(self, action: int, label: int) -> float:
        before, answer = self.field.confidence, (*self._who(action), label)
        _record(self.tally, action, label)
        self.field.observe(np.array([answer], np.int64))
        self._update()
        return self.field.confidence - before

    def _observe_round(self, actions: np.ndarray, labels: np.ndarray) -> float:
        before, clock, step = self.field.confidence, self.tally.clock, self.step
        answers = []
        for action, label in zip(actions.tolist(), labels.tolist(), strict=True):
            clock[0] = step  # all of a round's labels arrive at one step
            _record(self.tally, action, label)
            answers.append((*self._who(action), label))
        self._take(answers)
        return self.field.confidence - before

    def _take(self, answers: list[tuple[int, int, int]]) -> None:
        """Take in the item, annotator and label of each answer."""
        with BlasThreadsFor(self.graph.n_vertices):
            for start in range(0, len(answers), MAX_AT_ONCE):
                self.field.observe(np.array(answers[start : start + MAX_AT_ONCE], np.int64))
        self._update()

    def _update(self) -> None:
        if self.answers_to_refit <= 0:
            self.refit()

    @property
    def answers_to_refit(self) -> int:
        """After so many more answers, everything is refitted."""
        return self._interval - self.field.n_later

    @property
    def refits_next(self) -> bool:
        """Whether the next step will bring a refit."""
        closes_round = (self.step + 1) % self.round_size == 0
        return closes_round and self.answers_to_refit <= len(self._pending) + 1

    @property
    def is_small(self) -> bool:
        """Whether the graph has so few vertices that a fit is one compiled call."""
        return is_small(self._basis)

    def refit(self) -> None:
        """Refit everything now, which otherwise happens by itself."""
        self._refit(self._log(), self.field)

    def _refit(self, log: Log, previous: Posterior | None) -> None:
        self._reliabilities: tuple[int, np.ndarray, np.ndarray] | None = None
        with BlasThreadsFor(self.graph.n_vertices):
            # Set together, or an interrupted fit would leave the later answers in both.
            self.field, self._fitted = self._estimator.fit(log, previous), log
        n_bought = len(log.items) - len(self.given)
        self._interval = math.ceil(min(max(REFIT_GROWTH * n_bought, MIN_INTERVAL), MAX_INTERVAL))

    def _log(self) -> Log:
        return Log(*np.concatenate([self._fitted, self.field.later.T], axis=1))

    def _who(self, action: int) -> tuple[int, int]:
        """The item and the annotator of an action."""
        pairs = self.tally.pairs
        if len(pairs):
            return pairs.item(action, 0), pairs.item(action, 1)
        return action, self._n_named + ANONYMOUS

    def _gains(self, actions: np.ndarray) -> np.ndarray:
        gains = np.empty((len(actions), self.graph.n_classes))
        for row, action in enumerate(actions.tolist()):
            item, annotator = self._who(action)
            columns = self.field.columns(item)
            for label in range(self.graph.n_classes):
                trial = self.field.copy()
                trial.observe(np.array([(item, annotator, label)], np.int64), columns)
                gains[row, label] = trial.confidence - self.field.confidence
        return gains

    @property
    def marginals(self) -> np.ndarray:
        """(N, K) the chance of each class."""
        return self._marginals_of(slice(None))

    @property
    def held_out_marginals(self) -> np.ndarray:
        """(N, K) the chance of each class, from all but the item's own bought answers."""
        return softmax(self.field.logits()).T.astype(float)

    def _marginals_of(self, vertices: np.ndarray | slice) -> np.ndarray:
        chances = self.field.marginals()[vertices].astype(float)
        chances /= chances.dot(np.ones((self.graph.n_classes, 1)))
        return checks.read_only(chances)

    def observation(self) -> np.ndarray:
        """Return a float32 copy of the marginals."""
        return self.field.marginals()

    def predictions(self) -> np.ndarray:
        """Return the (N,) likeliest class of each vertex."""
        predictions = np.empty(self.graph.n_vertices, np.int64)
        write_likeliest(self.field.marginals(), self.tie_class, predictions)
        return predictions

    @property
    def converged(self) -> bool:
        """Whether the last fit reached its tolerances."""
        return self.field.fit.converged

    @property
    def reliabilities(self) -> np.ndarray | None:
        """(W,) each named annotator's expected share of right answers; None without any."""
        return self._of_annotators()[0][: self._n_named] if self._n_named else None

    @property
    def reliability_deviations(self) -> np.ndarray | None:
        """(W,) the standard deviation of each of the `reliabilities`."""
        return self._of_annotators()[1][: self._n_named] if self._n_named else None

    def _of_annotators(self) -> tuple[np.ndarray, np.ndarray]:
        n_answers = self.field.n_answers
        if self._reliabilities is None or self._reliabilities[0] != n_answers:
            found = accuracy.reliabilities(self.field, self._log(), self._estimator.is_gold)
            self._reliabilities = n_answers, checks.read_only(found[0]), checks.read_only(found[1])
        return self._reliabilities[1:]

    @property
    def variances(self) -> dict[str, float]:
        """How much each kernel component counts. An item's own noise has variance 1."""
        return dict(zip(self.field.names, self.field.fit.variances.tolist(), strict=True))

    @property
    def trust(self) -> float:
        """The log Bayes factor, at the last fit, that edges or features tell the classes."""
        return self.field.fit.log_bayes_factor

    def accuracy_interval(self, level: float = 0.9) -> tuple[float, float]:
        """Return an interval for the share of right predictions.

        It includes what answers cannot reveal, such as mistakes that all annotators make. Gold
        narrows it.

        Args:
            level: The chance that the interval holds the true share.
        """
        level = float(checks.numbers("level", level, 0, 1))
        hidden = self._estimator.hidden_errors(self.field)
        return accuracy.accuracy_interval(self.field, self.predictions(), hidden, level)

    def annotator_values(self, share_left: float = 0.0) -> np.ndarray:
        """Return (W,) what one answer from each named annotator is worth, where gold is worth 1.

        Args:
            share_left: The share of the budget still to spend. With more of it, more credit goes
                to an annotator who may turn out better than expected.
        """
        shares, is_source = self.field.fit.annotators.shares, self._estimator.is_source
        values = annotator_values(*self._of_annotators(), is_source, shares, share_left)
        return values[: self._n_named]

    def selection(
        self,
        rng: np.random.Generator,
        pending: ArrayLike = (),
        accuracy: float | None = None,
        earlier: Selection | None = None,
    ) -> Selection:
        """Start to pick items. The beliefs themselves do not change.

        Args:
            rng: For sketches, spot checks and ties.
            pending: Items that are already out, and that the picks should allow for.
            accuracy: The chance that the coming answers are right. By default they are like those
                so far, leaving sources aside.
            earlier: The selection of the step before, whose work may be reused.
        """
        if accuracy is None:
            only_gold = self.field.n_answers and not self.field.sums[-1, self.field.answered].any()
            accuracy = 1.0 if only_gold else 1 - self.field.fit.annotators.error
        items = self._checked_vertices("pending", pending)
        selection = Selection(self.field, accuracy, rng, None if len(items) else earlier)
        for item in items.tolist():
            selection.send(item)
        return selection

    def label_values(self, pending: ArrayLike = ()) -> np.ndarray:
        """Return (N,) the worth of one more answer about each item.

        It is the expected squared change in the marginals of the items near a decision. On a large
        graph it is estimated from random products with a fixed seed.

        Args:
            pending: Items that are already out, and whose answers the values should allow for.
        """
        return self.selection(np.random.default_rng(0), pending).values(VALUE_SKETCH)

    def batch_gains(self, vertices: ArrayLike) -> np.ndarray:
        """Return, for each vertex, the right predictions that its label adds to those before it."""
        selection = self.selection(np.random.default_rng(0))
        vertices = self._checked_vertices("vertices", vertices).tolist()
        return np.array([selection.send(vertex, with_gain=True) for vertex in vertices])

    def tell(self, items: ArrayLike, labels: ArrayLike, workers: ArrayLike | None = None) -> None:
        """Take in answers that were bought elsewhere. No step is spent, and no count changes.

        Args:
            items: The item of each answer.
            labels: Its class.
            workers: Its annotator, one of `n_workers`. By default none is known.
        """
        log = self._checked_log(items, labels, workers, self._n_named)
        if len(log.items) and log.annotators.max() >= self._n_named + (workers is None):
            raise ValueError(f"workers must be below {self._n_named}, got {log.annotators.max()}")
        if len(log.items) > MAX_INTERVAL:
            self._refit(self._log().joined(log), None)
            return
        self._take(list(zip(*(column.tolist() for column in log), strict=True)))

    def _checked_vertices(self, name: str, vertices: ArrayLike) -> np.ndarray:
        return checks.indices(name, vertices, self.graph.n_vertices, "a vertex")

    def _checked_log(
        self, items: ArrayLike, labels: ArrayLike, workers: ArrayLike | None, nobody: int
    ) -> Log:
        items = self._checked_vertices("items", items)
        labels = checks.indices("labels", labels, self.graph.n_classes, "a class")
        workers = np.full(items.shape, nobody) if workers is None else workers
        workers = checks.indices("workers", workers, np.iinfo(np.int32).max, "a worker")
        for name, column in ("labels", labels), ("workers", workers):
            if items.ndim != 1 or column.shape != items.shape:
                raise ValueError(f"{name} has shape {column.shape} and items {items.shape}")
        return Log(items, workers, labels)

    def _load(self, log: Log, n_named: int, probabilities: Probabilities | None) -> None:
        """Fit a whole log, and count the annotators' answers in it as bought."""
        tally, bought = self.tally, log.where(log.annotators != n_named + MODEL)
        np.add.at(tally.counts, (bought.items, bought.labels), 1)
        tally.n_labels[:] = tally.counts.sum(axis=1)
        tally.posterior[:] += tally.counts
        tally.clock[0] = tally.labelled_at[bought.items] = len(bought.items)
        self._start(log, n_named, probabilities)


def fit_auto(
    graph: Graph,
    items: ArrayLike,
    labels: ArrayLike,
    workers: ArrayLike | None = None,
    labelable: ArrayLike | None = None,
    *,
    gold: Labelled | None = None,
    predictions: Labelled | None = None,
    features: Mapping[str, Matrix] | None = None,
) -> AutoBeliefs:
    """Return the beliefs that a set of answers gives, whatever their order.

    Args:
        graph: The items and their relations.
        items: The item of each answer, counted from 0.
        labels: The class of each answer.
        workers: The annotator of each answer. Without it, all count as one annotator.
        labelable: (N,) which vertices can be sent out next; all by default.
        gold: Items, and their classes that are known to be right.
        predictions: M items, and a model's (M, K) probabilities for them.
        features: Matrices by name, dense or sparse, in place of the graph's own features.

    Raises:
        ValueError: An entry is out of range, the arrays differ in length, or the fit needs more
            memory than is free.

    Examples:
        >>> from graphoba_env import Graph
        >>> graph = Graph.from_edges([(0, 1), (2, 3)])
        >>> fit_auto(graph, items=[0, 2], labels=[1, 0]).predictions().tolist()
        [1, 1, 0, 0]
    """
    n_answers = np.size(items) + (0 if predictions is None else np.size(predictions[0]))
    check_fit(graph, (features or features_of(graph)).values(), n_answers)
    beliefs = AutoBeliefs.__new__(AutoBeliefs)
    beliefs._features = features
    AutoBeliefs.__init__(beliefs, graph, labelable=labelable)
    log = beliefs._checked_log(items, labels, workers, ANONYMOUS)
    n_named = 0 if workers is None else int(log.annotators.max(initial=-1)) + 1
    n_pairs = len(np.unique(log.annotators * graph.n_classes + log.labels))
    check_limit("worker-label pairs × classes", max(n_pairs, n_named) * graph.n_classes)
    probabilities = None
    if gold is not None:
        log = log.joined(beliefs._checked_log(*gold, None, n_named + GOLD))
    if predictions is not None:
        values = checks.numbers("predictions", predictions[1], 0, 1).reshape(-1, graph.n_classes)
        said = beliefs._checked_log(predictions[0], values.argmax(axis=1), None, n_named + MODEL)
        log, probabilities = log.joined(said), Probabilities(n_named + MODEL, said.items, values)
    beliefs._load(log, n_named, probabilities)
    return beliefs
