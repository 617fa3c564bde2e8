"""Trains an agent into a folder, with a checkpoint after every update."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

import numpy as np

from graphoba_env import RESERVED_SEEDS, checks, locked, refuse_existing

from .agent import Learned
from .run import CHECKPOINT, FILES, Run, plain
from .settings import (
    METHODS,
    checked_settings,
    default_method,
    default_options,
    hindsight_env,
    training_env,
)
from .weights import Weights

DEFAULT_ENV = "GraphOBA-Random-v0"
DEFAULT_STEPS = {"ppo": 1_000_000, "hindsight": 100_000}
# Clear of the suite's seeds and of the small ones that people evaluate on.
TRAINING_SEEDS = range(2 * RESERVED_SEEDS.stop, 4_000_000_000)
# The learning rate falls in a straight line to this share of its first value.
LAST_RATE = 0.05


class Trainer(Protocol):
    """What a method of training offers: `ppo.Learner` or `hindsight.Hindsight`."""

    @property
    def device(self) -> object: ...
    def update(self, share: float) -> tuple[int, float | None]: ...
    def weights(self, **origin: object) -> Weights: ...
    def arrays(self) -> dict[str, np.ndarray]: ...
    def restore(self, arrays: Mapping[str, np.ndarray]) -> None: ...


def train(
    out: str | os.PathLike[str],
    env: str | None = None,
    steps: int | None = None,
    *,
    seed: int | None = None,
    method: str | None = None,
    ppo: Mapping[str, float] | None = None,
    device: str = "auto",
    resume: bool = False,
    overwrite: bool = False,
    progress: bool = False,
    env_options: Mapping[str, object] | None = None,
    **more_env_options: object,
) -> Learned:
    """Train weights for `learned`, with a checkpoint after every update.

    Args:
        out: The folder for the agent, the checkpoint and the learning curve.
        env: A registered id; "GraphOBA-Random-v0" by default.
        steps: Env steps in all, rounded up to a whole update; by default a million, or 100,000
            by hindsight.
        seed: Picks the first weights and the graphs; 0 by default.
        method: "ppo" trains a `Network` that scores vertices. "hindsight" trains `Corrections`,
            which choose annotators too, and is the default where the id's beliefs are `auto`.
        ppo: Settings of PPO to change, such as `{"gamma": 0.98}`.
        device: Torch's name for it; "auto" takes a GPU if there is one. Only PPO uses it.
        resume: Go on from the checkpoint in `out`. Only `steps` and `device` may change.
        overwrite: Replace a run that `out` holds.
        progress: Show a progress bar on stderr.
        env_options: Options of the env. For PPO, `reward` is "accuracy" unless set.
        **more_env_options: The same, as keywords.

    Returns:
        The agent that `out` now holds.

    Raises:
        BlockingIOError: If another run is writing `out`.
        FileExistsError: If `out` holds a run, and neither `resume` nor `overwrite` is set.
        ImportError: If the extra "rl" is not installed.
        ValueError: If a setting is wrong or differs from the resumed run's, or training diverges.

    Examples:
        >>> from graphoba_agents.learned import train
        >>> agent = train("my-run", steps=320, n_vertices=20)
        >>> agent.network.origin["steps_done"]
        320
    """
    folder, options = Path(out).expanduser(), {**(env_options or {}), **more_env_options}
    seed = None if seed is None else checks.whole_number("seed", seed, least=0)
    steps = None if steps is None else checks.whole_number("steps", steps)
    method = None if method is None else checks.one_of("method", method, METHODS)
    _check_folder(folder, resume, overwrite)
    try:
        import torch  # noqa: F401
    except ImportError as error:
        raise ImportError(f"training needs `pip install 'graphoba[rl]'`: {error}") from None

    settings = checked_settings(ppo or {})
    with locked(folder / CHECKPOINT):
        _check_folder(folder, resume, overwrite)  # again: another run may have just written it
        if resume:
            run, arrays = Run.load(folder)
            named: dict[str, object] = {"env": env, "seed": seed, "method": method}
            run.check_same(named, options, {name: settings[name] for name in ppo or {}})
            run.resume(steps or run.steps)
            options = run.options | options
        else:
            env = env or DEFAULT_ENV
            method = method or default_method(env)
            if method != "ppo" and ppo:
                raise ValueError(f"settings of PPO need the method ppo, but it is {method}")
            options, steps = default_options(env, method) | options, steps or DEFAULT_STEPS[method]
            settings = settings if method == "ppo" else {}
            run = Run(env, plain(options), settings, seed or 0, steps, method=method)
        learner = _trainer(run, options, device)
        if resume:
            learner.restore(arrays)
        _learn(learner, run, folder, progress)
        return Learned(path=folder)


def _trainer(run: Run, options: Mapping[str, object], device: str) -> Trainer:
    from .hindsight import Hindsight  # torch takes seconds to load
    from .ppo import Learner

    # After an interruption the graphs are new ones, not the first again.
    draw = np.random.default_rng([run.seed, run.steps_done]).integers(len(TRAINING_SEEDS))
    if run.method == "hindsight":
        return Hindsight(hindsight_env(run.env, options), TRAINING_SEEDS[draw])
    return Learner(*training_env(run.env, options), run.ppo, TRAINING_SEEDS[draw], device)


def _learn(learner: Trainer, run: Run, folder: Path, progress: bool) -> None:
    """Update until the run has its steps, and save after each update."""

    def save() -> None:
        network = learner.weights(**run.origin())  # refuses NaN
        run.save(folder, learner.arrays())
        network.save(folder, overwrite=True)

    save()  # a folder that cannot be written is found before the work
    started = time.perf_counter() - run.seconds
    try:
        with _progress_bar(run, str(learner.device), progress) as show:
            while run.steps_done < run.steps:
                share = 1 - (1 - LAST_RATE) * run.steps_done / run.steps
                steps, measured = learner.update(share)
                seconds = round(time.perf_counter() - started, 2)
                run.curve.append((run.steps_done + steps, seconds, measured))
                save()
                show()
    finally:
        run.draw(folder)


def _check_folder(folder: Path, resume: bool, overwrite: bool) -> None:
    if resume and overwrite:
        raise ValueError("resume and overwrite contradict each other: choose one")
    if folder.is_file():
        raise FileExistsError(f"{folder} is a file; give the name of a folder")
    for name in FILES:
        if (folder / name).exists() and not (resume or overwrite):
            raise FileExistsError(
                f"{folder} already holds {name}; add --resume or --overwrite, or choose another "
                "folder"
            )
        refuse_existing(folder / name, overwrite=True)


@contextmanager
def _progress_bar(run: Run, device: str, shown: bool) -> Iterator[Callable[[], None]]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TextColumn

    columns = *Progress.get_default_columns(), MofNCompleteColumn(), TextColumn("{task.fields[to]}")
    console = Console(stderr=True, quiet=not shown)
    with Progress(*columns, console=console, refresh_per_second=2, disable=not shown) as bar:
        task = bar.add_task(
            f"{run.env} on {device}", total=run.steps, completed=run.steps_done, to=""
        )
        tenths = 10 * run.steps_done // run.steps

        def show() -> None:
            nonlocal tenths
            returns = [mean for _, _, mean in run.curve if mean is not None][-10:]
            text = f"{run.measure} {np.mean(returns):.2f}" if returns else ""
            done = min(run.steps_done, run.steps)
            bar.update(task, completed=done, to=text)
            # A log file shows no bar until the end.
            if not console.is_terminal and tenths < 10 * done // run.steps < 10:
                console.print(f"{done:,} of {run.steps:,} steps, {run.seconds:.0f} s  {text}")
            tenths = 10 * done // run.steps

        yield show
