"""The experiments of Chen, Lin and Zhou (ICML 2013), as far as the slides on it state them."""

import time
from collections.abc import Iterator, Mapping

import gymnasium as gym
import numpy as np
import pandas as pd

import graphoba_env as oba
from graphoba_baselines.gittins import gittins_index

from ..agents import interval
from ..page import Output
from .output import band_rows, write

POLICIES = ["optkg", "gittins", "nlu", "kg", "uniform"]
GRID = np.linspace(0, 1, 21)
RELIABILITIES = np.linspace(0.1, 1, 19)
RTE_BUDGETS = [1600, 3200, 4800, 8000]
# The seconds that the slides report at those budgets.
SLIDES_SECONDS = {"optkg": (1.09, 2.19, 3.29, 5.48), "gittins": (25.87, 35.70, 45.59, 130.68)}
Agents = list[str] | Mapping[str, str]


def allocation(seeds: int = 100) -> Output:
    """Where `optkg` spends 5, 15 and 50 labels an item, on 21 items with θ = 0, 0.05, …, 1."""
    problem = oba.Problem.from_edges([], theta=GRID)
    budgets = [times * len(GRID) for times in (5, 15, 50)]
    rows = []
    for panel, names, places, played in [
        ("Reliable workers", ("θ", "Labels an item"), GRID, problem),
        (
            "Unreliable workers",
            ("ρ", "Answers a worker"),
            RELIABILITIES,
            problem.with_workers(RELIABILITIES),
        ),
    ]:
        env = gym.make("GraphOBA-Coins-v0", problem=played, budget=budgets[-1]).unwrapped
        asked = np.array([list(_play("optkg", env, seed)) for seed in range(seeds)])
        if played.reliability is not None:
            asked = env.beliefs.pairs[asked, 1]  # type: ignore[attr-defined]
        for budget in budgets:
            counts = np.array([np.bincount(row[:budget], minlength=len(places)) for row in asked])
            rows.append(band_rows(panel, f"{budget:,} labels", names, places, counts))
    yield write(pd.concat(rows), "optkg-allocation")


def wrong_prior(seeds: int = 100, jobs: int = -1) -> Output:
    """`optkg` with the prior that θ is drawn from, and with a uniform one."""
    rows = []
    for a, b in [(0.5, 0.5), (2, 2), (4, 1)]:
        agents = {"true prior": f"optkg:env.alpha={a},env.beta={b}", "uniform prior": "optkg"}
        rows.append(_coins(f"θ ~ Beta({a}, {b})", agents, seeds, jobs, theta_prior=(a, b)))
    table = pd.concat(rows)
    write(table, "optkg-wrong-prior")
    yield "θ ~", "100 labels", "500", "1,000"
    shown = table.query("line == 'uniform prior' and x in (100, 500, 1000)")
    for panel, steps in shown.groupby("panel", sort=False):
        yield panel.removeprefix("θ ~ "), *_differences(steps)


def policies(seeds: int = 100, jobs: int = -1) -> Output:
    """All policies on 50 items. The beliefs have the true prior."""
    table = pd.concat(
        _coins(f"θ ~ Beta({a}, {b})", POLICIES, seeds, jobs, theta_prior=(a, b), alpha=a, beta=b)
        for a, b in [(1, 1), (0.5, 0.5), (4, 1)]
    )
    yield write(table, "optkg-policies")
    yield "θ ~", *(f"`{policy}`" for policy in POLICIES)
    for panel, lines in table.query("x == 500").groupby("panel", sort=False):
        yield panel.removeprefix("θ ~ "), f"{lines['mean'].iloc[0]:.3f}", *_differences(lines)[1:]


def rte(seeds: int = 20, jobs: int = -1) -> Output:
    """From two answers an item to all ten."""
    options = {"seeds": seeds, "jobs": jobs, "budget": 8000, "score_at": range(1600, 8000, 400)}
    over_pairs = [policy for policy in POLICIES if policy != "gittins"]
    table = pd.concat(
        [
            _curves("RTE, any worker", POLICIES, "GraphOBA-RTE-v0", workers=False, **options),
            _curves("RTE, chosen worker", over_pairs, "GraphOBA-RTE-v0", **options),
        ]
    )
    yield write(table, "optkg-rte", share_y=True)
    yield "Labels", *(f"{budget:,}" for budget in RTE_BUDGETS)
    for policy, theirs in SLIDES_SECONDS.items():
        _episode_seconds(policy, 10)  # loads the kernels
        yield f"`{policy}`", *(f"{_episode_seconds(policy, b):.2f}" for b in RTE_BUDGETS)
        yield f"`{policy}`, slides", *(f"{seconds:.2f}" for seconds in theirs)


def _episode_seconds(policy: str, budget: int) -> float:
    """CPU seconds of an episode of RTE without workers: agent, env and Gittins' table."""
    env = gym.make("GraphOBA-RTE-v0", workers=False, budget=budget)
    gittins_index.cache_clear()
    started = time.process_time()
    list(_play(policy, env, 0))
    return time.process_time() - started


def _differences(rows: pd.DataFrame) -> list[str]:
    paired = rows[["difference", "difference_low", "difference_high"]]
    return [interval(values, "+.1f", 100) for values in paired.to_numpy()]


def _coins(panel: str, agents: Agents, seeds: int, jobs: int, **options: object) -> pd.DataFrame:
    options |= {"budget": 1000, "score_at": range(100, 1000, 50)}
    return _curves(panel, agents, "GraphOBA-Coins-v0", seeds=seeds, jobs=jobs, **options)


def _curves(panel: str, agents: Agents, env_id: str, **options: object) -> pd.DataFrame:
    """Accuracy at every step scored but 0, and its paired difference from the first agent's."""
    results = oba.evaluate(agents, env_id, **options)
    if results.failures:
        raise RuntimeError(f"{panel}: {results.failures[0]}")
    curves = {agent: results.curve(agent)[:, 1:] for agent in results.agents}
    first, names = curves[results.agents[0]], ("Labels", "Accuracy")
    return pd.concat(
        band_rows(panel, agent, names, results.steps[1:], curve, first)
        for agent, curve in curves.items()
    )


def _play(policy: str, env: gym.Env, seed: int) -> Iterator[int]:
    """Play an episode, and yield its actions."""
    env.reset(seed=seed)
    agent, beliefs = oba.make_agent(policy, seed=seed), env.unwrapped.beliefs
    for _ in range(beliefs.budget):
        action = agent.act(beliefs)
        env.step(action)
        yield action
