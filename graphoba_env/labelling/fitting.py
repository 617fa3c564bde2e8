"""The fit of `auto` to a user's inputs."""

import logging
import os
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from ..inference.auto import AutoBeliefs, fit_auto
from ..io.readers import Inputs
from ..io.readers.cells import as_text, examples, loosely
from ..io.text_features import text_features

log = logging.getLogger(__name__)

LEVEL = 0.9
"""The chance that an interval holds the truth."""
TAILS = ((1 - LEVEL) / 2, (1 + LEVEL) / 2)

FilePath = str | os.PathLike[str]


@dataclass(frozen=True)
class Fitted:
    """A user's inputs, and the beliefs that they give.

    Attributes:
        workers: The annotators' names, numbered as in the beliefs.
        answered_by: The number of each answer's annotator, or None if there are no names.
        aim: The class at which picks and predictions are aimed, if any.
    """

    inputs: Inputs
    beliefs: AutoBeliefs
    workers: list[object]
    answered_by: np.ndarray | None
    aim: int | None

    @cached_property
    def marginals(self) -> np.ndarray:
        """(N, K) the chance of each class. With fewer than two classes, the last has no name."""
        return self.beliefs.marginals

    @cached_property
    def n_labels(self) -> np.ndarray:
        """(N,) the answers that each item has had."""
        return np.bincount(self.inputs.answers.items, minlength=len(self.marginals))

    @cached_property
    def labelled(self) -> np.ndarray:
        """The items that have an answer or a known class."""
        return np.union1d(self.inputs.answers.items, self.inputs.gold.items)

    @cached_property
    def n_classes_seen(self) -> int:
        """How many classes the answers, the gold and the predictions use."""
        inputs = self.inputs
        used = [inputs.answers.labels, inputs.gold.labels]
        if inputs.predictions is not None:
            used.append(np.flatnonzero(inputs.predictions.probabilities.any(axis=0)))
        return len(np.unique(np.concatenate(used)))

    @cached_property
    def likeliest(self) -> np.ndarray:
        """(N,) each item's likeliest class among those that have a name."""
        predictions = self.beliefs.predictions()
        return predictions if len(self.inputs.classes) > 1 else np.zeros_like(predictions)

    def confidence(self, predictions: np.ndarray) -> np.ndarray:
        """Return the chance of each prediction, or NaN while there is no class to predict."""
        chances = self.marginals[np.arange(len(predictions)), predictions]
        return chances if self.inputs.classes else np.full(len(chances), np.nan)

    def accuracy_interval(self, predictions: np.ndarray) -> tuple[float, float]:
        """Return the model's interval, moved by what `predictions` give up against its own."""
        if not self.n_classes_seen:
            return 0.0, 1.0
        loss = self.marginals.max(axis=1).mean() - self.confidence(predictions).mean()
        low, high = (max(end - loss, 0.0) for end in self.beliefs.accuracy_interval(LEVEL))
        if self.n_classes_seen == 1 and len(self.inputs.gold.items) < len(predictions):
            # Nothing says how many other classes there are; Clopper and Pearson's bound holds.
            low, high = min(low, TAILS[0] ** (1 / max(len(self.labelled), 1))), 1.0
        return float(low), float(high)

    def names_of(self, items: np.ndarray) -> list[object]:
        """Return the items as the user knows them."""
        names = self.inputs.graph.names
        return [names[item] for item in items.tolist()]

    def class_names(self, classes: np.ndarray) -> ExtensionArray:
        """Return the classes as the user knows them."""
        return pd.Series(self.inputs.classes or [None]).take(classes).array


def fit(inputs: Inputs, text_model: FilePath | None = None, aim: object = None) -> Fitted:
    """Fit `auto` to everything that the user has given."""
    inputs, aimed_at = _with_aim(inputs, aim)
    features = {} if inputs.features is None else {"features": inputs.features}
    if inputs.texts is not None:
        features["texts"] = text_features(inputs.texts, text_model)
    elif text_model is not None:
        raise ValueError("a text model needs texts: give --texts (in Python, texts=)")
    answers, known = inputs.answers, set(inputs.answers.worker_names)
    # Those for hire who have not answered come first, as the beliefs count up to the last who has.
    new = [name for name in inputs.prices if name not in known]
    answered_by = None if answers.workers is None else answers.workers + len(new)
    beliefs = fit_auto(
        inputs.graph,
        answers.items,
        answers.labels,
        answered_by,
        gold=inputs.gold,
        predictions=inputs.predictions,
        features=features,
    )
    if not beliefs.converged:
        log.warning("The fit did not converge. Check its confidence and intervals with an audit.")
    return Fitted(inputs, beliefs, new + answers.worker_names, answered_by, aimed_at)


def _with_aim(inputs: Inputs, aim: object) -> tuple[Inputs, int | None]:
    """Find the class aimed at among the classes. Beside a single class, it names the other."""
    if aim is None or not inputs.classes:
        return inputs, None
    for key in as_text, lambda name: loosely(as_text(name)):
        if key(aim) in (keys := [key(name) for name in inputs.classes]):
            return inputs, keys.index(key(aim))
    if len(inputs.classes) == 1:
        return replace(inputs, classes=[*inputs.classes, aim]), 1
    raise ValueError(
        f"the aim {aim!r} is not among the classes {examples(inputs.classes)}. If no answer "
        "has named it yet, list all the classes with --classes (in Python, classes=)"
    )
