"""A folder of results, beside the tables and figures that are derived from them."""

from collections.abc import Iterable
from pathlib import Path

from ..io.files import FilePath, refuse_existing


def check_folder(
    out: FilePath | None,
    saved: Iterable[str],
    derived: Iterable[str],
    resume: bool,
    overwrite: bool,
) -> bool:
    """Refuse a taken folder before the work, and say whether derived files may be replaced."""
    if out is None:
        if resume:
            raise ValueError("--resume needs --out, the folder of the run to go on with")
        return False
    if Path(out).is_file():
        raise FileExistsError(f"{out} is a file; --out takes the name of a folder")
    has_results = any(Path(out, name).exists() for name in saved)
    if has_results and not (resume or overwrite):
        raise FileExistsError(
            f"{out} already holds results; add --resume or --overwrite, or choose another folder"
        )
    replace = overwrite or has_results
    for name in derived:
        refuse_existing(Path(out, name), replace)
    return replace
