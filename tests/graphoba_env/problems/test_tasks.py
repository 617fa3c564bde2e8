"""The benchmark's tasks: their variety, their paired luck, and that nothing tells the truth."""

import gymnasium as gym
import numpy as np
import pytest
from scipy import stats
from trajectories import Blind, needs_data

from graphoba_env.envs.registration import ENVS
from graphoba_env.problems.attributed import attributed
from graphoba_env.problems.market import market

TASKS = [env_id for env_id, options in ENVS.items() if options.get("inference") == "auto"]


def draws(generator, count=150, **options):
    rng = np.random.default_rng(0)
    return [generator(rng, **options) for _ in range(count)]


def started(env_id, seed=0, **options):
    env = gym.make(env_id, inference=Blind, **options).unwrapped
    env.reset(seed=seed)
    return env


def excess_agreement(truth, first, second):
    return np.mean(truth[first] == truth[second]) - np.sum((np.bincount(truth) / len(truth)) ** 2)


def test_attributed_runs_from_useless_to_decisive():
    problems = draws(attributed)
    assert {len(np.unique(problem.truth)) for problem in problems} == set(range(2, 9))
    by_edges, by_features = [], []
    for problem in problems:
        graph, truth = problem.graph, problem.truth
        if graph.n_edges:
            by_edges.append(excess_agreement(truth, *graph.edges.T))
        features = graph.features.toarray()
        distances = (features**2).sum(axis=1) - 2 * features @ features.T + np.diag([np.inf] * 200)
        by_features.append(excess_agreement(truth, np.arange(200), distances.argmin(axis=1)))
    assert len(by_edges) < len(problems)
    assert min(by_edges) < -0.3 and max(by_edges) > 0.6 and np.mean(np.abs(by_edges) < 0.05) > 0.05
    assert np.quantile(by_features, 0.1) < 0.03 and max(by_features) > 0.6


def test_in_the_market_price_hints_at_skill_and_does_not_give_it():
    problems = draws(market)
    skills = np.array([problem.skills.mean(axis=0) for problem in problems])
    prices = np.log([problem.prices[:-1] for problem in problems])
    centred = [(table - table.mean(axis=1, keepdims=True)).ravel() for table in (skills, prices)]
    assert 0.3 < np.corrcoef(*centred)[0, 1] < 0.7
    assert np.median(np.ptp(skills, axis=1)) > 0.4
    assert 0.1 < np.mean([problem.gold.any() for problem in problems]) < 0.5
    assert 0.1 < np.mean([len(problem.given) > 0 for problem in problems]) < 0.5
    for problem in problems:
        assert (problem.mistakes != problem.truth[:, None]).all()
    # A worker's number says nothing of their skill.
    assert stats.f_oneway(*skills.T).pvalue > 0.001


@pytest.mark.parametrize("generator", [attributed, market])
def test_an_items_number_says_nothing_of_its_class(generator):
    places = np.arange(199)
    excess = [excess_agreement(problem.truth, places, places + 1) for problem in draws(generator)]
    assert abs(np.mean(excess)) < 0.015


@pytest.mark.parametrize("generator", [attributed, market])
@pytest.mark.parametrize(("n_vertices", "n_classes"), [(1, 2), (3, 8), (5000, 20)])
def test_any_size_can_be_drawn(generator, n_vertices, n_classes):
    for problem in draws(
        generator, 5000 // (n_vertices + 200) + 1, n_vertices=n_vertices, n_classes=n_classes
    ):
        assert (problem.n_vertices, problem.graph.n_classes) == (n_vertices, n_classes)
        assert problem.labelable.any() and np.isfinite(problem.graph.features.data).all()


def test_market_answers_are_as_right_as_the_hidden_skills():
    env = started("GraphOBA-Market-v0", n_vertices=2000)
    right = np.array([env.ask(action) for action in range(20000)]) == env.problem.truth.repeat(10)
    expected = env.crowd.accuracies().reshape(-1, 10).mean(axis=0)
    np.testing.assert_allclose(right.reshape(-1, 10).mean(axis=0), expected, atol=0.04)


def test_luck_is_paired_whatever_the_order_prices_and_rounds():
    actions = np.random.default_rng(0).permutation(2000)[:60]
    heard = []
    for order, options in (actions, {}), (actions[::-1], {"round_size": 7, "prices": 3}):
        env = started("GraphOBA-Market-v0", 5, budget=10_000, **options)
        for action in [*order, *[order[0]] * 3]:  # masked steps close the last round
            env.step(action)
        heard.append(env.beliefs.latest_labels)
    assert (heard[0][actions] >= 0).all()
    np.testing.assert_array_equal(*heard)


def arrays_in(value, seen):
    if id(value) in seen:
        return
    seen[id(value)] = value
    if isinstance(value, np.ndarray):
        yield value
        children = [value.base]
    elif isinstance(value, dict):
        children = value.values()
    elif isinstance(value, list | tuple):
        children = value
    else:
        children = getattr(value, "__dict__", {}).values()
    for child in children:
        yield from arrays_in(child, seen)


@pytest.mark.parametrize("env_id", TASKS)
def test_nothing_that_an_agent_can_reach_tells_the_truth_or_a_skill(env_id, request):
    if needs_data(env_id):
        request.getfixturevalue("real_data")
    env = started(env_id, 3)
    env.step(int(env.beliefs.action_mask.argmax()))
    problem, beliefs, seen = env.problem, env.beliefs, {}
    hidden = [problem.truth, problem.theta, problem.skills, problem.mistakes, problem.answers]
    for array in arrays_in(beliefs, seen):
        assert not any(
            np.may_share_memory(array, secret) for secret in hidden if secret is not None
        )
        assert not np.array_equal(array, problem.truth)
    assert not {id(problem), id(env.crowd), id(env.np_random)} & seen.keys()
    assert beliefs.graph.names == range(problem.n_vertices)
    assert len(np.unique(beliefs.graph.couplings)) <= 1

    # Order: a class does not follow from the one before, the place, or the place modulo K.
    truth = problem.truth[problem.truth >= 0]
    places = np.arange(len(truth))
    for clue in np.roll(truth, 1), 5 * places // len(truth), places % beliefs.graph.n_classes:
        assert stats.chi2_contingency(stats.contingency.crosstab(clue, truth).count).pvalue > 1e-4
    if problem.answers is not None:
        workers, first = np.unique(beliefs.pairs[:, 1], return_index=True)
        assert stats.spearmanr(workers, env.crowd.accuracies()[first]).pvalue > 1e-3
        assert len(np.unique(beliefs.pairs, axis=0)) == beliefs.n_actions
