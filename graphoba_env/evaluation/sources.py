"""The source files on which an episode's result depends."""

import ast
import functools
import hashlib
import importlib.util
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

_OURS = __name__.partition(".")[0]
_ENV_PARTS = ("envs", "observations", "inference", "problems", "graph")
_digests: ContextVar[dict[object, bytes]] = ContextVar("digests")


@contextmanager
def reading_sources_once() -> Iterator[None]:
    """Keep each `source_digest` as first read. Editing a file does not change what is imported."""
    token = _digests.set({})
    try:
        yield
    finally:
        _digests.reset(token)


def source_digest(modules: Collection[str], packages: Collection[str] = ()) -> bytes:
    """Hash the `source_files` of some modules."""
    known, key = _digests.get({}), (frozenset(modules), frozenset(packages))
    if key not in known:
        sources = b"".join(path.read_bytes() for path in source_files(modules, packages))
        known[key] = hashlib.sha256(sources).digest()
    return known[key]


def source_files(modules: Iterable[str], packages: Collection[str]) -> list[Path]:
    """List the env's files, those of some modules, and those that these import in turn.

    Imports inside functions count, whether or not they have run. They are not followed into the
    standard library, nor into installed packages other than `packages`.
    """
    home = Path(__file__).parents[1]
    files = [path for part in _ENV_PARTS for path in sorted((home / part).rglob("*.py"))]
    waiting = sorted(modules)
    named, seen = set(waiting), set(waiting)
    for name in waiting:
        package = name.partition(".")[0]
        followed = package in packages or not _is_library(package)
        if package != _OURS and (followed or name in named) and (path := _file_of(name)):
            files.append(path)
            parent = name if path.stem == "__init__" else name.rpartition(".")[0]
            imported = _imports(path.read_bytes(), parent) if followed else ()
            waiting += [other for other in imported if other not in seen]
            seen.update(imported)
    return files


def _is_library(package: str) -> bool:
    if package == "__main__":
        return False
    if package in sys.stdlib_module_names or not (spec := _find(package)):
        return package in sys.stdlib_module_names
    places = spec.submodule_search_locations or [spec.origin or ""]
    return any(_holds_installs(Path(place).parent) for place in places)


@functools.cache
def _holds_installs(folder: Path) -> bool:
    return any(folder.glob("*.dist-info"))


def _file_of(name: str) -> Path | None:
    file = getattr(sys.modules.get(name), "__file__", None) or getattr(_find(name), "origin", None)
    return Path(file) if file and Path(file).is_file() else None


def _find(name: str) -> ModuleSpec | None:
    """Find a module without importing it, or the packages above it."""
    parent, _, last = name.rpartition(".")
    if not parent:
        with suppress(ImportError, ValueError):
            return importlib.util.find_spec(name)
    elif (above := _find(parent)) and above.submodule_search_locations:
        folders = list(above.submodule_search_locations)
        if spec := PathFinder.find_spec(last, folders):
            if spec.origin is None:  # a folder without __init__.py
                spec.submodule_search_locations = [str(Path(f, last)) for f in folders]
            return spec
    return None


@functools.lru_cache(maxsize=1024)
def _imports(source: bytes, package: str) -> tuple[str, ...]:
    with suppress(SyntaxError, ValueError):  # a compiled extension, say
        names = [name for node in ast.walk(ast.parse(source)) for name in _named(node, package)]
        parts = [name.split(".") for name in names]
        return tuple(sorted({".".join(p[: end + 1]) for p in parts for end in range(len(p))}))
    return ()


def _named(node: ast.AST, package: str) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        with suppress(ImportError):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)
