"""Every example in a docstring of the three packages runs, in an empty folder."""

import doctest
import importlib
import tomllib

import pytest
from manual import ROOT

_SETUP = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
MODULES = [
    ".".join([name, *file.relative_to(ROOT / folder).with_suffix("").parts])
    for name, folder in _SETUP["package-dir"].items()
    for file in sorted((ROOT / folder).rglob("*.py"))
    if ">>> " in file.read_text("utf-8")
]


@pytest.mark.parametrize("name", MODULES)
def test_the_docstrings_examples_run(name, tmp_path_factory, monkeypatch):
    module = importlib.import_module(name.removesuffix(".__init__"))
    runner = doctest.DocTestRunner(
        verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    )
    for test in doctest.DocTestFinder().find(module):
        if test.examples:
            monkeypatch.chdir(tmp_path_factory.mktemp("doctest"))
            runner.run(test)
    assert runner.tries > 0
    assert runner.failures == 0
