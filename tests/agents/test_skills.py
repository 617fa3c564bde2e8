import gymnasium as gym
import numpy as np
import pytest

import graphoba_env as oba
from graphoba_agents import skills as module
from graphoba_agents.auto import Auto
from graphoba_agents.skills import SKILLS, Skills


def answered(labels, n_classes=3, **terms):
    """Beliefs without edges, in which worker w has said labels[w][item], or nothing for -1."""
    labels = np.array(labels)
    n_workers, n = labels.shape
    pairs = np.argwhere(np.ones((n, n_workers)))
    beliefs = oba.AutoBeliefs(
        oba.Graph.from_edges([], n, n_classes=n_classes), pairs=pairs, **terms
    )
    for action, (item, worker) in enumerate(pairs):
        if labels[worker, item] >= 0:
            beliefs.observe(action, labels[worker, item])
    return beliefs


def blind(beliefs):
    return np.full(beliefs.marginals.shape, 1 / beliefs.graph.n_classes)


TRUTH = np.arange(12) % 3
SILENT = np.full(12, -1)


def test_against_gold_the_posterior_is_that_of_bayes_rule():
    said = np.where(np.arange(12) < 9, TRUTH, (TRUTH + 1) % 3)
    beliefs = answered([TRUTH, said], gold=[True, False])
    skills = Skills(beliefs, blind(beliefs))
    prior = np.exp(module.TILT * SKILLS)
    prior *= (1 - skills.habits[1]) / prior.sum()
    prior[0] += skills.habits[1]
    guess = (3 + module.GUESS_ANSWERS / 3) / (11 + module.GUESS_ANSWERS)
    posterior = prior * (SKILLS + (1 - SKILLS) * guess) ** 9 * (1 - SKILLS) ** 3
    np.testing.assert_allclose(skills.chances[1], posterior / posterior.sum(), atol=1e-3)
    assert [moment[0] for moment in skills.moments()] == [1, 0]


def test_answers_that_nothing_can_check_do_not_vouch_for_their_annotator():
    beliefs = answered([TRUTH, SILENT])
    mean, deviation = Skills(beliefs, beliefs.held_out_marginals).moments()
    assert abs(mean[0] - mean[1]) < 0.15
    assert deviation.min() > 0.2


def test_two_who_always_give_one_class_do_not_pass_for_two_who_agree():
    beliefs = answered([0 * TRUTH, 0 * TRUTH, TRUTH, TRUTH])
    mean = Skills(beliefs, beliefs.held_out_marginals).moments()[0]
    assert mean[:2].max() < 0.15 < 0.8 < mean[2:].min()


@pytest.mark.parametrize(("prices", "chosen"), [([1, 1, 1, 1], {1, 2}), ([1, 40, 1, 40], {2})])
def test_auto_buys_from_the_skilled_who_are_worth_their_price(prices, chosen):
    truth = np.arange(30) % 3
    said = np.where(np.arange(30) < 20, [(truth + np.arange(30) // 3) % 3, truth, truth], -1)
    beliefs = answered([*said, np.full(30, -1)], prices=prices, budget=60 + 20 * sum(prices))
    item, worker = beliefs.pairs[Auto(0).act(beliefs)]
    assert item >= 20
    assert worker in chosen


def test_a_round_is_spread_over_items_and_unknown_annotators():
    env = gym.make("GraphOBA-v0", n_workers=6, round_size=5, inference="auto").unwrapped
    env.reset(seed=0)
    agent = Auto(0)
    for _ in range(4):
        env.step(agent.act(env.beliefs))
    items, workers = env.beliefs.pairs[env.beliefs.pending].T
    assert len(set(items)) == len(set(workers)) == 4
