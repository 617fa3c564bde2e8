"""A trained scorer of vertices, without torch."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from graphoba_env import VertexFeatures, kernel

from .weights import Weights

N_INPUTS = len(VertexFeatures.SHARED_COLUMNS)
# The layers see the inputs clipped to ±CLIP, a range that small graphs cover: they are never asked
# to extrapolate to a hub. Beyond it, a fixed term on the unclipped inputs decides. It rises with
# the uncertainty nearby, and falls as a vertex's own labels pile up, so that however it was trained
# the agent leaves a settled vertex for the others.
CLIP = 2.0
_FIXED_TERM = {"own_gain": 8, "beyond_one_1": 3, "beyond_two_2": 3}
FIXED_WEIGHTS = np.array([_FIXED_TERM.get(c, 0) for c in VertexFeatures.SHARED_COLUMNS], np.float32)

_ARRAYS = ("first", "first_bias", "second", "second_bias", "last")


@dataclass(frozen=True, eq=False)
class Network(Weights):
    """The weights of a scorer of vertices: two ReLU layers of H units, shared by all vertices.

    Attributes:
        first: (28, H) float32 weights on the shared columns of `VertexFeatures`.
        first_bias: (H,) biases of the first layer.
        second: (H, H) weights of the second layer.
        second_bias: (H,) biases of the second layer.
        last: (H,) weights that give the score.
        origin: How it was trained, as plain data.

    Raises:
        ValueError: If an array has another shape, or an entry that is not finite.

    Examples:
        >>> from graphoba_agents.learned import Learned, Network
        >>> Learned().network.save("copy")
        >>> Network.load("copy").first.shape
        (28, 32)
    """

    VERSION = 1
    COLUMNS = VertexFeatures.SHARED_COLUMNS

    first: np.ndarray
    first_bias: np.ndarray
    second: np.ndarray
    second_bias: np.ndarray
    last: np.ndarray

    def shapes(self) -> dict[str, tuple[int, ...]]:
        width = np.size(self.last)
        shapes = (N_INPUTS, width), (width,), (width, width), (width,), (width,)
        return dict(zip(_ARRAYS, shapes, strict=True))

    def score(self, table: np.ndarray, rows: np.ndarray, scores: np.ndarray) -> None:
        """Score some vertices.

        Args:
            table: (N, F) the table of `VertexFeatures`.
            rows: The vertices to score.
            scores: (N,) where their scores are written.
        """
        _score(table, rows, *(getattr(self, name) for name in _ARRAYS), scores)


# Not BLAS, whose rounding depends on the threads and on which rows are scored together.
@kernel(fastmath={"nnan", "nsz"})
def _score(
    table: np.ndarray,
    rows: np.ndarray,
    first: np.ndarray,
    first_bias: np.ndarray,
    second: np.ndarray,
    second_bias: np.ndarray,
    last: np.ndarray,
    scores: np.ndarray,
) -> None:
    # A block of vertices lies along the last axis, where the compiler can vectorise.
    size, width = 64, len(last)
    inputs = np.zeros((len(first), size), np.float32)
    hidden = np.empty((width, size), np.float32)
    unit, total = np.empty(size, np.float32), np.empty(size, np.float32)
    for start in range(0, len(rows), size):
        block = rows[start : start + size]
        for place, v in enumerate(block):
            fixed = np.float32(0)
            for column in range(len(first)):
                fixed += FIXED_WEIGHTS[column] * table[v, column]
                inputs[column, place] = min(max(table[v, column], -CLIP), CLIP)
            total[place] = fixed
        for j in range(width):
            _unit(inputs, first[:, j], first_bias[j], hidden[j])
        for j in range(width):
            _unit(hidden, second[:, j], second_bias[j], unit)
            for place in range(size):
                total[place] += last[j] * unit[place]
        for place, v in enumerate(block):
            scores[v] = total[place]


@kernel(allocates=False, forceinline=True)
def _unit(inputs: np.ndarray, weights: np.ndarray, bias: float, out: np.ndarray) -> None:
    for place in range(len(out)):
        out[place] = bias
    for i in range(len(weights)):
        weight, values = weights[i], inputs[i]
        for place in range(len(out)):
            out[place] += weight * values[place]
    for place in range(len(out)):
        out[place] = max(out[place], np.float32(0))
