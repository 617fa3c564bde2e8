"""The baselines from active learning on the generated tasks, with tuned and untuned options."""

from collections.abc import Sequence

import gymnasium as gym
import numpy as np

import graphoba_env as oba

from .page import Output

FIRST_SEED = 6000  # neither the suite's seeds, nor 5000 to 5199, on which the defaults were tuned
N_CHECKPOINTS = 20

NAMES = (
    "entropy",
    "margin",
    "probe",
    "degree",
    "pagerank",
    "age",
    "featprop",
    "grain",
    "sigma_opt",
)
# The settings to compare with the defaults: the papers' own, and the plain rule for workers.
OTHERS: dict[str, dict[str, dict[str, float]]] = {
    "GraphOBA-Attributed-v0": {
        "entropy": {"repeat": 0, "temperature": 0},
        "margin": {"repeat": 0, "temperature": 0},
        "age": {"centrality": 1, "density": 0.5},
        "sigma_opt": {"noise": 0.001},
    },
    "GraphOBA-Market-v0": {"margin": {"optimism": 0, "thrift": 1, "spread": 0}},
}


def mean_errors(env_id: str, name: str, seeds: Sequence[int], **options: float) -> np.ndarray:
    """Return each seed's error rate, averaged over the budget."""
    env, agent = gym.make(env_id).unwrapped, oba.make_agent(name, 0, **options)
    beliefs, means = env.beliefs, []
    for seed in seeds:
        env.reset(seed=seed)
        agent.reset(seed)
        errors = []
        for left in np.linspace(env.budget, 0, N_CHECKPOINTS + 1)[1:]:
            while beliefs.steps_left and beliefs.money_left > left:
                env.step(agent.act(beliefs))
            errors.append(1 - env.score()["accuracy"])
        means.append(np.mean(errors))
    return np.array(means)


def generated(seeds: int = 100) -> Output:
    played = range(FIRST_SEED, FIRST_SEED + seeds)
    cells: dict[str, list[str]] = {name: [] for name in NAMES}
    for env_id, others in OTHERS.items():
        uniform = mean_errors(env_id, "uniform", played)
        for name in NAMES:
            cell = _share(uniform - mean_errors(env_id, name, played), uniform)
            if options := others.get(name):
                spec = ",".join(f"{option}={value}" for option, value in options.items())
                errors = mean_errors(env_id, name, played, **options)
                cell += f"; with `{spec}` {_share(uniform - errors, uniform)}"
            cells[name].append(cell)
    yield "Agent", "Attributed", "Market"
    for name, row in cells.items():
        yield f"`{name}`", *row


def _share(removed: np.ndarray, uniform: np.ndarray) -> str:
    """Format paired differences as a share of `uniform`'s errors, with their standard error."""
    shares = removed / uniform.mean()
    return f"{shares.mean():+.1%} ± {100 * shares.std(ddof=1) / len(shares) ** 0.5:.1f}"
