import gymnasium as gym
import numpy as np
import pytest
from scipy import integrate, optimize

import graphoba_env as oba

# Zeros and ones of each item.
COUNTS = [(0, 0), (0, 3), (1, 4), (2, 1), (1, 2), (0, 6), (3, 3), (0, 2)]


@pytest.fixture
def beliefs():
    beliefs = gym.make("GraphOBA-Coins-v0", n_vertices=len(COUNTS)).unwrapped.beliefs
    for (item, label), times in np.ndenumerate(COUNTS):
        for _ in range(times):
            beliefs.observe(item, label)
    return beliefs


def likelihoods():
    """Of each item's labels under each class, with the workers' quality uniform on (½, 1)."""

    def likelihood(right, wrong):
        return integrate.quad(lambda q: 2 * q**right * (1 - q) ** wrong, 0.5, 1)[0]

    return np.array([[likelihood(zeros, ones), likelihood(ones, zeros)] for zeros, ones in COUNTS])


def uncertainties(share):
    joint = likelihoods() * [1 - share, share]
    return joint.min(axis=1) / joint.sum(axis=1)


def test_with_the_priors_shares_it_is_the_smaller_tail(beliefs):
    agent = oba.make_agent("nlu", shares="prior")
    np.testing.assert_allclose(agent.uncertainties(beliefs), uncertainties(0.5))
    assert agent.act(beliefs) == 0


def test_estimated_shares_maximise_the_smoothed_likelihood(beliefs):
    table = likelihoods()
    best = optimize.minimize_scalar(
        lambda s: -np.log(table @ [1 - s, s]).sum() - np.log(s * (1 - s)), bounds=(0.01, 0.99)
    )
    agent = oba.make_agent("nlu")
    np.testing.assert_allclose(agent.uncertainties(beliefs), uncertainties(best.x), rtol=1e-3)
    assert agent.act(beliefs) == 3  # its majority goes against the commoner class


def test_what_it_keeps_between_steps_equals_a_fresh_start():
    theta = np.random.default_rng(0).dirichlet([0.5, 1, 2], 10)
    problem = oba.Problem.from_edges([], theta=theta, reliability=[0.9, 0.7])
    env = gym.make("GraphOBA-v0", problem=problem, budget=40).unwrapped
    agent = oba.make_agent("nlu", seed=0)
    for seed in (0, 1):
        env.reset(seed=seed)
        while env.beliefs.steps_left:
            action, recomputed = (
                agent.act(env.beliefs),
                oba.make_agent("nlu").uncertainties(env.beliefs),
            )
            assert recomputed[env.beliefs.pairs[action, 0]] == pytest.approx(
                recomputed.max(), rel=1e-3
            )
            env.step(action)
