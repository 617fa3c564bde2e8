"""A user's items with known classes, as a problem on which to try a budget."""

import logging
from collections.abc import Mapping

import numpy as np
from scipy import sparse

from ..graph import DEFAULT_COUPLING, Graph
from ..io.options import ReadOptions
from ..io.readers import Inputs, Source, read_inputs
from ..io.readers.cells import examples
from ..io.text_features import text_features
from .problem import Problem

log = logging.getLogger(__name__)


def _features(inputs: Inputs, text_model: str | None) -> np.ndarray | sparse.csr_array | None:
    if inputs.texts is None:
        return inputs.features
    blocks = [inputs.features, text_features(inputs.texts, text_model)]
    return sparse.hstack([sparse.csr_array(b) for b in blocks if b is not None], format="csr")


def _with_free_answers(problem: Problem, inputs: Inputs) -> Problem:
    """Give the predictions, and then the gold, to annotators of their own who are not for sale."""
    sources = []
    if (predicted := inputs.predictions) is not None:
        sources.append((predicted.items, predicted.probabilities.argmax(axis=1), False))
    if len(inputs.gold.items):
        sources.append((inputs.gold.items, inputs.gold.labels, True))
    if not sources:
        return problem
    given = [
        np.column_stack([items, np.full(len(items), annotator), labels])
        for annotator, (items, labels, _) in enumerate(sources, problem.n_workers)
    ]
    is_gold = [False] * problem.n_workers + [flag for *_, flag in sources]
    return problem.with_annotators(given=np.concatenate(given), gold=is_gold)


def read_problem(
    graph: "Source | None" = None,
    truth: "Source | None" = None,
    answers: "Source | None" = None,
    features: "Source | None" = None,
    coupling: float = DEFAULT_COUPLING,
    worker_accuracy: float = 0.9,
    columns: Mapping[str, str] | None = None,
    *,
    texts: "Source | None" = None,
    text_model: str | None = None,
    gold: "Source | None" = None,
    predictions: "Source | None" = None,
    classes: list[object] | None = None,
    reading: ReadOptions | None = None,
) -> Problem:
    """Build a problem from paths or Python objects, as `infer` takes them.

    Args:
        graph: None for items without edges.
        truth: The known classes, or the name of a node attribute that holds them. A vertex
            without one is not scored, and simulated workers cannot label it.
        answers: A `task,worker,label` table to replay. Without it, workers are simulated.
        features: Numbers for each item.
        coupling: The coupling of every edge.
        worker_accuracy: The chance that a simulated worker is right; wrong classes share the rest.
        columns: The names of columns by role, in addition to those of `reading`.
        texts: A text for each item, which becomes features.
        text_model: A sentence-embedding model for the texts, in place of TF-IDF.
        gold: Classes that the agent is given at the start, and knows to be right.
        predictions: A model's predictions, whose likeliest classes the agent is given at the start.
        classes: Every class, where the tables leave that in doubt.
        reading: How to read the files.
    """
    if truth is None:
        raise ValueError("truth is needed: the known classes by which to score a budget")
    inputs = read_inputs(
        graph,
        answers,
        features,
        columns,
        classes,
        texts=texts,
        gold=gold,
        predictions=predictions,
        reading=reading,
        truth=truth,
    )
    built, crowd = inputs.graph, inputs.answers
    known = np.full(built.n_vertices, -1)
    known[inputs.truth.items] = inputs.truth.labels
    true, answered = set(inputs.truth.labels), set(crowd.labels)
    if len(true) < 2:
        raise ValueError(f"the truth needs two classes or more, and has {len(true)}")
    if unknown := np.count_nonzero(known < 0):
        log.warning("%d of %d vertices have no known class and are not scored", unknown, len(known))
    matrix = _features(inputs, text_model)
    if answers is None:
        built = Graph.from_edges(
            built.edges, len(known), coupling, built.n_classes, matrix, built.names, built.weights
        )
        problem = Problem.from_graph(built, truth=known, worker_accuracy=worker_accuracy)
        return _with_free_answers(problem, inputs)

    if not len(crowd.items):
        raise ValueError("the table of answers holds no labels")
    if classes is None and not (true <= answered or answered <= true):
        said, meant = (examples(inputs.classes[k] for k in sorted(s)) for s in (answered, true))
        raise ValueError(f"the answers ({said}) and the truth ({meant}) name different classes")
    if not built.n_edges and (known[crowd.items] < 0).all():
        raise ValueError("no item has both an answer and a known class: do their ids agree?")
    problem = Problem.from_answers(
        crowd.items,
        np.zeros_like(crowd.labels) if crowd.workers is None else crowd.workers,
        crowd.labels,
        truth=known,
        edges=built.edges,
        coupling=coupling,
        n_classes=built.n_classes,
        features=matrix,
        names=built.names,
        weights=built.weights,
    )
    return _with_free_answers(problem, inputs)
