import gymnasium as gym
import numpy as np
import pytest
from planted import accuracy, answers, planted

import graphoba_env as oba
from graphoba_agents.auto import Auto
from graphoba_env.inference.auto import fit_auto


def play(beliefs, truth, steps, accuracy=0.9):
    agent = Auto(seed=0)
    for step in range(steps):
        vertex = agent.act(beliefs)
        beliefs.observe(vertex, answers(truth, [vertex], accuracy, seed=step)[0])
    return beliefs


def cliques(sizes):
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return oba.Graph.from_edges(np.argwhere(owner[:, None] == owner), len(owner)), owner


def test_it_beats_uniform_with_the_same_beliefs():
    agents = ["auto", "uniform"]
    results = oba.evaluate(agents, "GraphOBA-Random-v0", range(1000, 1012), inference="auto")
    assert results.difference(*agents)[1] > 0


def test_it_picks_alike_whichever_beliefs_it_is_handed():
    picks = []
    for inference in "auto", "bp":
        env, agent = gym.make("GraphOBA-v0", inference=inference).unwrapped, Auto()
        for _ in range(2):
            env.reset(seed=1000)
            agent.reset(1000)
            for _ in range(50):
                env.step(agent.act(env.beliefs))
            picks.append(env.beliefs.n_labels.tolist())
    assert picks == [picks[0]] * 4


def test_it_can_join_an_episode_midway():
    graph, owner = cliques([8, 8, 8])
    env = gym.make("GraphOBA-v0", problem=oba.Problem.from_graph(graph, owner % 2)).unwrapped
    env.reset(seed=0)
    for vertex in 0, 0, 1, 16, 17:
        env.step(vertex)
    assert owner[Auto(0).act(env.beliefs)] == 1


def test_a_batch_takes_one_vertex_of_each_big_clique():
    graph, owner = cliques([7] * 6 + [2] * 100)
    assert sorted(owner[Auto(0).act_batch(oba.AutoBeliefs(graph), 6)]) == list(range(6))


@pytest.mark.parametrize("leaves", [4, 9, 30])
def test_a_batch_takes_one_vertex_of_each_star(leaves):
    size = leaves + 1
    graph = oba.Graph.from_edges([(vertex - vertex % size, vertex) for vertex in range(4 * size)])
    assert sorted(Auto(0).act_batch(oba.AutoBeliefs(graph), 4) // size) == [0, 1, 2, 3]


def test_a_batch_is_distinct_and_labelable_and_changes_nothing():
    graph, truth = planted(300)
    labelable, items = np.arange(300) % 2 == 0, np.arange(50)
    beliefs = fit_auto(graph, items, answers(truth, items), labelable=labelable)
    gains = beliefs.gains([7])
    assert sorted(Auto(0).act_batch(beliefs, 150)) == np.flatnonzero(labelable).tolist()
    assert np.array_equal(beliefs.gains([7]), gains)
    with pytest.raises(ValueError, match="151 is more than the 150 labelable"):
        Auto(0).act_batch(beliefs, 151)


def test_spot_checks_expose_meaningless_edges():
    gaps = []
    for seed in range(4):
        graph, truth = planted(affinity=1, seed=seed)
        beliefs = play(oba.AutoBeliefs(graph), truth, 200)
        gaps.append(beliefs.marginals.max(axis=1).mean() - accuracy(beliefs, truth))
    assert np.mean(gaps) < 0.08


def test_asking_again_about_the_rare_class_does_not_make_workers_look_bad():
    truth = (np.arange(150) % 4 == 0).astype(int)
    beliefs = play(oba.AutoBeliefs(oba.Graph.from_edges([], 150)), truth, 400)
    assert beliefs.n_labels.min() >= 1
    assert accuracy(beliefs, truth) > 0.94


@pytest.mark.parametrize("inference", ["auto", "bp"])
def test_where_workers_are_chosen_it_buys_only_what_is_left(inference):
    items, workers = np.divmod(np.arange(18), 3)
    problem = oba.Problem.from_answers(items, workers, items % 2, truth=np.arange(6) % 2)
    env, agent = gym.make("GraphOBA-v0", problem=problem, budget=18, inference=inference), Auto(0)
    env.reset(seed=0)
    for _ in range(18):
        assert not env.step(agent.act(env.unwrapped.beliefs))[-1]["invalid_action"]
    assert env.unwrapped.score()["accuracy"] == 1


def test_gains_found_on_the_way_are_those_of_the_batch():
    (graph, truth), items = planted(300), np.arange(60)
    beliefs = fit_auto(graph, items, answers(truth, items))
    batch, gains = Auto(0).batch_and_gains(beliefs, 60)
    assert np.array_equal(batch, Auto(0).act_batch(beliefs, 60))
    assert np.allclose(gains, beliefs.batch_gains(batch), atol=1e-3)
