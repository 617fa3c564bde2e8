import copy
import multiprocessing
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import graphoba_env as oba
from graphoba_env.envs.viewer import Viewer

PART_LABELABLE = oba.Problem.from_edges([(0, 1), (1, 2)], theta=[0.2, 0.5, 0.9], labelable=[0, 2])
RECORDED = oba.Problem.from_answers([0, 0, 1, 1], [0, 1, 0, 1], [1, 0, 0, 0], truth=[1, 0])
THREE_CLASSES = oba.Problem.from_edges([(0, 1), (1, 2)], theta=np.eye(3) * 0.7 + 0.1)


def hard_or_soft(rng):
    """Copies that need different arithmetics."""
    return PART_LABELABLE.with_coupling(rng.choice([1, 0.6]))


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize(
    ("name", "n_envs", "options"),
    [
        ("v0", 40, {}),
        ("v0", 3, {"reward": "accuracy", "inference": "independent"}),
        ("v0", 3, {"reward": "expected", "coupling": 0.8}),
        ("v0", 3, {"problem": PART_LABELABLE}),
        ("v0", 3, {"alpha": 0.5, "reward": "accuracy"}),
        ("v0", 3, {"problem": THREE_CLASSES.with_workers([0.9, 0.5])}),
        ("Random-v0", 3, {"reward": "accuracy"}),
        ("Tree-v0", 3, {}),
        ("Workers-v0", 2, {}),
        ("Workers-v0", 2, {"workers": False}),
        ("v0", 2, {"problem": RECORDED, "budget": 3}),
        ("v0", 2, {"problem": THREE_CLASSES, "reward": "accuracy"}),
        ("v0", 6, {"problem": hard_or_soft}),
        ("v0", 2, {"inference": "auto"}),
        ("Workers-v0", 4, {"n_workers": 2, "prices": [1, 2.5], "reward": "accuracy"}),
        ("v0", 2, {"round_size": 4}),
    ],
)
def test_it_gives_the_trajectories_of_single_envs(name, n_envs, options, mode):
    env_id, options = f"GraphOBA-{name}", {"budget": 6, **options}
    native = gym.make_vec(env_id, n_envs, autoreset_mode=mode, **options)
    looped = gym.make_vec(env_id, n_envs, "sync", {"autoreset_mode": mode}, **options)
    assert isinstance(native, oba.GraphOBAVectorEnv)
    assert data_equivalence(native.reset(seed=5), looped.reset(seed=5), exact=True)
    native.action_space.seed(0)
    for _ in range(16):
        actions = native.action_space.sample()
        assert data_equivalence(native.step(actions), looped.step(actions), exact=True)
    for beliefs, env in zip(native.beliefs, looped.envs, strict=True):
        assert np.array_equal(beliefs.log_odds, env.unwrapped.beliefs.log_odds)
        assert beliefs.episode == env.unwrapped.beliefs.episode


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("Random-v0", {"n_vertices": 60}),
        ("Attributed-v0", {"n_vertices": 60, "reward": "accuracy"}),
        ("Market-v0", {"n_vertices": 60}),
        ("Workers-v0", {}),
        ("v0", {"round_size": 3, "reward": "accuracy"}),
        ("v0", {"reward": "expected"}),
    ],
)
def test_copies_of_auto_refit_and_restart_as_single_envs_do(name, options, mode):
    env_id, options = f"GraphOBA-{name}", {"budget": 20, "inference": "auto", **options}
    native = gym.make_vec(env_id, 5, autoreset_mode=mode, **options)
    looped = gym.make_vec(env_id, 5, "sync", {"autoreset_mode": mode}, **options)
    assert data_equivalence(native.reset(seed=5), looped.reset(seed=5), exact=True)
    native.action_space.seed(0)
    for step in range(50):
        if step == 12:  # a copy may be changed by itself, and the whole may be copied
            for beliefs in native.beliefs[1], looped.envs[1].unwrapped.beliefs:
                beliefs.tell(range(9), [1] * 9)
        if step == 30:
            native = copy.deepcopy(native)
        actions = native.action_space.sample()
        assert data_equivalence(native.step(actions), looped.step(actions), exact=True)


def test_expected_rewards_of_three_classes():
    options = {"problem": THREE_CLASSES, "budget": 12, "reward": "expected", "n_workers": 4}
    native, looped = (gym.make_vec("GraphOBA-v0", 2, mode, **options) for mode in (None, "sync"))
    native.reset(seed=0)
    looped.reset(seed=0)
    np.testing.assert_allclose(play(native), play(looped), rtol=0, atol=1e-12)


def play(env):
    return [env.step(np.full(env.num_envs, step))[1].tolist() for step in range(12)]


def started():
    env = gym.make_vec("GraphOBA-v0", 32, budget=8)
    env.reset(seed=0)
    env.step(np.arange(32))
    return env


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_steps_its_own_arrays(clone):
    env = started()
    assert play(clone(env)) == play(env)


def test_it_follows_a_copy_that_is_reseeded_reset_or_stepped_alone():
    env = gym.make_vec("GraphOBA-v0", 2, problem=PART_LABELABLE, reward="accuracy")
    env.reset(seed=0)
    env.step([0, 0])
    for change in (lambda one: one.reseed(7), lambda one: one.reset(), lambda one: one.step(2)):
        change(env.envs[1])
        alone = copy.deepcopy(env.envs[1])
        assert [env.step([0, 0])[1][1] for _ in range(9)] == [alone.step(0)[1] for _ in range(9)]


@pytest.mark.parametrize("options", [{}, {"n_workers": 2, "prices": [1, 2.5]}])
def test_some_copies_can_be_reset_alone(options):
    options = {"budget": 5, "n_vertices": 20, **options}
    native = gym.make_vec("GraphOBA-Random-v0", 3, autoreset_mode="Disabled", **options)
    looped = gym.make_vec(
        "GraphOBA-Random-v0", 3, "sync", {"autoreset_mode": "Disabled"}, **options
    )
    native.action_space.seed(0)
    ended = np.ones(3, bool)
    for step in range(15):
        ended[1] |= step == 2
        if ended.any():
            pair = (env.reset(seed=step, options={"reset_mask": ended}) for env in (native, looped))
            assert np.array_equal(*(observations for observations, _ in pair))
        actions = native.action_space.sample()
        result = native.step(actions)
        assert data_equivalence(result, looped.step(actions), exact=True)
        ended = result[2]


def test_threads_leave_torch_and_multiprocessing_as_they_were():
    pytest.importorskip("torch")
    code = """
import multiprocessing, threading, torch, gymnasium as gym
torch.set_num_threads(1)
torch.get_num_threads()
env = gym.make_vec("graphoba_env:GraphOBA-v0", 64)
env.reset()
env.step([0] * 64)
print(threading.active_count(), torch.get_num_threads(), multiprocessing.get_start_method(True))
"""
    variables = os.environ | {"NUMBA_NUM_THREADS": "2", "OMP_NUM_THREADS": "2"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=variables, text=True)
    assert printed.split() == ["2", "1", "None"]


@pytest.mark.parametrize("options", [{}, {"round_size": 2}])
def test_the_human_mode_shows_the_first_copy_at_every_step(monkeypatch, options):
    shown = []
    monkeypatch.setattr(Viewer, "render", lambda _, *frame: shown.append(frame))
    env = gym.make_vec("GraphOBA-v0", 3, render_mode="human", **options)
    env.reset()
    env.step([7, 8, 9])
    assert shown == [(env.beliefs[0], None), (env.beliefs[0], 7)]


def test_two_threads_with_a_vector_env_each():
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(play, [started(), started()])
    assert first == second == play(started())


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork here")
def test_it_works_after_a_fork():
    expected, context = play(started()), multiprocessing.get_context("fork")
    results = context.Queue()
    child = context.Process(target=lambda: results.put(play(started())))
    child.start()
    assert results.get(timeout=120) == expected
    child.join()


def test_spawned_workers_find_the_env_by_its_long_id():
    env = gym.make_vec("graphoba_env:GraphOBA-v0", 2, "async", {"context": "spawn"})
    native = gym.make_vec("GraphOBA-v0", 2)
    env.reset(seed=0)
    native.reset(seed=0)
    assert play(env) == play(native)
    env.close()


def test_bad_calls_are_refused():
    with pytest.raises(ValueError, match="copies: 100,000 is over the limit"):
        gym.make_vec("GraphOBA-v0", 100_000)
    env = gym.make_vec("GraphOBA-v0", 2)
    with pytest.raises(gym.error.ResetNeeded):
        env.step([0, 1])
    env.reset()
    with pytest.raises(ValueError, match=r"actions\[1\] must be an action, 0 to 199, got 200"):
        env.step([0, 200])
    with pytest.raises(ValueError, match=r"shape \(2,\)"):
        env.step([0])
