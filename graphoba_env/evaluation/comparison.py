"""The episodes of some agents on the same seeds, and the statistics of them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from ..checks import one_of
from .episodes import CURVES, Episode, Failure
from .intervals import Interval, labels_to_match, mean_and_bounds

if TYPE_CHECKING:
    import pandas as pd

# Each metric's range, to which its intervals are clipped.
METRICS = {
    "return": (-np.inf, np.inf),
    "accuracy": (0, 1),
    "train_accuracy": (0, 1),
    "test_accuracy": (0, 1),
    "mean_accuracy": (0, 1),
    "seconds_per_decision": (0, np.inf),
}


@dataclass(eq=False, repr=False)
class Comparison:
    """The data and statistics of `Results`, on which its tables, plots and files are built."""

    env: str
    env_options: dict[str, Any]  # one that is not plain data is recorded by a fingerprint
    fingerprints: dict[str, str]  # by agent, in the order given
    seeds: list[int]
    steps: list[float]
    versions: dict[str, str]
    episodes: dict[tuple[str, int], Episode] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)
    own_env_options: dict[str, dict[str, Any]] = field(default_factory=dict)  # where there are any
    given: dict[str, str] = field(default_factory=dict)  # what each agent decided from
    unit: str = "labels"  # of the budget and `steps`; "money" where there are prices

    @property
    def agents(self) -> list[str]:
        """The agents' names, in the order given."""
        return list(self.fingerprints)

    @property
    def title(self) -> str:
        """The env's id, with a note where an option chose the graph."""
        if "problem" in self.env_options:
            return f"{self.env} with your problem"
        chosen = [key for key in ("name", "worker_accuracy") if key in self.env_options]
        return " ".join([self.env, *(f"{key}={self.env_options[key]}" for key in chosen)])

    @property
    def budget(self) -> float:
        """The number of steps in an episode or, with prices, its money."""
        return self.steps[-1]

    def label(self, agent: str) -> str:
        """Return an agent's name, with any env options of its own that the name does not show."""
        options = self.own_env_options.get(agent, {})
        unsaid = [f"{key}={value}" for key, value in options.items() if f"env.{key}" not in agent]
        return f"{agent} ({', '.join(unsaid)})" if unsaid else agent

    def finished_seeds(self, *agents: str) -> list[int]:
        """List the seeds that all these agents played to the end."""
        for agent in agents:
            one_of("agent", agent, self.agents)
        return [s for s in self.seeds if all((agent, s) in self.episodes for agent in agents)]

    def curve(
        self, agent: str, metric: str = "accuracy", seeds: list[int] | None = None
    ) -> np.ndarray:
        """Return an agent's curves.

        Args:
            agent: The agent's name.
            metric: "return", "accuracy", "train_accuracy" or "test_accuracy".
            seeds: The seeds to take; by default, all that the agent finished.

        Returns:
            An array with a row for each seed and a column for each of `steps`.
        """
        column = CURVES.index(one_of("curve", metric, CURVES))
        seeds = self.finished_seeds(agent) if seeds is None else seeds
        rows = [self.episodes[agent, seed].curves[:, column] for seed in seeds]
        return np.reshape(rows, (len(seeds), len(self.steps)))

    def values(self, agent: str, metric: str, seeds: list[int] | None = None) -> np.ndarray:
        """Return an agent's metric on each seed.

        Args:
            agent: The agent's name.
            metric: A curve, which counts at its last step; "mean_accuracy", the accuracy averaged
                over the budget; or "seconds_per_decision".
            seeds: The seeds to take; by default, all that the agent finished.

        Returns:
            One number for each seed.
        """
        seeds = self.finished_seeds(agent) if seeds is None else seeds
        if one_of("metric", metric, METRICS) == "seconds_per_decision":
            return np.array([self.episodes[agent, seed].seconds_per_decision for seed in seeds])
        if metric == "mean_accuracy":
            # On straight lines between the scored steps: a mean over steps 1 to T, or an integral.
            curve, gaps = self.curve(agent, "accuracy", seeds), np.diff(self.steps)
            whole = int(self.unit == "labels")
            area = curve[:, 1:] * (gaps + whole) + curve[:, :-1] * (gaps - whole)
            return area.sum(axis=1) / (2 * self.budget)
        return self.curve(agent, metric, seeds)[:, -1]

    def mean(self, agent: str, metric: str = "accuracy") -> Interval:
        """Return the mean of `values` over seeds, as `(mean, low, high)`."""
        return Interval(*_bounded(self.values(agent, metric), metric).tolist())

    def band(self, agent: str, metric: str = "accuracy") -> np.ndarray:
        """Return three rows over `steps`: the mean curve, and the ends of its interval."""
        return _bounded(self.curve(agent, metric), metric)

    def difference(self, agent: str, baseline: str, metric: str = "accuracy") -> Interval:
        """Return an agent's metric less a baseline's, paired on the seeds that both finished.

        Args:
            agent: The agent's name.
            baseline: The name of the agent to subtract.
            metric: As for `values`.

        Returns:
            `(mean, low, high)`. Returns have no difference (NaN) between envs of different
            options, since each env measures its own model's confidence.
        """
        seeds = self.finished_seeds(agent, baseline)
        same_env = self.own_env_options.get(agent) == self.own_env_options.get(baseline)
        if metric == "return" and not same_env:
            seeds = []
        gaps = self.values(agent, metric, seeds) - self.values(baseline, metric, seeds)
        return Interval(*mean_and_bounds(gaps).tolist())

    def labels_to_match(self, agent: str, baseline: str) -> Interval:
        """Return the labels, or money, with which an agent reaches a baseline's final accuracy.

        Infinity means not within the budget.
        """
        return self._matching(agent, baseline)[0]

    def extra_labels(self, agent: str, baseline: str) -> Interval:
        """Return `labels_to_match`, less what the baseline itself needs to first get there."""
        return self._matching(agent, baseline)[1]

    def _matching(self, agent: str, baseline: str) -> tuple[Interval, Interval]:
        seeds = self.finished_seeds(agent, baseline)
        own, other = (self.curve(name, "accuracy", seeds) for name in (agent, baseline))
        return labels_to_match(self.steps, own, other)

    def summary(self, baseline: str | None = None) -> pd.DataFrame:
        """Tabulate every metric.

        Args:
            baseline: The agent from which to add paired differences.

        Returns:
            A row for each agent and metric, with its mean and interval.
        """
        import pandas as pd

        rows = []
        for agent in self.agents:
            seeds = len(self.finished_seeds(agent))
            for metric in METRICS:
                paired = self.difference(agent, baseline, metric) if baseline else ()
                rows.append((agent, metric, seeds, *self.mean(agent, metric), *paired))
            if baseline:
                needed, paired = self._matching(agent, baseline)
                rows.append((agent, "labels_to_match", seeds, *needed, *paired))
        columns = ["agent", "metric", "seeds", *Interval._fields]
        columns += ["difference", "difference_low", "difference_high"] if baseline else []
        return pd.DataFrame(rows, columns=columns)

    @property
    def curves(self) -> pd.DataFrame:
        """The curves as a table, with a row for each agent, seed and scored step."""
        import pandas as pd

        keys = [(agent, seed) for agent in self.agents for seed in self.finished_seeds(agent)]
        index = [(*key, step) for key in keys for step in self.steps]
        values = np.reshape([self.episodes[key].curves for key in keys], (-1, len(CURVES)))
        return pd.DataFrame(index, columns=["agent", "seed", "step"]).join(
            pd.DataFrame(values, columns=list(CURVES))
        )


def _bounded(values: np.ndarray, metric: str) -> np.ndarray:
    return mean_and_bounds(values).clip(*METRICS[metric])
