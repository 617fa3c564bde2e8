from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from graphoba_env import Graph
from graphoba_env.inference.auto import blas_threads, fit_auto


def test_fits_in_several_threads_leave_the_users_blas_as_it_was():
    def fit(seed):
        graph = Graph.from_networkx(nx.barabasi_albert_graph(150, 2, seed))
        fit_auto(graph, range(80), [0, 1] * 40)

    with threadpool_limits(2, user_api="blas"), ThreadPoolExecutor(4) as pool:
        before = threadpool_info()
        list(pool.map(fit, range(8)))
        assert all(library in threadpool_info() for library in before)


@pytest.mark.parametrize("interrupted_at", [1, 2])
def test_ctrl_c_while_the_limit_changes_leaves_none_behind(monkeypatch, interrupted_at):
    with threadpool_limits(2, user_api="blas"):
        before, pool = threadpool_info(), blas_threads._pools(True)[0]
        set_num_threads = pool.set_num_threads

        def interrupt(n_threads):
            if n_threads == interrupted_at:
                monkeypatch.undo()
                raise KeyboardInterrupt
            set_num_threads(n_threads)

        monkeypatch.setattr(pool, "set_num_threads", interrupt)
        with pytest.raises(KeyboardInterrupt), blas_threads.BlasThreadsFor(10):
            pass
        with blas_threads.BlasThreadsFor(10):
            pass
        assert threadpool_info() == before
