import copy

import gymnasium as gym
import networkx as nx
import numpy as np
import pytest
from reference import own_terms, plain_bp, total_confidence

import graphoba_env as oba
from graphoba_agents import score_table


def problem_on(shape, coupling):
    theta = np.random.default_rng(0).beta(0.5, 0.5, len(shape))
    return oba.Problem.from_networkx(shape, theta, coupling=coupling)


DENSE = nx.disjoint_union(nx.powerlaw_cluster_graph(90, 12, 0.6, 0), nx.star_graph(25))
ENVS = {
    "built-in": ("GraphOBA-v0", {"budget": 260}),
    "hubs": ("GraphOBA-v0", {"problem": problem_on(nx.barabasi_albert_graph(250, 3, 0), 0.51)}),
    "dense": ("GraphOBA-v0", {"problem": problem_on(DENSE, 0.515), "budget": 12}),
    "moderate": ("GraphOBA-v0", {"problem": problem_on(nx.grid_2d_graph(10, 10), 0.6)}),
    "strong": ("GraphOBA-v0", {"problem": problem_on(nx.karate_club_graph(), 0.8), "budget": 25}),
    "forest": ("GraphOBA-Tree-v0", {"budget": 120}),
    "uneven prior": ("GraphOBA-Random-v0", {"n_vertices": 80, "alpha": 0.5, "budget": 40}),
    "workers": ("GraphOBA-Random-v0", {"n_vertices": 30, "n_workers": 3, "budget": 40}),
}


def brute_force_scores(name, beliefs):
    gains = beliefs.gains()
    if name == "opt":
        return gains.max(axis=1).clip(0)
    chances = beliefs.predictive(kind="posterior" if "posterior" in name else "own")
    return (chances * gains).sum(axis=1).clip(0)


@pytest.mark.parametrize("name", ["exp", "opt", "exp:predictive=posterior"])
@pytest.mark.parametrize("setting", ENVS)
def test_the_pick_is_the_best_all_through_an_episode(name, setting):
    env_id, options = ENVS[setting]
    env, agent = gym.make(env_id, **options).unwrapped, oba.make_agent(name, seed=0)
    env.reset(seed=1)
    for _ in range(env.budget):
        action, scores = agent.act(env.beliefs), brute_force_scores(name, env.beliefs)
        assert scores[action] >= scores.max() - 1e-3
        env.step(action)


@pytest.mark.parametrize("setting", ["built-in", "forest", "uneven prior", "workers"])
def test_lazy_search_earns_nearly_as_much(setting):
    env_id, options = ENVS[setting]
    results = oba.evaluate(["exp", "exp:lazy=true"], env_id, 20, **options | {"budget": 25})
    exact, lazy = (results.mean(name, "return").mean for name in results.agents)
    assert lazy > 0.95 * exact


def beside_stars():
    parts = [*map(nx.star_graph, (900, 400)), nx.random_regular_graph(6, 200, 0)]
    shape = nx.disjoint_union_all(parts)
    shape.add_edges_from(np.random.default_rng(0).integers(1502, size=(100, 2)).tolist())
    return shape


@pytest.mark.parametrize("shape", [beside_stars(), nx.barabasi_albert_graph(700, 5, 1)])
def test_lazy_opt_stays_near_the_best_beside_hubs(shape):
    env = gym.make("GraphOBA-v0", problem=problem_on(shape, 0.51), budget=100).unwrapped
    env.reset(seed=0)
    agent, shares = oba.make_agent("opt", seed=0, lazy=True), []
    for step in range(100):
        action = agent.act(env.beliefs)
        if step % 10 == 9:
            scores = env.beliefs.estimate_gains(None, 0.02)[0].max(axis=1)
            shares.append(scores[action] / scores.max())
        env.step(action)
    assert np.mean(shares) > 0.95


@pytest.mark.parametrize("name", ["exp", "opt:lazy=true", "exp:candidates=30"])
def test_a_round_holds_distinct_items_and_prices_count(name):
    options = {"n_vertices": 30, "n_workers": 2, "prices": [5, 1], "round_size": 4, "budget": 20}
    env, agent = gym.make("GraphOBA-Random-v0", **options).unwrapped, oba.make_agent(name, seed=0)
    env.reset(seed=0)
    for _ in range(3):
        pairs = []
        for _ in range(4):
            action = agent.act(env.beliefs)
            pairs.append(env.beliefs.pairs[action])
            env.step(action)
        items, workers = np.transpose(pairs)
        assert len(set(items)) == 4 and workers.all()


def test_exp_agrees_with_eq_14_on_plain_bp():
    env = gym.make("GraphOBA-v0", problem=problem_on(nx.karate_club_graph(), 0.53)).unwrapped
    env.reset(seed=0)
    agent, beliefs = oba.make_agent("exp", seed=0), env.beliefs
    for _ in range(10):
        scores = np.zeros(34)
        for vertex, label in np.ndindex(34, 2):
            counts = beliefs.counts.copy()
            counts[vertex, label] += 1
            after = plain_bp(beliefs.graph, own_terms(counts), sweeps=12).max(axis=1).sum()
            chance = own_terms(beliefs.counts)[vertex, label]
            scores[vertex] += chance * (after - total_confidence(beliefs))
        action = agent.act(beliefs)
        assert scores[action] >= scores.max() - 1e-3
        env.step(action)


@pytest.mark.parametrize("name", ["exp", "opt", "optkg"])
def test_with_tails_and_a_large_budget_every_vertex_comes_right(name):
    theta = [0.8, 0.7, 0.3, 0.75, 0.25, 0.2]
    problem = oba.Problem.from_networkx(nx.path_graph(6), theta, coupling=0.7)
    results = oba.evaluate([name], seeds=20, problem=problem, budget=800, evidence="tail")
    assert results.values(name, "accuracy").tolist() == [1] * 20


def test_ties_go_to_the_fewest_labels_and_then_to_chance():
    env = gym.make("GraphOBA-v0", problem=oba.Problem.from_edges([], theta=np.ones(5))).unwrapped
    orders = set()
    for seed in range(5):
        env.reset(seed=0)
        agent = oba.make_agent("exp", seed=seed)
        order = []
        for _ in range(20):
            order.append(agent.act(env.beliefs))
            env.step(order[-1])
        assert env.beliefs.n_labels.tolist() == [4] * 5
        orders.add(tuple(order))
    assert len(orders) == 5


@pytest.mark.parametrize("name", ["exp", "exp:lazy=true", "opt:candidates=3", "exp:candidates=500"])
def test_only_labelable_vertices_are_picked(name):
    problem = oba.Problem.from_networkx(nx.star_graph(99), 0.9, labelable=[5, 6])
    env, agent = gym.make("GraphOBA-v0", problem=problem), oba.make_agent(name, seed=0)
    env.reset(seed=0)
    assert not any(
        env.step(agent.act(env.unwrapped.beliefs))[4]["invalid_action"] for _ in range(9)
    )


def test_kept_gains_do_not_outlive_their_episode_or_their_env():
    env, agent = gym.make("GraphOBA-Random-v0").unwrapped, oba.make_agent("exp", seed=0)
    for seed in range(3):
        env.reset(seed=seed)
        for other in (env, copy.deepcopy(env), env):
            scores = brute_force_scores("exp", other.beliefs)
            action = agent.act(other.beliefs)
            assert scores[action] >= scores.max() - 1e-3
            other.step(action)
            other.step(seed)  # not the agent's choice


def test_a_screen_keeps_near_its_limit_of_work(monkeypatch):
    monkeypatch.setattr(score_table, "WORK", 1_000_000)
    env = gym.make("GraphOBA-v0", problem=problem_on(nx.barabasi_albert_graph(2000, 2, 0), 0.53))
    env.reset(seed=0)
    beliefs, agent = env.unwrapped.beliefs, oba.make_agent("exp", seed=0)
    watch, work = beliefs.watch_gains(), []
    for _ in range(8):
        before = watch.work
        env.step(agent.act(beliefs))
        work.append(watch.work - before)
    assert 1_000_000 < max(work[4:]) < 2_500_000


def test_a_screen_finds_the_components_that_one_label_decides(real_data):
    results = oba.evaluate(["exp"], "GraphOBA-WebKB-v0", seeds=5)
    assert np.median(results.values("exp", "accuracy")) >= 0.95


def test_the_papers_exp_gives_its_accuracy_on_cora(real_data):
    paper, steps = "exp:candidates=10", [500, 1000, 3000]
    results = oba.evaluate([paper, "uniform"], "GraphOBA-Cora-v0", 3, score_at=steps, tie_class=0)
    ours, uniform = (results.curve(name)[:, 1:].mean(axis=0) for name in results.agents)
    np.testing.assert_allclose(ours, [0.867, 0.904, 0.944], atol=0.03)
    assert (ours > uniform).all()
