"""Results as text and as CSV. Our own words are ASCII, so that any console can show them."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from ..io.files import FilePath, new_file
from .comparison import Comparison
from .episodes import Failure
from .intervals import Interval

if TYPE_CHECKING:
    import pandas as pd


class TextTable(NamedTuple):
    """A title over rows of text."""

    title: str
    rows: list[list[str]]  # the first is the header


_SCORES = {
    "return": ("return", 2),
    "accuracy": ("accuracy", 3),
    "mean_accuracy": ("mean accuracy", 3),
}
_HEADER = ["agent", *(title for title, _ in _SCORES.values()), "us/decision"]


def comparison(results: Comparison, baseline: str | None) -> list[TextTable]:
    """Tabulate each agent's means and, given a baseline, how the others differ from it."""
    rows = [[_name(results, agent), *_means(results, agent)] for agent in results.agents]
    means = TextTable(f"{_setting(results)}: mean [95% interval]", [_HEADER, *rows])
    return [means] if baseline is None else [means, against(results, baseline)]


def against(results: Comparison, baseline: str) -> TextTable:
    """Tabulate the baseline's means, and below them each other agent's paired difference."""
    needed = cell(results.labels_to_match(baseline, baseline), _spending_digits(results))
    rows = [[_name(results, baseline), *_means(results, baseline), needed]]
    for agent in results.agents:
        if agent != baseline:
            rows.append([_name(results, agent), *_differences(results, agent, baseline)])
    title = f"{_setting(results)}: {baseline}, then paired differences from it [95% interval]"
    return TextTable(title, [[*_HEADER, f"{results.unit} to match"], *rows])


def _setting(results: Comparison) -> str:
    seeds = f"{len(results.seeds):,} seed{'s' * (len(results.seeds) != 1)}"
    money = " in money" * (results.unit == "money")
    return f"{results.title}, budget {results.budget:,.10g}{money}, {seeds}"


def _means(results: Comparison, agent: str) -> list[str]:
    scores = [cell(results.mean(agent, key), digits) for key, (_, digits) in _SCORES.items()]
    time = _microseconds(results.mean(agent, "seconds_per_decision"))
    return [*scores, cell(time._replace(low=math.nan), 1)]


def _differences(results: Comparison, agent: str, baseline: str) -> list[str]:
    cells = [
        cell(results.difference(agent, baseline, key), digits, "+")
        for key, (_, digits) in _SCORES.items()
    ]
    time = _microseconds(results.difference(agent, baseline, "seconds_per_decision"))
    extra = cell(results.extra_labels(agent, baseline), _spending_digits(results), "+")
    return [*cells, cell(time, 0, "+"), extra]


def _spending_digits(results: Comparison) -> int:
    """Return the decimals that show labels whole, and money to a hundredth of the budget."""
    return max(0, math.ceil(2 - math.log10(results.budget))) if results.unit == "money" else 0


def regrets(results: Comparison, optimum: str) -> TextTable:
    """Tabulate how far each agent's return falls short of the optimal one."""
    rows = [["agent", "regret"]]
    for agent in results.agents:
        if agent != optimum:
            rows.append(
                [_name(results, agent), cell(results.difference(optimum, agent, "return"), 3)]
            )
    return TextTable(f"Regret: the return of {optimum} less the agent's, paired", rows)


def _name(results: Comparison, agent: str) -> str:
    finished = len(results.finished_seeds(agent))
    note = f" (only {finished} seed{'s' * (finished > 1)})" if finished else " (no seed finished)"
    return results.label(agent) + note * (finished < len(results.seeds))


def _microseconds(seconds: Interval) -> Interval:
    return Interval(*(value * 1e6 for value in seconds))


def cell(interval: Interval, digits: int, sign: str = "") -> str:
    """Write an estimate and its interval."""
    if math.isnan(interval.mean):
        return "-"
    mean, low, high = (
        "never" if value == math.inf else f"{value:{sign}z,.{digits}f}" for value in interval
    )
    return mean if math.isnan(interval.low) or low == "never" else f"{mean} [{low}, {high}]"


def as_text(tables: Iterable[TextTable], markdown: bool = False) -> str:
    """Write tables as aligned columns or as Markdown."""
    return "\n\n".join((_markdown if markdown else _plain)(table) for table in tables)


def _plain(table: TextTable) -> str:
    widths = [max(map(len, column)) for column in zip(*table.rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table.rows]
    return "\n".join([table.title, *lines])


def _markdown(table: TextTable) -> str:
    def escape(text: str) -> str:
        return re.sub(r"([\\`*_<>|&!]|(?<=\])[(\[])", r"\\\1", " ".join(text.split()))

    header, *rows = ([escape(text) for text in row] for row in table.rows)
    lines = [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)]
    return "\n".join([escape(table.title), "", *lines])


def failure_lines(failures: Iterable[Failure]) -> list[str]:
    """Write a line for each agent: its first failure, and the other seeds."""
    by_agent: dict[str, list[Failure]] = {}
    for failure in failures:
        by_agent.setdefault(failure.agent, []).append(failure)
    lines = []
    for first, *others in by_agent.values():
        seeds = ", ".join(str(failure.seed) for failure in others[:5]) + ", ..." * (len(others) > 5)
        lines.append(f"{first} (and on {len(others)} more: {seeds})" if others else str(first))
    return lines


def write_csv(frame: pd.DataFrame, path: FilePath, overwrite: bool) -> None:
    """Write a table, with an apostrophe before a name that a spreadsheet would run."""
    from ..io.readers import escape

    with new_file(path, overwrite) as temporary:
        frame.assign(agent=frame["agent"].map(escape)).to_csv(temporary, index=False)
