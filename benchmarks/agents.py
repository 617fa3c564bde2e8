"""The reference agents on the suite, with unreliable workers and with more classes."""

import time
from collections.abc import Sequence

import gymnasium as gym

import graphoba_env as oba

from .page import Output


def interval(values: Sequence[float], style: str = ".3f", scale: float = 1) -> str:
    """Format a mean and its bounds as a table cell."""
    mean, low, high = (format(scale * value, style) for value in values)
    return f"{mean} [{low}, {high}]"


def leaderboard(quick: bool = True, jobs: int = 1) -> Output:
    for track in "paper", "graphs", "crowds":
        board = oba.benchmark(track=track, quick=quick, jobs=jobs)
        yield board.table(markdown=True, tasks=False)


def workers(seeds: int = 30) -> Output:
    agents = ["uniform", "optkg", "exp", "opt"]
    runs = {"`GraphOBA-Workers-v0`": oba.evaluate(agents, "GraphOBA-Workers-v0", seeds)}
    for budget in 200, 400:
        title = f"`GraphOBA-v0`, ten workers, {budget} labels"
        runs[title] = oba.evaluate(agents, "GraphOBA-v0", seeds, n_workers=10, budget=budget)
    yield from _final_accuracies(agents, runs)


def recorded_crowds(seeds: int = 10) -> Output:
    agents = ["optkg", "uniform", "optkg:env.workers=false", "uniform:env.workers=false"]
    runs = {
        f"{name}, {count} seeds": oba.evaluate(agents, f"GraphOBA-{name}-v0", count)
        for name, count in {"RTE": 2 * seeds, "Dog": seeds, "Web": seeds}.items()
    }
    yield from _final_accuracies(agents, runs)


def many_classes(seeds: int = 8) -> Output:
    options = {"original_classes": True, "budget": 250}
    results = oba.evaluate(["exp", "uniform"], "GraphOBA-Cora-v0", seeds, **options)
    lead = interval(results.difference("exp", "uniform"), ".1f", 100)
    yield f"On seven-class Cora at 250 labels, `exp` is {lead} points more accurate than `uniform`."


def optimal_size() -> Output:
    yield "Problem", "Labels", "CPU time to solve"
    _solving_time("Coins", 2, 2), _solving_time("Tree", 2, 2)  # loads the kernels
    sizes = {"Coins": [(5, 15), (10, 25), (10, 40), (50, 500)], "Tree": [(6, 7), (8, 8)]}
    for env, cases in sizes.items():
        for n, budget in cases:
            title = f"a forest of {n}" if env == "Tree" else f"{n} items"
            yield title, budget, _solving_time(env, n, budget)


def _solving_time(name: str, n_vertices: int, budget: int) -> str:
    env = gym.make(f"GraphOBA-{name}-v0", n_vertices=n_vertices, budget=budget)
    env.reset(seed=0)
    start = time.process_time()
    try:
        oba.make_agent("optimal").act(env.unwrapped.beliefs)
    except ValueError as refusal:
        return f"refused: {refusal}"
    return f"{time.process_time() - start:.2g} s"


def _final_accuracies(agents: list[str], runs: dict[str, oba.Results]) -> Output:
    yield "Agent", *runs
    for agent in agents:
        yield f"`{agent}`", *(interval(results.mean(agent)) for results in runs.values())
