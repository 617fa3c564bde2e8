"""Builds the real tasks of the benchmark's tracks `graphs` and `crowds`."""

from dataclasses import replace

import numpy as np

from ... import checks
from ...graph import Graph
from ..problem import Problem
from .catalog import PLANETOID, load
from .data_set import DataSet

GPT_PRICE, EXPERT_PRICE = 1, 20


def planetoid(name: str = "cora", worker_accuracy: float = 1.0) -> Problem:
    """Build a citation graph whose standard validation and test vertices are not labelable."""
    data = load(checks.one_of("name", name, PLANETOID))
    labelable = np.ones(len(data.truth), bool)
    labelable[data.validation] = labelable[data.test] = False
    return Problem.from_graph(
        _graph(data),
        truth=data.truth,
        labelable=labelable,
        worker_accuracy=worker_accuracy,
        test=data.test,
    )


def simulated(name: str, worker_accuracy: float = 0.9) -> Problem:
    """Build a public set's problem, with workers whose mistakes fall evenly."""
    data = load(name)
    return Problem.from_graph(_graph(data), truth=data.truth, worker_accuracy=worker_accuracy)


def cora_with_gpt() -> Problem:
    """Build Cora with two annotators: GPT's recorded answers, and a dear, simulated gold expert."""
    data = load("coragpt")
    assert data.answers is not None
    answers = data.answers[:, 2]
    is_right = answers == data.truth
    skills = np.stack([is_right, np.ones(len(answers))], axis=1)
    mistakes = np.stack([np.where(is_right, -1, answers), np.full(len(answers), -1)], axis=1)
    problem = Problem.from_skills(_graph(data), data.truth, skills, mistakes)
    return problem.with_annotators(prices=[GPT_PRICE, EXPERT_PRICE], gold=[False, True])


def music() -> Problem:
    """Build the replay of Music. Its features are standardised, since their units differ."""
    data = load("music")
    features = np.asarray(data.features)
    return _replay(replace(data, features=(features - features.mean(0)) / features.std(0)))


def replayed(name: str) -> Problem:
    """Build the replay of a recorded crowd, with any edges and features that it has."""
    return _replay(load(name))


def _replay(data: DataSet) -> Problem:
    assert data.answers is not None
    return Problem.from_answers(
        *data.answers.T, truth=data.truth, edges=data.edges, features=data.features
    )


def _graph(data: DataSet) -> Graph:
    n_classes = int(data.truth.max()) + 1
    return Graph.from_edges(
        data.edges, len(data.truth), n_classes=n_classes, features=data.features
    )
