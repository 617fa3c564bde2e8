"""The packaging."""

import subprocess
import sys
import tomllib

from manual import ROOT


def test_every_package_goes_into_the_wheel():
    setup = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    found = {
        ".".join([name, *file.parent.relative_to(ROOT / folder).parts])
        for name, folder in setup["package-dir"].items()
        for file in (ROOT / folder).rglob("*.py")
    }
    assert found == set(setup["packages"])


def test_importing_loads_nothing_heavy():
    code = "import sys, graphoba_env; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "torch", "matplotlib", "pandas", "sklearn", "scipy"} & set(loaded)
