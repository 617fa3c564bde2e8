import numpy as np
import pytest
from scipy.special import softmax

from graphoba_env.inference.auto import link


@pytest.mark.parametrize("n_classes", [2, 5])
def test_softmax_equals_scipys(n_classes):
    logits = np.random.default_rng(0).normal(size=(n_classes, 50)) * np.geomspace(0.1, 1e3, 50)
    chances = link.softmax(logits)
    assert np.allclose(chances, softmax(logits, axis=0), rtol=1e-3, atol=1e-9)
    assert chances.min() > 0


@pytest.mark.parametrize(("n_classes", "error"), [(2, 0.03), (4, 0.08)])
def test_the_softmax_stands_for_the_largest_noisy_field(n_classes, error):
    rng = np.random.default_rng(0)
    mean, variance = rng.normal(size=(n_classes, 10)) * 2, rng.uniform(0, 5, 10)
    fields = mean + rng.normal(size=(20_000, n_classes, 10)) * np.sqrt(1 + variance)
    shares = (fields == fields.max(axis=1, keepdims=True)).mean(axis=0)
    assert np.allclose(link.softmax(mean * link.slope(variance, n_classes)), shares, atol=error)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_uncertainty_equals_enumeration(n_classes):
    chances = np.random.default_rng(0).dirichlet(np.ones(n_classes))
    joint = chances * np.where(np.eye(n_classes), 0.8, 0.2 / (n_classes - 1))
    after = joint / joint.sum(axis=1, keepdims=True)
    found = link.uncertainty(np.float32(chances[:, None]), np.float32([0.8]))
    jacobian = np.diag(chances) - np.outer(chances, chances)
    expected = link.Uncertainty(
        joint.sum(axis=1) @ ((after - chances) ** 2).sum(axis=1),
        (jacobian**2).sum(),
        jacobian.trace() ** 2 / (jacobian**2).sum(),
        *np.sort(chances)[:-3:-1],
    )
    assert np.allclose(found[:, 0], expected, rtol=1e-4)


def test_the_dual_is_the_gradient_of_the_log_evidence():
    rng = np.random.default_rng(0)
    cavity, variance, likelihood = rng.normal(size=(3, 5)), rng.random(5), rng.random((3, 5))

    def evidence(mean):
        return np.log((softmax(mean * link.slope(variance, 3), axis=0) * likelihood).sum(axis=0))

    slopes = [
        (evidence(cavity + 1e-6 * unit[:, None]) - evidence(cavity)) / 1e-6 for unit in np.eye(3)
    ]
    assert np.allclose(link.match_moments(cavity, variance, likelihood)[0], slopes, atol=1e-4)
