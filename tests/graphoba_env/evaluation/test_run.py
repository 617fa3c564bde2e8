import random

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest

import graphoba_env as oba
from graphoba_env.evaluation.episodes import round_steps


class Sweep:
    """Asks about vertex 0, 1, 2, ..."""

    def __init__(self):
        self.seeds = []

    def reset(self, seed):
        self.seeds.append(seed)

    def act(self, beliefs):
        return beliefs.step


def test_curves_equal_a_loop_written_by_hand():
    results = oba.evaluate([Sweep()], "GraphOBA-Random-v0", seeds=[5, 3], budget=40)
    for row, seed in enumerate([5, 3]):
        env = gym.make("GraphOBA-Random-v0", budget=40)
        env.reset(seed=seed)
        rewards, accuracies = [], []
        for vertex in range(40):
            rewards.append(env.step(vertex)[1])
            accuracies.append(env.unwrapped.score()["accuracy"])
        assert results.curve("Sweep", "return")[row, 1:] == pytest.approx(np.cumsum(rewards))
        assert results.curve("Sweep")[row, 1:].tolist() == accuracies
        assert results.values("Sweep", "mean_accuracy")[row] == pytest.approx(np.mean(accuracies))


def test_a_result_depends_on_its_seed_alone():
    def drifter(observation):
        return (np.random.randint(200) + random.randrange(200)) % 200  # noqa: NPY002

    agents = ["exp", "opt:candidates=5", "optkg", "uniform", drifter]
    among_others = oba.evaluate(agents, "GraphOBA-Random-v0", seeds=4, budget=10).curves
    state = random.getstate()
    alone = oba.evaluate(agents[::-1], "GraphOBA-Random-v0", seeds=[3], budget=10).curves
    assert random.getstate() == state
    keys = ["agent", "seed", "step"]
    pd.testing.assert_frame_equal(
        alone.set_index(keys).sort_index(),
        among_others.query("seed == 3").set_index(keys).sort_index(),
    )


def test_an_agent_is_not_given_the_seed_of_the_env():
    agent = Sweep()
    oba.evaluate(agent, seeds=[0, 1, 2**64 - 1], budget=1)
    assert len(set(agent.seeds)) == 3
    assert not set(agent.seeds) & {0, 1, 2**64 - 1}


def test_a_crash_names_the_agent_and_seed_and_loses_nothing_else():
    class Fragile(Sweep):
        def act(self, beliefs):
            if len(self.seeds) == 2 and beliefs.step == 3:
                raise KeyError("boom")
            return beliefs.step

    with pytest.warns(RuntimeWarning, match="Fragile failed on seed 11: KeyError: 'boom'"):
        results = oba.evaluate([Fragile(), Sweep()], seeds=[10, 11, 12], budget=5)
    assert results.finished_seeds("Fragile") == [10, 12]
    assert results.finished_seeds("Sweep") == [10, 11, 12]
    assert results.difference("Fragile", "Sweep", "return") == (0, 0, 0)
    assert "raise KeyError" in results.failures[0].traceback
    assert "Fragile (only 2 seeds)" in str(results)


def test_an_agent_cannot_write_its_own_labels():
    class Forger:
        def act(self, beliefs):
            beliefs.observe(0, 1)
            return 1

    with pytest.warns(RuntimeWarning, match="must not change its beliefs"):
        assert not oba.evaluate(Forger(), seeds=1).episodes


def test_an_agent_can_have_env_options_of_its_own(tmp_path):
    both = oba.evaluate(["uniform", "uniform:env.inference=independent"], seeds=2)
    alone = oba.evaluate("uniform", seeds=2, inference="independent")
    np.testing.assert_array_equal(both.curve(both.agents[1]), alone.curve("uniform"))
    assert both.mean("uniform").mean > alone.mean("uniform").mean
    both.save(tmp_path / "r.json")
    for results in (both, oba.Results.load(tmp_path / "r.json")):
        assert results.difference(*results.agents, "accuracy").mean > 0
        assert np.isnan(results.difference(*results.agents, "return").mean)


def priced_problem():
    """A sure worker at 3 and a weak one at 0.5."""
    problem = oba.Problem.from_edges([], theta=np.arange(30) % 2).with_workers([1.0, 0.7])
    return problem.with_annotators(prices=[3.0, 0.5])


@pytest.mark.parametrize("round_size", [1, 4])
def test_curves_with_prices_are_over_money_however_many_steps_it_buys(round_size):
    class Asking:
        def __init__(self, worker):
            self.worker = worker

        def act(self, beliefs):
            wanted = 2 * beliefs.step + self.worker
            return wanted if beliefs.action_mask[wanted] else wanted + 1

    options = {"problem": priced_problem(), "budget": 10.2, "round_size": round_size}
    results = oba.evaluate({"dear": Asking(0), "cheap": Asking(1)}, seeds=[7], **options)
    assert (results.unit, results.budget, len(results.steps)) == ("money", 10.2, 51)
    for name, worker, n_steps in ("dear", 0, 5), ("cheap", 1, 20):
        env = gym.make("GraphOBA-v0", **options).unwrapped
        env.reset(seed=7)
        history = [(0, env.score()["accuracy"])]
        while env.beliefs.steps_left:
            env.step(Asking(worker).act(env.beliefs))
            history.append((10.2 - env.beliefs.money_left, env.score()["accuracy"]))
        assert len(history) == 1 + n_steps
        expected = [[a for cost, a in history if cost <= mark][-1] for mark in results.steps]
        assert results.curve(name)[0].tolist() == expected
        area = np.trapezoid(expected, results.steps) / 10.2
        assert results.values(name, "mean_accuracy") == pytest.approx([area])
    assert "money to match" in results.table("dear")
    assert (
        results.table("dear")
        .splitlines()[-2]
        .endswith(f" {results.labels_to_match('dear', 'dear').mean:.1f}")
    )


def test_an_agent_cannot_answer_what_is_pending():
    class Forger:
        def act(self, beliefs):
            beliefs.receive([1] * len(beliefs.pending))
            return 1

    with pytest.warns(RuntimeWarning, match="must not change its beliefs"):
        assert not oba.evaluate(Forger(), seeds=1, round_size=3).episodes


def test_a_wrapper_cannot_choose_its_own_problem():
    class Lucky(gym.Wrapper):
        def reset(self, *, seed=None, options=None):
            return self.env.reset(seed=7)

    with pytest.warns(RuntimeWarning, match="with the seed that it is given"):
        assert not oba.evaluate(oba.Policy(lambda observation: 0, Lucky), seeds=1).episodes


def test_names():
    assert oba.evaluate([Sweep(), Sweep(), Sweep], seeds=1, budget=1).agents == [
        "Sweep",
        "Sweep (2)",
        "Sweep (3)",
    ]
    assert oba.evaluate({"mine": "uniform"}, seeds=1, budget=1).agents == ["mine"]


def test_round_steps():
    assert round_steps(3) == [0, 1, 2, 3]
    assert {50, 100, 250, 500, 1000, 3000} <= set(round_steps(3000))
    assert round_steps(103)[-3:] == [100, 102, 103]
    assert all(len(round_steps(10**power)) <= 65 for power in range(10))
    assert oba.evaluate("uniform", seeds=1, score_at=[7]).steps == [0, 7, 50]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"agents": []}, "at least one agent"),
        ({"agents": ["exp", "exp"]}, "exp is given twice"),
        ({"agents": ["exp", "exp:env.budget=3"]}, "same budget"),
        ({"agents": ["uniform:seed=1"]}, "each episode seeds its agent"),
        ({"max_episode_steps": 5}, "set budget"),
        ({"env": "Cora"}, "unknown env 'Cora'; known: .*GraphOBA-Cora-v0"),
        ({"env": "CartPole-v1"}, "not a GraphOBA env"),
        ({"seeds": 0}, "seeds must be"),
        ({"seeds": []}, "at least one seed"),
        ({"seeds": [1, 2, 1]}, "seed 1 is given twice"),
        ({"seeds": [-1]}, "a seed must be"),
        ({"seeds": 10**12}, "over the limit"),
        ({"budget": 0}, "budget must be"),
        ({"budgte": 3}, "budgte"),
        ({"score_at": [51]}, "past the budget"),
        ({"jobs": 0}, "jobs must be"),
        ({"cluster": "dask"}, "cluster must be"),
        ({"resume": True}, "resume needs out"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        oba.evaluate(**{"agents": ["uniform"]} | arguments)
