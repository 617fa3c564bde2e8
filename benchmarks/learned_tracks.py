"""`learned` against the hand-made agents on the track `crowds`, on the suite's reserved seeds.

`market` trains its agents first, in the folder `out`, and goes on from what it finds there.
"""

from pathlib import Path

import numpy as np
from scipy import stats

import graphoba_env as oba
from graphoba_agents.auto import Auto
from graphoba_agents.learned import train

from .agents import interval
from .page import Output

MARKET = "GraphOBA-Market-v0"
REAL_CROWDS = [f"GraphOBA-{name}-v0" for name in ("CoraGPT", "Music", "ZenCrowd", "Product", "RTE")]
HAND_MADE = ["margin", "probe", "auto"]


def market(
    runs: int = 3,
    steps: int = 100_000,
    seeds: int = 200,
    oracle_seeds: int = 20,
    out: str = "results/learned",
) -> Output:
    folders = {run: Path(out, f"market-{run}") for run in range(runs)}
    trained = {
        f"learned, training seed {run}": train(
            folder, MARKET, steps, seed=run, resume=folder.exists(), progress=True
        )
        for run, folder in folders.items()
    }
    agents = {name: name for name in ["uniform", *HAND_MADE]} | trained
    results = oba.evaluate(agents, MARKET, oba.RESERVED_SEEDS[:seeds])
    errors = {name: 1 - results.values(name, "mean_accuracy") for name in agents}
    errors["learned, all runs"] = np.mean([errors[name] for name in trained], axis=0)
    best = min(HAND_MADE, key=lambda name: errors[name].mean())
    yield "Agent", "Seeds", "Errors (%)", f"Fewer errors than `{best}` (%)"
    for name, own in errors.items():
        yield name, seeds, f"{100 * own.mean():.1f}", _fewer(own, errors[best])
    board = oba.benchmark([], MARKET, oracle_seeds, references=["oracle"])
    own = 1 - board.results[MARKET].values("oracle", "mean_accuracy")
    cells = f"{100 * own.mean():.1f}", _fewer(own, errors[best][:oracle_seeds])
    yield "oracle (not a legal entry)", oracle_seeds, *cells


def real_crowds(seeds: int = 3) -> Output:
    board = oba.benchmark(["learned"], REAL_CROWDS, seeds, references=["probe", "auto"])
    yield from _scores(board, "auto")


def gpt_or_expert(seeds: int = 8) -> Output:
    alone = {"GPT alone": _with_gold(-40), "Expert alone": _with_gold(40)}
    agents = {**alone, "auto": "auto", "learned": "learned"}
    yield "Budget", "Accuracy (%)", *agents, *(f"learned less {name}" for name in alone)
    for budget in 1000, 2400:
        results = oba.evaluate(
            agents, "GraphOBA-CoraGPT-v0", oba.RESERVED_SEEDS[:seeds], budget=budget
        )
        for title, metric in ("Over the money", "mean_accuracy"), ("At the end", "accuracy"):
            means = (f"{100 * results.mean(name, metric).mean:.1f}" for name in agents)
            leads = (results.difference("learned", name, metric) for name in alone)
            yield f"{budget:,}", title, *means, *(interval(lead, "+.1f", 100) for lead in leads)


def _with_gold(preference: float) -> Auto:
    agent = Auto()
    agent.preferences = agent.preferences._replace(gold=preference)
    return agent


def _fewer(errors: np.ndarray, others: np.ndarray) -> str:
    """Format the share of the others' errors that is removed, with a paired t interval."""
    leads = (others - errors) / others.mean()
    if not leads.any():
        return ""
    bounds = stats.ttest_1samp(leads, 0).confidence_interval()
    return interval([leads.mean(), *bounds], "+.1f", 100)


def _scores(board: oba.Leaderboard, baseline: str) -> Output:
    scores, by_task = board.scores(baseline), board.task_scores()
    tasks = (task.removeprefix("GraphOBA-").replace("-v0", "") for task in by_task)
    yield "Agent", "Score (%)", f"Over `{baseline}`", *tasks
    for agent, row in scores.drop("uniform").iterrows():
        lead = interval(row[["difference", "difference_low", "difference_high"]], "+.1f", 100)
        cells = interval(row[["score", "low", "high"]], ".1f", 100), lead * (agent != baseline)
        yield f"`{agent}`", *cells, *(f"{100 * score:.1f}" for score in by_task.loc[agent])
