"""Finds the ends and the weight of each edge in a table."""

import re
from itertools import combinations

import numpy as np
import pandas as pd

from .cells import FRACTION, NUMBER, are_prose, examples, refuse_rounded
from .columns import NAMES, ROLE_NAMES, UNNAMED, matches, name_key, option
from .ids import counts_rows
from .table import Table, TextColumn

ENDS = ("source", "target")
_NAME_THE_ENDS = (
    "If it does hold one edge a row, start it with a header that has source and target, or name "
    f"those columns with --source-column and {option('target')}"
)
_WEIGHT_IN_DICT = re.compile(r"""\{.*?['"]weight['"]: (?:np\.\w+\()?([^,)}]+)""")


def _overlap(first: TextColumn, second: TextColumn) -> float:
    """Return the Jaccard index of two columns' cells. The two ends of edges share vertices."""
    shared = int(pd.Index(first.texts, dtype=object).isin(second.texts).sum())
    return shared / max(1, len(first.texts) + len(second.texts) - shared)


def _is_measure(column: TextColumn) -> bool:
    """Tell whether a column holds fractions or one constant, and so cannot be an end."""
    texts = column.texts[:1000]
    constant = len(texts) == 1 and NUMBER.fullmatch(texts[0])
    return bool(constant) or any(FRACTION.match(text) or text[:1] == "{" for text in texts)


def _other_reading(table: Table, first: int, second: int) -> str | None:
    """Say why these two columns, which no header names as ends, may be something else."""
    keys, width = [name_key(table.header[at]) for at in (first, second)], len(table.header)
    ends, overlap = (table[first], table[second]), _overlap(table[first], table[second])
    if any(key in group for key in keys for group in NAMES["text"][:1]) or any(
        not overlap and are_prose(end.texts) and 2 * len(end.texts) > len(table) for end in ends
    ):
        return "these look like texts. Give them with --texts (in Python, texts=), and no graph"
    has_labels = not overlap and keys[0] in ("vertex", "task") and matches(table.header, "label")
    if has_labels or any(keys[1] in group for role in ("label", "worker") for group in NAMES[role]):
        return "it has the columns of labels, but is given as the graph. Give labels with --labels"
    if {*keys} & NAMES["weight"][0] or (width > 2 and {*keys} & {*UNNAMED, "id", "edge", "edgeid"}):
        return "its first two columns are not both named like vertices"
    is_square = len(table) in (1, 2, width - 1, width) and width > 3
    if is_square and np.isfinite(table.numbers(range(1, width))).all():
        return "it looks like an adjacency matrix, or has its edges in columns"
    if keys[1] == "gain" or (not overlap and any(map(FRACTION.fullmatch, ends[1].texts[:1000]))):
        return "its second column holds amounts, as in features or a round of suggest"
    others = [at for at in range(second + 1, min(width, 8)) if any(table[at].texts)]
    if not table.has_header and any("" in table[at].texts for at in others):
        return "its rows differ in length, as lists of neighbours do"
    others = [at for at in others if name_key(table.header[at]) not in ROLE_NAMES]
    others = [at for at in others if not _is_measure(table[at])]
    for one, other in combinations([first, second, *others], 2):
        if other in others and _overlap(table[one], table[other]) >= max(overlap, 1e-9):
            return f"the ends could as well be {examples([table.title(one), table.title(other)])}"
    if others and len(table) > 1 and (counts_rows(ends[0]) or not (overlap or ends[0].has_repeats)):
        return "its first column may only number the rows"
    return None


def _refuse_size_line(table: Table) -> None:
    """Refuse a first row such as `34 78` above 78 edges among 34 vertices."""
    top = [table[at].cells[0] for at in range(min(3, len(table.header)))]
    sizes = [int(cell) for cell in top if cell.isdecimal()]
    n_edges = len(table) - 1
    counts = [size for size in sizes if size in (n_edges, 2 * n_edges, n_edges / 2)]  # or arcs
    if len(sizes) > 1 and counts and n_edges > 1:
        body = table.keep(np.arange(1, len(table)))
        sizes.remove(counts[-1])
        if sizes[0] >= len({*body[0].texts, *body[1].texts}):
            table.refuse(
                np.ones(1, bool),
                "this may count the vertices and edges. Delete the line, or start the file with "
                "the header source,target if it is an edge",
            )


def _refuse_lists(table: Table, sources: TextColumn, targets: TextColumn) -> None:
    """Refuse cells that list a vertex's neighbours: each would be one vertex with a long name."""
    parts = {text: re.findall(r"""[^\s,;|'"\[\]{}]+""", text) for text in targets.texts[:200]}
    if lists := {text: ids for text, ids in parts.items() if len(ids) > 1}:
        vertices = set(sources.texts)
        found = [text for text, ids in lists.items() if vertices.issuperset(ids)]
        if 2 * len(found) > len(lists) and vertices.isdisjoint(lists):
            raise ValueError(
                f"{table.name}: cells such as {examples(found, 2)} list several vertices. "
                "Give one edge a row"
            )


def read_edges(table: Table) -> tuple[TextColumn, TextColumn, np.ndarray | None]:
    """Return the sources, the targets and the weights, if any, of a table of edges."""
    source, target = map(table.find, ENDS)
    if source is None or target is None:
        first = int(table.has_header and len(table.header) == 3 and not table.header[0])
        if len(table.header) < 2 or source not in (None, first) or target not in (None, first + 1):
            raise table.missing("source" if source is None else "target")
        source, target = first, first + 1
        if len(table) and not table.has_header and table.unit == "line":
            _refuse_size_line(table)
        if why := _other_reading(table, source, target):
            raise ValueError(f"{table.name} ({examples(table.header)}): {why}. {_NAME_THE_ENDS}")
    empty = [table[end].among([""]) for end in (source, target)]
    table.refuse(
        empty[0] ^ empty[1], "an edge needs two vertices. Delete the row, or join one to itself"
    )
    table = table.skip(empty[0], "rows without vertices")
    ends = table[source], table[target]
    _refuse_lists(table, *ends)
    for end, other in ends, ends[::-1]:
        refuse_rounded(table.name, end.texts[:10_000])
        table.refuse(end.holding("\n"), "a quote is left open")
        # pandas writes 7 as 7.0 in a column with a gap, which would make two vertices of one.
        if all(text.endswith(".0") for text in end.texts) and all(map(str.isdigit, other.texts)):
            table.refuse(end.codes >= 0, "ids are text, so 7.0 is not 7. Write both columns alike")

    roles, weights = {"source": source, "target": target}, None
    if (at := table.find("weight")) is not None and any(table[at].texts):
        roles["weight"], weights = at, table.numbers([at], float)
        weights = table.check_numbers(
            [at], weights, ". To ignore weights, give --weight-column ''"
        )[:, 0]
    elif len(table.header) == 3 and "weight" not in table.options.columns:
        found = [_WEIGHT_IN_DICT.match(text) for text in table[2].texts]
        if any(found):  # as NetworkX writes an edge's attributes
            values = np.array([float(match[1]) if match else 1 for match in found])
            roles["weight"], weights = 2, values[table[2].codes]
    table.report(roles)
    return *ends, weights
