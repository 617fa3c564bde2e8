"""The frame of every command: how it is found, and how its errors are shown.

A command's module imports nothing heavy at its top, so that `--help` answers at once.
"""

import atexit
import functools
import gc
import io
import sys
from collections.abc import Callable
from importlib.metadata import entry_points, version
from typing import Annotated

import typer

from .benchmark import benchmark
from .compare import compare
from .infer import infer
from .suggest import suggest

COMMANDS: list[Callable[..., None]] = [compare, benchmark, infer, suggest]
COMMAND_GROUP = "graphoba_env.commands"
OBJECTS_BETWEEN_COLLECTIONS = 100_000

# What bad input, a missing extra or a full disk raises. Anything else is a bug: it keeps its trace.
USER_ERRORS = (ValueError, OSError, ImportError, MemoryError)


def main() -> None:
    """Run the command line."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a letter that the console lacks is no error
        sys.stdout.reconfigure(errors="backslashreplace")
    # Numba, SciPy and torch make a million objects that live to the end. The collector would go
    # through them again and again while they load, and several times more at exit.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    build_app()(prog_name="graphoba")


def build_app() -> typer.Typer:
    """Gather our commands and those that other packages add."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_graphoba)
    for command in COMMANDS:
        app.command()(_framed(command))
    for entry in entry_points(group=COMMAND_GROUP):
        try:
            app.command(entry.name)(_framed(entry.load()))
        except Exception as error:  # one broken plug-in must not take the other commands with it
            typer.echo(f"The command {entry.name!r} could not be loaded: {error}", err=True)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"graphoba {version('graphoba')}")
        raise typer.Exit


def _graphoba(
    _version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
    traceback: Annotated[bool, typer.Option("--traceback", help="Show errors in full.")] = False,
) -> None:
    """Spend a budget of noisy crowd labels on a graph."""
    _settings["traceback"] = traceback


_settings = {"traceback": False}


def _framed(command: Callable[..., object]) -> Callable[..., object]:
    """Make a command show a user's error as one line, and say when it compiles."""

    @functools.wraps(command)
    def run(*args: object, **options: object) -> object:
        from ..compiled.cache import on_compile

        on_compile(_say_compiling)
        try:
            return command(*args, **options)
        except BrokenPipeError:
            raise  # as in `graphoba infer ... | head`; Typer ends quietly
        except USER_ERRORS as error:
            if _settings["traceback"]:
                raise
            typer.echo(f"Error: {str(error) or type(error).__name__}", err=True)
            raise typer.Exit(1) from None

    return run


@functools.cache
def _say_compiling() -> None:
    notice = "Compiling for this kind of input, once. That can take half a minute."
    print(notice, file=sys.stderr, flush=True)
