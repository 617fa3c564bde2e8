import numpy as np
import pytest

from graphoba_env.compiled.fusing import fusable
from graphoba_env.compiled.pool import for_each, long_kernel


@fusable
def total(n):
    return np.arange(n).sum()


def test_each_task_is_done_once():
    compiled, found = long_kernel(total), []
    for_each(lambda n: found.append((n, compiled(n))), range(200))
    assert sorted(found) == [(n, n * (n - 1) // 2) for n in range(200)]


@pytest.mark.parametrize("bad", range(4))
def test_an_error_in_any_thread_reaches_the_caller(bad):
    with pytest.raises(ZeroDivisionError):
        for_each(lambda n: 1 / (n - bad), range(4))
