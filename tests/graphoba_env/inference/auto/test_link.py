import numpy as np
import pytest
from scipy.special import softmax

from graphoba_env.inference.auto import link


@pytest.mark.parametrize("n_classes", [2, 5])
def test_softmax_equals_scipys(n_classes):
    logits = np.random.default_rng(0).normal(size=(20, n_classes))
    scale = np.geomspace(0.1, 1e4, 20)
    chances = link.softmax(logits, scale)
    assert np.allclose(chances, softmax(logits * scale[:, None], axis=1))
    assert chances.min() > 0


@pytest.mark.parametrize(("n_classes", "error"), [(2, 0.02), (4, 0.07)])
@pytest.mark.parametrize("guarded", [False, True])
def test_class_chances_are_those_of_the_largest_noisy_field(n_classes, error, guarded):
    rng = np.random.default_rng(0)
    mean, variance = rng.normal(size=(10, n_classes)) * 2, rng.uniform(0, 5, 10)
    fields = mean + rng.normal(size=(20_000, 10, n_classes)) * np.sqrt(1 + variance)[:, None]
    shares = (fields == fields.max(axis=2, keepdims=True)).mean(axis=0)
    assert np.allclose(link.class_chances(mean, variance, guarded), shares, atol=error)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_doubt_equals_enumeration(n_classes):
    chances = np.random.default_rng(0).dirichlet(np.ones(n_classes))
    joint = chances * np.where(np.eye(n_classes), 0.8, 0.2 / (n_classes - 1))
    after = joint / joint.sum(axis=1, keepdims=True)
    doubt = link.doubt(chances[None], np.array([0.8]))
    assert doubt.spread == pytest.approx(joint.sum(axis=1) @ ((after - chances) ** 2).sum(axis=1))
    jacobian = np.diag(chances) - np.outer(chances, chances)
    assert doubt.softness == pytest.approx((jacobian**2).sum())
    assert doubt.rivals == pytest.approx(jacobian.trace() ** 2 / (jacobian**2).sum())
