"""The paper's schedule, as the coupling ablation runs it."""

import itertools

import numpy as np
import pytest

import graphoba_env as oba
from benchmarks.papers.schedule import RootedPasses, TreePasses

LABELS = [(0, 1), (3, 0), (4, 1), (3, 0), (6, 0)]


def enumerated(graph, posterior):
    classes = np.array(list(itertools.product((0, 1), repeat=graph.n_vertices)))
    weights = posterior[np.arange(graph.n_vertices), classes].prod(axis=1)
    same = classes[:, graph.edges[:, 0]] == classes[:, graph.edges[:, 1]]
    weights *= np.where(same, graph.couplings, 1 - graph.couplings).prod(axis=1)
    return weights @ classes / weights.sum()


@pytest.mark.parametrize("model", [RootedPasses, TreePasses])
def test_it_is_exact_on_a_forest_and_a_trial_is_the_real_step(model):
    edges = [(0, 1), (1, 2), (1, 3), (3, 4), (5, 6)]
    graph = oba.Graph.from_edges(edges, coupling=[0.9, 0.7, 0.2, 0.8, 0.6])
    beliefs = model(graph)
    for vertex, label in LABELS:
        before, gains = beliefs.marginals.max(axis=1).sum(), beliefs.gains()
        assert beliefs.observe(vertex, label) == pytest.approx(gains[vertex, label])
        exact = enumerated(graph, beliefs.posterior)
        np.testing.assert_allclose(beliefs.marginals[:, 1], exact)
        assert np.maximum(exact, 1 - exact).sum() - before == pytest.approx(gains[vertex, label])


@pytest.mark.parametrize(("coupling", "order_matters"), [(0.55, False), (0.9, True)])
def test_the_first_label_locks_in_only_where_there_are_several_fixed_points(
    coupling, order_matters
):
    graph = oba.Graph.from_edges(list(itertools.combinations(range(7), 2)), coupling=coupling)
    forwards, backwards = RootedPasses(graph), RootedPasses(graph)
    for first, second in zip(LABELS, LABELS[::-1], strict=True):
        forwards.observe(*first)
        backwards.observe(*second)
    gap = np.abs(forwards.marginals - backwards.marginals).max()
    assert gap > 0.9 if order_matters else gap < 1e-4
