"""The fixed suite, on problems that training never sees."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..checks import one_of, whole_number
from . import tables
from .agent_specs import find_env, make_env, name_agents
from .checkpoint import refuse_earlier_run
from .results import Results
from .run import evaluate

if TYPE_CHECKING:
    import pandas as pd

RESERVED_SEEDS = range(1_000_000_000, 1_000_010_000)
"""The suite's seeds. Whatever is trained or tuned must not reset an env with one of them."""

BASELINE = "exp"
OPTIMUM = "optimal"
SOLVED_ENV = "GraphOBA-Tiny-v0"


class Task(NamedTuple):
    seeds: int
    options: Mapping[str, Any] = {}


SUITE = {
    SOLVED_ENV: Task(2000),
    "GraphOBA-Random-v0": Task(200),
    "GraphOBA-Tree-v0": Task(200),
    "GraphOBA-Cora-v0": Task(20, {"budget": 500}),
    "GraphOBA-Citeseer-v0": Task(20, {"budget": 500}),
    "GraphOBA-Pubmed-v0": Task(20, {"budget": 500}),
    "GraphOBA-WebKB-v0": Task(20),
    "GraphOBA-Bitcoin-v0": Task(20),
}


@dataclass(repr=False)
class Leaderboard:
    """The suite's results by env. Print it for the tables."""

    results: dict[str, Results] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)  # why an env's data could not be had

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> Leaderboard:
        saved = [env for env in SUITE if result_file(folder, env).exists()]
        if not saved:
            raise FileNotFoundError(f"{folder} holds no results of the suite")
        return cls({env: Results.load(result_file(folder, env)) for env in saved})

    def summary(self) -> pd.DataFrame:
        """Each env's `Results.summary` against `exp`, and on the tiny env the metric `regret`."""
        import pandas as pd

        frames = {env: results.summary(BASELINE) for env, results in self.results.items()}
        if solved := self.results.get(SOLVED_ENV):
            regrets = [
                {"agent": agent, "metric": "regret", "seeds": len(solved.finished_seeds(agent))}
                | solved.difference(OPTIMUM, agent, "return")._asdict()
                for agent in solved.agents
            ]
            frames[SOLVED_ENV] = pd.concat([frames[SOLVED_ENV], pd.DataFrame(regrets)])
        return pd.concat(frames, names=["env"]).reset_index("env").reset_index(drop=True)

    def table(self, markdown: bool = False) -> str:
        parts = []
        for env, results in self.results.items():
            parts.append(tables.against(results, BASELINE))
            if env == SOLVED_ENV:
                parts.append(tables.regrets(results, OPTIMUM))
        return tables.as_text(parts, markdown)

    def problems(self) -> list[str]:
        """A line for each env that was skipped and each agent that failed."""
        lines = [f"{env} was skipped: {why}" for env, why in self.skipped.items()]
        for env, results in self.results.items():
            lines += [f"{env}: {line}" for line in tables.failure_lines(results.failures)]
        return lines

    def __repr__(self) -> str:
        return "\n".join([self.table(), *self.problems()])


def result_file(folder: str | os.PathLike[str], env: str) -> Path:
    return Path(folder, f"{env}.json")


def benchmark(
    agents: Any,
    envs: Iterable[str] | None = None,
    seeds: int | None = None,
    *,
    jobs: int = 1,
    cluster: str | None = None,
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
    overwrite: bool = False,
    progress: bool = False,
) -> Leaderboard:
    """Run agents on the suite, beside `exp` and, on the tiny env, `optimal`.

    envs: a part of `SUITE`. One whose data cannot be had is skipped, and the result says so.
    seeds: how many of `RESERVED_SEEDS` to play on every env, instead of the suite's numbers.
    out: a folder, which gets a file for each env. The rest is as in `evaluate`.
    """
    envs = SUITE if envs is None else [envs] if isinstance(envs, str) else envs
    chosen = dict.fromkeys(one_of("env of the suite", env, SUITE) for env in envs)
    if seeds is not None and whole_number("seeds", seeds) > len(RESERVED_SEEDS):
        raise ValueError(f"seeds must be at most {len(RESERVED_SEEDS):,}, got {seeds:,}")
    named = name_agents(agents)
    for reference in (BASELINE, OPTIMUM):
        if named.get(reference, reference) != reference:
            raise ValueError(f"the suite keeps the name {reference!r} for its own agent")
    if out is not None:
        for env in chosen:
            refuse_earlier_run(result_file(out, env), resume, overwrite)

    board = Leaderboard()
    for env in chosen:
        task = SUITE[env]
        try:
            make_env(find_env(env), task.options)
        except OSError as error:
            board.skipped[env] = str(error)
            continue
        players = {BASELINE: BASELINE} | {name: a for name, a in named.items() if name != OPTIMUM}
        board.results[env] = evaluate(
            players | {OPTIMUM: OPTIMUM} if env == SOLVED_ENV else players,
            env,
            RESERVED_SEEDS[: seeds or task.seeds],
            jobs=jobs,
            cluster=cluster,
            out=None if out is None else result_file(out, env),
            resume=resume,
            overwrite=overwrite,
            progress=progress,
            **task.options,
        )
    return board
