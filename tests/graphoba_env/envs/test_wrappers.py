import pickle
from functools import partial

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

import graphoba_env as oba

WRAPPERS = [oba.FeatureObservation, oba.GraphObservation]
SMALL = {"n_vertices": 30, "budget": 4}


@pytest.mark.filterwarnings("error", "ignore:.*different from the unwrapped")
@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("env_id", ["GraphOBA-Mixed-v0", "GraphOBA-Coins-v0"])
def test_gymnasiums_checker_passes(wrapper, env_id):
    check_env(wrapper(gym.make(env_id, **SMALL)), skip_render_check=True)


def test_the_observation_is_the_table_that_an_agent_computes():
    env = oba.FeatureObservation(gym.make("GraphOBA-Random-v0", **SMALL))
    env.reset(seed=1)
    observation, *_ = env.step(3)
    features = oba.VertexFeatures(env.unwrapped.beliefs)
    np.testing.assert_array_equal(observation, features.observation())
    assert np.flatnonzero(observation[:, env.columns.index("labelled")]).tolist() == [3]


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_the_vector_env_gives_what_wrapped_copies_give(wrapper, mode):
    make = partial(gym.make_vec, "GraphOBA-Mixed-v0", 3, **SMALL)
    native = wrapper(make(autoreset_mode=mode))
    looped = make("sync", {"autoreset_mode": mode}, [wrapper])
    assert native.observation_space == looped.observation_space
    assert data_equivalence(native.reset(seed=7)[0], looped.reset(seed=7)[0], exact=True)
    finals = 0
    for actions in np.random.default_rng(0).integers(30, size=(10, 3)):
        (ours, *_, info), (theirs, *_, their_info) = native.step(actions), looped.step(actions)
        assert data_equivalence(ours, theirs, exact=True)
        assert ours in native.observation_space
        np.testing.assert_array_equal(native.action_masks(), their_info["action_mask"])
        for index, final in enumerate(their_info.get("final_obs", ())):
            assert data_equivalence(info["final_obs"][index], final, exact=True)
            finals += 1
    assert finals == (6 if mode == "SameStep" else 0)


def test_the_edge_list_is_each_episodes_graph():
    env = oba.GraphObservation(gym.make("GraphOBA-Tree-v0", **SMALL))
    for seed in range(3):
        observation, _ = env.reset(seed=seed)
        graph, real = env.unwrapped.beliefs.graph, observation["edge_mask"] == 1
        expected, found = np.zeros((2, 30, 30))
        expected[*graph.edges.T] = 2 * graph.couplings - 1
        np.add.at(found, tuple(observation["edge_index"]), observation["edge_strength"])
        np.testing.assert_allclose(found, expected + expected.T, rtol=1e-6)
        assert real.sum() == 2 * graph.n_edges
        assert not observation["edge_strength"][~real].any()


def test_a_fixed_graph_needs_no_padding():
    observation, _ = oba.GraphObservation(gym.make("GraphOBA-v0")).reset(seed=0)
    assert observation["edge_mask"].all()


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_a_pickled_or_respecified_env_goes_on_alike(wrapper):
    env = wrapper(gym.make("GraphOBA-Random-v0", **SMALL))
    again = gym.make(env.spec)
    for each in (env, again):
        each.reset(seed=0)
        each.step(1)
    copy, expected = pickle.loads(pickle.dumps(env)), env.step(2)[0]
    assert data_equivalence(copy.step(2)[0], expected, exact=True)
    assert data_equivalence(again.step(2)[0], expected, exact=True)


def test_errors_name_the_fix():
    with pytest.raises(ValueError, match="larger max_edges"):
        oba.GraphObservation(gym.make("GraphOBA-v0"), max_edges=10).reset()
    with pytest.raises(ValueError, match="over the limit"):
        oba.GraphObservation(gym.make("GraphOBA-v0"), max_edges=10**10)
    with pytest.raises(ValueError, match="needs a GraphOBA env"):
        oba.FeatureObservation(gym.make("CartPole-v1"))
    with pytest.raises(ValueError, match=r"wrappers=\["):
        oba.FeatureObservation(gym.make_vec("GraphOBA-v0", 2, "sync"))
