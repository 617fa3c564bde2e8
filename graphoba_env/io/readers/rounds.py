"""Refuses a file of labels whose rounds were added under other columns or another separator.

Each round would be read alone. Together, one of them would lose its labels.
"""

import re

import numpy as np

from .columns import ALIASES, name_key
from .delimited import Delimited
from .graphs import Network
from .layout import Layout
from .table import Table

_FIX = "Give every round the same separator, and the same columns in the same order"


def check_rounds(file: Delimited, layout: Layout, table: Table, network: Network) -> None:
    """`table` holds the rows that `layout` gave, without the header and its repeats."""
    names = {name_key(name) for name in layout.first if name and layout.positions}
    names.update(*ALIASES.values())

    def is_unsplit_row(text: str) -> bool:
        return text not in network.names and re.split(r"[\t;,|]", text)[0] in network.names

    def is_name(text: str) -> bool:
        return name_key(text) in names

    for record in file.head:
        if record.end <= layout.skip and is_unsplit_row(",".join(record.cells)):
            raise ValueError(f"{file.path}, line {record.end}: a label above the header. {_FIX}")
    empty = table.codes["label"] == 0
    unanswered = table.keep(empty)
    unanswered.refuse(unanswered.where("vertex", is_unsplit_row), f"another separator. {_FIX}")
    named = table.keep(empty | table.where("label", is_name))
    headers = named.where("vertex", lambda text: text not in network.names and is_name(text))
    named.refuse(headers, f"another header. {_FIX}")
    if "gain" in table.codes:
        misplaced = np.isin(unanswered.codes["gain"], table.codes["label"][~empty])
        misplaced &= unanswered.where("gain", lambda text: text != "0")  # that can be a gain
        unanswered.refuse(misplaced, f"the label is in the column 'gain'. {_FIX}")
