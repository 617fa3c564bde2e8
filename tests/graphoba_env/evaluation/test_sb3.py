import gymnasium as gym
import numpy as np
import pytest
from gymnasium.wrappers import FrameStackObservation, TransformObservation, TransformReward

import graphoba_env as oba
from graphoba_env.evaluation import Policy

sb3 = pytest.importorskip("stable_baselines3")
contrib = pytest.importorskip("sb3_contrib")

from sb3_contrib.common.wrappers import ActionMasker  # noqa: E402
from stable_baselines3.common.env_util import make_vec_env  # noqa: E402
from stable_baselines3.common.evaluation import evaluate_policy  # noqa: E402
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize  # noqa: E402

ENV, OPTIONS = "GraphOBA-Random-v0", {"n_vertices": 20, "budget": 8}


def make(**options):
    return gym.make(ENV, **OPTIONS | options)


def centred(env):
    """Keeps the shape, so that only the actions can show that it was left out."""
    space = gym.spaces.Box(-50, 50, env.observation_space.shape)
    return TransformObservation(env, lambda observation: 100 * (observation - 0.5), space)


def return_by_hand(model, vec_env, seed):
    vec_env.seed(seed)
    observation, total = vec_env.reset(), 0.0
    for _ in range(OPTIONS["budget"]):
        observation, reward, _, _ = vec_env.step(model.predict(observation, deterministic=True)[0])
        total += reward[0]
    return pytest.approx(total, abs=1e-5)


def returns(agent, **options):
    results = oba.evaluate({"it": agent}, ENV, [3, 4], **OPTIONS | options, inference="bp")
    return results.values("it", "return").tolist()


def test_a_model_in_memory_brings_its_wrappers():
    def stacked():
        return FrameStackObservation(centred(make()), 2)

    scaled = TransformReward(stacked(), lambda reward: 100 * reward)
    model = sb3.PPO("MlpPolicy", scaled, seed=0, device="cpu")
    assert returns(model) == [return_by_hand(model, DummyVecEnv([stacked]), s) for s in (3, 4)]


def test_a_model_brings_its_normalizer(tmp_path):
    env = VecNormalize(DummyVecEnv([make]), norm_reward=False)
    model = sb3.A2C("MlpPolicy", env, seed=0, device="cpu").learn(20)
    env.training = False
    expected = [return_by_hand(model, env, seed) for seed in (3, 4)]
    assert returns(model) == expected
    assert returns(model.policy) != expected
    model.save(tmp_path / "model")
    env.save(tmp_path / "stats.pkl")
    assert (
        returns(f"sb3:path={tmp_path}/model,normalize={tmp_path}/stats.pkl,trust=true") == expected
    )


@pytest.mark.parametrize(
    "algorithm", [sb3.PPO, sb3.DQN, contrib.MaskablePPO, contrib.QRDQN, contrib.TRPO, contrib.ARS]
)
def test_a_saved_model_plays_as_it_did(tmp_path, algorithm):
    small = {"buffer_size": 10} if algorithm in (sb3.DQN, contrib.QRDQN) else {}
    small |= {"zero_policy": False} if algorithm is contrib.ARS else {}
    model = algorithm("MlpPolicy", centred(make()), seed=0, device="cpu", **small)
    model.save(tmp_path / "model.zip")
    saved = Policy(tmp_path / "model.zip", centred, trust=True)
    assert returns(saved) == [return_by_hand(model, model.get_env(), seed) for seed in (3, 4)]


def test_a_zip_is_not_opened_unless_trusted(tmp_path):
    for agent in ("sb3:path=m.zip", "sb3:path=m.zip,trust=no", "m.zip", tmp_path / "m.zip"):
        with pytest.raises(ValueError, match="can run any code"):
            oba.make_agent(agent)
    with pytest.raises(ValueError, match="can run any code"):
        Policy(lambda observation: 0, normalize="stats.pkl")


def test_a_masked_model_gets_the_mask():
    problem = oba.Problem.from_edges([], theta=[1.0] * 20, labelable=[13])
    model = contrib.MaskablePPO("MlpPolicy", make(), seed=0, device="cpu")
    results = oba.evaluate({"masked": model, "only": lambda _: 13}, seeds=1, problem=problem)
    assert results.mean("masked", "return").mean == results.mean("only", "return").mean > 0


class OnlyThirteen(gym.Wrapper):
    def allowed(self):
        return np.arange(20) == 13


class MaskedToThirteen(OnlyThirteen):
    action_masks = OnlyThirteen.allowed


@pytest.mark.parametrize(
    "masked",
    [
        lambda: ActionMasker(make(), lambda env: np.arange(20) == 13),
        lambda: ActionMasker(OnlyThirteen(make()), "allowed"),
        lambda: ActionMasker(oba.GraphOBAEnv("random", **OPTIONS), lambda _: np.arange(20) == 13),
        lambda: MaskedToThirteen(make()),
    ],
)
def test_a_model_keeps_the_masks_of_its_wrappers(masked):
    model = contrib.MaskablePPO("MlpPolicy", masked(), seed=0, device="cpu")
    assert returns(model) == returns(lambda observation: 13)


@pytest.mark.parametrize("native", [False, True])
def test_a_model_is_scored_on_the_beliefs_that_it_was_trained_with(native):
    options = OPTIONS | {"inference": "independent"}
    env = oba.make_sb3_vec_env(ENV, 1, **options) if native else make(**options)
    model = sb3.PPO("MlpPolicy", env, seed=0, device="cpu")
    results = oba.evaluate({"it": model}, ENV, 2, **OPTIONS)
    np.testing.assert_array_equal(
        results.curve("it"), oba.evaluate({"it": model}, ENV, 2, **options).curve("it")
    )
    assert "it (inference=independent)" in results.table()
    with pytest.warns(UserWarning, match="inference=independent, but is scored with inference=bp"):
        returns(model)
    with pytest.warns(UserWarning, match="does not record the belief model"):
        oba.evaluate(model.policy, ENV, 1, **OPTIONS)


def test_a_model_for_another_observation_is_named():
    model = sb3.PPO("MlpPolicy", make(), device="cpu")
    with pytest.warns(RuntimeWarning, match=r"shape \(20, 2\), but gets \(30, 2\)"):
        returns(model, n_vertices=30)


def test_a_wrapper_that_cannot_be_made_again_is_refused():
    class Scaled(gym.ObservationWrapper):
        def __init__(self, env, scale=1):
            super().__init__(env)

    def normalized(env):
        return gym.wrappers.vector.NormalizeObservation(env)

    for name, env in {
        "Scaled": Scaled(make(), 2),
        "ObservationWrapper": Scaled(oba.GraphOBAEnv()),
        "VecFrameStack": VecFrameStack(DummyVecEnv([make]), 2),
        "NormalizeObservation": oba.make_sb3_vec_env(n_envs=2, wrappers=[normalized]),
    }.items():
        with pytest.raises(ValueError, match=f"wrapper {name}, which cannot be made again"):
            oba.make_agent(sb3.PPO("MlpPolicy", env, n_steps=64, device="cpu"))


def test_a_model_trained_on_the_native_vector_env_brings_its_wrappers():
    env = oba.make_sb3_vec_env(ENV, 1, wrappers=[oba.FeatureObservation], **OPTIONS)
    model = sb3.PPO("MlpPolicy", env, seed=0, device="cpu")
    assert returns(model) == [return_by_hand(model, env, seed) for seed in (3, 4)]


@pytest.mark.parametrize(("n_envs", "native"), [(1, False), (3, False), (3, True)])
def test_our_agents_run_under_evaluate_policy(n_envs, native):
    agent = "optkg:ties=index"  # draws no random numbers, so both runs must agree
    env = oba.make_sb3_vec_env(ENV, n_envs, **OPTIONS) if native else make_vec_env(make, n_envs)
    env.seed(3)
    returns, lengths = evaluate_policy(
        oba.as_sb3(agent, env), env, 2 * n_envs, return_episode_rewards=True
    )
    results = oba.evaluate(agent, ENV, range(3, 3 + n_envs), **OPTIONS)
    np.testing.assert_allclose(returns[:n_envs], results.values(agent, "return"), atol=1e-5)
    assert lengths == [8] * 2 * n_envs


def test_our_agents_predict_for_gymnasium_envs():
    single, copies = make(), gym.make_vec(ENV, 2, "sync", **OPTIONS)
    rewards = []
    for env in single, copies:
        observation, _ = env.reset(seed=0)
        action, _ = oba.as_sb3("optkg:ties=index", env).predict(observation)
        rewards.append(env.step(action)[1])
    assert rewards[0] == rewards[1][0] > 0
