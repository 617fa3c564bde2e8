import copy

import gymnasium as gym
import numpy as np
import pytest
from scipy import sparse

import graphoba_env as oba
from graphoba_env import BeliefTables, Graph, Problem, vertex_embedding


def column(tables, table, name):
    return tables[table][..., BeliefTables.COLUMNS[table].index(name)]


@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        ("GraphOBA-Market-v0", {"n_vertices": 30}),
        ("GraphOBA-Market-v0", {"n_vertices": 1, "pool_size": 1, "budget": 99}),
        ("GraphOBA-Attributed-v0", {"n_vertices": 30, "round_size": 2}),
        ("GraphOBA-Workers-v0", {"budget": 12}),
        ("GraphOBA-Tree-v0", {"budget": 5}),
    ],
)
def test_tables_that_follow_an_episode_equal_new_ones(env_id, options):
    env, agent = gym.make(env_id, **options).unwrapped, oba.make_agent("uniform", 0)
    following = BeliefTables(env.beliefs)
    for seed in range(3):
        env.reset(seed=seed)
        while env.beliefs.steps_left:
            env.step(agent.act(env.beliefs))
            tables, new = following.observation(), BeliefTables(env.beliefs).observation()
            for name, table in tables.items():
                assert table.dtype == np.float32 and np.abs(table).max() <= BeliefTables.BOUND
                np.testing.assert_allclose(table, new[name], atol=1e-5, err_msg=name)
    np.testing.assert_allclose(copy.deepcopy(following).observation()["items"], new["items"])


def test_every_column_is_written():
    env, agent = (
        gym.make("GraphOBA-Market-v0", n_vertices=20).unwrapped,
        oba.make_agent("uniform", 0),
    )
    following, used = BeliefTables(env.beliefs), dict.fromkeys(BeliefTables.COLUMNS, False)
    for seed in range(12):
        env.reset(seed=seed)
        while env.beliefs.steps_left:
            env.step(agent.act(env.beliefs))
            for name, table in following.observation().items():
                used[name] |= np.atleast_2d(table).any(axis=0)
    assert all(flags.all() for flags in used.values()), used


def test_prices_answers_and_pending_by_hand():
    problem = Problem.from_skills(Graph.from_edges([(0, 1), (1, 2)], 4), [0, 1, 1, 0], [1, 1])
    env = gym.make("GraphOBA-v0", problem=problem, prices=[1, 4], budget=9, round_size=2).unwrapped
    env.reset(seed=0)
    for action in (0, 1, 4):
        env.step(action)
    tables = BeliefTables(env.beliefs).observation()
    for table, name, expected in [
        ("items", "labelled", [2 / 3, 0, 0, 0]),
        ("items", "near_labelled", [0, 0.5, 0, 0]),
        ("items", "pending", [0, 0, 0.5, 0]),
        ("items", "near_pending", [0, 0.5, 0, 0]),
        ("items", "available", [0, 1, 0, 1]),
        ("workers", "log_price", np.log([0.5, 2])),
        ("workers", "available", [1, 0]),
        ("workers", "pending", [0.5, 0]),
        ("workers", "agreement", [env.beliefs.marginals[0, 0]] * 2),
        ("pairs", "answered", [1, 1, 0, 0, 0, 0, 0, 0]),
        ("episode", "budget_left", 1 / 3),
        ("episode", "round_left", 0.5),
    ]:
        np.testing.assert_allclose(column(tables, table, name), expected, 1e-6, err_msg=name)


def test_a_specialist_shows_in_the_pairs_of_their_class():
    truth = np.arange(20) % 2
    skills = np.stack([np.ones(20)] * 3 + [truth], axis=1)
    problem = Problem.from_skills(Graph.from_edges((), 20), truth, skills)
    env = gym.make("GraphOBA-v0", problem=problem, budget=80).unwrapped
    env.reset(seed=0)
    for action in range(80):
        env.step(action)
    records = column(BeliefTables(env.beliefs).observation(), "pairs", "class_agreement")
    assert (np.sign(records[3::4]) == 2 * truth - 1).all()


@pytest.mark.parametrize(("n_features", "hops"), [(5, 0), (5, 2), (300, 0), (300, 1)])
def test_the_embedding_holds_the_principal_components(n_features, hops):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(60, 3)) @ rng.normal(size=(3, n_features)) + 7
    graph = Graph.from_edges(
        rng.integers(60, size=(90, 2)), 60, features=sparse.csr_array(features)
    )
    looped = graph.adjacency().toarray() + np.eye(60)
    scale = looped.sum(axis=1) ** -0.5
    rows = np.linalg.matrix_power(scale[:, None] * looped * scale, hops) @ features
    gram = (rows - rows.mean(axis=0)) @ (rows - rows.mean(axis=0)).T
    points = vertex_embedding(graph, 6, hops)
    np.testing.assert_allclose(points @ points.T, gram / gram.diagonal().mean(), atol=1e-4)


@pytest.mark.parametrize("features", [None, np.full((7, 2), 0.1)])
def test_features_that_say_nothing_embed_at_zero(features):
    assert not vertex_embedding(Graph.from_edges([(0, 1)], 7, features=features)).any()
