"""Graphs that are many hops across."""

import numpy as np
from planted import accuracy, answers, planted

from graphoba_env import AutoBeliefs, Graph
from graphoba_env.inference.auto import fit_auto
from graphoba_env.inference.auto.components import basis_of
from graphoba_env.inference.auto.solvers import iterative
from graphoba_env.inference.auto.solvers.gram import Gram


def chain(n, n_lone=0):
    return Graph.from_edges(np.c_[: n - 1, 1:n], n + n_lone)


def test_labels_reach_hundreds_of_hops_along_a_chain():
    truth, items = np.arange(30_010) // 5000 % 2, np.arange(50, 30_000, 100)
    beliefs = fit_auto(chain(30_000, n_lone=10), items, answers(truth, items))
    assert accuracy(beliefs, truth) > 0.93


def test_small_worlds_get_no_patches():
    assert not [name for name in AutoBeliefs(planted(4000)[0]).variances if "patches" in name]


def test_many_labels_in_a_patch_do_not_slow_the_solver(monkeypatch):
    monkeypatch.setattr(iterative, "MAX_ITERATIONS", 12)
    basis = basis_of(chain(4000))
    gram, variances = Gram(basis, np.arange(4000)), np.where(basis.broad, 100.0, 0.5)
    values = np.random.default_rng(0).normal(size=(4000, 1))
    system = iterative.IterativeSystem(gram, variances, np.full(4000, 0.5))
    solved = system.solve(values)
    assert np.allclose(system.times(solved) + solved / 0.5, values, atol=0.1)
