"""Labels, matched to the vertices of a graph and numbered."""

import logging
import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .cells import examples, in_order, refuse_rounded, unescape
from .classes import number_classes
from .graphs import Network
from .label_tables import read_label_table
from .table import Table, Texts

log = logging.getLogger(__name__)

# Leading zeros, zero decimals and thousands separators.
_NUMBER_FORMAT = re.compile(r"^0+(?=\d+$)|(?<=\d)(\.00?$|[., ](?=\d{3}\b))")


class Answers(NamedTuple):
    """One entry an answer, sorted, so that nothing depends on the order of the rows."""

    items: NDArray[np.intp]
    labels: NDArray[np.intp]
    workers: NDArray[np.intp] | None
    classes: list[Any]
    worker_names: list[Any]


def _as_retyped(text: str) -> str:
    """What is left of an id once a spreadsheet or a typist has been at it."""
    return _NUMBER_FORMAT.sub("", unicodedata.normalize("NFKC", text)).casefold()


def check_ids(network: Network, strangers: Texts, where: str) -> None:
    """Refuse ids that the graph lacks and that look like damaged copies of ids that it has."""
    if not len(strangers) or not len(network.names):
        return
    damaged = {_as_retyped(text): text for text in strangers}
    for name in network.names.tolist():
        if stranger := damaged.get(_as_retyped(name)):
            raise ValueError(
                f"{where}: {stranger!r} is not in the graph, but {name!r} is. Ids are text: did a "
                "spreadsheet change them? If it is another vertex, join it to itself in the graph"
            )
    if footers := [text for text in strangers if text.lower() in ("total", "grand total", "-")]:
        raise ValueError(f"{where}: {footers[0]!r} is not a vertex of the graph; delete that row")
    refuse_rounded(where, strangers)


def _match(network: Network, table: Table) -> tuple[Network, NDArray[np.intp]]:
    """Each row's vertex, in a network that has gained the labelled vertices that it lacked."""
    used = table.used("vertex")
    ids = network.spell(table.texts[used])
    strangers = np.sort(ids[network.find(ids) < 0])
    check_ids(network, strangers, table.name)
    if len(strangers) and len(network.names):
        count = f"{len(strangers):,} of {len(ids):,} labelled ids are not in the graph"
        # Without edges, the other table may well list only a few of the items.
        if len(strangers) > (len(ids) / 2 if len(network.edges) else len(ids) - 1):
            raise ValueError(
                f"{table.name}: {count}, such as {examples(strangers)}. "
                f"The graph's ids look like {examples(network.names)}"
            )
        log.warning("%s: %s, and get no edges: %s", table.name, count, examples(strangers))
    network = network.with_vertices(ids, table.originals.get("vertex", {}))
    number = np.empty(len(table.texts), np.intp)
    number[used] = network.find(ids)
    return network, number[table.codes["vertex"]]


def read_answers(
    labels: Any, network: Network, columns: Mapping[str, str], classes: Sequence[Any] | None = None
) -> tuple[Network, Answers]:
    """Read labels. The network comes back with any labelled vertex that it lacked."""
    table = read_label_table(labels, network, columns)
    used = table.used("label")
    counts = np.bincount(table.codes["label"])[used]
    spellings = {table.texts[code]: count for code, count in zip(used, counts, strict=True) if code}
    number, names = number_classes(spellings, table.originals.get("label", {}), classes)
    class_of = np.full(len(table.texts), -1)
    class_of[used] = [number.get(text, -1) for text in table.texts[used]]
    answered = class_of[table.codes["label"]] >= 0
    if skipped := int((~answered).sum()):
        log.warning("%s: skipped %d empty label%s", table.name, skipped, "s" * (skipped > 1))
    if not len(network.names):
        # With no graph, the table is the only list of the items, labelled or not.
        ids = table.texts[table.used("vertex")]
        ids = network.spell(ids[ids != ""])
        network = network.with_vertices(ids, table.originals.get("vertex", {}))
    table = table.keep(answered)
    table.refuse(table.codes["vertex"] == 0, "a label without a vertex")
    network, items = _match(network, table)
    given = class_of[table.codes["label"]]

    if "worker" not in table.codes or not table.codes["worker"].any():
        order = np.lexsort((given, items))
        return network, Answers(items[order], given[order], None, names, [])
    used = table.used("worker")
    used = used[in_order(table.texts[used])]
    worker_of = np.empty(len(table.texts), np.intp)
    worker_of[used] = np.arange(len(used))
    workers = worker_of[table.codes["worker"]]
    originals = table.originals.get("worker", {})
    worker_names = [originals.get(text, unescape(text)) for text in table.texts[used]]
    order = np.lexsort((given, workers, items))
    return network, Answers(items[order], given[order], workers[order], names, worker_names)
