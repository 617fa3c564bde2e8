"""`graphoba compare`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..io.options import ReadOptions
from .columns import with_reading
from .judging import (
    REFERENCE_AGENTS,
    AgentTexts,
    Cluster,
    Jobs,
    Overwrite,
    Resume,
    finish,
    named,
    running,
)

_PLAIN_ENV = "GraphOBA-v0"
_AUTO_AGENTS = ("uniform", "auto")  # the second is the method of `suggest`
_DERIVED = ("curves.csv", "summary.csv", "curves.png", "curves.pdf")


def _own(help: str, **settings: Any) -> Any:
    return typer.Option(help=help, rich_help_panel="Your own problem", **settings)


@with_reading
def compare(
    env: Annotated[str, typer.Argument(help="A registered env's id.")] = _PLAIN_ENV,
    agents: AgentTexts = None,
    budget: Annotated[
        float | None,
        typer.Option(help="Labels an episode or, with prices, money.", show_default="the env's"),
    ] = None,
    round_size: Annotated[
        int | None,
        typer.Option(help="Labels sent out before their answers arrive.", show_default="the env's"),
    ] = None,
    seeds: Annotated[int, typer.Option(help="Episodes an agent, on seeds from 0.")] = 30,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="key=value", help="An option of the env. Repeat for more."),
    ] = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="AGENT", help="Also show paired differences from this.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write results, CSV files and plots here.")
    ] = None,
    resume: Resume = False,
    overwrite: Overwrite = False,
    jobs: Jobs = 1,
    cluster: Cluster = None,
    graph: Annotated[Path | None, _own("An edge list, GraphML, GML or Pajek file.")] = None,
    truth: Annotated[Path | None, _own("The known classes, as vertex,label.")] = None,
    answers: Annotated[Path | None, _own("Answers to replay, as task,worker,label.")] = None,
    features: Annotated[Path | None, _own("A row of numbers for each vertex.")] = None,
    texts: Annotated[Path | None, _own("A text for each vertex.")] = None,
    text_model: Annotated[str | None, _own("A sentence-embedding model for --texts.")] = None,
    gold: Annotated[Path | None, _own("Classes that the agents know from the start.")] = None,
    predictions: Annotated[Path | None, _own("A model's predictions, given for free.")] = None,
    classes: Annotated[str | None, _own("Every class.", metavar="A,B,...")] = None,
    coupling: Annotated[
        float | None, _own("Score with bp at this coupling, in place of auto.")
    ] = None,
    worker_accuracy: Annotated[
        float | None, _own("How often a simulated worker is right.", show_default="0.9")
    ] = None,
    *,
    reading: ReadOptions,
) -> None:
    """Compare agents on the same seeds: return and accuracy, with 95% intervals.

    Without --agent it plays uniform, optkg, exp and opt. On your own problem, and wherever the
    beliefs are auto's, it plays uniform and auto, the method of suggest.
    """
    from ..evaluation import evaluate, parse_options
    from ..evaluation.agent_specs import name_agents
    from ..evaluation.folders import check_folder
    from ..evaluation.making_envs import find_env
    from ..evaluation.results import FILE_NAME
    from ..evaluation.tables import failure_lines, write_csv

    replace = check_folder(out, [FILE_NAME], _DERIVED, resume, overwrite)
    whole = int(budget) if budget is not None and budget.is_integer() else budget
    flags = {"budget": whole, "round_size": round_size}
    typed = [f"{key}={value}" for key, value in flags.items() if value is not None]
    options = parse_options([*(settings or []), *typed])
    if truth is not None and coupling is None and "coupling" not in options:
        options.setdefault("inference", "auto")
    is_auto = (find_env(env).kwargs | options).get("inference") == "auto"
    entries = named(agents or (_AUTO_AGENTS if is_auto else REFERENCE_AGENTS))
    if baseline is not None and baseline not in (names := name_agents(entries)):
        raise ValueError(
            f"the baseline {baseline!r} is not among the agents ({', '.join(names)}); "
            "add it with --agent"
        )
    if truth is not None and (env != _PLAIN_ENV or "problem" in options):
        raise ValueError("give a built-in problem or your own files, not both")
    with running(out):
        options |= _own_problem(
            reading,
            graph=graph,
            truth=truth,
            answers=answers,
            features=features,
            texts=texts,
            text_model=text_model,
            gold=gold,
            predictions=predictions,
            classes=None if classes is None else [name.strip() for name in classes.split(",")],
            coupling=coupling,
            worker_accuracy=worker_accuracy,
        )
        results = evaluate(
            entries,
            env,
            seeds,
            jobs=jobs,
            cluster=cluster,
            out=out and out / FILE_NAME,
            resume=resume,
            overwrite=overwrite,
            progress=True,
            env_options=options,
        )
    typer.echo(results.table(baseline))
    if out is not None:
        write_csv(results.curves, out / "curves.csv", replace)
        write_csv(results.summary(baseline), out / "summary.csv", replace)
        results.plot(out / "curves.png", overwrite=replace)
        results.plot(out / "curves.pdf", overwrite=replace)
        typer.echo(f"Wrote {', '.join((FILE_NAME, *_DERIVED))} to {out}", err=True)
    finish(failure_lines(results.failures), [f.traceback for f in results.failures])


def _own_problem(reading: ReadOptions, **arguments: Any) -> dict[str, object]:
    """Read a user's files into options of the env."""
    given = {name: value for name, value in arguments.items() if value is not None}
    typed = [*given, *(f"{role}_column" for role in reading.columns)]
    typed += [
        name for name, value in vars(reading).items() if value != getattr(ReadOptions(), name)
    ]
    if not typed:
        return {}
    if "truth" not in given:
        raise ValueError(
            f"--{typed[0].replace('_', '-')} describes your own problem, which needs "
            "--truth, a file of the known classes; an option of a built-in env goes in --set"
        )
    if {"answers", "worker_accuracy"} <= set(given):
        raise ValueError("--worker-accuracy is for simulated workers, and --answers replays yours")
    from ..problems.from_files import read_problem

    problem = read_problem(**given, reading=reading)
    graph = problem.graph
    read = f"Vertices: {graph.n_vertices:,}. Edges: {graph.n_edges:,}. Classes: {graph.n_classes}."
    typer.echo(read, err=True)
    return {"problem": problem} | ({"features": True} if graph.features is not None else {})
