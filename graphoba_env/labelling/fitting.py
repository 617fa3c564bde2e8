"""The beliefs that a user's labels give, and the facts that both tables carry."""

from typing import Any

import numpy as np

from ..inference.auto import AutoBeliefs, fit_auto
from ..io.readers import Inputs


def fit(inputs: Inputs) -> AutoBeliefs:
    """Fit `auto` to everything that the user has given."""
    answers = inputs.answers
    return fit_auto(
        inputs.graph,
        answers.items,
        answers.labels,
        answers.workers,
        gold=inputs.gold,
        predictions=inputs.predictions,
        features={} if inputs.features is None else {"features": inputs.features},
    )


def predict(inputs: Inputs, beliefs: AutoBeliefs) -> tuple[np.ndarray, np.ndarray]:
    """Each vertex's class and its probability. A class that nobody has named is never chosen."""
    predictions = beliefs.predictions()
    if len(inputs.answers.classes) < 2:
        predictions = np.zeros_like(predictions)
    return predictions, beliefs.marginals[np.arange(len(predictions)), predictions]


def facts(inputs: Inputs, beliefs: AutoBeliefs) -> dict[str, Any]:
    """What goes into a table's `attrs`."""
    graph, answers = inputs.graph, inputs.answers
    counts = np.bincount(answers.labels, minlength=len(answers.classes)).tolist()
    reliabilities = [] if beliefs.reliabilities is None else beliefs.reliabilities.tolist()
    return {
        "n_vertices": graph.n_vertices,
        "n_edges": graph.n_edges,
        "labels_per_class": dict(zip(answers.classes, counts, strict=True)),
        "expected_accuracy": float(predict(inputs, beliefs)[1].mean()),
        "accuracy_interval": beliefs.accuracy_interval(),
        "reliabilities": dict(zip(answers.worker_names, reliabilities, strict=True)),
    }
