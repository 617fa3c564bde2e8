"""Tunes how annotators are chosen, on Market: `python tools/tune_preferences.py [WEIGHTS]`.

It prints `Preferences` for `auto` or, given trained weights, for `learned`. The method is evolution
strategies with mirrored pairs (Salimans et al. 2017). A pair plays one seed, and a lead is clipped,
so that the few episodes in which the beliefs go astray do not decide a step.
"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

import graphoba_env as oba
from graphoba_agents.auto import Auto
from graphoba_agents.learned import Corrections, Learned
from graphoba_agents.worth import Preferences

SPREAD = np.array(Preferences(0.7, 0.35, 0.4, 0.8, 0.8, 0.7, 0.8, 1.0))
N_PAIRS, MAX_LEAD, FIRST_STEP, FIRST_SEED = 100, 0.07, 70, 40_000


def main(weights: Annotated[Path | None, typer.Argument()] = None, steps: int = 10) -> None:
    trained = Corrections.load(weights) if weights else None

    def accuracy(values: np.ndarray, seed: int) -> float:
        agent = Learned(network=replace(trained, preferences=values)) if trained else Auto()
        if isinstance(agent, Auto):
            agent.preferences = Preferences(*values)
        results = oba.evaluate({"tuned": agent}, "GraphOBA-Market-v0", [seed])
        return results.values("tuned", "mean_accuracy")[0]

    rng = np.random.default_rng(0)
    values = np.array(trained.preferences if trained else Preferences(), float)
    for step in range(steps):
        moves = SPREAD * rng.choice([-1, 1], (N_PAIRS, len(SPREAD)))
        leads = [
            (accuracy(values + move, seed) - accuracy(values - move, seed)) / 2
            for seed, move in enumerate(moves, FIRST_SEED + step * N_PAIRS)
        ]
        slope = np.clip(leads, -MAX_LEAD, MAX_LEAD) @ moves / N_PAIRS
        values += FIRST_STEP / (1 + step / 4) * slope
        print(Preferences(*values.round(2).tolist()), flush=True)


if __name__ == "__main__":
    typer.run(main)
