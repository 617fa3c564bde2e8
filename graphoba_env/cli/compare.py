"""`graphoba compare`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from .columns import with_columns
from .judging import (
    REFERENCE_AGENTS,
    Agents,
    Cluster,
    Jobs,
    Overwrite,
    Resume,
    check_folder,
    finish,
    running,
)

_PLAIN_ENV = "GraphOBA-v0"
_DERIVED = ("curves.csv", "summary.csv", "curves.png", "curves.pdf")


def _own(help: str, **settings: Any) -> Any:
    return typer.Option(help=help, rich_help_panel="Your own problem", **settings)


@with_columns
def compare(
    env: Annotated[str, typer.Argument(help="A registered env's id.")] = _PLAIN_ENV,
    agents: Agents = None,
    budget: Annotated[
        int | None, typer.Option(help="Labels an episode.", show_default="the env's")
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
    coupling: Annotated[float | None, _own("The edges' coupling.", show_default="0.51")] = None,
    worker_accuracy: Annotated[
        float | None, _own("How often a simulated worker is right.", show_default="0.9")
    ] = None,
    *,
    columns: dict[str, str],
) -> None:
    """Compare agents on the same seeds: return and accuracy, with 95% intervals."""
    from ..checks import one_of
    from ..evaluation import evaluate, parse_options
    from ..evaluation.results import FILE_NAME
    from ..evaluation.tables import failure_lines, write_csv

    replace = check_folder(out, [FILE_NAME], _DERIVED, resume, overwrite)
    agents = agents or list(REFERENCE_AGENTS)
    if baseline is not None:
        one_of("baseline", baseline, agents)
    options = parse_options([*(settings or []), *([] if budget is None else [f"budget={budget}"])])
    if truth is not None and (env != _PLAIN_ENV or "problem" in options):
        raise ValueError("give a built-in problem or your own files, not both")
    with running(out):
        options |= _own_problem(
            columns,
            graph=graph,
            truth=truth,
            answers=answers,
            features=features,
            coupling=coupling,
            worker_accuracy=worker_accuracy,
        )
        results = evaluate(
            agents,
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


def _own_problem(columns: dict[str, str], **arguments: Any) -> dict[str, Any]:
    given = {name: value for name, value in arguments.items() if value is not None}
    typed = [*given, *(f"{role}_column" for role in columns)]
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

    problem = read_problem(**given, columns=columns)
    graph = problem.graph
    read = f"Vertices: {graph.n_vertices:,}. Edges: {graph.n_edges:,}. Classes: {graph.n_classes}."
    typer.echo(read, err=True)
    return {"problem": problem} | ({"features": True} if "features" in given else {})
