"""What `evaluate` returns."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..checks import one_of
from ..io.files import new_file
from . import storage, tables
from .episodes import CURVES, Episode, Failure
from .intervals import Interval, labels_to_match, mean_and_bounds

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

FILE_NAME = "results.json"  # in the folder of `graphoba compare --out`
METRICS = (*CURVES, "mean_accuracy", "seconds_per_decision")


@dataclass(eq=False, repr=False)
class Results:
    """The episodes of some agents on the same seeds of one env. Print it for a table.

    A metric is one of `METRICS`; those that are curves count at the last step. Intervals are
    95% bootstrap intervals over seeds.
    """

    env: str
    env_options: dict[str, Any]  # one that is not plain data is recorded by a fingerprint
    fingerprints: dict[str, str]  # by agent, in the order given
    seeds: list[int]
    steps: list[int]
    versions: dict[str, str]
    episodes: dict[tuple[str, int], Episode] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)
    own_env_options: dict[str, Any] = field(default_factory=dict)  # by agent, where it has any

    @property
    def agents(self) -> list[str]:
        return list(self.fingerprints)

    @property
    def title(self) -> str:
        """The env's id, which alone would name the wrong graph where `problem=` replaced it."""
        return f"{self.env} with your problem" if "problem" in self.env_options else self.env

    @property
    def budget(self) -> int:
        return self.steps[-1]

    def finished_seeds(self, *agents: str) -> list[int]:
        """The seeds that all these agents played to the end."""
        for agent in agents:
            one_of("agent", agent, self.agents)
        return [s for s in self.seeds if all((agent, s) in self.episodes for agent in agents)]

    def curve(
        self, agent: str, metric: str = "accuracy", seeds: list[int] | None = None
    ) -> np.ndarray:
        """(seeds, steps)."""
        column = CURVES.index(one_of("curve", metric, CURVES))
        seeds = self.finished_seeds(agent) if seeds is None else seeds
        rows = [self.episodes[agent, seed].curves[:, column] for seed in seeds]
        return np.reshape(rows, (len(seeds), len(self.steps)))

    def values(self, agent: str, metric: str, seeds: list[int] | None = None) -> np.ndarray:
        """One number a seed."""
        seeds = self.finished_seeds(agent) if seeds is None else seeds
        if one_of("metric", metric, METRICS) == "seconds_per_decision":
            return np.array([self.episodes[agent, seed].seconds_per_decision for seed in seeds])
        if metric == "mean_accuracy":  # over steps 1 to T, on straight lines between round steps
            curve, gaps = self.curve(agent, "accuracy", seeds), np.diff(self.steps)
            area = curve[:, 1:] * (gaps + 1) + curve[:, :-1] * (gaps - 1)
            return area.sum(axis=1) / (2 * self.budget)
        return self.curve(agent, metric, seeds)[:, -1]

    def mean(self, agent: str, metric: str = "accuracy") -> Interval:
        return Interval(*_bounded(self.values(agent, metric), metric).tolist())

    def band(self, agent: str, metric: str = "accuracy") -> np.ndarray:
        """(3, steps): the mean curve, and the low and high ends of its interval."""
        return _bounded(self.curve(agent, metric), metric)

    def difference(self, agent: str, baseline: str, metric: str = "accuracy") -> Interval:
        """The agent's metric less the baseline's, paired on the seeds that both finished.

        Returns have no difference (NaN) between envs of different options: each env measures
        its own model's confidence.
        """
        seeds = self.finished_seeds(agent, baseline)
        same_env = self.own_env_options.get(agent) == self.own_env_options.get(baseline)
        if metric == "return" and not same_env:
            seeds = []
        gaps = self.values(agent, metric, seeds) - self.values(baseline, metric, seeds)
        return Interval(*mean_and_bounds(gaps).tolist())

    def labels_to_match(self, agent: str, baseline: str) -> Interval:
        """The labels that the agent needs to reach the baseline's final accuracy, or infinity."""
        return self._matching(agent, baseline)[0]

    def extra_labels(self, agent: str, baseline: str) -> Interval:
        """`labels_to_match`, less what the baseline itself needs to first get there."""
        return self._matching(agent, baseline)[1]

    def _matching(self, agent: str, baseline: str) -> tuple[Interval, Interval]:
        seeds = self.finished_seeds(agent, baseline)
        own, other = (self.curve(name, "accuracy", seeds) for name in (agent, baseline))
        return labels_to_match(self.steps, own, other)

    def summary(self, baseline: str | None = None) -> pd.DataFrame:
        """A row for each agent and metric: its mean, and its paired difference from a baseline."""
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
        """A row for each agent, seed and round step."""
        import pandas as pd

        keys = [(agent, seed) for agent in self.agents for seed in self.finished_seeds(agent)]
        index = [(*key, step) for key in keys for step in self.steps]
        values = np.reshape([self.episodes[key].curves for key in keys], (-1, len(CURVES)))
        return pd.DataFrame(index, columns=["agent", "seed", "step"]).join(
            pd.DataFrame(values, columns=list(CURVES))
        )

    def table(self, baseline: str | None = None, markdown: bool = False) -> str:
        """The means, and with a baseline the paired differences, as text."""
        return tables.as_text(tables.comparison(self, baseline), markdown)

    def plot(
        self,
        path: str | os.PathLike[str] | None = None,
        metrics: tuple[str, ...] = ("accuracy", "return"),
        overwrite: bool = False,
    ) -> Figure:
        """Mean curves with interval bands, a panel a metric. A path's suffix picks the format."""
        from .plots import draw_curves, save_figure

        figure = draw_curves(self, [metrics] if isinstance(metrics, str) else metrics)
        if path is not None:
            save_figure(figure, path, overwrite)
        return figure

    def save(self, path: str | os.PathLike[str], overwrite: bool = False) -> None:
        with new_file(path, overwrite) as temporary:
            storage.write(self, temporary)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Results:
        """Read a results file, or the folder that `graphoba compare --out` wrote."""
        return cls(**storage.read(Path(path, FILE_NAME) if Path(path).is_dir() else path))

    def __repr__(self) -> str:
        return "\n".join([self.table(), *tables.failure_lines(self.failures)])


def _bounded(values: np.ndarray, metric: str) -> np.ndarray:
    least = -np.inf if metric == "return" else 0
    return mean_and_bounds(values).clip(least, 1 if "accuracy" in metric else np.inf)
