"""Each matrix-free path against dense linear algebra."""

from unittest.mock import patch

import numpy as np
import pytest
from planted import planted
from scipy import sparse
from scipy.spatial import KDTree

from graphoba_env.inference.auto.components import basis_of, csr, products
from graphoba_env.inference.auto.components.basis import Prior
from graphoba_env.inference.auto.components.neighbours import nearest_neighbours
from graphoba_env.inference.auto.components.spectrum import leading_eigenvectors
from graphoba_env.inference.auto.solvers import choice, covariance, gram, iterative

N = 150
LABELLED = np.arange(0, N, 3)
PRECISION = np.random.default_rng(0).uniform(0.01, 0.08, len(LABELLED))


@pytest.fixture(scope="module")
def prior():
    basis = basis_of(planted(N, degree=3, features=np.random.default_rng(0).random((N, 5)))[0])
    return Prior(basis, basis.prior_variance)


def dense(prior):
    patterns = np.hstack([prior.basis.wide, prior.basis.local.to_scipy().toarray()]).astype(float)
    return patterns * prior.variances[prior.basis.owner] @ patterns.T


def conditioned(kernel, rows, precision):
    middle = np.linalg.inv(kernel[np.ix_(rows, rows)] + np.diag(1 / precision))
    return kernel - kernel[:, rows] @ middle @ kernel[rows], middle


def system_for(prior, kind="exact"):
    among = gram.Gram(prior.basis, LABELLED)
    if kind == "iterative":
        return iterative.IterativeSystem(among, prior.variances, PRECISION)
    return choice.system_of(among.parts() if kind == "parts" else among, prior.variances, PRECISION)


@pytest.fixture(autouse=True)
def _as_on_a_large_graph(monkeypatch):
    monkeypatch.setattr(gram, "MAX_DENSE", 0)


def covariance_for(prior, system, low_rank=False):
    with patch.object(choice, "MAX_LOW_RANK", (N * low_rank, N)):
        dual = np.zeros((2, len(LABELLED)))
        return choice.covariance_of(prior.basis, prior.variances, LABELLED, system, dual)[0]


def small_covariance(prior):
    return covariance_for(prior, system_for(prior), low_rank=True)


def test_a_sketch_of_low_rank_terms_estimates_the_weighted_squares(prior, monkeypatch):
    monkeypatch.setattr("graphoba_env.inference.auto.solvers.dense.MAX_DENSE", 0)
    weights, rng = np.linspace(0, 1, N), np.random.default_rng(0)
    expected = weights @ conditioned(dense(prior), LABELLED, PRECISION)[0] ** 2
    assert np.allclose(small_covariance(prior).weighted_squares(weights, 4000, rng), expected, 0.15)


def test_a_small_graphs_whole_matrix_follows_answers(prior):
    first = small_covariance(prior)
    second, weights = first.copy(), np.linspace(0, 1, N, dtype=np.float32)
    second.shrink(second.column(1), 1 / (second.diagonal[1] + 1 / 0.2))
    before = conditioned(dense(prior), LABELLED, PRECISION)[0]
    after = conditioned(dense(prior), np.r_[LABELLED, 1], np.r_[PRECISION, 0.2])[0]
    assert np.allclose(first.column(7).values, before[7], atol=2e-3)
    assert np.allclose(second.diagonal, after.diagonal(), atol=2e-3)
    assert np.allclose(second.weighted_squares(weights, 1, None), weights @ after**2, rtol=1e-3)


def test_a_solver_that_runs_out_of_iterations_says_so(prior, monkeypatch):
    system = system_for(prior, "iterative")
    system.solve(np.ones((len(LABELLED), 1)))
    assert system.converged
    monkeypatch.setattr(iterative, "MAX_ITERATIONS", 1)
    system.solve(np.arange(len(LABELLED))[:, None] % 2)
    assert not system.converged


@pytest.mark.parametrize("width", [1, 7, 8, 16, 43])
def test_products_equal_scipys(width):
    rng = np.random.default_rng(0)
    matrix = sparse.random_array((30, 20), density=0.2, format="csr", rng=rng)
    ours = csr.from_scipy(matrix)
    rows = np.array([4, 29, 4, 0])
    right, left = (rng.normal(size=(n, width)).astype(np.float32) for n in (20, 4))
    assert np.allclose(products.times(ours, right, rows), matrix[rows] @ right, atol=1e-5)
    out = right.copy()
    products.add_transposed(out, ours, left, rows)
    assert np.allclose(out, right + matrix[rows].T @ left, atol=1e-5)


def test_leading_eigenvectors_equal_lapacks():
    adjacency = planted(200, shares=[0.25] * 4, affinity=30)[0].adjacency().toarray()
    matrix = (adjacency / np.linalg.norm(adjacency, 2)).astype(np.float32)
    values, vectors = leading_eigenvectors(lambda x: matrix @ x, 200, 8, np.array([4, 8, 12]))
    exact_values, exact_vectors = np.linalg.eigh(matrix)
    assert np.allclose(values[:4], exact_values[:-5:-1], atol=1e-4)
    assert np.allclose(abs(vectors[:, :4].T @ exact_vectors[:, :-5:-1]), np.eye(4), atol=0.02)


@pytest.mark.parametrize("kind", ["exact", "parts", "iterative"])
@pytest.mark.parametrize("width", [1, 3])
def test_systems_solve(prior, kind, width):
    values = np.random.default_rng(1).normal(size=(len(LABELLED), width))
    expected = conditioned(dense(prior), LABELLED, PRECISION)[1] @ values
    assert np.allclose(system_for(prior, kind).solve(values), expected, atol=1e-3)


@pytest.mark.parametrize(("kind", "error"), [("exact", 1e-3), ("iterative", 0.25)])
def test_cavities_leave_one_out_and_variances_are_the_posteriors(prior, kind, error, monkeypatch):
    monkeypatch.setattr(iterative, "N_SAMPLES", 2000)
    kernel, system = dense(prior), system_for(prior, kind)
    cavities = [
        conditioned(kernel, np.delete(LABELLED, i), np.delete(PRECISION, i))[0][vertex, vertex]
        for i, vertex in enumerate(LABELLED)
    ]
    assert np.allclose(system.cavity_variance, cavities, rtol=error)
    expected = conditioned(kernel, LABELLED, PRECISION)[0].diagonal()
    assert np.allclose(covariance_for(prior, system).diagonal, expected, rtol=error)


@pytest.mark.parametrize("most_later", [3, 100])
def test_later_answers_equal_conditioning_on_them(prior, most_later, monkeypatch):
    monkeypatch.setattr(covariance, "MAX_LATER", most_later)
    first = covariance_for(prior, system_for(prior))
    untouched, second, later = first.times(np.eye(N), np.arange(N)), first.copy(), [1, 3, 1, 50]
    for vertex in later:
        column = second.column(vertex)
        second.shrink(column, 1 / (column.values[vertex] + 1 / 0.2))
    expected = conditioned(dense(prior), np.r_[LABELLED, later], np.r_[PRECISION, [0.2] * 4])[0]
    assert np.allclose(second.times(np.eye(N), np.arange(N)), expected, atol=2e-3)
    assert np.allclose(second.diagonal, expected.diagonal(), atol=2e-3)
    assert np.array_equal(first.times(np.eye(N), np.arange(N)), untouched)
    weights = np.linspace(0, 1, N)
    sketch = second.weighted_squares(weights, 4000, np.random.default_rng(0))
    assert np.allclose(sketch, weights @ expected**2, rtol=0.15)


@pytest.mark.parametrize("most_later", [3, 100])
def test_a_block_follows_answers_in_and_outside_it(prior, most_later, monkeypatch):
    monkeypatch.setattr(covariance, "MAX_LATER", most_later)
    shrinking = covariance_for(prior, system_for(prior))
    vertices, later, weights = np.array([50, 1, 3, 20]), [1, 7, 3, 1, 50], np.ones(N, np.float32)
    block = shrinking.block(vertices)
    for vertex in later:
        block.weighted_squares(weights)
        column = shrinking.column(vertex, block)
        shrinking.shrink(column, 1 / (column.values[vertex] + 1 / 0.2))
        block.shrink(*shrinking.latest)
    expected = conditioned(dense(prior), np.r_[LABELLED, later], np.r_[PRECISION, [0.2] * 5])[0]
    assert np.allclose(shrinking.times(np.eye(N), np.arange(N)), expected, atol=2e-3)
    assert np.allclose(block.weighted_squares(weights), weights @ expected[:, vertices] ** 2, 1e-3)


def test_a_small_graph_takes_more_answers_than_it_has_vertices(prior):
    shrinking, later = small_covariance(prior), np.arange(5 * N) * 7 % N
    for vertex in later:
        shrinking.shrink(shrinking.column(vertex), 1 / (shrinking.diagonal[vertex] + 1 / 0.02))
    rows, precision = np.r_[LABELLED, later], np.r_[PRECISION, np.full(len(later), 0.02)]
    expected = conditioned(dense(prior), rows, precision)[0]
    assert np.allclose(shrinking.column(7).values, expected[7], atol=2e-3)


def test_sparse_matrices_equal_scipys():
    rng, graph = np.random.default_rng(0), planted(40)[0]
    weights, (left, right) = rng.normal(size=graph.n_edges), rng.random((2, 40))
    looped, adjacency = csr.looped_adjacency(40, graph.edges, weights), graph.adjacency(weights)
    other = sparse.random_array((40, 9), density=0.1, rng=rng)
    joined = csr.side_by_side(40, [csr.from_scipy(other), looped])
    whole = np.hstack([other.toarray(), adjacency + np.eye(40)])
    for found, expected in (
        (joined, whole),
        (csr.transposed(joined), whole.T),
        (csr.scaled(left, looped, right), left[:, None] * whole[:, 9:] * right),
        (csr.with_diagonal(looped, 2, -1), 2 * np.eye(40) - adjacency),
    ):
        assert np.allclose(found.to_scipy().toarray(), expected, atol=1e-6)
    assert np.allclose(csr.row_squares(joined), (whole**2).sum(axis=1))


@pytest.mark.parametrize("n", [5, 300])
def test_nearest_neighbours_are_those_of_a_tree(n):
    points, k = np.random.default_rng(0).normal(size=(n, 3)), min(n, 11)
    listed = np.zeros((n, n))
    np.put_along_axis(listed, KDTree(points).query(points, k)[1][:, 1:], 0.5, axis=1)
    found = csr.looped_adjacency(n, *nearest_neighbours(points)).to_scipy().toarray()
    assert np.array_equal(found, np.eye(n) + listed + listed.T)
