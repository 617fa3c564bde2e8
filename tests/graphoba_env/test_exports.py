import subprocess
import sys

import pytest

import graphoba_agents.learned
import graphoba_env


@pytest.mark.parametrize("package", [graphoba_env, graphoba_agents.learned])
def test_every_public_name_loads(package):
    assert len(package.__all__) >= 5
    for name in package.__all__:
        assert getattr(getattr(package, name), "__name__", name).rpartition(".")[2] == name


def test_help_works_without_the_extras():
    code = (
        "import sys; sys.modules['stable_baselines3'] = sys.modules['torch'] = None\n"
        "import graphoba_env; help(graphoba_env); graphoba_env.make_sb3_vec_env()"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True)
    assert b"make_sb3_vec_env(" in result.stdout
    assert b'install the extra "rl"' in result.stderr
