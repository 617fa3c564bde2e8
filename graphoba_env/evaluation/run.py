"""`evaluate`: several agents, the same seeds."""

import contextlib
import dataclasses
import functools
import json
import os
import pickle
import platform
import warnings
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from importlib.metadata import version
from numbers import Integral
from pathlib import Path
from typing import Any

from gymnasium.envs.registration import EnvSpec

from ..checks import whole_number
from ..limits import check_limit
from .agent_specs import AgentSpec, enter, find_env, make_env
from .checkpoint import Checkpoint, refuse_earlier_run
from .episodes import Episode, Failure, round_steps
from .results import Results
from .tables import failure_lines
from .workers import Outcome, open_pool, play_in_pool

DEFAULT_SEEDS = 30


class AgentFailed(RuntimeWarning):
    """An agent raised in some episodes. `Results.failures` has the details."""


def evaluate(
    agents: Any,
    env: str = "GraphOBA-v0",
    seeds: int | Iterable[int] = DEFAULT_SEEDS,
    *,
    score_at: Iterable[int] | None = None,
    jobs: int = 1,
    cluster: str | None = None,
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
    overwrite: bool = False,
    progress: bool = False,
    env_options: Mapping[str, Any] | None = None,
    **more_env_options: Any,
) -> Results:
    """Play one episode for each agent and seed. Under one seed, every agent has the same luck.

    agents: a list of anything that `make_agent` takes, or a dict of them by name. An option
        `env.key=value` after a name goes to that agent's env alone.
    env: a registered id. Other keywords, such as `budget=` and `problem=`, are its options;
        `env_options` takes them as a dict.
    seeds: the seeds, or how many, counted from 0.
    score_at: the steps to score, beside the first and last. By default, round steps.
    jobs: local processes; -1 means one a core.
    cluster: a Dask scheduler's address, `"ray://host:port"`, or `"ray"` for this machine's.
    out: a JSON file that is kept up to date. With `resume`, only what it lacks is played.

    An agent that raises loses that episode alone, with a warning that names it and the seed.
    """
    if out is not None:
        refuse_earlier_run(Path(out), resume, overwrite)
    elif resume:
        raise ValueError("resume needs out, the file of the run to go on with")
    env_options = {**(env_options or {}), **more_env_options}
    spec, seeds, entrants = find_env(env), _checked_seeds(seeds), enter(agents)
    check_limit("episodes", len(entrants) * len(seeds))
    recorded = {key: _recorded(value) for key, value in sorted(env_options.items())}
    envs, budget = _make_envs(spec, env_options, entrants, seeds[0])
    _warn_of_agents_without_their_models(entrants, {**spec.kwargs, **env_options})
    steps = round_steps(budget) if score_at is None else _checked_steps(score_at, budget)
    fingerprints = {entrant.name: entrant.fingerprint() for entrant in entrants}
    results = Results(spec.id, recorded, fingerprints, seeds, steps, dict(_versions()))
    results.own_env_options = {e.name: _recorded(e.env_options) for e in entrants if e.env_options}

    def is_stale(saved: Episode) -> bool:
        entrant = next(entrant for entrant in entrants if entrant.name == saved.agent)
        return entrant.plays_otherwise(saved, envs[saved.agent], steps)

    with contextlib.ExitStack() as stack:
        pool = stack.enter_context(open_pool(jobs, cluster))
        checkpoint = None if out is None else Checkpoint(results, out, resume, overwrite, is_stale)
        if checkpoint:
            stack.callback(checkpoint.save)
        work = [(e, [s for s in seeds if (e.name, s) not in results.episodes]) for e in entrants]
        work = [(entrant, left) for entrant, left in work if left]
        if pool:
            outcomes = play_in_pool(pool, work, spec, env_options, steps)
        else:
            outcomes = _play_here(work, envs, steps)
        stack.callback(outcomes.close)
        advance = stack.enter_context(_progress_bar(results)) if progress else lambda: None
        for outcome in outcomes:
            if isinstance(outcome, Failure):
                results.failures.append(outcome)
            else:
                results.episodes[outcome.agent, outcome.seed] = outcome
            advance()
            if checkpoint:
                checkpoint.save_if_due()
        results.failures.sort(key=lambda failure: (failure.agent, failure.seed))
    for line in failure_lines(results.failures):
        warnings.warn(f"{spec.id}: {line}", AgentFailed, stacklevel=2)
    return results


def _play_here(
    work: Sequence[tuple[AgentSpec, Sequence[int]]], envs: Mapping[str, Any], steps: Sequence[int]
) -> Generator[Outcome, None, None]:
    for entrant, seeds in work:
        yield from entrant.play(envs[entrant.name], seeds, steps)


def _make_envs(
    spec: EnvSpec, options: dict[str, Any], entrants: Sequence[AgentSpec], seed: int
) -> tuple[dict[str, Any], int]:
    """Each agent's env, shared where the options are, and their budget."""
    distinct = {repr(entrant.env_options): entrant.env_options for entrant in entrants}
    envs = {key: make_env(spec, options | own) for key, own in distinct.items()}
    budgets = set()
    for env in envs.values():
        env.reset(seed=seed)
        budgets.add(int(env.unwrapped.beliefs.budget))
    if len(budgets) > 1:
        raise ValueError(f"every agent must have the same budget, got {sorted(budgets)}")
    return {entrant.name: envs[repr(entrant.env_options)] for entrant in entrants}, budgets.pop()


def _warn_of_agents_without_their_models(
    entrants: Sequence[AgentSpec], options: dict[str, Any]
) -> None:
    """The default env scores the predictions of BP, whatever model an agent is `made_for`."""
    for entrant in entrants:
        model = getattr(entrant.source, "made_for", None)
        if model and "inference" not in options | entrant.env_options:
            warnings.warn(
                f"{entrant.name} picks labels for its own belief model, but is scored on the "
                f"predictions of bp. To score its own, add the option env.inference={model}",
                stacklevel=3,
            )


def _checked_seeds(seeds: Any) -> list[int]:
    if not isinstance(seeds, Iterable):
        check_limit("episodes", whole_number("seeds", seeds))
        seeds = range(seeds)
    elif isinstance(seeds, range):
        check_limit("episodes", len(seeds))
    checked = [whole_number("a seed", seed, least=0) for seed in seeds]
    if not checked:
        raise ValueError("seeds must hold at least one seed")
    ((commonest, times),) = Counter(checked).most_common(1)
    if times > 1:
        raise ValueError(f"the seed {commonest} is given twice, which would narrow the intervals")
    return checked


def _checked_steps(score_at: Iterable[int], budget: int) -> list[int]:
    steps = sorted({0, budget, *(whole_number("a step of score_at", s, least=0) for s in score_at)})
    if steps[-1] > budget:
        raise ValueError(f"score_at has the step {steps[-1]}, past the budget of {budget}")
    return steps


def _recorded(option: Any) -> Any:
    """An env's option as JSON, or its fingerprint if it is no plain data."""

    def fingerprint(value: Any) -> Any:
        import joblib

        if isinstance(value, Integral):
            return int(value)
        try:
            return f"{type(value).__name__} {joblib.hash(_contents(value))}"
        except pickle.PicklingError:  # a lambda, say: then no later run counts as the same
            return repr(value)

    return json.loads(json.dumps(option, default=fingerprint))


def _contents(value: Any) -> Any:
    """A problem's fields, without what it has cached since it was made."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return [_contents(getattr(value, field.name)) for field in dataclasses.fields(value)]
    return value


@functools.cache
def _versions() -> dict[str, str]:
    packages = ("graphoba", "gymnasium", "numba", "numpy", "scipy")
    return {name: version(name) for name in packages} | {"python": platform.python_version()}


@contextlib.contextmanager
def _progress_bar(results: Results) -> Iterator[Callable[[], None]]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), refresh_per_second=4) as bar:
        total = len(results.agents) * len(results.seeds)
        task = bar.add_task(results.title, total=total, completed=len(results.episodes))
        yield functools.partial(bar.advance, task)
