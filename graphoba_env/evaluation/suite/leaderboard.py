"""What `benchmark` returns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ...checks import numbers, one_of
from ...io.files import FilePath, new_file
from .. import tables
from ..results import Results
from . import report
from .standings import Standings, changed_agents, rank
from .tracks import OPTIMUM, SOLVED_TASK, TRACKS, UNIFORM, Track, choose_tasks

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

REPORTS = (
    *("leaderboard.csv", "leaderboard.md"),
    *("scores.csv", "scores.tex", "scores.pdf", "scores.png"),
)


@dataclass(repr=False)
class Leaderboard:
    """The results of one track. Print it for the tables.

    On a task, an agent's score is the share of `uniform`'s errors that it removes, with errors
    averaged over the budget: 0 is `uniform` and 1 is perfect. On the track it is the interquartile
    mean over tasks and seeds, with a 95% stratified bootstrap interval (Agarwal et al. 2021).

    Attributes:
        results: The `Results` of each task.
        skipped: For each task whose data could not be had, the reason.

    Examples:
        >>> import graphoba_env as oba
        >>> _ = oba.benchmark(["optkg"], envs=["GraphOBA-Tree-v0"], seeds=20, out="board")
        >>> scores = oba.Leaderboard.load("board").scores()
        >>> float(scores.loc["uniform", "score"]), bool(scores.loc["exp", "low"] > 0)
        (0.0, True)
    """

    results: dict[str, Results] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)

    @classmethod
    def load(cls, folder: FilePath) -> Leaderboard:
        """Read the folder that `benchmark` wrote.

        Args:
            folder: The folder.

        Returns:
            The leaderboard of all the tasks that it holds.

        Raises:
            FileNotFoundError: It holds no results.
        """
        if not (saved := saved_tasks(folder)):
            raise FileNotFoundError(f"{folder} holds no results of the suite")
        return cls({task: Results.load(result_file(folder, task)) for task in saved})

    def scores(self, baseline: str | None = None) -> pd.DataFrame:
        """Score each agent on the track.

        Args:
            baseline: An agent from whose score to add paired differences.

        Returns:
            A row for each agent, indexed by its name and best first: `score`, `low`, `high`, its
            number of training `runs`, what it was `given`, and whether it is a `legal` entry. An
            agent that lacks an episode has no score (NaN). `attrs["form"]` is "full", "quick" or
            "partial", and only scores of one form compare.

        Raises:
            ValueError: No scored task was played, or the baseline is unknown.
        """
        import pandas as pd

        standings = self._standings()
        rows = {row.agent: row for row in standings.rows}
        frame = pd.DataFrame(
            [(*row.score, row.runs, row.given, row.legal) for row in rows.values()],
            index=pd.Index(rows, name="agent"),
            columns=["score", "low", "high", "runs", "given", "legal"],
        )
        if baseline is not None:
            other = rows[one_of("baseline", baseline, rows)]
            leads = [row.lead_over(other) for row in rows.values()]
            frame[["difference", "difference_low", "difference_high"]] = np.array(leads)
        frame.attrs = {"track": standings.track.name, "form": standings.form}
        return frame

    def task_scores(self) -> pd.DataFrame:
        """Score each agent on each task.

        Returns:
            A row for each agent and a column for each scored task: one less the ratio of the
            agent's mean errors to `uniform`'s.
        """
        import pandas as pd

        standings = self._standings()
        return pd.DataFrame(
            [row.task_scores for row in standings.rows],
            index=pd.Index([row.agent for row in standings.rows], name="agent"),
            columns=[task.name for task in standings.tasks],
        )

    def profiles(self, thresholds: ArrayLike | None = None) -> pd.DataFrame:
        """Compute performance profiles.

        Args:
            thresholds: Scores; by default, -1 to 1 in steps of 0.02.

        Returns:
            A row for each `agent` and `threshold`: the `share` of episodes that score above it,
            with tasks counting equally, and `low` and `high`.
        """
        import pandas as pd

        wanted = np.arange(-50, 51) / 50 if thresholds is None else thresholds
        at = numbers("thresholds", wanted, -np.inf, 1).ravel()
        rows = [
            (row.agent, *point)
            for row in self._standings().rows
            for point in zip(at, *row.profile(at), strict=True)
        ]
        return pd.DataFrame(rows, columns=["agent", "threshold", "share", "low", "high"])

    def summary(self) -> pd.DataFrame:
        """Tabulate every metric on every task.

        Returns:
            Each task's `Results.summary` against the track's baseline, with the task's name in the
            column `env`. The tiny env also has the metric `regret`.
        """
        import pandas as pd

        frames = {task: one.summary(self._baseline(one)) for task, one in self.results.items()}
        if solved := self.results.get(SOLVED_TASK):
            regrets = [
                {"agent": agent, "metric": "regret", "seeds": len(solved.finished_seeds(agent))}
                | solved.difference(OPTIMUM, agent, "return")._asdict()
                for agent in solved.agents
            ]
            frames[SOLVED_TASK] = pd.concat([frames[SOLVED_TASK], pd.DataFrame(regrets)])
        return pd.concat(frames, names=["env"]).reset_index("env").reset_index(drop=True)

    def table(self, markdown: bool = False, tasks: bool = True) -> str:
        """Write the leaderboard as text.

        Args:
            markdown: Write Markdown in place of aligned columns.
            tasks: Put each task's return, accuracy and time before the scores.

        Returns:
            The tables.
        """
        parts = []
        for task, results in self.results.items() if tasks else ():
            parts.append(tables.against(results, self._baseline(results)))
            if task == SOLVED_TASK:
                parts.append(tables.regrets(results, OPTIMUM))
        if standings := rank(self._track(), self.results):
            parts += report.score_tables(standings)
        return tables.as_text(parts, markdown)

    def latex(self) -> str:
        """Write the scores, in percent, as a LaTeX table that needs booktabs and graphicx."""
        return report.latex(self._standings())

    def plot(
        self,
        path: FilePath | None = None,
        profiles: Sequence[str] | None = None,
        overwrite: bool = False,
    ) -> Figure:
        """Draw every agent's score beside performance profiles, seven inches wide.

        Args:
            path: A file to write, whose suffix picks the format.
            profiles: The agents whose profiles to draw; by default, the six best.
            overwrite: Replace the file if it exists.

        Returns:
            The Matplotlib figure.
        """
        from ..plots import save_figure
        from .figure import draw_standings

        standings = self._standings()
        profiles = [profiles] if isinstance(profiles, str) else profiles
        for agent in profiles or ():
            one_of("agent", agent, [row.agent for row in standings.rows])
        figure = draw_standings(standings, profiles)
        if path is not None:
            save_figure(figure, path, overwrite)
        return figure

    def problems(self) -> list[str]:
        """List, a line each, the tasks that were skipped and the agents that failed or changed."""
        lines = [f"{task} was skipped: {why}" for task, why in self.skipped.items()]
        for task, results in self.results.items():
            lines += [f"{task}: {line}" for line in tables.failure_lines(results.failures)]
        return lines + [
            f"{agent} changed between tasks, so it has no score; resume the whole track"
            for agent in changed_agents(self.results)
        ]

    def __repr__(self) -> str:
        return "\n".join([self.table(), *self.problems()])

    def _track(self) -> Track:
        return choose_tasks(None, [*self.results, *self.skipped] or None)[0]

    def _baseline(self, results: Results) -> str:
        baseline = self._track().baseline
        return baseline if baseline in results.agents else UNIFORM

    def _standings(self) -> Standings:
        if standings := rank(self._track(), self.results):
            return standings
        raise ValueError(f"there is no score until {UNIFORM} has played a task that is scored")


def result_file(folder: FilePath, task: str) -> Path:
    """Return the path of a task's results."""
    return Path(folder, f"{task}.json")


def saved_tasks(folder: FilePath) -> list[str]:
    """List the tasks, of any track, whose results a folder holds."""
    names = [task.name for track in TRACKS.values() for task in track.tasks]
    return [name for name in names if result_file(folder, name).exists()]


def write_reports(folder: FilePath, overwrite: bool) -> None:
    """Write `REPORTS` from all the results in a folder, those of earlier runs too."""
    board = Leaderboard.load(folder)
    tables.write_csv(board.summary(), Path(folder, "leaderboard.csv"), overwrite)
    texts = {"leaderboard.md": "\n\n".join([board.table(markdown=True), *board.problems()]) + "\n"}
    if rank(board._track(), board.results):
        scores = board.scores().join(board.task_scores()).reset_index()
        tables.write_csv(scores, Path(folder, "scores.csv"), overwrite)
        texts["scores.tex"] = board.latex()
        for name in "scores.pdf", "scores.png":
            board.plot(Path(folder, name), overwrite=overwrite)
    for name, text in texts.items():
        with new_file(Path(folder, name), overwrite) as temporary:
            temporary.write_text(text, encoding="utf-8")
