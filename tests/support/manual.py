"""The manual's pages and their examples.

Every `python` and `sh` block is an example. A mark on the line above a block changes that:
`<!-- not run: why -->` exempts it, and `<!-- needs: module -->` makes it a recipe, which only
`pytest -m recipe` runs. A block headed `title="name"` is written to the file of that name.
"""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]

_BLOCK = re.compile(
    r"^(?:<!-- (?:(?P<exempt>not run): .+|needs: (?P<needs>\S+)) -->\n)?"
    r'```(?P<language>\w*)(?: title="(?P<file>.+)")?\n(?P<code>(?s:.*?))^```',
    re.MULTILINE,
)


class Block(NamedTuple):
    line: int
    exempt: str | None
    needs: str | None
    language: str
    file: str | None
    code: str


def blocks(page):
    text = page.read_text("utf-8")
    return [
        Block(text.count("\n", 0, found.start("code")), **found.groupdict())
        for found in _BLOCK.finditer(text)
    ]


def examples(page):
    return [b for b in blocks(page) if b.language in ("python", "sh") and not (b.exempt or b.file)]


def run_page(page, needs=None):
    """Run the examples, or one module's recipes, in the current folder. Return the names made."""
    names = {"__name__": "manual"}
    wanted = [block for block in examples(page) if block.needs == needs]
    for block in blocks(page):
        if block.file:
            Path(block.file).write_text(block.code, "utf-8")
        elif block in wanted and block.language == "python":
            exec(compile("\n" * block.line + block.code, page, "exec"), names)
        elif block in wanted:
            path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
            bash = ["bash", "-euo", "pipefail", "-c", block.code]
            subprocess.run(bash, env=os.environ | {"PATH": path}, check=True)
    return names
