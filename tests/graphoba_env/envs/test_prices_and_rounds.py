"""Prices, rounds, gold and given answers in the single env."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from trajectories import Blind

import graphoba_env as oba
from graphoba_env import Graph, Problem
from graphoba_env.inference.bp import BPBeliefs

PRICES = [1, 2.5, 7]


def started(seed=0, env_id="GraphOBA-v0", **options):
    env = gym.make(env_id, **options).unwrapped
    env.reset(seed=seed)
    return env


def priced(**options):
    return started(**{"n_workers": 3, "prices": PRICES, "budget": 12} | options)


def test_money_is_spent_and_what_costs_too_much_is_masked():
    env = priced()
    beliefs = env.beliefs
    assert (beliefs.money_left, beliefs.steps_left) == (12, 12)
    *_, terminated, _, info = env.step(2)
    assert (beliefs.money_left, beliefs.steps_left, terminated) == (5, 5, False)
    assert info["action_mask"].reshape(-1, 3).mean(axis=0).tolist() == [1, 1, 0]
    assert env.step(2)[4]["invalid_action"]  # costs the cheapest price
    assert (beliefs.money_left, beliefs.n_labels.sum()) == (4, 1)
    assert env.step(4)[4]["action_mask"].reshape(-1, 3).mean(axis=0).tolist() == [1, 0, 0]
    *_, terminated, _, info = env.step(0)
    assert (beliefs.money_left, beliefs.steps_left, terminated) == (0.5, 0, True)
    assert not info["action_mask"].any()
    assert beliefs.n_answers.tolist() == [1, 1, 1]
    with pytest.raises(gym.error.ResetNeeded):
        env.step(0)
    env.reset()
    assert (beliefs.money_left, beliefs.action_mask.all()) == (12, True)


def test_rounding_does_not_cost_the_last_answer():
    env = started(n_workers=1, prices=0.1, budget=3)
    assert [env.step(step)[2] for step in range(30)] == [False] * 29 + [True]


@pytest.mark.parametrize("reward", ["confidence", "accuracy"])
@pytest.mark.parametrize("options", [{}, {"n_workers": 3}, {"n_workers": 3, "prices": 1}])
def test_rounds_bring_the_same_answers_later(reward, options):
    """Luck is paired, even where an item is asked twice in a round."""
    at_once = started(budget=11, reward=reward, **options)
    in_rounds = started(budget=11, reward=reward, round_size=4, **options)
    owed, seen = 0.0, in_rounds.beliefs.observation()
    for step, action in enumerate([5, 5, 9, 5, 4, 3, 3, 3, 5, 40, 9], 1):
        expected, gain, _, _, expected_info = at_once.step(action)
        observation, reward, terminated, _, info = in_rounds.step(action)
        owed += gain
        if step in (4, 8, 11):
            assert (reward, info["label"]) == (pytest.approx(owed), expected_info["label"])
            owed, seen = 0.0, expected
        else:
            assert (reward, info["label"], info["invalid_action"]) == (0, -1, False)
            assert in_rounds.beliefs.pending[-1] == action
        np.testing.assert_array_equal(observation, seen)
        assert (in_rounds.beliefs.step, terminated) == (step, step == 11)
    np.testing.assert_array_equal(in_rounds.beliefs.counts, at_once.beliefs.counts)


def test_a_round_is_news_to_an_agent_that_looked_just_before_it():
    env = started(round_size=3)
    for action in (7, 8, 9):
        env.step(action)
    assert env.beliefs.answered_since(2).tolist() == [7, 8, 9]
    assert {7, 8, 9} <= set(env.beliefs.changed_since(2))
    assert not len(env.beliefs.answered_since(3)) and not len(env.beliefs.changed_since(3))


def test_a_pending_answer_cannot_be_bought_again_and_a_masked_step_closes_its_round():
    problem = Problem.from_answers([0, 0, 1], [0, 1, 1], [1, 1, 0], truth=[1, 0])
    env = started(problem=problem, budget=3, round_size=2)
    assert env.step(0)[4]["action_mask"].tolist() == [0, 1, 1]
    assert env.beliefs.n_pending.tolist() == [1, 0]
    _, reward, _, _, info = env.step(0)
    assert (reward > 0, info["invalid_action"], info["label"]) == (True, True, -1)
    assert env.beliefs.supply.tolist() == info["action_mask"].tolist() == [0, 1, 1]
    assert env.beliefs.latest_labels.tolist() == [1, -1, -1]


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_keeps_its_own_money_and_pending_answers(clone):
    env = priced(round_size=2)
    env.step(2)
    assert env.beliefs.action_mask.any() and not env.beliefs.counts.any()
    twin = clone(env)
    reward = twin.step(4)[1]
    assert (twin.beliefs.counts.sum(), env.beliefs.counts.sum()) == (2, 0)
    assert (env.beliefs.money_left, env.step(4)[1]) == (5, reward)


def test_copied_beliefs_refuse_labels_past_the_budget():
    beliefs = copy.deepcopy(started(budget=1).beliefs)
    beliefs.observe(0, 1)
    for spend in (lambda: beliefs.observe(0, 1), lambda: beliefs.send(0), beliefs.skip):
        with pytest.raises(ValueError, match="budget of 1 is spent"):
            spend()
    beliefs = copy.deepcopy(priced().beliefs)
    beliefs.observe(2, 1)
    with pytest.raises(ValueError, match="costs 7, and 5 is left"):
        beliefs.observe(2, 1)


def with_a_model(gold=(False, True)):
    problem = Problem.from_skills(Graph.from_edges([(0, 1), (1, 2)]), [0, 1, 1], [0.0, 0.0])
    return problem.with_annotators(prices=[1, 3], gold=gold, given=[(0, 2, 1), (2, 2, 1)])


def test_gold_is_right_and_given_answers_are_there_before_the_model_starts():
    class Watching(BPBeliefs):
        accepts_gold_and_given = True

        def _forget(self):
            self.saw = self.given.tolist(), self.gold.tolist(), self.prices.tolist()
            super()._forget()

    env = started(problem=with_a_model(), inference=Watching)
    assert env.beliefs.saw == ([[0, 2, 1], [2, 2, 1]], [False, True, False], [1, 3, 0])
    assert (env.beliefs.n_workers, env.action_space.n) == (3, 6)
    assert env.crowd.accuracies().tolist() == [0, 1] * 3
    steps = [env.step(action) for action in range(6)]
    assert [step[4]["label"] for step in steps] == [1, 0, 0, 1, 0, 1]
    assert steps[-1][2]  # money is left, but nothing to buy


def test_each_reset_brings_its_own_terms():
    def source(rng):
        graph, item = Graph.from_edges((), 2), rng.integers(2)
        problem = Problem.from_skills(graph, [0, 1], [0.6, 1], labelable=[item])
        return problem.with_annotators(gold=[0, 1], given=[(0, 0, 1)]) if item else problem

    env, items = started(problem=source, budget=2, inference=Blind), set()
    for seed in range(8):
        mask = env.reset(seed=seed)[1]["action_mask"]
        items.add(item := env.problem.labelable.argmax())
        assert mask.nonzero()[0].tolist() == [2 * item, 2 * item + 1]
        assert env.beliefs.gold.sum() == len(env.beliefs.given) == item
    assert items == {0, 1}
    with pytest.raises(ValueError, match="more than the 2 answers on offer"):
        started(problem=source, budget=3, inference=Blind)


@pytest.mark.parametrize("inference", ["bp", "independent"])
def test_the_papers_models_refuse_gold_and_given_answers(inference):
    with pytest.raises(ValueError, match="no place for gold annotators or given answers"):
        started(problem=with_a_model(), inference=inference)
    for n_vertices in range(20, 24):  # at once, and not at the first draw that has some
        with pytest.raises(ValueError, match="no place for gold"):
            gym.make("GraphOBA-Market-v0", inference=inference, n_vertices=n_vertices)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prices": [1, -2, 3]}, r"prices\[1\] must be a finite number from 0.*-2"),
        ({"prices": [1, np.nan, 3]}, r"prices\[1\].*nan"),
        ({"prices": [1, 0, 3]}, r"prices\[1\] must be above 0"),
        ({"prices": [1, 2]}, "an entry for each of the 3 workers"),
        ({"prices": [1, 2, 3, 4]}, "an entry for each of the 3 workers"),
        ({"n_workers": 0}, "prices need workers"),
        ({"workers": False}, "prices need workers"),
        ({"budget": 0.5}, "budget=0.5 buys nothing: the cheapest answer costs 1"),
        ({"budget": np.nan}, "budget must be a finite number"),
        ({"prices": 1e-300}, "over the limit"),
        ({"round_size": 0}, "round_size must be a whole number of at least 1, got 0"),
        ({"round_size": 2, "reward": "expected"}, "needs round_size=1"),
    ],
)
def test_bad_terms_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        priced(**options)


def test_an_unknown_option_raises_what_torchrl_looks_for():
    with pytest.raises(TypeError, match="unexpected keyword argument 'frameskip'") as raised:
        gym.make("GraphOBA-v0", frameskip=1)
    assert isinstance(raised.value, ValueError)


@pytest.mark.parametrize("name", ["uniform", "optkg", "kg", "nlu"])
def test_baselines_spend_all_money_legally_and_spread_a_round(name):
    env, agent = priced(budget=40, round_size=4), oba.make_agent(name, 0)
    while env.beliefs.steps_left:
        assert not env.step(agent.act(env.beliefs))[4]["invalid_action"]
        assert name == "uniform" or env.beliefs.n_pending.max() <= 1
    assert env.beliefs.money_left < 1
