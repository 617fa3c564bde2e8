"""The paper's coupling ablation on Cora, under our solver and under the paper's own schedule."""

import numpy as np
import pandas as pd

import graphoba_env as oba

from ..page import Output
from . import published
from .graphoba import PAPERS_EXP, at, play, short
from .output import band_rows, write
from .schedule import RootedPasses, TreePasses

MODELS = {"Ours (bp)": "bp", "Paper's schedule": RootedPasses, "Along a tree only": TreePasses}
SHOWN_STEPS = 50, 300, 600
AXES = "Labels", "Accuracy"


def ablation(seeds: int = 5, jobs: int = -1, our_budget: int = 300) -> Output:
    """From 0.6 on, each of our twenty trials a step is a full solve, so `bp` gets fewer labels."""
    runs = {
        (coupling, name): _play(coupling, name, seeds, jobs, our_budget)
        for coupling in published.COUPLINGS
        for name in MODELS
    }
    yield write(pd.concat(_lines(runs)), "couplings", share_y=True)
    steps = [step for step in published.COUPLING_STEPS if step <= our_budget]
    yield "Coupling", "Solver", *(f"{step} labels" for step in SHOWN_STEPS), "Gap in points"
    for coupling, curve in published.COUPLINGS.items():
        theirs = dict(zip(published.COUPLING_STEPS, curve, strict=True))
        yield coupling, "Published", *(short(theirs[step]) for step in SHOWN_STEPS), ""
        for name in MODELS:
            results = runs[coupling, name]
            gap = np.mean([abs(at(results, name, step).mean() - theirs[step]) for step in steps])
            yield "", name, *(_cell(results, step) for step in SHOWN_STEPS), f"{100 * gap:.1f}"


def _play(coupling: float, name: str, seeds: int, jobs: int, our_budget: int) -> oba.Results:
    model = MODELS[name]
    budget = our_budget if model == "bp" and coupling >= 0.6 else published.COUPLING_STEPS[-1]
    return play(
        f"coupling-{coupling}-{getattr(model, '__name__', model)}-{budget}",
        "Cora",
        {name: PAPERS_EXP},
        seeds,
        jobs,
        inference=model,
        coupling=coupling,
        budget=budget,
        train_share=1.0,
        score_at=[step for step in published.COUPLING_STEPS if step <= budget],
    )


def _cell(results: oba.Results, step: int) -> str:
    """The mean and the range over seeds, since the published curve is a single seed."""
    if step not in results.steps:
        return ""
    values = at(results, results.agents[0], step)
    return f"{short(values.mean())} ({short(values.min())} to {short(values.max())})"


def _lines(runs: dict[tuple[float, str], oba.Results]) -> list[pd.DataFrame]:
    lines = [
        band_rows(f"Coupling {coupling}", name, AXES, run.steps[1:], run.curve(name)[:, 1:])
        for (coupling, name), run in runs.items()
    ]
    return lines + [
        band_rows(f"Coupling {c}", "Published", AXES, published.COUPLING_STEPS, np.array([curve]))
        for c, curve in published.COUPLINGS.items()
    ]
