"""`auto` as a belief model of the env, one label at a time."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from planted import answers, planted

from graphoba_env import Graph
from graphoba_env.inference.auto import AutoBeliefs, fit_auto
from graphoba_env.inference.auto.estimator import Estimator


def confidence(beliefs):
    return beliefs.marginals.max(axis=1).sum()


@pytest.mark.parametrize("name", ["GraphOBA-v0", "GraphOBA-Random-v0"])
def test_the_env_passes_the_checker(name):
    env = gym.make(name, inference="auto").unwrapped
    check_env(env, skip_render_check=True)
    assert isinstance(env.beliefs, AutoBeliefs)


@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.4, 0.3, 0.3)])
def test_step_by_step_it_follows_the_batch_fit_and_rewards_add_up(shares):
    graph, truth = planted(200, degree=5, affinity=12, shares=shares)
    items = np.random.default_rng(0).integers(200, size=100)
    labels, beliefs = answers(truth, items), AutoBeliefs(graph)
    start = confidence(beliefs)
    total = sum(map(beliefs.observe, items, labels))
    assert total == pytest.approx(confidence(beliefs) - start)
    assert np.abs(beliefs.marginals - fit_auto(graph, items, labels).marginals).mean() < 0.03
    beliefs.restart()
    assert np.allclose(beliefs.marginals, 1 / len(shares))


def test_gains_are_what_the_labels_would_bring():
    graph, truth = planted(100, shares=(0.4, 0.3, 0.3))
    beliefs = fit_auto(graph, np.arange(30), answers(truth, np.arange(30)))
    before, vertices = beliefs.marginals.copy(), [70, 3, 70]
    expected = [[copy.deepcopy(beliefs).observe(v, k) for k in range(3)] for v in vertices]
    assert np.allclose(beliefs.gains(vertices), expected)
    assert np.array_equal(beliefs.marginals, before)


def test_a_pickled_env_goes_on_alike():
    env = gym.make("GraphOBA-v0", inference="auto").unwrapped
    env.reset(seed=0)
    for vertex in range(11):
        env.step(vertex)
    twin = pickle.loads(pickle.dumps(env))
    for vertex in range(11, 20):
        assert np.allclose(env.step(vertex)[0], twin.step(vertex)[0], atol=1e-5)


@pytest.mark.parametrize("n", [100, 400, 4100])
@pytest.mark.parametrize("n_given", [0, 50])
def test_beliefs_that_arrive_in_read_only_buffers_go_on_alike(n, n_given):
    graph, truth = planted(n)
    predictions = np.arange(n_given), np.eye(2)[truth[:n_given]]
    beliefs, buffers = fit_auto(graph, range(5), truth[:5], predictions=predictions), []
    beliefs.observe(5, truth[5])
    data = pickle.dumps(beliefs, protocol=5, buffer_callback=buffers.append)
    arrived = pickle.loads(data, buffers=[bytes(buffer) for buffer in buffers])
    for vertex in range(6, 16):
        gain = beliefs.observe(vertex, truth[vertex])
        assert arrived.observe(vertex, truth[vertex]) == pytest.approx(gain, abs=0.01)


def test_a_deep_copy_shares_the_basis():
    beliefs = AutoBeliefs(planted(400)[0])
    ours, theirs = (each.field.covariance._low_rank for each in (beliefs, copy.deepcopy(beliefs)))
    assert theirs.functions.wide is ours.functions.wide


def test_an_interrupted_refit_counts_no_answer_twice(monkeypatch):
    def interrupt(*args):
        raise KeyboardInterrupt

    beliefs = AutoBeliefs(planted(100)[0])
    beliefs.tell([0, 1, 2], [0, 1, 0])
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Estimator, "fit", interrupt)
        beliefs.refit()
    beliefs.refit()
    assert beliefs.field.n_answers == 3


def test_a_selection_sends_any_type_of_integer():
    beliefs, rng = AutoBeliefs(planted(100)[0]), np.random.default_rng(0)
    gains = [beliefs.selection(rng).send(kind(3), True) for kind in (int, np.int32, np.uint8)]
    assert len(set(gains)) == 1


def test_a_lone_vertex_gains_what_one_answer_is_worth():
    """From an even chance, an answer adds its own accuracy less a half."""
    beliefs = AutoBeliefs(Graph.from_edges([], 1))
    assert beliefs.batch_gains([0]) == pytest.approx(beliefs.gains([0])[0, :1], abs=0.01)


def test_batch_gains_add_up_to_the_rise_that_simulated_answers_bring():
    graph, truth = planted(200, degree=3)
    beliefs = fit_auto(graph, np.arange(60), answers(truth, np.arange(60)))
    batch, rng, rises = np.arange(100, 110), np.random.default_rng(0), []
    error = beliefs.field.fit.annotators.error
    for _ in range(100):
        twin = copy.deepcopy(beliefs)
        for vertex in batch:
            twin.observe(
                vertex, int(rng.random() < error + (1 - 2 * error) * twin.marginals[vertex, 1])
            )
        rises.append(confidence(twin) - confidence(beliefs))
    assert beliefs.batch_gains(batch).sum() == pytest.approx(np.mean(rises), rel=0.35)


def test_a_second_vertex_of_a_clique_gains_less_than_the_first_of_another():
    clique = [(u, v) for u in range(6) for v in range(u)]
    beliefs = AutoBeliefs(Graph.from_edges(np.vstack([np.add(clique, 6 * i) for i in range(9)])))
    assert beliefs.batch_gains([0, 1])[1] < beliefs.batch_gains([0, 6])[1] * 0.6
