import copy
import gc
import json
import pickle
import threading
import types
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from reference import own_terms, total_confidence
from trajectories import needs_data

import graphoba_env as oba
from graphoba_env.envs.registration import ENVS
from graphoba_env.problems.crowds import Crowd


@pytest.fixture(params=ENVS)
def env_id(request):
    if needs_data(request.param):
        request.getfixturevalue("real_data")
    return request.param


def started(env_id="GraphOBA-v0", seed=0, **options):
    env = gym.make(env_id, **options)
    env.reset(seed=seed)
    return env


def test_every_id_passes_gymnasiums_checker(env_id):
    env = gym.make(env_id)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env.unwrapped, skip_render_check=True)
    assert json.loads(env.spec.to_json())["id"] == env_id


def test_every_id_passes_sb3s_checker(env_id):
    checker = pytest.importorskip("stable_baselines3.common.env_checker")
    with pytest.warns(UserWarning, match="unconventional shape") as caught:
        checker.check_env(gym.make(env_id))
    assert len(caught) == 1


def test_an_episode_ends_with_the_budget_and_rewards_add_up():
    env = gym.make("GraphOBA-v0", budget=30)
    observation, first_info = env.reset(seed=2**63 + 1)
    beliefs, total = env.unwrapped.beliefs, 0.0
    assert (observation == 0.5).all()
    for step in range(1, 31):
        observation, reward, terminated, truncated, info = env.step(step * 7 % 20)
        total += reward
        assert (terminated, truncated, beliefs.steps_left) == (step == 30, False, 30 - step)
        assert info.keys() == first_info.keys()
    np.testing.assert_allclose(observation, beliefs.marginals, atol=1e-7)
    assert total == pytest.approx(total_confidence(beliefs) - 100, abs=1e-9)


def test_the_accuracy_reward_adds_up_to_the_right_predictions():
    env = started(reward="accuracy")
    before = env.unwrapped.score()["accuracy"]
    total = sum(env.step(action)[1] for action in range(50))
    assert total == round(200 * (env.unwrapped.score()["accuracy"] - before)) > 0


def test_the_expected_reward_is_the_mean_of_the_default_one_under_eq_6():
    env = started(reward="expected")
    beliefs = env.unwrapped.beliefs
    for action in (3, 3, 8, 3):
        gains = [copy.deepcopy(beliefs).observe(action, label) for label in (0, 1)]
        expected = own_terms(beliefs.counts)[action] @ gains
        assert env.step(action)[1] == pytest.approx(expected, abs=1e-3)


def test_a_vertex_that_is_not_labelable_costs_a_step_and_brings_nothing():
    problem = oba.Problem.from_edges([(0, 1)], theta=[1, 1], labelable=[0])
    env = started(problem=problem, budget=2)
    observation, reward, terminated, _, info = env.step(1)
    assert (reward, terminated, info["invalid_action"], info["label"]) == (0, False, True, -1)
    assert (observation == 0.5).all()
    assert info["action_mask"].dtype == np.int8
    assert info["action_mask"].tolist() == env.unwrapped.action_masks().tolist() == [1, 0]
    assert env.step(0)[2]
    assert env.unwrapped.score() == {"accuracy": 1, "train_accuracy": 1, "test_accuracy": 1}


def test_the_kth_label_of_a_vertex_does_not_depend_on_what_else_was_asked():
    problem = oba.Problem.from_edges([], theta=[0.3] * 4)
    actions = np.repeat(np.arange(4), 500)

    def streams(order, seed):
        env = started(problem=problem, budget=len(order), seed=seed)
        labels = np.array([env.step(action)[4]["label"] for action in order])
        return np.array([labels[order == vertex] for vertex in range(4)])

    first = streams(actions, 0)
    assert np.array_equal(first, streams(np.random.default_rng(0).permutation(actions), 0))
    assert np.mean(first == streams(actions, 1)) == pytest.approx(0.58, abs=0.04)
    assert first.mean() == pytest.approx(0.3, abs=0.035)


@pytest.mark.parametrize("name", ["v0", "Tree-v0", "Workers-v0"])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_in_mid_episode_goes_on_alike_and_apart(name, clone):
    env = started(f"GraphOBA-{name}", render_mode="ansi")
    env.step(1)
    env.render()
    twin = clone(env)
    played = [twin.step(action) for action in range(20)]
    assert env.unwrapped.beliefs.step == 1
    for action, (observation, reward, *_) in enumerate(played):
        own = env.step(action)
        assert np.array_equal(own[0], observation)
        assert own[1] == reward
    assert np.array_equal(env.reset()[0], twin.reset()[0])


def test_a_reseeded_copy_sees_other_labels():
    env = started(problem=oba.Problem.from_edges([], theta=[0.5]))
    twin = copy.deepcopy(env)
    twin.unwrapped.reseed(0)  # even with the episode's own seed
    assert [env.step(0)[1] for _ in range(30)] != [twin.step(0)[1] for _ in range(30)]


@pytest.mark.parametrize("name", ["v0", "Random-v0", "Workers-v0"])
def test_nothing_reachable_from_the_beliefs_is_hidden(name):
    env = started(f"GraphOBA-{name}").unwrapped
    hidden = env.problem.theta, env.problem.truth
    waiting, seen = [env.beliefs], set()
    while waiting:
        thing = waiting.pop()
        if id(thing) in seen or isinstance(thing, type | types.ModuleType):
            continue
        seen.add(id(thing))
        assert not isinstance(thing, oba.Problem | Crowd | gym.Env | np.random.Generator)
        if isinstance(thing, np.ndarray):
            assert not any(np.shares_memory(thing, secret) for secret in hidden)
        waiting += gc.get_referents(thing)
    assert len(seen) > 40


def test_features_are_shown_only_when_asked_for():
    problem = oba.Problem.from_edges([(0, 1)], theta=[0, 1], features=np.eye(2))
    assert started(problem=problem).unwrapped.beliefs.graph.features is None
    assert started(problem=problem, features=True).unwrapped.beliefs.graph.features.shape == (2, 2)


def test_random_envs_draw_a_graph_at_each_reset_behind_the_same_beliefs():
    env = started("GraphOBA-Random-v0", n_vertices=40).unwrapped
    beliefs, edges = env.beliefs, env.beliefs.graph.edges
    env.reset()
    assert (env.budget, env.beliefs) == (10, beliefs)
    assert not np.array_equal(beliefs.graph.edges, edges)
    env.reset(seed=0)
    assert np.array_equal(beliefs.graph.edges, edges)


def test_a_source_that_changes_its_number_of_workers_is_refused():
    sizes = iter([5, 7])

    def source(rng):
        return oba.Problem.from_edges([], theta=[0.5], reliability=np.ones(next(sizes)))

    with pytest.raises(ValueError, match="must keep its numbers"):
        started(problem=source)


def test_a_sources_own_beta_is_not_the_prior():
    def source(rng, beta=0.75):
        return oba.Problem.from_edges([], theta=[beta])

    assert started(problem=source).unwrapped.problem.theta == 0.75


def test_beliefs_can_be_copied_but_not_resized():
    beliefs = started().unwrapped.beliefs
    copy.copy(beliefs).observe(3, 1)
    assert beliefs.step == 0
    with pytest.raises(ValueError, match="must have the size"):
        beliefs.restart(oba.Graph.from_edges([(0, 1)]))


def test_the_mask_is_not_taken_for_the_actions_0_and_1():
    beliefs = started().unwrapped.beliefs
    with pytest.raises(ValueError, match="got the mask"):
        beliefs.gains(beliefs.action_mask)


def test_a_size_may_be_a_narrow_numpy_integer():
    assert (
        gym.make("GraphOBA-Random-v0", n_vertices=np.uint8(200)).unwrapped.problem.graph.n_edges
        == 400
    )


def test_two_threads_with_an_env_each():
    def play(into):
        env = started(budget=3000)
        into.append([env.step(step % 200)[1] for step in range(3000)])

    results = []
    threads = [threading.Thread(target=play, args=(results,)) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    play(results)
    assert results[0] == results[1] == results[2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"budget": 0}, "budget.*got 0"),
        ({"n_workers": 2, "worker_prior": (1, 1)}, "worker_prior must have a mean above chance"),
        ({"inference": "auto", "tolerance": 1e-3}, "tolerance is an option of bp"),
        ({"budget": 2.5}, "budget.*got 2.5"),
        ({"budget": 10**10}, "budget: 10,000,000,000 is over the limit"),
        ({"labels_per_vertex": 2}, "labels_per_vertex needs budget=None, but the budget is 50"),
        ({"budgt": 3}, "unknown option 'budgt'; known: problem, budget"),
        ({"reward": "x"}, "unknown reward 'x'; known: confidence, expected, accuracy"),
        ({"inference": "x"}, "unknown inference 'x'; known: bp, independent"),
        ({"evidence": "x"}, "unknown evidence 'x'; known: mean, tail"),
        ({"problem": "x"}, "unknown problem 'x'; known: builtin"),
        ({"problem": [(0, 1)]}, "problem must be a Problem"),
        ({"alpha": 0}, "alpha.*got 0"),
        ({"beta": float("nan")}, "beta.*got nan"),
        ({"coupling": 2}, "coupling.*got 2"),
        ({"coupling": [0.6] * 400}, "coupling must be one number"),
        ({"tie_class": 2}, "tie_class 2"),
        ({"features": True}, "has no features"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        gym.make("GraphOBA-v0", **options)


@pytest.mark.parametrize(
    ("options", "budget"), [({}, 50), ({"budget": 7}, 7), ({"labels_per_vertex": 2}, 200)]
)
def test_either_option_replaces_a_budget_that_follows_the_size(options, budget):
    assert gym.make("GraphOBA-Tree-v0", **options).unwrapped.budget == budget


@pytest.mark.parametrize("action", [-1, 200, 1.0, None, "3", [1]])
def test_an_action_outside_the_space_raises_and_costs_nothing(action):
    env = started().unwrapped
    with pytest.raises(ValueError, match="action must be a whole number from 0 to 199"):
        env.step(action)
    assert env.beliefs.step == 0


def test_a_step_before_reset_or_after_the_end_raises():
    env = gym.make("GraphOBA-v0", budget=1).unwrapped
    with pytest.raises(gym.error.ResetNeeded, match="reset"):
        env.step(0)
    env.reset()
    env.step(0)
    with pytest.raises(gym.error.ResetNeeded, match="budget of 1 was spent"):
        env.step(0)
