import json
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest

import graphoba_env as oba
from graphoba_agents.learned import Learned, Network
from graphoba_agents.learned.agent import SHIPPED


def play(agent, env, seed=0):
    env.reset(seed=seed)
    agent.reset(seed)
    beliefs = env.unwrapped.beliefs
    while beliefs.steps_left:
        yield env.step(agent.act(beliefs))[-1]


def test_the_shipped_agent_beats_exp_on_larger_graphs_than_it_saw():
    results = oba.evaluate(["learned", "exp"], "GraphOBA-Random-v0", 12, n_vertices=600, budget=60)
    assert results.difference("learned", "exp", "mean_accuracy").low > 0


def test_without_edges_it_beats_uniform_and_leaves_no_item_out():
    results = oba.evaluate(["learned", "uniform"], "GraphOBA-Coins-v0", 30, budget=200)
    assert results.difference("learned", "uniform", "return").low > 0
    env = gym.make(
        "GraphOBA-v0", problem=oba.Problem.from_edges([(0, 1)], theta=[0.9] * 4), budget=200
    )
    list(play(Learned(), env))
    assert env.unwrapped.beliefs.n_labels.min() >= 10


def test_kept_scores_equal_fresh_ones():
    env, agent = gym.make("GraphOBA-Mixed-v0", budget=20), Learned()
    beliefs, network = env.unwrapped.beliefs, agent.network
    for seed in range(3):
        for _ in play(agent, env, seed):
            fresh = Learned(network=network).scores(beliefs)
            np.testing.assert_array_equal(agent.scores(beliefs), fresh)


def three_classes():
    theta = np.random.default_rng(0).dirichlet([0.3] * 3, 8)
    edges = [(v, v + 1) for v in range(7)]
    return oba.Problem.from_edges(edges, theta=theta, labelable=[0, 2, 3, 7])


def replayed():
    items, workers = np.divmod(np.arange(12), 3)
    return oba.Problem.from_answers(items, workers, items % 2, truth=[0, 1, 0, 1])


@pytest.mark.parametrize(
    "options",
    [
        {"problem": three_classes},
        {"problem": replayed},
        {"problem": replayed, "workers": False},
        {"n_workers": 3},
        {"coupling": 1.0},
        {"problem": oba.Problem.from_edges([(0, 1)], 3, [[[0.7, 0.1], [0.2, 0.9]]], theta=0.8)},
        {"alpha": 2.0},
        {"problem": oba.Problem.from_edges([], theta=[0.9])},
    ],
)
def test_every_action_is_allowed_on_envs_that_it_never_saw(options):
    env, agent = gym.make("GraphOBA-v0", budget=12, **options), Learned()
    assert [info["invalid_action"] for info in play(agent, env)] == [False] * 12
    assert np.isfinite(agent.scores(env.unwrapped.beliefs)).all()


def test_it_asks_the_most_reliable_worker():
    beliefs = gym.make("GraphOBA-Workers-v0", n_vertices=6, n_workers=3).unwrapped.beliefs
    for item in range(4):
        for worker, label in ((0, 1), (2, 1), (1, 0), (2, 1)):
            beliefs.observe(3 * item + worker, label)
    assert beliefs.pairs[Learned().act(beliefs), 1] == beliefs.reliabilities.argmax() == 2


def test_it_runs_without_torch():
    code = (
        "import sys; sys.modules['torch'] = None\n"
        "import gymnasium as gym, graphoba_env as oba\n"
        "print(oba.make_agent('learned').act(gym.make('GraphOBA-v0').unwrapped.beliefs))\n"
        "from graphoba_agents.learned import train; train('never-written')"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert int(run.stdout) == Learned().act(gym.make("GraphOBA-v0").unwrapped.beliefs)
    assert "pip install 'graphoba[rl]'" in run.stderr


def test_the_shipped_file_is_small_and_says_how_it_was_made():
    assert (SHIPPED / "agent.json").stat().st_size < 1e6
    assert Learned().network.origin["command"].startswith("graphoba train GraphOBA-Mixed-v0")


def test_a_saved_network_loads_back_exactly_and_is_not_overwritten(tmp_path):
    network = Learned().network
    network.save(tmp_path / "2024")
    loaded = oba.make_agent(f"learned:path={tmp_path / '2024'}").network
    np.testing.assert_equal(vars(loaded), vars(network))
    with pytest.raises(FileExistsError):
        network.save(tmp_path / "2024")


def test_a_file_of_version_1_keeps_its_meaning(tmp_path):
    stored = {
        "format": "graphoba-agent",
        "version": 1,
        "observation": "vertex-features-v1",
        "origin": {},
        "first": [[float(column == 2)] for column in range(28)],  # reads the degree
        "first_bias": [-0.5],
        "second": [[2.0]],
        "second_bias": [0.25],
        "last": [-1.0],
    }
    (tmp_path / "agent.json").write_text(json.dumps(stored))
    star = oba.Problem.from_edges([(0, leaf) for leaf in range(1, 101)], theta=[1] * 101)
    beliefs = gym.make("GraphOBA-v0", problem=star, alpha=1, beta=1).unwrapped.beliefs
    hub = 8 * np.log(0.25) / 4 + 3 * np.log1p(0.7 * 100) / 2 - (2 * (2 - 0.5) + 0.25)
    leaf = 8 * np.log(0.25) / 4 + 3 * (np.log1p(0.7) + np.log1p(0.49 * 99)) / 2 - 0.25
    np.testing.assert_allclose(Learned(path=tmp_path).scores(beliefs)[:2], [hub, leaf], atol=1e-4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "needs the version 3.*upgrade"),
        ({"observation": "other"}, "needs the observation 'other'"),
        ({"format": "results"}, "not a trained agent"),
        ({"second": [[1.0]]}, "damaged.*'second'"),
        ({"last": [float("nan")] * 32}, "damaged.*'last'"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused(tmp_path, change, message):
    Learned().network.save(tmp_path)
    file = tmp_path / "agent.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | change))
    with pytest.raises(ValueError, match=message):
        Network.load(tmp_path)


def test_other_mistakes_are_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="no trained agent"):
        Learned(path=tmp_path)
    (tmp_path / "model.zip").write_bytes(b"PK\x03\x04\xff")
    with pytest.raises(ValueError, match="not a trained agent"):
        Learned(path=tmp_path / "model.zip")
    with pytest.raises(ValueError, match="beliefs, got ndarray"):
        Learned().act(np.zeros((5, 2)))
