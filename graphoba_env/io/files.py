"""Writing files: whole or not at all, never over another unasked, and one run at a time."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

FilePath = str | os.PathLike[str]


def refuse_existing(path: FilePath, overwrite: bool = False) -> None:
    """Raise if a path is taken. `new_file` does this on entry; call it before long work.

    Args:
        path: The file that is to be written.
        overwrite: Whether a file there may be replaced.

    Raises:
        FileExistsError: The path is a folder or a device, or a file that may not be replaced.

    Examples:
        >>> import graphoba_env as oba
        >>> oba.refuse_existing(".")
        Traceback (most recent call last):
        FileExistsError: . is a folder or a device; give the name of a file
    """
    path = Path(path)
    if path.exists() and not path.is_file():
        raise FileExistsError(f"{path} is a folder or a device; give the name of a file")
    if path.exists() and not overwrite:
        raise FileExistsError(
            f"{path} already exists; choose another name or, in a command, add --overwrite"
        )


@contextmanager
def new_file(path: FilePath, overwrite: bool = False) -> Iterator[Path]:
    """Write a file whole or not at all. Missing folders are made.

    Args:
        path: The file to write.
        overwrite: Whether a file there may be replaced.

    Yields:
        A temporary path with the same file name, which becomes `path` if all goes well.

    Raises:
        FileExistsError: The path is taken, on entry or by the end.
        OSError: The file cannot be written. The message names `path`.

    Examples:
        >>> import graphoba_env as oba
        >>> with oba.new_file("notes/today.txt") as temporary:
        ...     temporary.write_text("whole")
        5
    """
    refuse_existing(path, overwrite)
    target = Path(path).resolve()  # write through a link, not over it
    with _naming(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        staging = TemporaryDirectory(prefix=".writing-", dir=target.parent)
    with staging as folder:
        temporary = Path(folder, target.name)
        with _naming(path, only=temporary):
            yield temporary
        with _naming(path):
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
            refuse_existing(path, overwrite)  # someone else may have written it meanwhile
            target.touch(exist_ok=overwrite)  # of two writers that got this far, only one passes
            shutil.copymode(target, temporary)  # a private file stays private
            temporary.replace(target)


@contextmanager
def locked(path: FilePath) -> Iterator[None]:
    """Keep other runs from a file that this one reads and rewrites.

    The lock is on a hidden file beside `path`. It ends with the process, even one that is killed.

    Args:
        path: The file, which need not exist yet. Missing folders are made.

    Raises:
        BlockingIOError: Another run holds the lock.

    Examples:
        >>> import graphoba_env as oba
        >>> with oba.locked("run.json"), oba.locked("run.json"):
        ...     pass
        Traceback (most recent call last):
        BlockingIOError: another run is writing run.json; wait for it, or write elsewhere
    """
    from filelock import FileLock, Timeout

    target = Path(path).resolve()
    lock = FileLock(target.with_name(f".{target.name}.lock"), timeout=0)
    try:
        with _naming(path):
            target.parent.mkdir(parents=True, exist_ok=True)
            lock.acquire()
    except Timeout:
        message = f"another run is writing {path}; wait for it, or write elsewhere"
        raise BlockingIOError(message) from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _naming(path: FilePath, only: Path | None = None) -> Iterator[None]:
    """Put `path` into the system's errors, which name no file or a temporary one.

    With `only`, an error that names any other file is left as it is.
    """
    try:
        yield
    except OSError as error:
        elsewhere = only and error.filename and str(error.filename) != str(only)
        if error.errno is None or elsewhere or isinstance(error, BrokenPipeError):
            raise
        raise type(error)(f"cannot write {path}: {error.strerror}") from None
