"""A user's items with known classes, as a problem on which to try a budget."""

import logging
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..graph import DEFAULT_COUPLING
from ..io.readers.answers import Answers, read_answers
from ..io.readers.cells import as_text, examples, loosely
from ..io.readers.graphs import Network
from ..io.readers.inputs import build_graph, read_items
from .problem import Problem

log = logging.getLogger(__name__)


def _attribute(network: Network, truth: Any) -> Any:
    """`truth` itself, or the node attribute that it names."""
    if isinstance(truth, str | os.PathLike) and network.source and not os.path.exists(truth):
        values = dict(network.source.nodes(data=os.fspath(truth)))
        if all(value is None for value in values.values()):
            raise ValueError(f"truth: {truth} is neither a file nor an attribute of the nodes")
        return values
    return truth


def _classes_in_common(truth: Answers, crowd: Answers) -> tuple[int, np.ndarray]:
    """The number of classes, and the crowd's labels numbered as the truth's are."""
    number = {loosely(as_text(name)): at for at, name in enumerate(truth.classes)}
    keys = [loosely(as_text(name)) for name in crowd.classes]
    if not (number.keys() <= set(keys) or number.keys() >= set(keys)):
        raise ValueError(
            f"the answers ({examples(crowd.classes)}) and the truth ({examples(truth.classes)}) "
            "name different classes"
        )
    renumber = np.array([number.setdefault(key, len(number)) for key in keys])
    return len(number), renumber[crowd.labels]


def _class_of_each(network: Network, truth: Answers) -> np.ndarray:
    """Each vertex's class, or -1."""
    classes = np.full(len(network.names), -1)
    classes[truth.items] = truth.labels
    if len(torn := np.unique(truth.items[classes[truth.items] != truth.labels])):
        raise ValueError(f"the truth gives more than one class to {examples(network.names[torn])}")
    if unknown := np.count_nonzero(classes < 0):
        log.warning(
            "%d of %d vertices have no known class and are not scored", unknown, len(classes)
        )
    return classes


def read_problem(
    graph: Any = None,
    truth: Any = None,
    answers: Any = None,
    features: Any = None,
    coupling: float = DEFAULT_COUPLING,
    worker_accuracy: float = 0.9,
    columns: Mapping[str, str] | None = None,
) -> Problem:
    """A problem from paths or Python objects, as `infer` takes them.

    Args:
        graph: None for items without edges.
        truth: the known classes, or the name of a node attribute that holds them. A vertex
            without one is not scored, and simulated workers cannot label it.
        answers: a `task,worker,label` table to replay. Without it, workers are simulated.
        worker_accuracy: the chance that a simulated worker is right; wrong classes share the rest.
        columns: the names of columns of `graph`, and of `answers` if given, else of `truth`.
    """
    if truth is None:
        raise ValueError("truth is needed: the known classes by which to score a budget")
    columns = columns or {}
    network, matrix = read_items(graph, features, columns)
    if answers is not None:
        network, crowd = read_answers(answers, network, columns)
        columns = {}
    network, known = read_answers(_attribute(network, truth), network, columns)
    if len(known.classes) < 2:
        raise ValueError(f"the truth needs two classes or more, and has {known.classes}")
    classes = _class_of_each(network, known)
    scored = classes >= 0

    if answers is not None:
        if not len(crowd.items):
            raise ValueError("the table of answers holds no labels")
        n_classes, labels = _classes_in_common(known, crowd)
        built = build_graph(network, matrix, n_classes)
        return Problem.from_answers(
            crowd.items,
            np.zeros_like(labels) if crowd.workers is None else crowd.workers,
            labels,
            truth=classes,
            known=scored,
            edges=built.edges,
            coupling=coupling,
            n_classes=n_classes,
            features=built.features,
            names=built.names,
        )

    built = build_graph(network, matrix, len(known.classes), coupling)
    k = built.n_classes
    if not 1 / k < worker_accuracy <= 1:
        raise ValueError(
            f"worker_accuracy must be above chance, 1/{k}, and at most 1, got {worker_accuracy}"
        )
    theta = np.full((len(classes), k), (1 - worker_accuracy) / (k - 1))
    theta[np.arange(len(classes)), classes] = worker_accuracy
    return Problem.from_graph(built, theta, truth=classes, labelable=scored, known=scored)
