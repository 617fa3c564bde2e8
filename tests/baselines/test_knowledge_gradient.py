import gymnasium as gym
import numpy as np
import pytest
from scipy import special

import graphoba_env as oba
from graphoba_baselines.knowledge_gradient import KG, OptKG
from graphoba_env.inference import belief_model

SIZE = 30


def holding(counts, prior=1.0):
    """Beliefs of unrelated items with these counts."""
    counts = np.array(counts)
    graph = oba.Graph.from_edges((), len(counts), n_classes=counts.shape[1])
    beliefs = belief_model("bp")(graph, prior=prior, evidence="tail")
    for (item, label), times in np.ndenumerate(counts):
        for _ in range(times):
            beliefs.observe(item, label)
    return beliefs


def indices(agent, beliefs):
    return agent.index(beliefs, np.arange(beliefs.n_actions))


def play(agent, env, seed=0):
    env = env.unwrapped
    env.reset(seed=seed)
    agent.reset(seed)
    while env.beliefs.steps_left:
        env.step(agent.act(env.beliefs))
    return env


@pytest.fixture(scope="module")
def grid():
    return holding(np.argwhere(np.ones((SIZE, SIZE))))


@pytest.fixture(scope="module")
def r_plus(grid):
    """R⁺(a, b) is r_plus[a − 1, b − 1]."""
    return indices(OptKG(), grid).reshape(SIZE, SIZE).T


def test_the_optimistic_gain_has_its_closed_form(r_plus):
    a, b = np.add(np.tril_indices(SIZE), 1)
    np.testing.assert_allclose(
        r_plus[a - 1, b - 1], 0.5 ** (a + b) / (a * special.beta(a, b)), 1e-9
    )


def test_lemma_1_it_is_symmetric(r_plus):
    np.testing.assert_array_equal(r_plus, r_plus.T)


def test_lemma_2_it_vanishes_along_the_diagonal():
    for a in (1e2, 1e4, 1e6):
        found = indices(OptKG(), holding([[0, 0]], prior=a))[0]
        assert found == pytest.approx(0.5 / np.sqrt(np.pi * a), rel=0.01)


def test_lemma_3_it_falls_away_from_the_diagonal(r_plus):
    for middle in range(1, SIZE // 2):
        k = np.arange(middle + 1)
        assert (np.diff(r_plus[middle + k, middle - k]) < 0).all()


def test_lemma_4_it_falls_as_the_majority_grows(r_plus):
    for b in range(SIZE - 1):
        assert (np.diff(r_plus[b:, b]) < 0).all()
        assert (np.diff(r_plus[b, b:]) < 0).all()


def test_the_expected_gain_is_exactly_zero_off_the_diagonal(grid, r_plus):
    expected = indices(KG(), grid).reshape(SIZE, SIZE)
    np.testing.assert_allclose(expected, np.diag(r_plus.diagonal()), rtol=1e-9, atol=0)


@pytest.mark.parametrize(("n_classes", "prior"), [(2, 0.1), (2, (1.0, 1.5)), (3, 0.1), (4, 1.0)])
def test_the_expected_gain_follows_its_definition(n_classes, prior):
    beliefs = holding(np.random.default_rng(0).integers(4, size=(40, n_classes)), prior)
    posterior = beliefs.posterior
    after = oba.tails(posterior[:, None] + np.eye(n_classes)).max(axis=2)
    expected = np.average(after, 1, posterior) - oba.tails(posterior).max(axis=1)
    found = indices(KG(), beliefs)
    np.testing.assert_allclose(found, expected, atol=1e-6)
    assert ((found == 0) == (expected < 1e-6)).all()


def test_kg_leaves_ties_to_chance_or_to_the_lowest_index():
    beliefs, agent = holding([[5, 2], [1, 0], [3, 9]]), KG(seed=0)
    assert KG(ties="index").act(beliefs) == 0
    shares = np.bincount([agent.act(beliefs) for _ in range(600)]) / 600
    np.testing.assert_allclose(shares, 1 / 3, atol=0.06)


def test_deterministic_kg_stalls_where_optkg_converges():
    problem = oba.Problem.from_edges([], theta=[0.9] + [0.3, 0.7] * 10)
    env = gym.make("GraphOBA-Coins-v0", problem=problem, budget=3000)
    stalled = play(KG(ties="index"), env)
    assert stalled.beliefs.n_labels[1:].tolist() == [1] * 20
    assert stalled.score()["accuracy"] < 0.9
    assert play(OptKG(), env).score()["accuracy"] == 1


@pytest.mark.parametrize("policy", [OptKG, KG])
@pytest.mark.parametrize(("n_classes", "alpha"), [(2, 1.0), (2, 0.05), (3, 0.1), (4, 1.0)])
def test_the_pair_chosen_is_the_best_of_all_weighed_afresh(policy, n_classes, alpha):
    theta = np.random.default_rng(0).dirichlet([0.3] * n_classes, 12)
    problem = oba.Problem.from_edges([], theta=theta, reliability=[0.95, 0.8, 0.5, 0.05])
    priors = {"alpha": alpha} | ({"beta": alpha} if n_classes == 2 else {})
    env = gym.make("GraphOBA-v0", problem=problem, budget=100, worker_prior=(2, 1), **priors)
    env.reset(seed=0)
    agent, beliefs = policy(seed=0), env.unwrapped.beliefs
    while beliefs.steps_left:
        action, recomputed = agent.act(beliefs), indices(agent, beliefs)
        assert recomputed[action] >= recomputed.max() - 1e-9
        env.step(action)


def test_optkg_spreads_first_labels_over_the_workers():
    env = gym.make("GraphOBA-Workers-v0").unwrapped
    env.reset(seed=0)
    agent, asked = OptKG(seed=0), []
    for _ in range(50):
        asked.append(agent.act(env.beliefs))
        env.step(asked[-1])
    items, workers = env.beliefs.pairs[asked].T
    assert sorted(items) == list(range(50))
    assert np.bincount(workers).tolist() == [5] * 10
