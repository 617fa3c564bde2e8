"""The benchmark command: `python -m benchmarks NAME... [--write] [--set key=value]`."""

import inspect
import pkgutil
import shlex
import subprocess
import sys
from fnmatch import filter as matching
from pathlib import Path
from typing import Annotated

import typer

import graphoba_env as oba

from . import page
from .sections import SECTIONS


def main(
    names: Annotated[
        list[str] | None, typer.Argument(help="Benchmarks, or patterns such as 'speed-*'.")
    ] = None,
    write: Annotated[bool, typer.Option("--write", help="Rewrite the results page too.")] = False,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="An argument of the benchmark's function."),
    ] = None,
    results_page: Annotated[Path, typer.Option("--page", help="The page to write.")] = page.RESULTS,
) -> None:
    """Run benchmarks and print their tables. Without a name, list them."""
    if not names:
        for name, target in SECTIONS.items():
            print(f"{name:24} {target}")
        return
    chosen = list(dict.fromkeys(name for pattern in names for name in _matches(pattern)))
    flags = [word for setting in settings or [] for word in ("--set", setting)]
    if len(chosen) == 1:
        _run(chosen[0], settings or [], flags, results_page if write else None)
        return
    # Each gets a process of its own, so that its peak memory is its own and a crash stops no other.
    flags += ["--write", "--page", str(results_page)] if write else []
    command = [sys.executable, "-m", "benchmarks"]
    if failed := [name for name in chosen if subprocess.call([*command, name, *flags])]:
        raise SystemExit(f"These benchmarks failed: {', '.join(failed)}")


def _matches(pattern: str) -> list[str]:
    if found := matching(SECTIONS, pattern):
        return found
    raise typer.BadParameter(f"no benchmark is called {pattern!r}; give no name to list them")


def _run(name: str, settings: list[str], flags: list[str], results_page: Path | None) -> None:
    benchmark = pkgutil.resolve_name(f"benchmarks.{SECTIONS[name]}")
    try:
        options = oba.parse_options(settings)
        inspect.signature(benchmark).bind(**options)
    except (TypeError, ValueError) as error:
        takes = ", ".join(inspect.signature(benchmark).parameters) or "no options"
        raise typer.BadParameter(f"{error}; {name} takes {takes}") from error
    caption = page.caption(shlex.join(["python", "-m", "benchmarks", name, *flags]))
    print(f"\n## {name}\n", flush=True)
    lines = []
    for line in page.markdown(benchmark(**options), results_page):
        print(line, flush=True)
        lines.append(line)
    if results_page:
        page.write_section(results_page, name, "\n".join([*lines, "", caption]))


if __name__ == "__main__":
    typer.run(main)
