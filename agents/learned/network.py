"""A trained scorer of vertices, without torch, and the file that holds it."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from graphoba_env import VertexFeatures, kernel, new_file

FORMAT, FORMAT_VERSION = "graphoba-agent", 1
AGENT_FILE = "agent.json"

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
class Network:
    """The weights of `learned`: two ReLU layers of H units, shared by all vertices.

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

    first: np.ndarray
    first_bias: np.ndarray
    second: np.ndarray
    second_bias: np.ndarray
    last: np.ndarray
    origin: dict[str, object] = field(default_factory=dict)

    def __post_init__(self) -> None:
        width = np.size(self.last)
        shapes = (N_INPUTS, width), (width,), (width, width), (width,), (width,)
        for name, shape in zip(_ARRAYS, shapes, strict=True):
            array = np.array(getattr(self, name), np.float32, order="C")
            if array.shape != shape or not np.isfinite(array).all():
                raise ValueError(f"the weights {name!r} must be finite numbers of shape {shape}")
            object.__setattr__(self, name, array)

    def score(self, table: np.ndarray, rows: np.ndarray, scores: np.ndarray) -> None:
        """Score some vertices.

        Args:
            table: (N, F) the table of `VertexFeatures`.
            rows: The vertices to score.
            scores: (N,) where their scores are written.
        """
        _score(table, rows, *(getattr(self, name) for name in _ARRAYS), scores)

    def save(self, folder: str | os.PathLike[str], overwrite: bool = False) -> None:
        """Write the folder that `learned:path=FOLDER` reads.

        Args:
            folder: It is made if it is missing.
            overwrite: Replace an agent that the folder holds.

        Raises:
            FileExistsError: If it holds one, and `overwrite` is not set.
        """
        stored = {
            "format": FORMAT,
            "version": FORMAT_VERSION,
            "observation": VertexFeatures.NAME,
            "columns": VertexFeatures.SHARED_COLUMNS,
            "origin": self.origin,
            # By way of text, a float32 keeps only the digits that it has.
            **{name: getattr(self, name).astype(str).astype(float).tolist() for name in _ARRAYS},
        }
        lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in stored.items())
        with new_file(Path(folder, AGENT_FILE), overwrite) as temporary:
            temporary.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Network:
        """Read a saved network.

        Args:
            path: A folder that `save` or `graphoba train` wrote, or the file `agent.json` in it.

        Returns:
            The network.

        Raises:
            FileNotFoundError: If there is no such file.
            ValueError: If it is damaged, or needs a later release.
        """
        path = Path(path).expanduser()
        file = path if path.is_file() else path / AGENT_FILE
        if not file.is_file():
            raise FileNotFoundError(
                f"there is no trained agent at {path}: give the folder that `graphoba train` wrote"
            )
        try:
            stored = json.loads(file.read_bytes())
        except ValueError as error:
            raise ValueError(f"{file} is not a trained agent: {error}") from None
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            raise ValueError(f"{file} is not a trained agent: its format is not {FORMAT!r}")
        for key, known in (("version", FORMAT_VERSION), ("observation", VertexFeatures.NAME)):
            if stored.get(key) != known:
                raise ValueError(
                    f"{file} needs the {key} {stored.get(key)!r}, but this release knows "
                    f"{known!r}: upgrade graphoba"
                )
        try:
            return cls(**{name: stored[name] for name in (*_ARRAYS, "origin")})
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"{file} is damaged: {type(error).__name__}: {error}") from None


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
