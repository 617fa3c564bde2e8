"""`evaluate`: several agents, the same seeds."""

import contextlib
import dataclasses
import functools
import json
import pickle
import platform
import warnings
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from importlib.metadata import version
from numbers import Integral
from pathlib import Path
from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec

from ..checks import positive_number, whole_number
from ..io.files import FilePath, locked
from ..limits import check_limit
from .agent_specs import Agents, AgentSpec, specify, what_it_is_given
from .belief_choice import warn_if_trained_otherwise, with_its_model
from .checkpoint import Checkpoint, refuse_earlier_run
from .episodes import Episode, Failure, money_marks, round_steps
from .making_envs import core_of, find_env, make_env
from .results import Results
from .tables import failure_lines
from .workers import Outcome, open_pool, play_in_pool

DEFAULT_SEEDS = 30


class AgentFailed(RuntimeWarning):
    """An agent raised in some episodes. `Results.failures` has the details."""


def evaluate(
    agents: Agents,
    env: str = "GraphOBA-v0",
    seeds: int | Iterable[int] = DEFAULT_SEEDS,
    *,
    score_at: Iterable[float] | None = None,
    jobs: int = 1,
    cluster: str | None = None,
    out: FilePath | None = None,
    resume: bool = False,
    overwrite: bool = False,
    progress: bool = False,
    env_options: Mapping[str, object] | None = None,
    **more_env_options: object,
) -> Results:
    """Play one episode for each agent and seed. Under one seed, every agent has the same luck.

    An agent that raises loses that episode alone, with a warning that names it and the seed.
    Unless a belief model is chosen, an agent plays with the one it was trained with or made for.

    Args:
        agents: A list of anything that `make_agent` takes, or a dict of them by name. An option
            `env.key=value` after a name goes to that agent's env alone.
        env: A registered id.
        seeds: The seeds, or how many, counted from 0.
        score_at: The steps to score, beside the first and last; with prices, amounts of money.
            By default, round numbers.
        jobs: The number of local processes; -1 means one a core.
        cluster: A Dask scheduler's address, `"ray://host:port"`, or `"ray"` for this machine's.
        out: A JSON file that is kept up to date.
        resume: Play only what `out` lacks.
        overwrite: Replace `out`.
        progress: Show a progress bar on standard error.
        env_options: Options of the env, as a dict.
        **more_env_options: Options of the env, such as `budget=` and `problem=`.

    Returns:
        The curves of every episode, with means, paired differences, tables and plots.

    Raises:
        ValueError: An agent, the env or an option is unknown, or `out` holds another run.
        OSError: `out` exists, is being written by another run, or cannot be written.

    Examples:
        >>> import graphoba_env as oba
        >>> results = oba.evaluate(["exp", "uniform"], "GraphOBA-Random-v0", seeds=10)
        >>> results.difference("exp", "uniform", "return").low > 0
        True
    """
    if out is not None:
        refuse_earlier_run(Path(out), resume, overwrite)
    elif resume:
        raise ValueError("resume needs out, the file of the run to go on with")
    env_options = {**(env_options or {}), **more_env_options}
    env_spec, seeds, specs = find_env(env), _checked_seeds(seeds), specify(agents)
    check_limit("episodes", len(specs) * len(seeds))
    specs, envs, results = _prepare(specs, env_spec, env_options, seeds, score_at)
    steps = results.steps

    def is_stale(saved: Episode) -> bool:
        spec = next(spec for spec in specs if spec.name == saved.agent)
        return spec.plays_otherwise(saved, envs[saved.agent], steps)

    with contextlib.ExitStack() as stack:
        pool, checkpoint = stack.enter_context(open_pool(jobs, cluster)), None
        if out is not None:
            stack.enter_context(locked(out))
            checkpoint = Checkpoint(results, out, resume, overwrite, is_stale)
            stack.callback(checkpoint.save)
        work = [(a, [s for s in seeds if (a.name, s) not in results.episodes]) for a in specs]
        work = [(spec, left) for spec, left in work if left]
        if pool:
            outcomes = play_in_pool(pool, work, env_spec, env_options, steps)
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
        warnings.warn(f"{env_spec.id}: {line}", AgentFailed, stacklevel=2)
    return results


def _prepare(
    specs: Sequence[AgentSpec],
    env_spec: EnvSpec,
    options: dict[str, object],
    seeds: list[int],
    score_at: Iterable[float] | None,
) -> tuple[list[AgentSpec], dict[str, gym.Env], Results]:
    """Make each agent and its env once, so that a mistake is found before any work."""
    recorded = {key: _recorded(value) for key, value in sorted(options.items())}
    results = Results(env_spec.id, recorded, {}, seeds, [], dict(_versions()))
    settled, envs, by_options, budgets = [], {}, {}, set()
    for spec, agent in [(spec, spec.make()) for spec in specs]:
        spec = with_its_model(spec, agent, {**env_spec.kwargs, **options})
        if (key := repr(spec.env_options)) not in by_options:
            by_options[key] = make_env(env_spec, options | spec.env_options)
            by_options[key].reset(seed=seeds[0])
        env = envs[spec.name] = by_options[key]
        beliefs = core_of(env).beliefs
        warn_if_trained_otherwise(spec.name, agent, beliefs)
        settled.append(spec)
        budgets.add((beliefs.budget, "labels" if beliefs.prices is None else "money"))
        results.fingerprints[spec.name] = spec.fingerprint(agent, env)
        results.given[spec.name] = what_it_is_given(agent)
        if spec.env_options:
            results.own_env_options[spec.name] = _recorded(spec.env_options)
    if len(budgets) > 1:
        listed = " and ".join(f"{amount:g} ({unit})" for amount, unit in sorted(budgets))
        raise ValueError(f"every agent must have the same budget, got {listed}")
    budget, results.unit = budgets.pop()
    results.steps = _scored_steps(score_at, budget, results.unit == "money")
    return settled, envs, results


def _play_here(
    work: Sequence[tuple[AgentSpec, Sequence[int]]],
    envs: Mapping[str, gym.Env],
    steps: Sequence[float],
) -> Generator[Outcome, None, None]:
    for spec, seeds in work:
        yield from spec.play(envs[spec.name], seeds, steps)


def _checked_seeds(seeds: int | Iterable[int]) -> list[int]:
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


def _scored_steps(score_at: Iterable[float] | None, budget: float, priced: bool) -> list[float]:
    if score_at is None:
        return money_marks(budget) if priced else [*round_steps(int(budget))]
    check = positive_number if priced else whole_number
    steps = sorted({0, budget, *(check("a step of score_at", s) for s in score_at if s != 0)})
    if steps[-1] > budget:
        raise ValueError(f"score_at has the step {steps[-1]}, past the budget of {budget}")
    return steps


def _recorded(option: object) -> Any:
    """Return an env's option as JSON, or its fingerprint if it is no plain data."""

    def fingerprint(value: object) -> int | str:
        import joblib

        if isinstance(value, Integral):
            return int(value)
        try:
            return f"{type(value).__name__} {joblib.hash(_contents(value))}"
        except pickle.PicklingError:  # a lambda, say: then no later run counts as the same
            return repr(value)

    return json.loads(json.dumps(option, default=fingerprint))


def _contents(value: object) -> object:
    """Return a problem's fields, without what it has cached since it was made."""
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
