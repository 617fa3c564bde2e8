"""A track's standings as tables, in text and in LaTeX."""

import math
import re

from ..intervals import Interval
from ..tables import TextTable, cell
from .standings import Standing, Standings

_MEANING = "share of uniform's errors removed"
_NOT_LEGAL = "not a legal entry"
_LATEX_WORDS = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # After the `\\` that ends a row, these two would be read as its arguments.
    "[": "{[}",
    "*": "{*}",
}


def score_tables(standings: Standings) -> list[TextTable]:
    """Tabulate the track's score with what each row was given, and then each task's."""
    scores = [["agent", "score", "runs", f"given ({standings.track.inference} belief model)"]]
    by_task = [["agent", *(task.label for task in standings.tasks)]]
    for row in standings.rows:
        given = row.given if row.legal else f"{row.given}: {_NOT_LEGAL}"
        scores.append([row.agent, cell(row.score, 3), str(row.runs), given])
        shares = [Interval(share, math.nan, math.nan) for share in _task_scores(standings, row)]
        by_task.append([row.agent, *(cell(share, 3) for share in shares)])
    return [
        TextTable(f"{standings.title}: {_MEANING}, interquartile mean [95% interval]", scores),
        TextTable(f"On each task: {_MEANING}", by_task),
    ]


def latex(standings: Standings) -> str:
    """Write one table that needs the packages booktabs and graphicx."""
    numbers = {row: [row.score.mean, *_task_scores(standings, row)] for row in standings.rows}
    legal = [[_rounded(x) for x in values] for row, values in numbers.items() if row.legal]
    best = [max(column) for column in zip(*legal, strict=True)]
    labels = [rf"\rotatebox{{90}}{{{_escape(task.label)}}}" for task in standings.tasks]
    header = ["Agent", "Given", "Score", r"95\% interval", *labels]

    def line(row: Standing) -> str:
        score, *tasks = (
            _number(value, bold=row.legal and _rounded(value) == top)
            for value, top in zip(numbers[row], best, strict=True)
        )
        _, low, high = row.score
        interval = "--" if math.isnan(low) else f"[{_number(low)}, {_number(high)}]"
        name = _escape(row.agent) + f" ({row.runs} runs)" * (row.runs > 1)
        name += r"$^\dagger$" * (not row.legal)
        return " & ".join([name, _escape(row.given), score, interval, *tasks]) + r" \\"

    privileged = [line(row) for row in standings.rows if not row.legal]
    caption = (
        f"GraphOBA. {standings.title}, with the belief model {standings.track.inference}. "
        "On a task: the percentage of uniform's errors that an agent removes, averaged over the "
        "budget. Score: its interquartile mean over tasks and seeds, with a stratified bootstrap "
        "interval. Bold: the best legal entry."
    ) + rf" $^\dagger${_NOT_LEGAL.capitalize()}." * bool(privileged)
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}.",
        r"\begin{table*}",
        r"\centering\small\setlength{\tabcolsep}{4pt}",
        rf"\caption{{{caption}}}",
        rf"\label{{tab:graphoba-{standings.track.name}}}\medskip",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{llrc{'r' * len(labels)}}}",
        r"\toprule",
        " & ".join(header) + r" \\",
        r"\midrule",
        *(line(row) for row in standings.rows if row.legal),
        *([r"\midrule", *privileged] if privileged else []),
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def _task_scores(standings: Standings, row: Standing) -> list[float]:
    return [row.task_scores.get(task.name, math.nan) for task in standings.tasks]


def _rounded(share: float) -> float:
    return -math.inf if math.isnan(share) else round(100 * share, 1)


def _number(share: float, bold: bool = False) -> str:
    if math.isnan(share):
        return "--"
    text = f"{100 * share:z.1f}"
    return rf"$\mathbf{{{text}}}$" if bold else f"${text}$"


def _escape(text: str) -> str:
    def replace(match: re.Match[str]) -> str:
        return _LATEX_WORDS.get(match[0], "\\" + match[0])

    return re.sub(r"[\\~^<>|[*&%$#_{}]", replace, " ".join(text.split()))
