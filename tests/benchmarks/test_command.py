"""The benchmark command and the results page."""

import re
import subprocess
import sys

import pytest
from manual import ROOT

from benchmarks import page
from benchmarks.sections import SECTIONS


def run(*arguments):
    command = [sys.executable, "-m", "benchmarks", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")


def test_each_benchmark_exists_and_has_one_section():
    marks = re.findall(r"<!-- begin (\S+) -->", page.RESULTS.read_text("utf-8"))
    assert sorted(marks) == sorted(SECTIONS)
    for target in SECTIONS.values():
        module, function = target.split(":")
        source = ROOT.joinpath("benchmarks", *module.split(".")).with_suffix(".py")
        assert f"\ndef {function}(" in source.read_text("utf-8")  # an import may need a peer


def test_a_run_rewrites_its_own_section_alone(tmp_path):
    results = tmp_path / "results.md"
    results.write_text("Method\n<!-- begin workers -->\nstale\n<!-- end workers -->\nNext\n")
    done = run("work*", "--set", "seeds=2", "--write", "--page", results)
    text = results.read_text("utf-8")
    assert done.returncode == 0
    assert text.startswith("Method\n<!-- begin workers -->\n\n| Agent |")
    assert text.endswith("<!-- end workers -->\nNext\n")
    assert done.stdout.partition("\n\n")[2] in text
    assert "stale" not in text
    assert re.search(r"`python -m benchmarks workers --set seeds=2` on .+ cores, at commit", text)


def test_an_unknown_name_is_refused():
    done = run("nothing")
    assert done.returncode == 2
    assert "'nothing'" in done.stderr


def test_paragraphs_tables_and_pictures_become_markdown(tmp_path):
    (tmp_path / "plot.png").write_bytes(b"picture")
    parts = ["Text", ("a", "b"), (1, "x|y"), "", ("c",), (2,), tmp_path / "plot.png"]
    assert "\n".join(page.markdown(parts, tmp_path / "docs/results.md")) == (
        "Text\n\n| a | b |\n| --- | --- |\n| 1 | x\\|y |\n\n| c |\n| --- |\n| 2 |\n\n"
        "![plot](figures/plot.png)"
    )
    assert (tmp_path / "docs/figures/plot.png").read_bytes() == b"picture"


def test_a_new_section_is_added_and_a_broken_one_is_left_alone(tmp_path):
    results = tmp_path / "results.md"
    results.write_text("<!-- begin a -->\nKept\n")
    with pytest.raises(ValueError, match="no <!-- end a -->"):
        page.write_section(results, "a", "new")
    page.write_section(results, "b", "new")
    assert results.read_text() == (
        "<!-- begin a -->\nKept\n\n## b\n\n<!-- begin b -->\n\nnew\n\n<!-- end b -->\n"
    )
