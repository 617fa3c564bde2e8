"""`benchmark`: agents on the tasks of a track."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from ...checks import whole_number
from ...io.files import FilePath, locked
from ..agent_specs import Agents, name_agents, specify
from ..folders import check_folder
from ..making_envs import find_env, make_env
from ..oracle import Oracle
from ..registry import AgentLike
from ..run import evaluate
from ..runs import runs_by_agent
from ..sources import reading_sources_once
from .leaderboard import REPORTS, Leaderboard, result_file, saved_tasks, write_reports
from .tracks import OPTIMUM, RESERVED_SEEDS, SOLVED_TASK, UNIFORM, choose_tasks


def benchmark(
    agents: Agents = (),
    envs: str | Iterable[str] | None = None,
    seeds: int | None = None,
    *,
    track: str | None = None,
    quick: bool = False,
    references: str | Iterable[str] | None = None,
    jobs: int = 1,
    cluster: str | None = None,
    out: FilePath | None = None,
    resume: bool = False,
    overwrite: bool = False,
    progress: bool = False,
) -> Leaderboard:
    """Rank agents on a track, whose problems training never sees.

    A track fixes the belief model and every option of its envs. An agent chooses actions, and
    nothing else. A task whose data cannot be had is skipped, and the leaderboard says so.

    Args:
        agents: As for `evaluate`. In a dict, a list holds several training runs of one agent,
            which get one score.
        envs: Play only these tasks, named by their ids.
        seeds: How many of `RESERVED_SEEDS` to play on every task, in place of the track's numbers.
        track: "paper", "graphs" or "crowds". Without one, the track is that of `envs`, or else
            "paper", and an agent may bring `env.inference=`, as a row that is not a legal entry.
        quick: Play the quick form, which has fewer seeds and leaves out the slowest tasks.
        references: The agents to play beside these and `uniform`. By default, with `track`, all of
            the track's and its `oracle`; without, only its baseline.
        jobs: The number of local processes; -1 means one a core.
        cluster: A Dask scheduler's address, `"ray://host:port"`, or `"ray"` for this machine's.
        out: A folder, which gets each task's results, and the leaderboard as CSV, Markdown, LaTeX
            and a figure.
        resume: Play only what `out` lacks.
        overwrite: Replace the files in `out`.
        progress: Show progress bars on standard error.

    Returns:
        The results of each task, with their scores, tables and figure.

    Raises:
        ValueError: The track, a task or an agent is unknown, or an agent has an option that
            changes the problem or the belief model.
        OSError: `out` is taken, is being written by another run, or cannot be written.

    Examples:
        >>> import graphoba_env as oba
        >>> def least_sure(observation):
        ...     return observation.max(axis=1).argmin()
        >>> board = oba.benchmark([least_sure], envs=["GraphOBA-Random-v0"], seeds=5)
        >>> sorted(board.scores().index)
        ['exp', 'least_sure', 'uniform']
    """
    chosen, tasks = choose_tasks(track, envs)
    if seeds is not None and whole_number("seeds", seeds) > len(RESERVED_SEEDS):
        raise ValueError(f"seeds must be at most {len(RESERVED_SEEDS):,}, got {seeds:,}")
    if quick and not (tasks := [task for task in tasks if task.quick_seeds]):
        raise ValueError("the quick form has none of these envs: give a small number of seeds")
    if references is None:
        references = [chosen.baseline] if track is None else chosen.references
    players = _players(name_agents(agents), references)
    _refuse_env_options(players, may_choose_model=track is None)
    earlier = [] if out is None else saved_tasks(out)
    if earlier and (other := choose_tasks(None, earlier)[0]) is not chosen:
        raise FileExistsError(f"{out} holds the track {other.name}; choose another folder")
    files = [result_file("", task).name for task in earlier]
    replace = check_folder(out, files, REPORTS, resume, overwrite)

    board = Leaderboard()
    lock = contextlib.nullcontext() if out is None else locked(Path(out, REPORTS[0]))
    with lock, reading_sources_once():
        for task in tasks:
            options = {**task.options, "inference": chosen.inference}
            try:
                make_env(find_env(task.env), options)
            except OSError as error:
                board.skipped[task.name] = str(error)
                continue
            board.results[task.name] = evaluate(
                players | {OPTIMUM: OPTIMUM} if task.name == SOLVED_TASK else players,
                task.env,
                RESERVED_SEEDS[: seeds or (task.quick_seeds if quick else task.seeds)],
                jobs=jobs,
                cluster=cluster,
                out=None if out is None else result_file(out, task.name),
                resume=resume,
                overwrite=overwrite,
                progress=progress,
                env_options=options,
            )
        if out is not None and board.results:
            write_reports(out, replace)
    return board


def _players(named: dict[str, AgentLike], references: str | Iterable[str]) -> dict[str, AgentLike]:
    """Join the references and the entries, none of which may pose as a reference."""
    names = [UNIFORM, *([references] if isinstance(references, str) else references)]
    for agent, runs in runs_by_agent(named).items():
        is_itself = runs == [agent] and named[agent] == agent
        if agent in (*names, OPTIMUM, Oracle.NAME) and not is_itself:
            raise ValueError(f"the suite keeps the name {agent!r} for its own agent")
    players = {name: name for name in names} | named
    players.pop(OPTIMUM, None)
    return players | ({Oracle.NAME: Oracle} if Oracle.NAME in players else {})


def _refuse_env_options(players: dict[str, AgentLike], may_choose_model: bool) -> None:
    for spec in specify(players):
        for option in spec.env_options:
            if not (option == "inference" and may_choose_model):
                what = "the belief model" if option == "inference" else "the problem"
                raise ValueError(
                    f"{spec.name}: env.{option} would change {what}, which a track fixes; "
                    "to try it, use compare or evaluate"
                )
        spec.make()  # a mistake is found before any data is fetched
