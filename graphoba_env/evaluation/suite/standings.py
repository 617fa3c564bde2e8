"""Each agent's row in a track: its scores, and what it was given."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..comparison import Comparison
from ..intervals import Interval
from ..oracle import Oracle
from ..runs import runs_by_agent
from .aggregate import (
    errors_removed,
    interquartile_mean,
    resample,
    share_above,
    with_bounds,
)
from .tracks import OPTIMUM, RESERVED_SEEDS, UNIFORM, Track, TrackTask


@dataclass(frozen=True, eq=False)
class Standing:
    """One agent on a track.

    Attributes:
        legal: False for an agent that was given more than the track allows.
        task_scores: By task, the share of uniform's mean errors that it removes.
        episode_scores: That share for each task, run and seed. It is empty if an episode is
            missing, since the score would then reward a crash on a hard seed.
    """

    agent: str
    runs: int
    given: str
    legal: bool
    task_scores: dict[str, float]
    episode_scores: list[np.ndarray]

    @cached_property
    def _samples(self) -> np.ndarray:
        if not self.episode_scores:
            return np.array([np.nan])
        return resample(self.episode_scores, interquartile_mean, zlib.crc32(self.agent.encode()))

    @property
    def score(self) -> Interval:
        """The interquartile mean of `episode_scores`."""
        return Interval(*with_bounds(self._samples).clip(max=1).tolist())

    def lead_over(self, other: "Standing") -> Interval:
        """Return the score less another's, paired by seed."""
        return Interval(*with_bounds(self._samples - other._samples).tolist())

    def profile(self, thresholds: np.ndarray) -> np.ndarray:
        """Return three rows: the share of episodes above each threshold, and its interval."""
        if not self.episode_scores:
            return np.full((3, len(thresholds)), np.nan)
        return with_bounds(resample(self.episode_scores, share_above(thresholds))).clip(0, 1)


@dataclass(frozen=True)
class Standings:
    """A track's rows, best first, over the scored `tasks` that were played.

    Attributes:
        form: "full", "quick", or "partial" for any other choice of tasks and seeds.
    """

    track: Track
    tasks: list[TrackTask]
    form: str
    rows: list[Standing]

    @property
    def title(self) -> str:
        """The track and its form, and how much of it was played."""
        scored = sum(task.scored for task in self.track.tasks)
        return f"Track {self.track.name}, {self.form} form, {len(self.tasks)} of {scored} tasks"


def rank(track: Track, results: Mapping[str, Comparison]) -> Standings | None:
    """Score every agent. Return None if `uniform` has played no scored task."""
    tasks = [task for task in track.tasks if task.scored and task.name in results]
    played = {task.name: results[task.name] for task in tasks}
    if not any(UNIFORM in one.agents for one in played.values()):
        return None
    names = [name for one in played.values() for name in one.agents if name != OPTIMUM]
    rows = [_standing(agent, runs, played) for agent, runs in runs_by_agent(names).items()]
    rows.sort(key=lambda row: -row.score.mean if row.episode_scores else np.inf)
    return Standings(track, tasks, _form(track, played), rows)


def changed_agents(results: Mapping[str, Comparison]) -> list[str]:
    """List the agents that were not the same code or weights on every task."""
    versions = dict.fromkeys(pair for one in results.values() for pair in one.fingerprints.items())
    names = [name for name, _ in versions]
    return [name for name in dict.fromkeys(names) if names.count(name) > 1]


def _standing(agent: str, runs: list[str], played: Mapping[str, Comparison]) -> Standing:
    task_scores, episode_scores = {}, []
    for task, results in played.items():
        names = [UNIFORM, *runs]
        if set(names) <= set(results.agents) and results.finished_seeds(*names) == results.seeds:
            errors = 1 - np.array([results.values(name, "mean_accuracy") for name in names])
            task_scores[task] = float(errors_removed(errors[1:].mean(), errors[0].mean()))
            episode_scores.append(errors_removed(errors[1:], errors[0]))
    if len(task_scores) < len(played) or set(runs) & set(changed_agents(played)):
        episode_scores = []
    entries = [(one, run) for one in played.values() for run in runs if run in one.agents]
    given = dict.fromkeys(one.given.get(run, "not recorded") for one, run in entries)
    options = dict.fromkeys(
        f"env.{key}={value}"
        for one, run in entries
        for key, value in one.own_env_options.get(run, {}).items()
    )
    legal = Oracle.GIVEN not in given and not options
    described = ", ".join([*given, *options])
    return Standing(agent, len(runs), described, legal, task_scores, episode_scores)


def _form(track: Track, played: Mapping[str, Comparison]) -> str:
    seeds = {name: results.seeds for name, results in played.items()}
    scored = [task for task in track.tasks if task.scored]
    for form, counts in (
        ("full", {task.name: task.seeds for task in scored}),
        ("quick", {task.name: task.quick_seeds for task in scored}),
    ):
        if seeds == {name: list(RESERVED_SEEDS[:n]) for name, n in counts.items() if n}:
            return form
    return "partial"
