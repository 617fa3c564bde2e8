import gymnasium as gym
import numpy as np
import pytest

import graphoba_env as oba

sb3 = pytest.importorskip("stable_baselines3")

# Of five items only the first can be labelled, so there is one thing to learn.
ONE_GOOD_ACTION = oba.Problem.from_edges([], theta=np.ones(5), labelable=[0])


@pytest.mark.parametrize("options", [{}, {"autoreset_mode": "SameStep"}])
def test_it_matches_sb3s_own_vec_env(options):
    from stable_baselines3.common.env_util import make_vec_env

    ours = oba.make_sb3_vec_env("GraphOBA-Random-v0", 3, seed=4, budget=4, **options)
    theirs = make_vec_env("GraphOBA-Random-v0", 3, seed=4, env_kwargs={"budget": 4})
    assert np.array_equal(ours.reset(), theirs.reset())
    for step in range(1, 10):
        (*arrays, infos), (*expected, expected_infos) = (
            env.step(np.full(3, step)) for env in (ours, theirs)
        )
        assert all(map(np.array_equal, arrays, expected))
        assert infos[1].keys() == expected_infos[1].keys()
        assert ("terminal_observation" in infos[1]) == (step % 4 == 0)
        for key in infos[1].keys() - {"episode"}:
            assert np.array_equal(infos[1][key], expected_infos[1][key])


def test_ppo_learns_with_its_stock_policy():
    env = gym.make("GraphOBA-v0", problem=ONE_GOOD_ACTION, budget=1)
    model = sb3.PPO("MlpPolicy", env, n_steps=128, learning_rate=3e-3, seed=0).learn(512)
    observation = env.reset()[0]
    assert np.mean([model.predict(observation)[0] == 0 for _ in range(50)]) > 0.6


def test_maskable_ppo_never_takes_a_masked_action():
    contrib = pytest.importorskip("sb3_contrib")
    env = oba.make_sb3_vec_env("GraphOBA-v0", 4, problem=ONE_GOOD_ACTION, budget=100)
    contrib.MaskablePPO("MlpPolicy", env, n_steps=16, n_epochs=1, seed=0).learn(64)
    assert [beliefs.n_labels[0] for beliefs in env.get_attr("beliefs")] == [16] * 4


class OnlyOwnNumber(gym.vector.VectorWrapper):
    """Copy i may take action i alone."""

    note = "shared"

    def action_masks(self):
        return np.eye(self.num_envs, self.single_action_space.n, dtype=bool)


def test_attributes_and_masks_come_from_the_wrappers():
    contrib = pytest.importorskip("sb3_contrib")
    wrappers = [oba.FeatureObservation, OnlyOwnNumber]
    env = oba.make_sb3_vec_env("GraphOBA-v0", 3, wrappers=wrappers, budget=100)
    contrib.MaskablePPO("MlpPolicy", env, n_steps=8, batch_size=24, n_epochs=1, seed=0).learn(24)
    assert [beliefs.n_labels[i] for i, beliefs in enumerate(env.get_attr("beliefs"))] == [8] * 3
    assert env.get_attr("action_masks", 2)[0]().argmax() == 2
    assert env.get_attr("observation_space", 0) == [env.observation_space]
    assert env.env_is_wrapped(OnlyOwnNumber) == [True] * 3
    env.set_attr("note", "changed")
    assert env.get_attr("note") == ["changed"] * 3
    with pytest.raises(ValueError, match="one note for all copies"):
        env.set_attr("note", "mine", 0)


@pytest.mark.parametrize("wrappers", [[], [oba.BeliefObservation]])
def test_copies_that_end_apart_are_reset_apart(wrappers):
    from stable_baselines3.common.env_util import make_vec_env

    problem = oba.Problem.from_edges([], theta=np.full(9, 0.7)).with_workers([0.9, 0.7])
    options = {"problem": problem, "prices": [3, 1], "budget": 6, "round_size": 2}
    ours = oba.make_sb3_vec_env("GraphOBA-v0", 2, seed=4, wrappers=wrappers, **options)
    wrapper = wrappers[0] if wrappers else None
    theirs = make_vec_env("GraphOBA-v0", 2, seed=4, env_kwargs=options, wrapper_class=wrapper)
    np.testing.assert_equal(ours.reset(), dict(theirs.reset()) if wrappers else theirs.reset())
    ends = np.zeros(2)
    for step in range(8):
        (observation, *arrays, infos), (expected, *others, their_infos) = (
            env.step(2 * step + np.arange(2)) for env in (ours, theirs)
        )
        np.testing.assert_equal(observation, dict(expected) if wrappers else expected)
        np.testing.assert_equal(arrays, others)
        for info, their_info in zip(infos, their_infos, strict=True):
            np.testing.assert_equal(*(i.get("terminal_observation") for i in (info, their_info)))
        ends += arrays[1]
    assert ends.tolist() == [4, 1]
