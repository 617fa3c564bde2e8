"""Opens users' files, each format by one library call, within limits on their unpacked size."""

import gzip
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeAlias, cast

import numpy as np
from scipy import sparse

from ...limits import LIMITS, check_limit
from .cells import examples

Matrix: TypeAlias = np.ndarray | sparse.csr_array
ARRAYS = (".npy", ".npz", ".mtx")
_BLOCK = 1 << 22


def format_of(source: object) -> str | None:
    """Return a path's extension in small letters, under any `.gz`; None for other objects."""
    if not isinstance(source, str | os.PathLike):
        return None
    return Path(Path(source).name.lower().removesuffix(".gz")).suffix


@contextmanager
def naming_faults(path: Path, kind: str) -> Iterator[None]:
    """Name the file in whatever a library's parser raises: each has errors of its own."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        cause = str(error) or "it ends too early"
        raise ValueError(f"{path} cannot be read as {kind}: {cause}") from error


@contextmanager
def open_file(path: Path, encoding: str | None = None) -> Iterator[IO]:
    """Open a plain or gzipped file, as text if there is an `encoding`."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt" if encoding else "rb", encoding=encoding) as file:
            yield cast(IO, file)
    except UnicodeError as error:
        raise ValueError(
            f"{path} is not {str(encoding).upper()} text. Name its encoding with --encoding, such "
            "as cp1252 or utf-16, or save it as UTF-8. If it is gzipped, end its name in .gz"
        ) from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{path} is not a whole gzip file: {error}") from error


def check_size(path: Path, kind: str) -> None:
    """Refuse a file that is over the limit for its `kind` once unpacked, without holding it."""
    if not path.exists():
        raise FileNotFoundError(f"{path} does not exist")
    if not path.is_file():
        raise ValueError(f"{path} is a folder or a pipe, not a file")
    limit, size, lines = LIMITS[f"bytes in {kind}"], path.stat().st_size, 0
    if format_of(path) in (".npz", ".xlsx", ".xlsm", ".ods"):
        with naming_faults(path, kind), zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
    elif size <= limit and (kind == "a table" or path.suffix.lower() == ".gz"):
        with open_file(path) as file:
            while size <= limit and (block := file.read(_BLOCK)):
                size, ends = file.tell(), block.count(b"\n") or block.count(b"\r")
                if (lines := lines + ends) > (most := LIMITS["lines in a table"]):
                    raise ValueError(f"{path} is over the limit of {most:,} lines")
                if kind == "a table" and not ends and len(block) == _BLOCK:
                    raise ValueError(f"{path} has a line over the limit of {_BLOCK >> 20} MiB")
    if size > limit:
        raise ValueError(
            f"{path} is too large: the limit for {kind} is {limit / 2**20:,.0f} MiB, unpacked"
        )


def read_array(path: Path) -> Matrix:
    """Read NumPy's or SciPy's files, or Matrix Market. Nothing is unpickled."""
    from scipy.io import mminfo, mmread

    check_size(path, "an array file")
    with naming_faults(path, "an array"):
        if format_of(path) == ".npy":
            return np.load(path, allow_pickle=False)
        if format_of(path) == ".mtx":
            check_limit("feature values", mminfo(path)[2])
            matrix = mmread(path, spmatrix=False)
        else:
            with np.load(path, allow_pickle=False) as arrays:
                if len(arrays.files) == 1:
                    return arrays[arrays.files[0]]
                if "format" not in arrays.files:
                    raise ValueError(f"it holds {examples(arrays.files)}; save one array alone")
            matrix = sparse.load_npz(path)
        check_limit("vertices", matrix.shape[0])
        if hasattr(matrix, "check_format"):
            matrix.check_format()  # SciPy trusts the indices that it loads
        return sparse.csr_array(matrix) if sparse.issparse(matrix) else matrix
