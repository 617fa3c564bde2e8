import inspect
import re

import pytest

import graphoba_agents.learned
import graphoba_env


@pytest.mark.parametrize("package", [graphoba_env, graphoba_agents.learned])
def test_type_checkers_see_the_names_that_load_at_run_time(package):
    imports = re.findall(r"^    from (\S+) import (\w+) as", inspect.getsource(package), re.M)
    assert {name: home for home, name in imports} == package._HOMES
