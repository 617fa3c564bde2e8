"""The JSON file that holds a trained agent's weights."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from graphoba_env import new_file

FORMAT, AGENT_FILE = "graphoba-agent", "agent.json"
# What the weights of each version of the format read.
OBSERVATIONS = {1: "vertex-features-v1", 2: "auto-terms-v1"}

Location = str | os.PathLike[str]


def write_agent(
    folder: Location,
    version: int,
    header: Mapping[str, object],
    arrays: Mapping[str, np.ndarray],
    overwrite: bool,
) -> None:
    """Write plain data and float32 arrays to the folder's `AGENT_FILE`, a line for each."""
    stored = {
        "format": FORMAT,
        "version": version,
        "observation": OBSERVATIONS[version],
        **header,
        # By way of text, a float32 keeps only the digits that it has.
        **{name: array.astype(str).astype(float).tolist() for name, array in arrays.items()},
    }
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in stored.items())
    with new_file(Path(folder, AGENT_FILE), overwrite) as temporary:
        temporary.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def read_agent(path: Location) -> tuple[Path, dict]:
    """Return the file that `path` is or holds, and its entries, whose version is a known one."""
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
    _require(file, stored, "version", list(OBSERVATIONS))
    _require(file, stored, "observation", [OBSERVATIONS[stored["version"]]])
    return file, stored


def _require(file: Path, stored: dict, key: str, known: list) -> None:
    if stored.get(key) not in known:
        raise ValueError(
            f"{file} needs the {key} {stored.get(key)!r}, but this release knows "
            f"{' and '.join(map(repr, known))}: upgrade graphoba"
        )
