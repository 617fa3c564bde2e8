"""What `exact` does, for more items than can be factorised."""

from functools import cached_property

import numpy as np

from ..components.basis import ALL, Prior, Rows, random_signs
from .exact import ExactSystem
from .gram import Gram
from .preconditioner import Preconditioner

N_SAMPLES = 32
# A rough solve serves a sweep, whose error the next one corrects, and a random sample.
TOLERANCE, ROUGH = 2e-3, 3e-2
MAX_ITERATIONS = 200


class IterativeSystem:
    """Solves by preconditioned conjugate gradients, in linear time.

    Attributes:
        converged: False once a solve has stopped short of its tolerance.
    """

    def __init__(self, gram: Gram, variances: np.ndarray, precision: np.ndarray) -> None:
        self._prior, self.precision = Prior(gram.restricted, variances), precision
        self._scale = np.sqrt(precision, dtype=np.float32)[:, None]
        self._preconditioned = Preconditioner(self._prior, precision)
        self.converged = True

    def times(self, values: np.ndarray) -> np.ndarray:
        """Return K·values."""
        return self._prior.times(values)

    def solve(self, values: np.ndarray, tolerance: float = TOLERANCE) -> np.ndarray:
        """Return W·values, to a relative `tolerance`."""
        residual = values.astype(np.float32, order="C") * self._scale
        solution, direction = np.zeros_like(residual), self._preconditioned(residual)
        error = _dots(residual, direction)
        enough = tolerance**2 * error
        for _ in range(MAX_ITERATIONS):
            if (error <= enough).all():
                break
            image = self.times(self._scale * direction)
            image *= self._scale
            image += direction
            step = error / (_dots(direction, image) + 1e-30)
            solution += step * direction
            residual -= step * image
            towards = self._preconditioned(residual)
            before, error = error, _dots(residual, towards)
            direction *= error / (before + 1e-30)
            direction += towards
        else:
            self.converged = False
        return solution * self._scale

    @cached_property
    def cavity_variance(self) -> np.ndarray:
        """(n,) as in `ExactSystem`, but estimated from samples drawn with a fixed seed."""
        variance = sampled_variances(self._prior, ALL, self)
        variance = variance / np.maximum(1 - self.precision * variance, 0.2)
        return np.minimum(variance, self._prior.diagonal, dtype=float)


System = ExactSystem | IterativeSystem


def sampled_variances(prior: Prior, answered: Rows, system: System) -> np.ndarray:
    """Estimate each posterior variance from samples of the field (Matheron's rule)."""
    rng = np.random.default_rng(0)
    field = prior.sample(N_SAMPLES, rng)
    noise = random_signs(rng, len(system.precision), N_SAMPLES)
    noise /= np.sqrt(system.precision, dtype=np.float32)[:, None]
    field -= prior.times(system.solve(field[answered] + noise, ROUGH), answered)
    return np.einsum("ij,ij->i", field, field) / N_SAMPLES


def _dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", left, right)
