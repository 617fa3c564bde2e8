"""Writing files: whole or not at all, and never over another unasked."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


def refuse_existing(path: str | os.PathLike[str], overwrite: bool = False) -> None:
    """Raise if `path` is taken. `new_file` does this on entry; call it before long work."""
    path = Path(path)
    if path.exists() and not path.is_file():
        raise FileExistsError(f"{path} is a folder or a device; give the name of a file")
    if path.exists() and not overwrite:
        raise FileExistsError(
            f"{path} already exists; choose another name or, in a command, add --overwrite"
        )


@contextmanager
def new_file(path: str | os.PathLike[str], overwrite: bool = False) -> Iterator[Path]:
    """Yield a temporary path with the same file name, which becomes `path` if all goes well.

    Missing folders are made. A path that is taken or cannot be written raises on entry.
    """
    refuse_existing(path, overwrite)
    target = Path(path).resolve()  # write through a link, not over it
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        staging = TemporaryDirectory(prefix=".writing-", dir=target.parent)
    except OSError as error:
        raise type(error)(f"cannot write {path}: {error.strerror}") from None
    with staging as folder:
        temporary = Path(folder, target.name)
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        refuse_existing(path, overwrite)  # someone else may have written it meanwhile
        target.touch(exist_ok=overwrite)  # of two writers that got this far, only one passes
        shutil.copymode(target, temporary)  # a private file stays private
        temporary.replace(target)
