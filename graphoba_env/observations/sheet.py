"""The columns of the feature table, and the arrays that keep it up to date.

Stored agents depend on what every column means: a change needs a new `VertexFeatures.NAME`.
"""

from typing import NamedTuple

import numpy as np

from ..compiled.prefetch import aligned_zeros
from ..compiled.references import by_reference
from ..inference.bp.state import INDEX, MessageNetwork

OWN = ("labelable", "strength", "degree", "labelled", "own_gain", "lean", "sureness", "tied")
SIDES = ("agreeing", "disagreeing")
WALKS = ("size", "doubt", "beyond_one", "beyond_two", "shared", "open")
HOPS = 3
COLUMNS = (*OWN, *SIDES, *(f"{walk}_{hop + 1}" for hop in range(HOPS) for walk in WALKS))

LABELABLE, STRENGTH, DEGREE, LABELLED, OWN_GAIN, LEAN, SURENESS, TIED = range(len(OWN))
FIRST_SIDE, FIRST_CLASS = len(OWN), len(COLUMNS)
# The sides and the kinds of walk are computed together, one to a lane.
N_SIDES, N_WALKS = len(SIDES), len(WALKS)
WIDTH = N_SIDES + N_WALKS
SIZE, UNSURE, BEYOND_ONE, BEYOND_TWO, SHARED, OPEN = range(N_SIDES, WIDTH)

# Neighbours see a vertex's sureness rounded to so many levels, so that small changes stop there.
LEVELS = 32
NO_CLASS = -1
# No column is further from 0.
BOUND = 50.0

LINK = np.dtype([("target", INDEX), ("weight", np.float32)])  # the tempered strength, with its sign
STATUS = np.dtype(
    [
        ("step", np.int64),  # of the last update; −1 before an episode's first
        ("typical_weight", float),
        ("power", float),  # tempers a lean or a strength
    ]
)


@by_reference
class Sheet(NamedTuple):
    """The working arrays of one table, for N vertices, M arcs and K classes."""

    starts: np.ndarray  # (N + 1,) the arcs from v are starts[v]:starts[v + 1]
    arcs: np.ndarray  # (M,) as in the network
    links: np.ndarray  # (M,) LINK
    labelable: np.ndarray  # (N,)
    table: np.ndarray  # (N, len(COLUMNS) + 2K + 2)
    status: np.ndarray  # (1,) STATUS
    level: np.ndarray  # (N,) rounded sureness; −1 before the first update
    side: np.ndarray  # (N,) the likeliest class, or NO_CLASS at level 0
    gates: np.ndarray  # (N, WIDTH) the share of a walk that a vertex lets through
    sums: np.ndarray  # (HOPS, N, WIDTH) over walks of 0, 1, 2 hops, times the vertex's gate
    by_degree: np.ndarray  # (N,) the vertices, those of one degree together
    listed: np.ndarray  # (N,) bool
    rows: np.ndarray  # (N + 1,) the vertices whose rows changed
    # What an update is told, and its scratch: an entry for each vertex whose belief changed.
    changed: np.ndarray  # (N + 1,)
    log_odds: np.ndarray  # (N, K)
    leans: np.ndarray  # (N,)
    sureness: np.ndarray  # (N,)
    tops: np.ndarray  # (N,) the likeliest class


def blank_sheet(
    network: MessageNetwork, labelable: np.ndarray, k: int, used: Sheet | None
) -> Sheet:
    """Return a sheet for a new episode of `k` classes, in the arrays of a `used` one if given."""
    by_episode = network.starts, network.arcs, np.empty(len(network.arcs), LINK), labelable
    if used is not None:
        used.status[0] = -1, 0, 0
        return Sheet._make(by_episode + used[len(by_episode) :])
    n = len(labelable)
    walks = aligned_zeros((1 + HOPS) * n * WIDTH, np.dtype(np.float32)).reshape(-1, n, WIDTH)
    return Sheet(
        *by_episode,
        table=np.zeros((n, FIRST_CLASS + 2 * k + 2), np.float32),
        status=np.array([(-1, 0, 0)], STATUS),
        level=np.empty(n, np.int8),
        side=np.empty(n, np.int8),
        gates=walks[0],
        sums=walks[1:],
        by_degree=np.empty(n, INDEX),
        listed=np.zeros(n, bool),
        rows=np.empty(n + 1, INDEX),
        changed=np.empty(n + 1, INDEX),
        log_odds=np.empty((n, k)),
        leans=np.empty(n),
        sureness=np.empty(n),
        tops=np.empty(n, np.int8),
    )
