"""The beliefs about all items after a fit, kept up to date one answer at a time."""

from __future__ import annotations

from contextlib import nullcontext

import numpy as np

from ...compiled.addresses import Packed
from ...compiled.jit import direct, kernel
from ..pickling import KeptWritable
from . import link, sequential
from .blas_threads import BlasThreadsFor
from .chances import Classes, held_out_logits, join, write_marginals
from .ep import Fit, Sites
from .sequential import Field
from .solvers.block import Columns
from .solvers.covariance import Covariance
from .solvers.dense import SPARE_TERMS, DenseCovariance
from .solvers.gram import MAX_DENSE

CHANGING = *Classes._fields[:8], "_later", "_n_later", "_confidence"

_observe_low_rank = direct(kernel(sequential.observe_low_rank))
_refit_sites = direct(kernel(sequential.refit_sites))


class Posterior(KeptWritable):
    """The posterior of the field, and the classes that follow from it.

    Arrays have a column an item. The site of an item is exp(shift·f − precision·f²/2).

    Attributes:
        mean: (K, N) of the field.
        likelihood: (K, N) of each class, from an item's own answers.
        sums: (K + 2, N) as in `Items`.
        gold: (N,) as in `Answers`.
        kept: (N,) the share of its `chances` that an item keeps in its `marginals`.
        hidden_errors: how far errors are likely to lie in patches, from 0 to 1.
        consensus_weight: that, times the share of the items that are answered.
        shared_errors: how far the field has likely learnt one annotator's errors, from 0 to 1.
        selection: how many times as doubtful the answered items are as all items, or 1 if less.
        own_power: the power to which shared errors and the consensus lower all else.
        chances: (K, N) of each class, if the field is not misled along with the annotators.
        quirks: (K, N) the part of the prior mean that stands for a patchy source's own answers.
    """

    quirks: np.ndarray | None = None
    _packed: Packed | None = None

    def __init__(
        self,
        names: tuple[str, ...],
        fit: Fit,
        covariance: Covariance | DenseCovariance,
        classes: Classes,
        is_gold: np.ndarray,
    ) -> None:
        self.names, self.fit, self.covariance, self._is_gold = names, fit, covariance, is_gold
        self.mean, self.precision, self.shift, self.likelihood, self.sums = classes[:5]
        self.gold, self.kept, self.chances, self._offsets, self._floor = classes[5:10]
        self.sharpness, self.own_power, confidence, self._unseen = classes[10:14]
        self.hidden_errors, self.consensus_weight, self.shared_errors, self.selection = classes[14:]
        self._later, self._n_later = np.empty((SPARE_TERMS, 3), np.int64), np.zeros(1, np.int64)
        self._confidence = np.array([confidence])
        answers = fit.annotators.confusions.answers
        self._n_fitted = len(answers.pairs) + answers.n_gold

    @property
    def answered(self) -> np.ndarray:
        """The items that have a site."""
        return (self.precision > 0).nonzero()[0]

    @property
    def later(self) -> np.ndarray:
        """(P, 3) the item, annotator and label of each answer since the fit."""
        return self._later[: self.n_later]

    @property
    def n_later(self) -> int:
        """The number of those answers."""
        return self._n_later.item()

    @property
    def n_answers(self) -> int:
        """How many answers it has seen, gold included."""
        return self._n_fitted + self.n_later

    @property
    def confidence(self) -> float:
        """Σ h, the sum of each item's largest `marginals`."""
        return self._confidence.item()

    def predict(self) -> None:
        """Work out `chances` and `confidence`."""
        logits = self.logits(self.chances)
        self._confidence[0] = join(logits, self._floor, self.likelihood, self.kept)

    def marginals(self, out: np.ndarray | None = None) -> np.ndarray:
        """Return (N, K) the `chances`, flattened for mistakes that the field cannot see either."""
        out = np.empty(self.chances.shape[::-1], np.float32) if out is None else out
        write_marginals(self.chances, self.kept, out)
        return out

    def chances_to_plan_by(self) -> np.ndarray:
        """Return `chances` without the `quirks`.

        A source's stray answers make single items look uncertain, and would draw the picks away
        from the regions where it is wrong.
        """
        if self.quirks is None:
            return self.chances.copy()
        steepness = self.sharpness * link.slope(self.covariance.diagonal, len(self.mean))
        chances = self.logits() - (steepness * self.quirks).astype(np.float32)
        join(chances, self._floor, self.likelihood, self.kept)
        return chances

    def follow(self, logits: np.ndarray) -> None:
        """Add (K, N) logits to all that the field predicts."""
        self._offsets, self._packed = self._offsets + logits.astype(np.float32, order="C"), None
        self.predict()

    def logits(self, out: np.ndarray | None = None) -> np.ndarray:
        """Return the (K, N) calibrated logits of classes, from all but each item's own answers."""
        out = np.empty_like(self.mean) if out is None else out
        sites = self.mean, self.covariance.diagonal, self.precision, self.shift
        held_out_logits(*sites, self._offsets, self.sharpness, out)
        return out

    def observe(self, answers: np.ndarray, columns: Columns | None = None) -> None:
        """Take in answers without a new fit.

        Args:
            answers: (P, 3) the item, annotator and label of each, as C-ordered int64.
            columns: What `columns` gave for one answer's item, if it is at hand.
        """
        covariance, field = self.covariance, self.with_room(len(answers))
        if isinstance(covariance, DenseCovariance):
            # Setting the limit would cost a small graph as much as its answer does.
            with BlasThreadsFor(len(self.gold)) if len(self.gold) > MAX_DENSE else nullcontext():
                _observe_low_rank(field, covariance.with_room(len(answers)), answers)
            return
        vertices, values, coefficients = columns or covariance.columns(answers[:, 0].copy())
        with BlasThreadsFor(len(self.gold)):
            mixing, weights = _refit_sites(field, answers, values)
        covariance.shrink_by(Columns(vertices, values, mixing @ coefficients), weights)
        self.predict()

    def columns(self, item: int) -> Columns | None:
        """Return the dear part of an `observe` at this item, which copies can share."""
        if isinstance(self.covariance, DenseCovariance):
            return None
        return self.covariance.columns(np.array([item]))

    def copy(self) -> Posterior:
        """Return a copy that can `observe` without changing this one."""
        twin, own = Posterior.__new__(Posterior), vars(self)
        vars(twin).update(own, _packed=None)
        vars(twin).update((name, own[name].copy()) for name in (*CHANGING, "covariance"))
        return twin

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"_packed": None}

    @property
    def sites(self) -> Sites:
        """What the next fit starts from."""
        return Sites(self.precision, self.shift, self.mean)

    def with_room(self, n_more: int) -> Packed:
        """Return the address of the `Field`, which has room for so many more answers."""
        if (size := self._n_later.item() + n_more) > len(self._later):
            self._later, self._packed = np.resize(self._later, (2 * size, 3)), None
        if self._packed is None:
            arrays = *map(vars(self).get, CHANGING), self._offsets, self._floor
            numbers = self.sharpness, self.own_power, self._unseen
            self._packed = Packed(
                Field._make((*arrays, *numbers, self._is_gold, *self.fit[2:4])), None
            )
        return self._packed
