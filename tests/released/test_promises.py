"""What a released main promised: the dynamics of each id, and files that keep opening.

The folder `d1d54e6` was written by that commit, in version 1 of each format. Never rewrite it.
"""

import json
import shutil
from pathlib import Path

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from trajectories import PINNED, needs_data, trajectory

import graphoba_env as oba
from graphoba_env.envs.registration import ENVS

VERSION_1 = Path(__file__).parent / "d1d54e6"
TRAJECTORIES = json.loads(PINNED.read_text())


def test_every_id_is_pinned():
    assert set(TRAJECTORIES) == set(ENVS)


@pytest.mark.parametrize("env_id", TRAJECTORIES)
def test_an_id_keeps_its_trajectory(env_id, request):
    if needs_data(env_id):
        request.getfixturevalue("real_data")
    now, pinned = trajectory(env_id), TRAJECTORIES[env_id]
    assert now.keys() == pinned.keys()
    for name, values in pinned.items():
        np.testing.assert_allclose(now[name], values, rtol=0, atol=1e-5, err_msg=name)


def test_results_open_whole():
    results = oba.Results.load(VERSION_1 / "results.json")
    assert (results.env, results.budget) == ("GraphOBA-v0", 10)
    for row in pd.read_csv(VERSION_1 / "summary.csv").itertuples():
        assert results.mean(row.agent, row.metric).mean == pytest.approx(row.mean, nan_ok=True)
    for episode in json.loads((VERSION_1 / "results.json").read_text())["episodes"]:
        curve = results.curve(episode["agent"], "accuracy", [episode["seed"]])
        assert curve[0].tolist() == episode["accuracy"]


def test_a_suite_folder_opens_whole():
    keys = ["env", "agent", "metric"]
    now = oba.Leaderboard.load(VERSION_1 / "suite").summary().set_index(keys)
    then = pd.read_csv(VERSION_1 / "suite" / "leaderboard.csv").set_index(keys)
    then = then[then.index.get_level_values("metric") != "seconds_per_decision"]
    np.testing.assert_allclose(now.loc[then.index, "mean"], then["mean"])


def test_a_trained_agent_plays_the_same():
    env, agent = gym.make("GraphOBA-v0"), oba.make_agent("learned", 0, path=VERSION_1 / "trained")
    env.reset(seed=0)
    for expected in [188, 72, 101, 152, 157, 197, 198, 124, 179, 131, 38, 140]:
        assert agent.act(env.unwrapped.beliefs) == expected
        env.step(expected)


def test_training_goes_on_from_a_checkpoint(tmp_path):
    pytest.importorskip("sb3_contrib")
    from graphoba_agents.learned import train

    folder = shutil.copytree(VERSION_1 / "trained", tmp_path / "trained")
    train(folder, steps=1900, resume=True)
    assert pd.read_csv(folder / "curve.csv").steps.tolist()[:4] == [384, 768, 1152, 1536]
    assert pd.read_csv(folder / "curve.csv").steps.iloc[-1] >= 1900
