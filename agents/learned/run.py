"""A training run: what it was asked to do, how far it got, and its folder."""

from __future__ import annotations

import csv
import json
import shlex
from dataclasses import asdict, dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from graphoba_env import new_file

from .agent_file import AGENT_FILE

CHECKPOINT, CURVE, PICTURE = "checkpoint.npz", "curve.csv", "curve.png"
FILES = (CHECKPOINT, AGENT_FILE, CURVE, PICTURE)
CHECKPOINT_VERSION = 2  # version 1 has no `method`
_OBJECT = "python object"


@dataclass
class Run:
    """The settings and progress of one training run."""

    env: str
    options: dict[str, object]  # the env's, as `plain` data
    ppo: dict[str, float]
    seed: int
    steps: int
    # A row an update: steps, seconds, and the `measure` of the episodes that it finished.
    curve: list[tuple[int, float, float | None]] = field(default_factory=list)
    resumed_at: list[int] = field(default_factory=list)
    method: str = "ppo"

    @property
    def measure(self) -> str:
        return "return" if self.method == "ppo" else "mean_accuracy"

    @property
    def steps_done(self) -> int:
        return self.curve[-1][0] if self.curve else 0

    @property
    def seconds(self) -> float:
        return self.curve[-1][1] if self.curve else 0.0

    def origin(self) -> dict[str, object]:
        """Return what the agent's file says of its training."""
        words = ["graphoba", "train", self.env, f"--steps={self.steps}", f"--seed={self.seed}"]
        words.append(f"--method={self.method}")
        for flag, settings in (("--set", self.options), ("--ppo", self.ppo)):
            words += [word for key in settings for word in (flag, f"{key}={settings[key]}")]
        return {
            "command": shlex.join([*words, "--out", "DIR"]),
            "steps_done": self.steps_done,
            "resumed_at": self.resumed_at,
            "versions": _versions(),
        }

    def save(self, folder: Path, arrays: dict[str, np.ndarray]) -> None:
        """Write the checkpoint, which alone is needed to go on, and the curve."""
        record = json.dumps({"version": CHECKPOINT_VERSION, **asdict(self)}).encode()
        with new_file(folder / CHECKPOINT, overwrite=True) as temporary:
            np.savez(temporary, allow_pickle=False, run=np.array(record), **arrays)
        with (
            new_file(folder / CURVE, overwrite=True) as temporary,
            temporary.open("w", newline="") as file,
        ):
            csv.writer(file).writerows([("steps", "seconds", self.measure), *self.curve])

    @classmethod
    def load(cls, folder: Path) -> tuple[Run, dict[str, np.ndarray]]:
        """Read a run, and the arrays that were saved with it."""
        file = folder / CHECKPOINT
        if not file.is_file():
            raise FileNotFoundError(f"there is nothing to resume: {folder} has no {CHECKPOINT}")
        try:
            with file.open("rb") as stream, np.load(stream, allow_pickle=False) as stored:
                arrays = dict(stored)
            record = json.loads(arrays.pop("run").item())
            if (found := record.pop("version")) in (1, CHECKPOINT_VERSION):
                return cls(**record), arrays
        except (BadZipFile, EOFError, KeyError, TypeError, ValueError):
            raise ValueError(f"{file} is damaged, or no checkpoint of `graphoba train`") from None
        raise ValueError(
            f"{file} has version {found!r}, but this release knows {CHECKPOINT_VERSION}: "
            "upgrade graphoba"
        )

    def check_same(self, named: dict[str, object], options: dict, ppo: dict) -> None:
        """Refuse to go on with other settings. Those left out stay as they were."""
        given = {name: value for name, value in named.items() if value is not None}
        for new, old in ((given, vars(self)), (plain(options), self.options), (ppo, self.ppo)):
            for name in new:
                if name not in old or new[name] != old[name]:
                    before = f"{name}={old[name]}" if name in old else f"no {name}"
                    raise ValueError(f"cannot resume with {name}={new[name]}: the run had {before}")
        for name, value in self.options.items():
            if isinstance(value, dict) and _OBJECT in value and name not in options:
                raise ValueError(f"to resume, pass {name}= to train() again: it was not stored")

    def resume(self, steps: int) -> None:
        """Note that the run goes on, to `steps` in all."""
        if steps > self.steps_done:
            self.steps = steps
            self.resumed_at.append(self.steps_done)
        elif steps != self.steps:
            raise ValueError(
                f"steps counts the whole run, which has taken {self.steps_done:,}; got {steps:,}"
            )

    def draw(self, folder: Path) -> None:
        """Write the picture of the learning curve."""
        from matplotlib.figure import Figure

        points = [(steps, mean) for steps, _, mean in self.curve if mean is not None]
        steps, returns = np.reshape(points, (-1, 2)).T
        figure = Figure(figsize=(5, 3.2), layout="constrained")
        axes = figure.subplots()
        axes.plot(steps, returns, ".", color="#0072B2", alpha=0.4, markersize=4)
        if window := len(steps) // 20:
            smooth = (np.convolve(x, np.ones(window) / window, "valid") for x in (steps, returns))
            axes.plot(*smooth, color="#0072B2")
        label = f"Return ({self.options['reward']})" if self.method == "ppo" else "Mean accuracy"
        axes.set(xlabel="Steps", ylabel=label, title=self.env)
        axes.spines[["top", "right"]].set_visible(False)
        with new_file(folder / PICTURE, overwrite=True) as temporary:
            figure.savefig(temporary, dpi=150)


@cache
def _versions() -> dict[str, str]:
    return {package: version(package) for package in ("graphoba", "torch", "numpy")}


def plain(options: dict[str, object]) -> dict[str, object]:
    """Return options as JSON gives them back. An object, such as a problem, leaves its name."""

    def named(value: object) -> object:
        if isinstance(value, np.generic):
            return value.item()
        return {_OBJECT: getattr(value, "__qualname__", type(value).__name__)}

    return json.loads(json.dumps(options, default=named))
