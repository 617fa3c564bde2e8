"""The expected accuracy and its interval, beside the true accuracy, over many problems."""

import gymnasium as gym
import numpy as np
import pytest
from planted import accuracy, answers

from graphoba_env import Graph, make_agent
from graphoba_env.inference.auto import fit_auto

N, ASKED = 1500, np.arange(250)


def claim(beliefs, truth):
    """The overconfidence, whether the interval holds the truth, and the interval's width."""
    (low, high), right = beliefs.accuracy_interval(), accuracy(beliefs, truth)
    return beliefs.marginals.max(axis=1).mean() - right, low <= right <= high, high - low


def lone_annotator(kind, seed):
    """The patchy one draws each boundary between classes a little askew."""
    rng = np.random.default_rng(seed)
    traits = rng.normal(size=(N, 6))
    graph = Graph.from_edges([], N, n_classes=4, features=traits + 0.3 * rng.normal(size=(N, 6)))
    truth, askew = traits[:, :4].argmax(axis=1), np.eye(6, 4) + 0.2 * rng.normal(size=(6, 4))
    said = {
        "patchy": (traits[ASKED] @ askew).argmax(axis=1),
        "independent": answers(truth, ASKED, 0.8, seed),
        "right": truth[ASKED],
    }
    return graph, truth, said[kind]


@pytest.mark.parametrize(
    ("kind", "most_bias"), [("patchy", 0.08), ("independent", 0.03), ("right", 0.07)]
)
def test_a_lone_annotators_errors_are_allowed_for_on_unanswered_items(kind, most_bias):
    problems = [lone_annotator(kind, seed) for seed in range(8)]
    claims = [claim(fit_auto(graph, ASKED, said), truth) for graph, truth, said in problems]
    bias, coverage, width = np.mean(claims, axis=0)
    assert abs(bias) < most_bias
    assert coverage > 0.85
    assert width < 0.3


def test_gold_and_crowds_are_not_suspected_of_one_annotators_errors():
    graph, _, said = lone_annotator("right", 0)
    assert fit_auto(graph, ASKED, said).field.shared_errors > 0.5
    assert fit_auto(graph, ASKED, said, ASKED % 20).field.shared_errors < 0.05
    assert fit_auto(graph, (), (), gold=(ASKED, said)).field.shared_errors == 0


@pytest.mark.parametrize("name", ["Random", "Mixed"])
def test_the_interval_holds_after_few_picked_labels(name):
    env, claims = gym.make(f"GraphOBA-{name}-v0", inference="auto").unwrapped, []
    for seed in range(600_000, 600_030):
        env.reset(seed=seed)
        agent = make_agent("auto", seed=seed)
        for _ in range(25):
            env.step(agent.act(env.beliefs))
        claims.append(claim(env.beliefs, env.problem.truth))
    assert np.mean(claims, axis=0)[1] >= 0.75
