"""`BeliefObservation`, and the priced tasks in the single, vector and SB3 envs alike."""

import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from trajectories import needs_data

import graphoba_env as oba

SMALL = {"n_vertices": 20, "budget": 7}


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped version")
@pytest.mark.parametrize("env_id", ["Market-v0", "Attributed-v0", "Workers-v0", "v0"])
def test_it_passes_gymnasiums_checker_and_pickles(env_id):
    env = oba.BeliefObservation(gym.make(f"GraphOBA-{env_id}"))
    check_env(env, skip_render_check=True)
    env.reset(seed=1)
    twin = pickle.loads(pickle.dumps(env))
    assert data_equivalence(twin.step(3), env.step(3))
    assert list(env.columns) == [
        name for name in oba.BeliefTables.COLUMNS if name in env.observation_space.spaces
    ]


@pytest.mark.parametrize("wrapper", [oba.BeliefObservation, oba.GraphObservation])
def test_every_draw_has_room_for_its_edges(wrapper):
    env = wrapper(gym.make("GraphOBA-Attributed-v0", n_vertices=60, inference="bp"))
    used = [env.reset(seed=seed)[0]["edge_mask"].mean() for seed in range(40)]
    assert min(used) == 0 and max(used) > 0.6


def test_edges_carry_their_weights():
    problem = oba.Problem.from_edges([(0, 1), (1, 2)], theta=0.9, weights=[2, -4])
    env = oba.BeliefObservation(gym.make("GraphOBA-v0", problem=problem), max_edges=3)
    observation = env.reset(seed=0)[0]
    assert observation["edge_index"].tolist() == [[0, 1, 1, 2, 0, 0], [1, 2, 0, 1, 0, 0]]
    assert observation["edge_strength"].tolist() == [0.5, -1, 0.5, -1, 0, 0]


@pytest.mark.parametrize(
    ("env_id", "options", "mode"),
    [
        ("GraphOBA-Market-v0", SMALL, "NextStep"),
        ("GraphOBA-Market-v0", SMALL, "SameStep"),
        ("GraphOBA-Attributed-v0", SMALL, "SameStep"),
        ("GraphOBA-Music-v0", {"budget": 25}, "NextStep"),
    ],
)
def test_the_vector_env_gives_the_single_envs_trajectories(env_id, options, mode, request):
    if needs_data(env_id):
        request.getfixturevalue("real_data")
    native = oba.BeliefObservation(gym.make_vec(env_id, 3, autoreset_mode=mode, **options))
    looped = gym.make_vec(
        env_id, 3, "sync", {"autoreset_mode": mode}, [oba.BeliefObservation], **options
    )
    assert data_equivalence(native.reset(seed=5), looped.reset(seed=5), exact=True)
    native.action_space.seed(0)
    ends = []
    for _ in range(28):
        actions = native.action_space.sample()
        ours, theirs = native.step(actions), looped.step(actions)
        assert data_equivalence(ours, theirs, exact=True)
        ends.append(ours[2].sum())
    assert max(ends) > 0 and (1 in ends) == ("Market" in env_id)  # priced copies end apart


def test_the_sb3_env_gives_the_single_envs_trajectories():
    util = pytest.importorskip("stable_baselines3.common.env_util")
    env_id, wrapper = "GraphOBA-Market-v0", oba.BeliefObservation
    ours = oba.make_sb3_vec_env(env_id, 3, seed=4, wrappers=[wrapper], **SMALL)
    theirs = util.make_vec_env(env_id, 3, seed=4, wrapper_class=wrapper, env_kwargs=SMALL)
    assert data_equivalence(dict(ours.reset()), dict(theirs.reset()))
    ends = []
    for actions in np.random.default_rng(0).integers(200, size=(25, 3)):
        (seen, *arrays, infos), (expected, *others, their_infos) = (
            env.step(actions) for env in (ours, theirs)
        )
        assert data_equivalence(dict(seen), dict(expected)) and all(
            map(np.array_equal, arrays, others)
        )
        for info, their_info in zip(infos, their_infos, strict=True):
            last, their_last = (each.get("terminal_observation") for each in (info, their_info))
            assert data_equivalence(last, their_last) and info["label"] == their_info["label"]
        ends.append(arrays[1].sum())
    assert 1 in ends
