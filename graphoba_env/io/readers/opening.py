"""Opens users' files, plain or gzipped, within a limit on their unpacked size."""

import csv
import gzip
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from pandas.errors import ParserError

from ...limits import LIMITS

_BLOCK = 1 << 22


def format_of(path: Path) -> str:
    """The extension in small letters, under any `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _opener(path: Path) -> Callable[..., IO[Any]]:
    return gzip.open if path.suffix.lower() == ".gz" else open


@contextmanager
def _naming_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        raise ValueError(
            f"{path} is not UTF-8 text. Save it as UTF-8 (in Excel: 'CSV UTF-8'); "
            "if it is gzipped, its name must end in .gz"
        ) from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{path} is not a whole gzip file: {error}") from error
    except (ParserError, csv.Error) as error:
        raise ValueError(f"{path} is not a table; is a quote left open? ({error})") from error


def check_size(path: Path, is_table: bool) -> None:
    """Refuse a file that is over a limit once unpacked, holding none of it in memory."""
    kind = "a table" if is_table else "a GraphML, GML or Pajek file"
    limit = LIMITS[f"bytes in {kind}"]
    too_large = f"{path} is too large: the limit for {kind} is {limit / 2**20:,.0f} MiB, unpacked"
    if not path.exists():
        raise FileNotFoundError(f"{path} does not exist")
    if not path.is_file():
        raise ValueError(f"{path} is a folder or a pipe, not a file")
    if path.stat().st_size > limit:
        raise ValueError(too_large)
    size = lines = 0
    with _naming_faults(path), _opener(path)(path, "rb") as file:
        while block := file.read(_BLOCK):
            size += len(block)
            ends = block.count(b"\n") or block.count(b"\r")
            lines += ends
            if size > limit:
                raise ValueError(too_large)
            if is_table and lines > LIMITS["lines in a table"]:
                raise ValueError(
                    f"{path} is over the limit of {LIMITS['lines in a table']:,} lines"
                )
            if is_table and not ends and len(block) == _BLOCK:
                raise ValueError(f"{path} has a line over the limit of {_BLOCK >> 20} MiB")


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    """Open UTF-8 text. A fault met while reading becomes a ValueError that names the file."""
    with _naming_faults(path), _opener(path)(path, "rt", encoding="utf-8-sig") as file:
        yield file
