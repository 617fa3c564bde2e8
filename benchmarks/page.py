"""The results page: a benchmark's output as Markdown, kept between two marks that name it."""

import os
import platform
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import graphoba_env as oba

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "docs" / "results.md"

# A benchmark yields paragraphs of Markdown, pictures and table rows. A table's first row is its
# header, and anything else that is yielded, such as "", ends the table.
Output = Iterator[str | Path | Sequence[object]]


def markdown(parts: Iterable[str | Path | Sequence[object]], page: Path | None) -> Iterator[str]:
    """Yield the lines of a benchmark's output as they come. Pictures are copied beside `page`."""
    in_table = False
    for index, part in enumerate(parts):
        is_row = not isinstance(part, str | Path)
        if index and part != "" and not (is_row and in_table):
            yield ""
        if isinstance(part, Path):
            yield f"![{part.stem}]({_copy_picture(part, page) if page else part})"
        elif is_row:
            yield "| " + " | ".join(str(cell).replace("|", r"\|") for cell in part) + " |"
            if not in_table:
                yield "| --- " * len(part) + "|"
        elif part:
            yield part.strip("\n")
        in_table = is_row


def caption(command: str) -> str:
    """Say how, on what and at which commit a section is measured."""
    git = ["git", "describe", "--always", "--dirty=, with local changes", "--exclude=*"]
    commit = subprocess.run(git, cwd=ROOT, capture_output=True, text=True).stdout.strip()
    return f"*`{command}` on {_processor()}, {os.cpu_count()} cores, at commit {commit or '?'}.*"


def write_section(page: Path, name: str, body: str) -> None:
    """Replace what stands between the marks of `name`. A new name is added at the page's end."""
    begin, end = f"<!-- begin {name} -->", f"<!-- end {name} -->"
    text = page.read_text("utf-8") if page.exists() else ""
    if begin not in text:
        text += f"\n## {name}\n\n{begin}\n{end}\n"
    before, _, rest = text.partition(begin)
    _, found, after = rest.partition(end)
    if not found:
        raise ValueError(f"{page} has {begin} but no {end} after it")
    with oba.new_file(page, overwrite=True) as path:
        path.write_text(f"{before}{begin}\n\n{body}\n\n{end}{after}", "utf-8")


def _copy_picture(picture: Path, page: Path) -> str:
    with oba.new_file(page.parent / "figures" / picture.name, overwrite=True) as path:
        shutil.copyfile(picture, path)
    return f"figures/{picture.name}"


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return found[1] if found else platform.processor() or platform.machine()
