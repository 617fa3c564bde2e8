"""Keeping results on disk while they come in, and going on from there."""

import warnings
from collections.abc import Callable
from pathlib import Path
from time import monotonic

from ..io.files import FilePath
from .episodes import Episode
from .results import Results

_MIN_PAUSE = 2.0  # seconds of work that a killed process may lose


def refuse_earlier_run(path: Path, resume: bool, overwrite: bool) -> None:
    """Raise if a file of results exists that is to be neither resumed nor replaced."""
    if resume and overwrite:
        raise ValueError("give resume or overwrite, not both")
    if path.exists() and not (resume or overwrite):
        raise FileExistsError(f"{path} already exists; resume it, overwrite it or choose another")


class Checkpoint:
    """Saves results as they come in. The file is replaced whole, so it can always be loaded."""

    def __init__(
        self,
        results: Results,
        path: FilePath,
        resume: bool,
        overwrite: bool,
        is_stale: Callable[[Episode], bool],
    ) -> None:
        self._results, self._path = results, Path(path)
        if resume and self._path.exists():
            _take_over(results, Results.load(path), self._path, is_stale)
        results.save(path, overwrite=resume or overwrite)
        self._due = monotonic()

    def save(self) -> None:
        """Write the file now."""
        started = monotonic()
        self._results.save(self._path, overwrite=True)
        now = monotonic()
        self._due = now + max(_MIN_PAUSE, 20 * (now - started))

    def save_if_due(self) -> None:
        """Write the file, unless that would take more than a twentieth of the time."""
        if monotonic() >= self._due:
            self.save()


def _take_over(
    results: Results, saved: Results, path: Path, is_stale: Callable[[Episode], bool]
) -> None:
    """Adopt the saved episodes that this run would play again, to the same result."""
    for what, before, now in (
        ("env", saved.env, results.env),
        ("env options", saved.env_options, results.env_options),
        ("steps", saved.steps, results.steps),
        ("graphoba version", saved.versions["graphoba"], results.versions["graphoba"]),
    ):
        if before != now:
            raise ValueError(f"cannot resume {path}: it has the {what} {before}, not {now}")
    seeds = set(results.seeds)
    for agent, seed in saved.episodes:
        if agent not in results.fingerprints or seed not in seeds:
            raise ValueError(
                f"cannot resume {path}: it holds the agent {agent} on seed {seed}, which this run "
                "leaves out; agents and seeds can be added, but not dropped"
            )
    firsts = {episode.agent: episode for episode in reversed(saved.episodes.values())}
    changed = {
        agent
        for agent, episode in firsts.items()
        if saved.fingerprints[agent] != results.fingerprints[agent] or is_stale(episode)
    }
    for agent in sorted(changed):
        message = f"the agent {agent} has changed (or code that it runs): it plays again"
        warnings.warn(message, stacklevel=4)
    results.episodes.update(item for item in saved.episodes.items() if item[0][0] not in changed)
