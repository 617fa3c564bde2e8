import shlex
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
import torch
from typer.testing import CliRunner

import graphoba_env as oba
from graphoba_agents.auto import Auto
from graphoba_agents.learned import Corrections, Learned, Network, hindsight, lessons, train
from graphoba_agents.learned.agent import SHIPPED
from graphoba_agents.learned.corrections import CorrectedAuto
from graphoba_agents.learned.run import Run
from graphoba_agents.learned.terms import ITEM_TERMS, WORKER_INPUTS
from graphoba_agents.skills import SKILLS
from graphoba_env.cli.app import build_app

MARKET, SMALL = "GraphOBA-Market-v0", {"n_vertices": 30, "pool_size": 3, "budget": 14}


@pytest.fixture(autouse=True)
def short_updates(monkeypatch):
    monkeypatch.setattr(hindsight, "N_EPISODES", 3)


def actions(agent, env, seed=0):
    env.reset(seed=seed)
    agent.reset(seed)
    beliefs, taken = env.unwrapped.beliefs, []
    while beliefs.steps_left:
        taken.append(agent.act(beliefs))
        assert not env.step(taken[-1])[-1]["invalid_action"]
    return taken


def test_the_beliefs_decide_which_shipped_weights_play():
    agent = Learned()
    for file, source, options in (
        ("crowds", "Market", {}),
        ("agent", "Mixed", {}),
        ("graphs", "Attributed", {}),
        ("agent", "Mixed", {"n_workers": 3}),
    ):
        env = gym.make(f"GraphOBA-{source}-v0", budget=20, **options)
        named = Learned(path=SHIPPED / f"{file}.json")
        assert actions(agent, env) == actions(named, env)
        assert named.network.origin["command"].startswith(f"graphoba train GraphOBA-{source}-v0")


def test_a_network_that_is_named_also_plays_on_auto_beliefs():
    env, agent = gym.make("GraphOBA-Attributed-v0"), Learned(path=SHIPPED)
    env.reset(seed=0)
    beliefs = env.unwrapped.beliefs
    assert agent.act(beliefs) == np.where(beliefs.labelable, agent.scores(beliefs), -99).argmax()


def test_untrained_corrections_pick_items_as_auto_does():
    env = gym.make("GraphOBA-Attributed-v0", budget=20)
    untrained = hindsight.Hindsight(env.unwrapped, 0).weights()
    assert actions(Learned(network=untrained), env) == actions(Auto(), env)


@pytest.mark.parametrize(
    "options",
    [
        {"problem": oba.Problem.from_edges([], theta=[0.9]), "n_workers": 1},
        {"n_workers": 2, "prices": [0.5, 3], "round_size": 4},
        {"n_workers": 3, "inference": "bp"},
        {
            "problem": oba.Problem.from_answers(
                [0, 0, 1] * 4, range(12), [0, 1, 2] * 4, truth=[0, 2]
            )
        },
    ],
)
def test_they_play_problems_unlike_any_in_training(options):
    env = gym.make("GraphOBA-v0", budget=12, **{"inference": "auto"} | options)
    assert actions(Learned(path=SHIPPED / "crowds.json"), env)


def test_the_shipped_network_judges_skills_better_than_the_model_that_it_revises():
    env, weights = gym.make(MARKET).unwrapped, Corrections.load(SHIPPED / "crowds.json")
    errors = np.zeros(2)
    for seed in range(40):
        env.reset(seed=seed)
        agent = CorrectedAuto(weights)
        for _ in range(21):
            env.step(agent.act(env.beliefs))
        means = np.array([weights.revised(*agent.judged), agent.judged[1]]) @ SKILLS
        errors += np.nansum((means - lessons.true_skills(env))[:, ~env.beliefs.gold] ** 2, axis=1)
    assert errors[0] < 0.95 * errors[1]


def test_a_true_skill_is_the_chance_of_knowing_and_a_habit_is_none():
    truth = np.array([0] * 7 + [1, 1, 2])
    skills = np.column_stack([np.full(10, 0.4 + 0.6 / 3), truth == 0])
    problem = oba.Problem.from_skills(oba.Graph.from_edges([], 10, n_classes=3), truth, skills)
    env = gym.make("GraphOBA-v0", problem=problem, budget=5, inference="auto").unwrapped
    env.reset(seed=0)
    np.testing.assert_allclose(lessons.true_skills(env), [0.4, 0], atol=1e-6)


def test_a_lesson_holds_the_expected_gains_and_leaves_the_episode_alone():
    sizes = [12] + [1] * 6
    owner = np.repeat(np.arange(7), sizes)
    graph = oba.Graph.from_edges(np.argwhere(owner[:, None] == owner), 18)
    labelable = np.arange(18) >= 10
    problem = oba.Problem.from_graph(graph, truth=owner % 2, labelable=labelable, worker_accuracy=1)
    env = gym.make("GraphOBA-v0", problem=problem, inference="auto").unwrapped
    env.reset(seed=0)
    lesson = lessons.item_lesson(env, 10, np.arange(18)[None], np.random.default_rng(0))
    assert env.beliefs.step == 0
    before = lessons.rightness(env.beliefs.marginals, owner % 2)
    env.step(int(lesson.terms[0, 0, 0]))
    gain = lessons.rightness(env.beliefs.marginals, owner % 2) - before
    assert lesson.gains[0, 0] == pytest.approx(gain)
    assert owner[lesson.terms[0, lesson.gains.argmax(), 0]] == 0


def test_updates_learn_what_the_lessons_show(monkeypatch):
    rng = np.random.default_rng(0)

    def lessons_of(*_):
        terms, inputs = rng.normal(size=(99, 8, len(ITEM_TERMS))), rng.normal(size=shape)
        of_items = lessons.ItemLessons(terms, np.zeros((99, 8)), terms[..., 2] - terms[..., 3])
        return 0, [of_items], [lessons.SkillLessons(inputs, even, 0.96 * (inputs[:, 0] > 0))]

    shape, even = (300, len(WORKER_INPUTS)), np.full((300, len(SKILLS)), 1 / len(SKILLS))
    monkeypatch.setattr(hindsight, "play", lessons_of)
    trainer = hindsight.Hindsight(gym.make(MARKET, **SMALL).unwrapped, 0)
    trainer.update(1), trainer.update(1)
    weights, inputs = trainer.weights(), rng.normal(size=shape).astype(np.float32)
    assert (weights.item_weights.argmax(), weights.item_weights.argmin()) == (2, 3)
    chances = weights.revised(inputs, even)
    assert np.mean((chances @ SKILLS > 0.48) == (inputs[:, 0] > 0)) > 0.9
    loss = trainer.skill_loss(*map(torch.tensor, (inputs, even, np.zeros(300))))
    assert loss.item() == pytest.approx(-np.log(chances[:, 0]).mean(), rel=1e-4)


def test_a_run_is_made_again_by_its_command_and_can_be_resumed(tmp_path):
    first = train(tmp_path / "a", MARKET, 50, seed=3, **SMALL)
    assert first.made_for == "auto"
    assert first.network.last.any() and first.network.item_weights.any()
    words = shlex.split(first.network.origin["command"])
    assert CliRunner().invoke(build_app(), [*words[1:-1], str(tmp_path / "b")]).exit_code == 0
    np.testing.assert_equal(vars(Corrections.load(tmp_path / "b")), vars(first.network))

    trainer = hindsight.Hindsight(gym.make(MARKET, **SMALL).unwrapped, 0)
    trainer.restore(Run.load(tmp_path / "a")[1])
    np.testing.assert_equal(vars(trainer.weights()), vars(replace(first.network, origin={})))
    assert train(tmp_path / "a", steps=150, resume=True).network.origin["steps_done"] >= 150
    with pytest.raises(ValueError, match="the run had method=hindsight"):
        train(tmp_path / "a", method="ppo", resume=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "guess"}, "unknown method 'guess'"),
        ({"env": MARKET, "ppo": {"gamma": 0.5}}, "need the method ppo"),
        ({"method": "hindsight", "inference": "bp"}, "needs inference=auto"),
    ],
)
def test_a_wrong_method_is_named(tmp_path, options, message):
    with pytest.raises(ValueError, match=message):
        train(tmp_path, **options)


def test_one_kind_of_weights_is_not_taken_for_the_other():
    with pytest.raises(ValueError, match="holds no Network: load it as Corrections"):
        Network.load(SHIPPED / "crowds.json")
    with pytest.raises(ValueError, match="only a Network has scores"):
        Learned(path=SHIPPED / "crowds.json").scores(gym.make("GraphOBA-v0").unwrapped.beliefs)
