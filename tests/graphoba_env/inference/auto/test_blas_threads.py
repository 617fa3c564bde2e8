from concurrent.futures import ThreadPoolExecutor

import networkx as nx
from threadpoolctl import threadpool_info, threadpool_limits

from graphoba_env import Graph
from graphoba_env.inference.auto import fit_auto


def test_fits_in_several_threads_leave_the_users_blas_as_it_was():
    def fit(seed):
        graph = Graph.from_networkx(nx.barabasi_albert_graph(150, 2, seed))
        fit_auto(graph, range(80), [0, 1] * 40)

    with threadpool_limits(2, user_api="blas"), ThreadPoolExecutor(4) as pool:
        before = threadpool_info()
        list(pool.map(fit, range(8)))
        assert all(library in threadpool_info() for library in before)
