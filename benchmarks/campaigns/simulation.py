"""Public sets as a user's inputs, simulated workers, and rounds of `suggest`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy import sparse

import graphoba_env as oba
from graphoba_env.inference.auto import model
from graphoba_env.labelling import fitting
from graphoba_env.problems.datasets import load

WORKER_ACCURACY = 0.85


class Task(NamedTuple):
    """The keyword arguments of a `Campaign`, and the classes of its items 0 to N − 1."""

    inputs: dict[str, Any]
    truth: np.ndarray

    @property
    def n_classes(self) -> int:
        return int(self.truth.max()) + 1

    def campaign(self, labels: object, **more: Any) -> oba.Campaign:
        return oba.Campaign(labels=labels, classes=range(self.n_classes), **self.inputs, **more)

    def answers(self, items: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Return an answer about each item, right with `WORKER_ACCURACY` and else evenly wrong."""
        wrong = rng.random(len(items)) > WORKER_ACCURACY
        slips = wrong * rng.integers(1, self.n_classes, len(items))
        return (self.truth[items] + slips) % self.n_classes


def task(name: str) -> Task:
    """Return a public set. Its items without a class cannot be sent out, and are not scored."""
    data = load(name)
    inputs = {"features": data.features} if data.texts is None else {"texts": list(data.texts)}
    if n_edges := len(data.edges):
        shape = (len(data.truth),) * 2
        inputs["graph"] = sparse.csr_array((np.ones(n_edges, bool), tuple(data.edges.T)), shape)
    return Task(inputs | {"exclude": data.truth < 0}, data.truth)


def rare_spam(share: float = 0.03) -> Task:
    """Return SMS with all of its ham, and as much spam as makes up `share`."""
    data = load("sms")
    kept = (data.truth == 0) | (
        data.truth.cumsum() <= (data.truth == 0).sum() * share / (1 - share)
    )
    return Task({"texts": list(data.texts[kept])}, data.truth[kept])


def _once(function: Callable[..., object]) -> Callable[..., object]:
    results: list[object] = []

    def remembered(*arguments: object) -> object:
        results[:] = results or [function(*arguments)]
        return results[0]

    return remembered


@contextmanager
def same_items() -> Iterator[None]:
    """Work out text features and basis functions once, while only the labels change."""
    with (
        patch.object(fitting, "text_features", _once(fitting.text_features)),
        patch.object(model, "build_basis", _once(model.build_basis)),
    ):
        yield


def rounds(
    task: Task, size: int, budget: int, seed: int, **more: Any
) -> Iterator[tuple[pd.DataFrame, oba.Campaign]]:
    """Yield the labels and their campaign, before the first round and after each."""
    rng, rows = np.random.default_rng(seed), np.empty((0, 2), int)
    while True:
        labels = pd.DataFrame(rows, columns=["vertex", "label"])
        yield labels, (campaign := task.campaign(labels, **more))
        if len(labels) >= budget:
            return
        items = campaign.suggest(size).vertex.to_numpy(int)
        rows = np.vstack([rows, np.column_stack([items, task.answers(items, rng)])])


def accuracy(truth: np.ndarray, predictions: np.ndarray) -> float:
    """Return the share of right predictions among the items that have a class."""
    return float(np.mean((np.asarray(predictions) == truth)[truth >= 0]))


def mean_and_error(values: np.ndarray) -> str:
    """Return a mean with its standard error."""
    return f"{np.mean(values):.3f} ± {np.std(values, ddof=1) / np.sqrt(len(values)):.3f}"
