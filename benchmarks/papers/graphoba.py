"""The experiments of Kulkarni, Chakraborty, Xie and Li (UAI 2023), and of its supplement."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import gymnasium as gym
import numpy as np
import pandas as pd

import graphoba_env as oba

from ..agents import interval
from ..page import Output
from . import published
from .output import OUT, band_rows, write

PAPERS_EXP = "exp:candidates=10"
# The paper's OPTKG walks the vertices in file order.
METHODS = {
    "EXP, all vertices": "exp",
    "EXP": PAPERS_EXP,
    "OPT": "opt:candidates=10",
    "Uniform+BP": "uniform",
    "OPTKG+BP": "optkg:ties=index",
    "Uniform": "uniform:env.inference=independent",
    "OPTKG": "optkg:ties=index,env.inference=independent",
}
WITH_BP = dict(list(METHODS.items())[:5])
ABLATION = {"budget": 600, "train_share": 1.0}


def figure_1(seeds: int = 10, jobs: int = -1) -> Output:
    played = {graph: play("figure-1", graph, METHODS, seeds, jobs) for graph in published.FIGURE_1}
    yield _plot_train_and_test("figure-1", played)
    yield from _beside_published(played, METHODS, published.FIGURE_1_STEPS, published.FIGURE_1)
    yield (
        "The leads over Uniform+BP, in points of accuracy over all vertices and the whole budget, "
        "are:"
    )
    yield "Method", *played
    for method in "EXP", "OPT":
        yield method, *(_lead(results, method, "Uniform+BP") for results in played.values())


def figure_2(seeds: int = 10, jobs: int = -1) -> Output:
    played = {graph: play("figure-2", graph, METHODS, seeds, jobs) for graph in published.FIGURE_2}
    _plot_train_and_test("figure-2", played)
    yield from _beside_published(played, WITH_BP, published.FIGURE_2_STEPS, published.FIGURE_2)


def figure_3(seeds: int = 10, jobs: int = -1) -> Output:
    sizes = {f"{size} candidates": f"exp:candidates={size}" for size in range(10, 70, 10)}
    by_method = play("figure-3-seeds", "Cora", WITH_BP, seeds, jobs, **ABLATION)
    by_size = play("figure-3-sizes", "Cora", sizes, seeds, jobs, **ABLATION)
    _plot("figure-3", {"Cora, over seeds": by_method, "Cora, EXP by sample size": by_size})
    spreads = (
        " and ".join(short(at(by_method, method, step).std(ddof=1)) for step in (50, 600))
        + f" for {method}"
        for method in ("EXP", "Uniform+BP")
    )
    yield f"The standard deviation over seeds at 50 and 600 labels is {', and '.join(spreads)}."
    lead = _lead(by_size, "60 candidates", "10 candidates")
    yield f"Sixty candidates lead ten by {lead} points over the whole budget."


def no_split(seeds: int = 10, jobs: int = -1) -> Output:
    played = {
        graph: play("no-split", graph, METHODS, seeds, jobs, train_share=1.0)
        for graph in [*published.FIGURE_1, *published.FIGURE_2]
    }
    _plot("no-split", played)
    step = published.NO_SPLIT_STEP
    scores = (
        f"{graph} {short(at(played[graph], 'EXP', step).mean())} ({short(theirs)})"
        for graph, theirs in published.NO_SPLIT.items()
    )
    yield f"With every vertex labelable, EXP at {step:,} labels scores {', '.join(scores)}."


def priors(seeds: int = 10, jobs: int = -1) -> Output:
    agents = {
        f"α = β = {prior}": f"{PAPERS_EXP},env.alpha={prior},env.beta={prior}"
        for prior in (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7)
    }
    results = play("priors", "Cora", agents, seeds, jobs, **ABLATION)
    _plot("priors", {"EXP by prior": results})
    spread = 100 * np.ptp([results.mean(agent, "mean_accuracy").mean for agent in agents])
    yield (
        "From α = β = 0.1 to 0.7, EXP's accuracy over the whole budget on Cora moves by at most "
        f"{spread:.1f} points."
    )


def lock_in(seeds: int = 10, jobs: int = -1) -> Output:
    """Whether early labels can hold a strongly coupled graph at the wrong solution."""
    accuracies = {}
    for graph in published.FIGURE_2:
        results = play("lock-in", graph, {"exp": "exp"}, 2 * seeds, jobs)
        accuracies[f"{graph}, `exp`, 20 labels"] = results.values("exp", "accuracy")
    env = gym.make("GraphOBA-Bitcoin-v0").unwrapped
    after_wrong = [_after_a_wrong_label(env, seed) for seed in range(10 * seeds)]
    accuracies["Bitcoin, a wrong first label and then 19 uniform ones"] = np.array(after_wrong)
    cora = play("lock-in", "Cora", {"uniform": "uniform"}, seeds, jobs, coupling=0.8, budget=300)
    accuracies["Cora at coupling 0.8, `uniform`, 300 labels"] = cora.values("uniform", "accuracy")
    yield "Run", "Seeds", "Mean", "Median", "Seeds at 0.97 or more"
    for name, a in accuracies.items():
        yield name, len(a), short(a.mean()), short(np.median(a)), f"{np.mean(a >= 0.97):.0%}"


def play(
    name: str, graph: str, agents: Mapping[str, str], seeds: int, jobs: int, **options: object
) -> oba.Results:
    """Evaluate, keeping every episode so that a run that is cut off goes on where it stopped."""
    results = oba.evaluate(
        agents,
        f"GraphOBA-{graph}-v0",
        seeds,
        jobs=jobs,
        out=OUT / "episodes" / f"{name}-{graph.lower()}.json",
        resume=True,
        progress=True,
        tie_class=0,  # as the paper scores a tie
        **options,
    )
    if results.failures:
        raise RuntimeError(f"{name}: {results.failures[0]}")
    return results


def at(results: oba.Results, agent: str, step: int, metric: str = "accuracy") -> np.ndarray:
    """Each seed's accuracy after `step` labels."""
    return results.curve(agent, metric)[:, results.steps.index(step)]


def short(accuracy: float) -> str:
    return f"{accuracy:.3f}".removeprefix("0")


def _lead(results: oba.Results, agent: str, baseline: str) -> str:
    return interval(results.difference(agent, baseline, "mean_accuracy"), "+.1f", 100)


def _beside_published(
    played: Mapping[str, oba.Results],
    methods: Mapping[str, str],
    steps: Sequence[int],
    theirs: Mapping[str, Mapping[str, Sequence[float]]],
) -> Output:
    yield "Graph", "Method", *(f"{step:,} labels" for step in steps)
    for graph, results in played.items():
        for row, method in enumerate(methods):
            cells = [short(at(results, method, step, "train_accuracy").mean()) for step in steps]
            for column, accuracy in enumerate(theirs[graph].get(method, ())):
                cells[column] += f" ({short(accuracy)})"
            yield "" if row else graph, method, *cells


def _plot(
    name: str, panels: Mapping[str, oba.Results], metrics: Mapping[str, str] | None = None
) -> Path:
    table = pd.concat(
        band_rows(
            title + part, line, ("Labels", "Accuracy"), results.steps, results.curve(line, metric)
        )
        for part, metric in (metrics or {"": "accuracy"}).items()
        for title, results in panels.items()
        for line in results.agents
    )
    table["high"] = table["high"].clip(upper=1)
    return write(table, name)


def _plot_train_and_test(name: str, played: Mapping[str, oba.Results]) -> Path:
    return _plot(name, played, {", train": "train_accuracy", ", test": "test_accuracy"})


def _after_a_wrong_label(env: oba.GraphOBAEnv, seed: int) -> float:
    env.reset(seed=seed)
    agent = oba.make_agent("uniform", seed=seed)
    first = agent.act(env.beliefs)
    env.beliefs.observe(first, 1 - env.problem.truth[first])
    while env.beliefs.steps_left:
        env.step(agent.act(env.beliefs))
    return env.score()["accuracy"]
