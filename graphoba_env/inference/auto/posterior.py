"""The beliefs about all items after a fit, kept up to date one answer at a time."""

from __future__ import annotations

import copy
import math
from collections.abc import Sequence

import numpy as np

from ...compiled.jit import kernel
from . import link
from .annotators.answers import NO_GOLD, Answers
from .annotators.confusion import confusion_of
from .annotators.likelihood import Items
from .components.basis import Basis
from .consensus import consensus, hidden_errors
from .ep import Fit
from .priors import PRIORS
from .sequential import MIN_KEPT, ItemArrays, Terms, refit_sites
from .solvers.block import Columns
from .solvers.choice import covariance_of
from .solvers.systems import System

# Below this weight, the consensus is not worth its solve.
MIN_CONSENSUS = 0.03
# Picks have not been seen to be more central than this; a user's labels can be, for other reasons.
MAX_CENTRAL = 1.3


class Posterior:
    """The posterior of the field, and the classes that follow from it.

    Arrays have a column an item. The site of an item is exp(shift·f − precision·f²/2).

    Attributes:
        mean: (K, N) of the field.
        likelihood: (K, N) of each class, from an item's own answers.
        sums: (K + 2, N) as in `Items`.
        gold: (N,) as in `Answers`.
        answered: the items that have a site.
        n_answers: how many answers it has seen, gold included.
        hidden_errors: how far errors are likely to lie in patches, from 0 to 1.
        consensus_weight: that, times the share of the items that are answered.
        own_power: the power to which the consensus lowers all else.
        chances: (K, N) of each class, if the field is not misled along with the annotators.
        confidence: Σ h, the sum of each item's largest `marginals`.
        quirks: (K, N) the part of the prior mean that stands for a patchy source's own answers.
    """

    quirks: np.ndarray | None = None

    def __init__(
        self,
        basis: Basis,
        prior_mean: np.ndarray,
        fit: Fit,
        system: System,
        answers: Answers,
        items: Items,
    ) -> None:
        answered, n = answers.items, basis.n_rows
        self.names, self.fit, self.answered = basis.names, fit, answered
        self.covariance = covariance_of(basis, fit.variances, answered, system)
        self.mean = prior_mean + self.covariance.fitted_mean(fit.dual)
        self.precision, self.shift = np.zeros(n, np.float32), np.zeros_like(self.mean)
        self.likelihood, self.gold = np.ones_like(self.mean), np.full(n, NO_GOLD)
        self.sums = np.zeros((len(items.sums), n))
        self.precision[answered], self.gold[answered] = fit.precision, answers.gold
        self.shift[:, answered] = fit.dual + fit.precision * self.mean[:, answered]
        self.likelihood[:, answered], self.sums[:, answered] = items.likelihood, items.sums
        self.n_answers = len(answers.pairs) + int(np.count_nonzero(answers.gold != NO_GOLD))
        self.own_power, self._unseen = 1.0, _unseen_share(fit, answers)
        self._kept = np.ones(n, np.float32)
        self._kept[answered[answers.gold == NO_GOLD]] -= self._unseen
        self._calibrate(1.0, fit.calibration.outliers)
        if len(answered) and len(basis.names) > 1:
            self._allow_for_selection()
        self.predict()
        self.hidden_errors = hidden_errors(fit, answers) if len(basis.names) > 1 else 0.0
        self.consensus_weight = self.hidden_errors * len(answered) / n
        if self.consensus_weight > MIN_CONSENSUS:
            self._lean_to(consensus(basis, fit.variances, answered, self.chances[:, answered]))
        shares, ambiguous, misleading = fit.annotators[1:4]
        own = self.own_power, self._unseen, link.unit_slope(len(shares))
        self._terms = Terms(shares, ambiguous, misleading, fit.calibration, *own)
        self._log_confusions: dict[int, np.ndarray] = {}

    def _calibrate(self, sharper: float, outliers: float) -> None:
        calibration = self.fit.calibration
        self.sharpness = calibration.sharpness * sharper
        offsets = (1 - self.sharpness) * calibration.centre + calibration.intercepts
        self._offsets = offsets.astype(np.float32)[:, None]  # until `follow`, one for all items
        self._floor = (outliers / (1 - outliers) * calibration.shares).astype(np.float32)

    def _allow_for_selection(self) -> None:
        """Leaving one out is harsh on items that were picked as uncertain and as central.

        So the calibration is relaxed by how much they differ in those ways from all items. With
        two classes, picks lie on the one boundary and leave the sharpness much as its prior.
        """
        calibration, variance = self.fit.calibration, self.covariance.diagonal
        errors = 1 - float(link.softmax(self.logits()).max(axis=0).sum()) / len(variance)
        uncertain = max((calibration.expected_errors + 0.01) / (errors + 0.01), 1)
        cavity = variance / np.maximum(1 - self.precision * variance, MIN_KEPT)
        usual = float(cavity.sum() / cavity[self.answered].sum()) * len(self.answered) / len(cavity)
        central = min(max(usual, 1), MAX_CENTRAL)
        sharper = uncertain**PRIORS.uncertain_power * central**PRIORS.central_power
        doublings = min(math.log2(len(self.mean) / 2), 2)
        self._calibrate(sharper**doublings, calibration.outliers / uncertain)

    def _lean_to(self, logits: np.ndarray) -> None:
        self.own_power = 1 - PRIORS.patch_discount * self.consensus_weight
        self.sharpness *= self.own_power
        self._offsets = np.float32(self.own_power) * self._offsets
        self.likelihood **= np.float32(self.own_power)
        self.follow(self.consensus_weight * logits)

    def predict(self) -> None:
        """Work out `chances` and `confidence`."""
        self.chances = self.logits()
        self.confidence = _join(self.chances, self._floor, self.likelihood, self._kept)

    def marginals(self, items: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Return the (K, n) `chances`, flattened for mistakes that the field cannot see either."""
        chances, kept = self.chances[:, items], self._kept[items]
        return chances * kept + (1 - kept) / len(chances) if self._unseen else chances

    def chances_to_plan_by(self) -> np.ndarray:
        """Return `chances` without the `quirks`.

        A source's stray answers make single items look uncertain, and would draw the picks away
        from the regions where it is wrong.
        """
        if self.quirks is None:
            return self.chances
        steepness = self.sharpness * link.slope(self.covariance.diagonal, len(self.mean))
        chances = self.logits() - (steepness * self.quirks).astype(np.float32)
        _join(chances, self._floor, self.likelihood, self._kept)
        return chances

    def follow(self, logits: np.ndarray) -> None:
        """Add (K, N) logits to all that the field predicts."""
        self._offsets = self._offsets + logits.astype(np.float32, order="C")
        self.predict()

    def logits(self) -> np.ndarray:
        """Return the (K, N) calibrated logits of classes, from all but each item's own answers."""
        slope = np.float32(self.sharpness * link.unit_slope(len(self.mean)))
        variance = self.covariance.diagonal
        return _logits(self.mean, variance, self.precision, self.shift, self._offsets, slope)

    def observe(
        self, columns: Columns, annotators: Sequence[int | None], labels: Sequence[int]
    ) -> None:
        """Take in answers without a new fit. Call `predict` to see what they have changed.

        Args:
            columns: The covariance's columns at their items.
            annotators: Who gave each, or None for gold.
            labels: The answers.
        """
        items = columns.vertices
        logs, gold = np.empty((len(items), len(self.mean) + 1)), np.empty(len(items), np.int64)
        for at, (annotator, label) in enumerate(zip(annotators, labels, strict=True)):
            gold[at] = label if annotator is None else NO_GOLD
            if annotator is not None:
                logs[at] = self._log_confusion(annotator)[label]
        self.n_answers += len(items)
        if new := [item for item in dict.fromkeys(items.tolist()) if not self.precision.item(item)]:
            self.answered = np.concatenate([self.answered, new])
        arrays = ItemArrays(
            self.precision, self.shift, self.likelihood, self.sums, self.gold, self._kept
        )
        mixing, moves, weights = refit_sites(
            arrays, self._terms, self.mean, items, columns.values, logs, gold
        )
        columns = columns.mixed(mixing)
        self.mean += moves.dot(columns.values)
        self.covariance.shrink_by(columns, weights)

    def _log_confusion(self, annotator: int) -> np.ndarray:
        if annotator not in self._log_confusions:
            matrix = confusion_of(self.fit.annotators.confusions, annotator)
            self._log_confusions[annotator] = np.log(matrix)
        return self._log_confusions[annotator]

    def copy(self) -> Posterior:
        """Return a copy that can `observe` without changing this one."""
        twin = copy.copy(self)
        for name in (
            "covariance",
            "mean",
            "precision",
            "shift",
            "likelihood",
            "gold",
            "sums",
            "_kept",
        ):
            setattr(twin, name, getattr(self, name).copy())
        return twin

    def warm_start(self, items: np.ndarray) -> Fit:
        """Return a start for the next fit, whose answered `items` all have a site here."""
        precision, mean = self.precision[items].astype(float), self.mean[:, items]
        dual = self.shift[:, items] - precision * mean
        return self.fit._replace(precision=precision, dual=dual, mean=mean)


def _unseen_share(fit: Fit, answers: Answers) -> float:
    """The share of answered items that mislead the field as they do the annotators.

    What misleads a crowd often shows in an item's features too. So the field's agreement cannot
    lower the share of misleading items below the prior's, as gold can.
    """
    annotators, n_gold = fit.annotators, np.count_nonzero(answers.gold != NO_GOLD)
    crowd = answers.compared * (1 - answers.volumes @ answers.volumes)
    unchecked = PRIORS.gold_items / (PRIORS.gold_items + n_gold)
    return float(max(annotators.expected_misleading - annotators.misleading, 0) * crowd * unchecked)


@kernel(fastmath=True)
def _logits(
    mean: np.ndarray,
    variance: np.ndarray,
    precision: np.ndarray,
    shift: np.ndarray,
    offsets: np.ndarray,
    slope: np.float32,
) -> np.ndarray:
    n_classes, n = mean.shape
    logits = np.empty((n_classes, n), np.float32)
    cavity, steepness = np.empty(n, np.float32), np.empty(n, np.float32)
    for item in range(n):
        cavity[item] = variance[item] / max(link.ONE - precision[item] * variance[item], MIN_KEPT)
        steepness[item] = slope / np.sqrt(link.ONE + cavity[item])
    for k in range(n_classes):
        for item in range(n):
            dual = shift[k, item] - precision[item] * mean[k, item]
            without_own = mean[k, item] - cavity[item] * dual
            logits[k, item] = steepness[item] * without_own
        if offsets.shape[1] == n:
            for item in range(n):
                logits[k, item] += offsets[k, item]
        else:
            for item in range(n):
                logits[k, item] += offsets[k, 0]
    return logits


@kernel(fastmath=True)
def _join(logits: np.ndarray, floor: np.ndarray, likelihood: np.ndarray, kept: np.ndarray) -> float:
    """Turn logits into chances in place, with outliers and own answers, and return Σ h."""
    n_classes, n = logits.shape
    scratch = np.empty(n, np.float32)
    link.softmax_in_place(logits, scratch)
    for k in range(n_classes):
        for item in range(n):
            logits[k, item] = (logits[k, item] + floor[k]) * likelihood[k, item]
    link.normalise(logits, scratch)
    link.largest_of(logits, scratch)
    total = 0.0
    for item in range(n):
        total += kept[item] * scratch[item] + (1 - kept[item]) / n_classes
    return total
