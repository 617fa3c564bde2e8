import pytest

import graphoba_agents.learned
import graphoba_env


@pytest.mark.parametrize("package", [graphoba_env, graphoba_agents.learned])
def test_every_public_name_loads(package):
    assert len(package.__all__) >= 5
    for name in package.__all__:
        assert getattr(getattr(package, name), "__name__", name) == name
