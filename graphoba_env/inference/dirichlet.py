"""What a Dirichlet (for two classes, Beta) posterior says about one item's class."""

import math

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..compiled.jit import inner, kernel

# The share of an integral below which a point of the grid ends it.
NEGLIGIBLE = 1e-6


def tails(posteriors: ArrayLike) -> np.ndarray:
    """Return Pr(θₖ is the largest) under Dirichlet distributions.

    Args:
        posteriors: (..., K) the parameters of each distribution.

    Returns:
        An array of the same shape, which sums to 1 along its last axis.

    Raises:
        ValueError: A parameter is not from 1e-300 to 1e12, or K is under 2.

    Examples:
        >>> tails([1, 2]).round(6).tolist()
        [0.25, 0.75]
    """
    parameters = checks.numbers("posteriors", posteriors, 1e-300, 1e12)
    if parameters.ndim == 0 or parameters.shape[-1] < 2:
        raise ValueError(f"posteriors must have a column a class, got shape {parameters.shape}")
    logs = np.empty(parameters.shape)
    shape = (-1, parameters.shape[-1])
    _log_tails_by_row(np.ascontiguousarray(parameters).reshape(shape), logs.reshape(shape))
    return np.exp(logs)


@kernel(allocates=False)
def _log_tails_by_row(posteriors: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(posteriors)):
        log_tails(posteriors[row], out[row])


@inner
def log_evidence(posterior: np.ndarray, tail: bool, out: np.ndarray) -> None:
    """Write log ω to `out`, up to a constant: the posterior mean, or Pr(θₖ is the largest)."""
    if tail:
        log_tails(posterior, out)
    else:
        for k in range(len(posterior)):
            out[k] = math.log(posterior[k])


@inner(inline=False)
def log_tails(posterior: np.ndarray, out: np.ndarray) -> None:
    """Write log Pr(θₖ is the largest) to `out`."""
    if len(posterior) > 2:
        _log_dirichlet_tails(posterior, out)
    elif posterior[0] == posterior[1]:
        out[0] = out[1] = math.log(0.5)
    else:
        top = int(posterior[1] > posterior[0])
        out[1 - top] = _log_lower_half(posterior[top], posterior[1 - top])
        out[top] = math.log1p(-math.exp(out[1 - top]))


@inner
def _log_lower_half(a: float, b: float) -> float:
    """log Pr(θ < ½) under Beta(a, b) with a > b, from its hypergeometric series."""
    total = term = 1.0
    n = 0
    while term > 1e-17 * total:
        term *= 0.5 * (a + b + n) / (a + 1 + n)
        total += term
        n += 1
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.log(total / a) - (a + b) * math.log(2.0) - log_beta


@inner
def _log_dirichlet_tails(posterior: np.ndarray, out: np.ndarray) -> None:
    """θ is a normalised vector of Gammas, so the tail is ∫ pdfₖ · Π cdfⱼ over j ≠ k.

    In log x each integrand is smooth and has one peak. The trapezoid rule walks away from the
    peaks, both ways, until no class gains any more.
    """
    largest = total = log_gammas = 0.0
    for k in range(len(posterior)):
        largest = max(largest, posterior[k])
        total += posterior[k]
        log_gammas += math.lgamma(posterior[k] + 1)
        out[k] = 0.0
    # The largest of many Gammas has a narrower peak than any of them.
    step = 1 / math.sqrt((1 + largest) * (1 + math.log(len(posterior))) + total / 2)
    centre = math.log(1 + largest)
    log_x = centre + step
    while _add_point(posterior, log_gammas, log_x, 1.0, out) > NEGLIGIBLE:
        log_x += step
    log_x = centre
    while _add_point(posterior, log_gammas, log_x, 1.0, out) * math.exp(min(log_x, 0)) > NEGLIGIBLE:
        log_x -= step
    # Near x = 0 the terms are geometric, to within a factor 1 + O(x): one point stands for all.
    _add_point(posterior, log_gammas, log_x - step, 1 / -math.expm1(-total * step), out)
    whole = 0.0
    for k in range(len(posterior)):
        whole += out[k]
    for k in range(len(posterior)):
        out[k] = math.log(max(out[k] / whole, 1e-300))


@inner(inline=False)
def _add_point(
    posterior: np.ndarray, log_gammas: float, log_x: float, weight: float, sums: np.ndarray
) -> float:
    """Add each integrand at x to `sums`, and return the largest share that one has of its sum.

    With cdf = xᵃe⁻ˣ/Γ(a+1) · series, the integrand is Π cdf · a/series: one exp serves all.
    """
    x = math.exp(log_x)
    log_all_below, product = -log_gammas, 1.0
    for a in posterior:
        if _is_far_above(x, a):
            log_all_below += math.lgamma(a + 1)
        else:
            log_all_below += a * log_x - x
            product *= _gamma_series(a, x)
            if product > 1e100:
                log_all_below, product = log_all_below + math.log(product), 1.0
    all_below = weight * product * math.exp(log_all_below)
    share = 0.0
    for k in range(len(posterior)):
        a = posterior[k]
        if _is_far_above(x, a):
            term = all_below * math.exp(a * log_x - x - math.lgamma(a))
        else:
            term = all_below * a / _gamma_series(a, x)
        sums[k] += term
        if term > share * sums[k]:
            share = term / sums[k]
    return share


@inner
def _is_far_above(x: float, a: float) -> bool:
    """Whether the cdf of Gamma(a) at x is 1 to nine digits."""
    return x > a + 6 * math.sqrt(a) + 16


@inner
def _gamma_series(a: float, x: float) -> float:
    """Σₙ xⁿ / ((a+1)…(a+n)), four terms to a division."""
    total = term = 1.0
    x4 = (x * x) * (x * x)
    while term > 1e-9 * total:
        last_two = (a + 3) * (a + 4)
        last_three = (a + 2) * last_two
        scale = 1 / ((a + 1) * last_three)
        total += term * (scale * (x4 + x * (last_three + x * (last_two + x * (a + 4)))))
        term *= x4 * scale
        a += 4
    return total


@inner
def match_moments(posterior: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    """The Dirichlet with the mean and total variance of Σₖ weightsₖ · Dirichlet(posterior + eₖ)."""
    size = 1.0
    for k in range(len(posterior)):
        size += posterior[k]
    spread = mixing = 0.0
    for k in range(len(posterior)):
        out[k] = (posterior[k] + weights[k]) / size
        spread += out[k] * (1 - out[k])
        mixing += weights[k] * (1 - weights[k])
    variance = (spread + mixing / size) / (size + 1)
    for k in range(len(posterior)):
        out[k] *= spread / variance - 1
