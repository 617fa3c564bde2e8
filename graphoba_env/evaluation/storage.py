"""The file format of results: one JSON object, with no pickle and no NaN."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from ..io.files import FilePath
from .comparison import Comparison
from .episodes import CURVES, Episode, Failure

FORMAT = "graphoba-results"
FORMAT_VERSION = 2  # adds `given`, and `unit`, without which money would be read as labels
_SETTINGS = ("env", "env_options", "fingerprints", "seeds", "steps", "versions")
_OPTIONAL = ("own_env_options", "given", "unit")


def write(results: Comparison, path: Path) -> None:
    """Write results in the latest format."""
    keys = [(agent, seed) for agent in results.agents for seed in results.finished_seeds(agent)]
    document = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        **{name: getattr(results, name) for name in (*_SETTINGS, *_OPTIONAL)},
        "failures": [asdict(failure) for failure in results.failures],
        "episodes": [_encode(results.episodes[key]) for key in keys],
    }
    path.write_text(json.dumps(document), encoding="utf-8")


def _encode(episode: Episode) -> dict[str, Any]:
    curves = episode.curves.T.astype(object)
    curves[np.isnan(episode.curves.T)] = None
    return {
        "agent": episode.agent,
        "seed": episode.seed,
        "seconds_per_decision": episode.seconds_per_decision,
        **dict(zip(CURVES, curves.tolist(), strict=True)),
    }


def read(path: FilePath) -> dict[str, Any]:
    """Read the fields of `Results` from a file of any format version so far."""
    try:
        document = json.loads(Path(path).read_bytes())
        if document["format"] != FORMAT:
            raise ValueError(f"its format is {document['format']!r}")
        if document["format_version"] <= FORMAT_VERSION:
            return _decode(document)
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged, or holds no GraphOBA results: {error!r}") from None
    raise ValueError(
        f"{path} has format version {document['format_version']}, and this release reads up to "
        f"{FORMAT_VERSION}; upgrade graphoba"
    )


def _decode(document: dict[str, Any]) -> dict[str, Any]:
    episodes = {}
    for saved in document["episodes"]:
        curves = np.array([saved[name] for name in CURVES], dtype=float).T
        key = saved["agent"], saved["seed"]
        if curves.shape != (len(document["steps"]), len(CURVES)):
            raise ValueError(f"the curves of {key} do not match the steps")
        episodes[key] = Episode(*key, curves, saved["seconds_per_decision"])
    failures = [Failure(**saved) for saved in document["failures"]]
    return {name: document[name] for name in _SETTINGS} | {
        "episodes": episodes,
        "failures": failures,
        **{name: document[name] for name in _OPTIONAL if name in document},
    }
