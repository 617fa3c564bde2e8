"""The papers' conjugate model of each item and worker taken alone."""

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..compiled.jit import direct
from . import tally as kernels
from .tally import Tally

DEFAULT_PRIOR = 0.1
EVIDENCE = ("mean", "tail")
# The Beta parameters of a gold worker's reliability, which no number of answers can move.
GOLD_RELIABILITY = (1e9, 1e-3)

_solo_gains = direct(kernels.solo_gains)
_own_predictive = direct(kernels.own_predictive)


def checked_prior(prior: ArrayLike, n_classes: int) -> np.ndarray:
    """Return the (K,) Dirichlet parameters of θ, from one number or one a class."""
    return np.array([checks.positive_number("prior", x) for x in np.broadcast_to(prior, n_classes)])


def check_above_chance(worker_prior: tuple[float, float], n_classes: int) -> None:
    """Refuse a prior under which an answer would move no belief, or count against its class."""
    agrees, disagrees = worker_prior
    if agrees * (n_classes - 1) <= disagrees:
        raise ValueError(
            f"worker_prior must have a mean above chance, 1/{n_classes}, got {worker_prior}: "
            "nothing else says that workers tend to be right"
        )


def solo_gains(tally: Tally, actions: np.ndarray) -> np.ndarray:
    """Return what each label of each action would add to its own item's h (Eq. 5)."""
    gains = np.empty((len(actions), len(tally.prior)))
    _solo_gains(tally, actions, gains)
    return gains


def predictive(tally: Tally, actions: np.ndarray, marginals: np.ndarray | None) -> np.ndarray:
    """Return the chance of each label: by Eq. 6, or heeding a row of `marginals` an action."""
    chances = np.empty((len(actions), len(tally.prior)))
    if marginals is None:
        _own_predictive(tally, actions, chances)
    else:
        kernels.posterior_predictive(tally, actions, marginals, chances)
    return chances


def reliabilities(tally: Tally) -> np.ndarray | None:
    """Return each worker's expected reliability, or None where workers are not modelled."""
    beta = tally.reliability
    return beta[:, 0] / beta.sum(axis=1) if len(beta) else None


def reliability_deviations(tally: Tally) -> np.ndarray | None:
    """Return the standard deviation of each worker's reliability, or None without workers."""
    means = reliabilities(tally)
    if means is None:
        return None
    return np.sqrt(means * (1 - means) / (tally.reliability.sum(axis=1) + 1))
