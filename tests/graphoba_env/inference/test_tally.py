"""What the labels say of one item and one worker, against sums over a grid of θ and ρ."""

import copy

import numpy as np
import pytest
from reference import enumerate_marginals
from scipy import special

from graphoba_env import Graph, tails
from graphoba_env.inference import belief_model


def beliefs_of(n_items=1, n_classes=2, edges=(), coupling=0.5, n_workers=0, **options):
    graph = Graph.from_edges(edges, n_items, coupling, n_classes)
    pairs = np.argwhere(np.ones((n_items, n_workers))) if n_workers else None
    return belief_model("bp")(graph, evidence="tail", pairs=pairs, **options)


def beta_grid(a, b):
    """Gauss–Jacobi points and weights: exact for polynomials under Beta(a, b)."""
    points, weights = special.roots_jacobi(6, b - 1, a - 1)
    return (1 + points) / 2, weights / weights.sum()


def dirichlet_grid(posterior):
    """The same for a Dirichlet, by stick breaking."""
    if len(posterior) == 1:
        return np.ones((1, 1)), np.ones(1)
    first, weights = beta_grid(posterior[0], posterior[1:].sum())
    rest, rest_weights = dirichlet_grid(posterior[1:])
    points = [[x, *(1 - x) * others] for x in first for others in rest]
    return np.array(points), np.outer(weights, rest_weights).ravel()


def fitted_dirichlet(points, weights):
    """The Dirichlet with the mean and total variance of weighted points."""
    mean = np.average(points, 0, weights)
    variance = np.average((points - mean) ** 2, 0, weights).sum()
    return mean * ((mean * (1 - mean)).sum() / variance - 1)


@pytest.mark.parametrize(("n_classes", "prior"), [(2, 1.0), (2, (0.1, 0.4)), (3, 1.0), (4, 0.3)])
def test_moment_matching_and_the_predictive_agree_with_integration(n_classes, prior):
    beliefs = beliefs_of(2, n_classes, n_workers=3, prior=prior, worker_prior=(3, 1.5))
    rng = np.random.default_rng(0)
    for action, label in rng.integers([6, n_classes], size=(25, 2)):
        item, worker = beliefs.pairs[action]
        theta, theta_weights = dirichlet_grid(beliefs.posterior[item])
        rho, rho_weights = dirichlet_grid(beliefs.tally.reliability[worker])
        said = theta[:, [label]]
        likelihood = said * rho[:, 0] + (1 - said) * rho[:, 1] / (n_classes - 1)
        joint = likelihood * np.outer(theta_weights, rho_weights)
        assert beliefs.predictive([action])[0, label] == pytest.approx(joint.sum())

        beliefs.observe(action, label)
        np.testing.assert_allclose(beliefs.posterior[item], fitted_dirichlet(theta, joint.sum(1)))
        reliability = fitted_dirichlet(rho, joint.sum(0))
        np.testing.assert_allclose(beliefs.tally.reliability[worker], reliability)
        assert beliefs.reliabilities[worker] == pytest.approx(reliability[0] / reliability.sum())


def test_the_own_predictive_is_the_posterior_mean():
    beliefs = beliefs_of(2, 3, prior=0.5)
    for label in (2, 2, 0):
        beliefs.observe(1, label)
    np.testing.assert_allclose(beliefs.predictive(), [[1 / 3] * 3, np.array([3, 1, 5]) / 9])


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_posterior_predictive_equals_that_of_the_joint_model(n_classes):
    beliefs = beliefs_of(3, n_classes, [(0, 1), (1, 2)], 0.85, prior=1.0, tolerance=1e-9)
    for item, label in [(0, 1), (0, 1), (1, 0), (0, 1), (1, 1), (1, 0)]:
        beliefs.observe(item, label)
    marginals = enumerate_marginals(beliefs.graph, tails(beliefs.posterior))
    rng = np.random.default_rng(0)
    for item in range(3):
        theta = rng.dirichlet(beliefs.posterior[item], 200_000)
        means = [theta[theta.argmax(axis=1) == k].mean(axis=0) for k in range(n_classes)]
        found = beliefs.predictive([item], "posterior")[0]
        np.testing.assert_allclose(found, marginals[item] @ means, atol=0.003)
    assert np.abs(beliefs.predictive(kind="posterior") - beliefs.predictive()).max() > 0.03


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("n_workers", [0, 2])
def test_without_edges_the_predictives_agree_and_solo_gains_come_true(n_classes, n_workers):
    beliefs = beliefs_of(2, n_classes, n_workers=n_workers, prior=0.7)
    rng = np.random.default_rng(1)
    for action, label in rng.integers([beliefs.n_actions, n_classes], size=(12, 2)):
        np.testing.assert_allclose(beliefs.predictive(kind="posterior"), beliefs.predictive(), 1e-5)
        promised = beliefs.solo_gains([action])[0, label]
        before = tails(beliefs.posterior).max(axis=1).sum()
        beliefs.observe(action, label)
        assert tails(beliefs.posterior).max(axis=1).sum() - before == pytest.approx(promised)


def test_solo_gains_of_many_items_are_those_of_each():
    beliefs = beliefs_of(5, 3, prior=(0.5, 1, 2))
    beliefs.observe(0, 1)
    beliefs.observe(3, 2)
    assert np.array_equal(beliefs.solo_gains(), [beliefs.solo_gains([v])[0] for v in range(5)])


def test_answered_since_lists_the_pairs_of_the_item_and_of_the_worker():
    beliefs = beliefs_of(3, n_workers=2)
    beliefs.observe(0, 1)
    beliefs.observe(3, 1)  # item 1, worker 1
    assert beliefs.answered_since(1).tolist() == [1, 2, 3, 5]
    assert beliefs.answered_since(2).tolist() == []


def test_a_restart_forgets_items_workers_and_what_was_bought():
    beliefs = beliefs_of(2, n_workers=2, supply=np.ones(4))
    fresh = copy.deepcopy(beliefs.tally)
    for action in (0, 1):
        beliefs.observe(action, 1)
    assert beliefs.action_mask.tolist() == [0, 0, 1, 1]
    beliefs.restart()
    for name in set(fresh._fields) - {"scratch"}:
        np.testing.assert_array_equal(getattr(beliefs.tally, name), getattr(fresh, name), name)
