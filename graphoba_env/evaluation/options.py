"""Reading what users type: `key=value`, `name:key=value,...` and `module:attribute`."""

import ast
import os
import pkgutil
import re
import sys
from collections.abc import Iterable
from typing import Any

_WORDS = {"true": True, "false": False, "none": None}
_FILE_OPTIONS = ("path", "normalize")  # a folder may be called 2024 or 1e3
_KEY = r"\s*[A-Za-z_][\w.-]*\s*="


def parse_options(pairs: Iterable[str]) -> dict[str, Any]:
    """Read options as they are typed on a command line.

    Args:
        pairs: Texts of the form `key=value`.

    Returns:
        The options. Numbers, lists, true, false and none are read as such; all else stays text.

    Raises:
        ValueError: A pair has no `=`, or a key is given twice.

    Examples:
        >>> import graphoba_env as oba
        >>> oba.parse_options(["budget=10", "evidence=tail", "prior=(1, 2)"])
        {'budget': 10, 'evidence': 'tail', 'prior': (1, 2)}
    """
    options: dict[str, Any] = {}
    for pair in pairs:
        if not re.match(_KEY, pair):
            raise ValueError(f"an option must be written key=value, got {pair!r}")
        key, text = (part.strip() for part in pair.split("=", 1))
        key = key.replace("-", "_")
        if key in options:
            raise ValueError(f"the option {key!r} is given twice")
        options[key] = text if key in _FILE_OPTIONS else _value(text)
    return options


def _value(text: str) -> object:
    try:
        return _WORDS[text.lower()] if text.lower() in _WORDS else ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError):
        return text


def parse_spec(spec: str) -> tuple[str, dict[str, Any]]:
    """Split an agent's name, or its `module:attribute`, from its options.

    >>> from graphoba_env.evaluation.options import parse_spec
    >>> parse_spec("mine:Greedy:depth=2,weights=[1,2]")
    ('mine:Greedy', {'depth': 2, 'weights': [1, 2]})
    """
    name, *options = re.split(f":(?={_KEY})", spec, maxsplit=1)
    return name.strip(), parse_options(re.split(f",(?={_KEY})", options[0]) if options else [])


def import_attribute(name: str) -> Any:
    """Import the object named `module:attribute`. The current folder is searched first."""
    folder = os.getcwd()
    sys.path.insert(0, folder)
    try:
        return pkgutil.resolve_name(re.sub(r"\.py:", ":", name))
    except Exception as error:
        raise ValueError(f"cannot load {name!r}: {type(error).__name__}: {error}") from error
    finally:
        # The module may import its neighbours later, but they must not shadow our libraries.
        sys.path.remove(folder)
        search_last([folder])


def search_last(folders: Iterable[str]) -> None:
    """Let imports find modules in these folders, after all others."""
    sys.path.extend([folder for folder in folders if folder not in sys.path])
