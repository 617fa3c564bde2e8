"""A logarithm and an exponential without branches or calls, so that loops over them vectorise."""

import math

import numpy as np

from .jit import inner
from .lanes import at_least, split_exponent

LOG_2 = math.log(2)


@inner
def log(x: float, precise: bool = True) -> float:
    """Return log x to 1e-12, or if not `precise` to 1e-7, which is all that lanes can hold.

    x is a float64 or lanes, and is neither 0 nor subnormal.
    """
    mantissa, exponent = split_exponent(x)
    z = (mantissa - 1) / (mantissa + 1)
    y = z * z
    series = 1 / 3 + y * (1 / 5 + y * (1 / 7))
    if precise:
        series += (y * y * y) * (1 / 9 + y * (1 / 11 + y * (1 / 13 + y * (1 / 15))))
    return exponent * LOG_2 + 2 * (z + z * y * series)


@inner
def exp_and_excess(x: float) -> tuple[float, float]:
    """Return eˣ and eˣ − 1, each to 1e-12 of itself, for x up to 700. Below −700, x is −700."""
    x = at_least(x, -700.0)
    power = np.rint(x * (1 / LOG_2))
    r = x - power * LOG_2
    high = 1 / 720 + r * (1 / 5040 + r * (1 / 40320 + r * (1 / 362880 + r * (1 / 3628800))))
    excess = r + r * r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * high))))
    scale = np.int64((np.int64(power) + 1023) << 52).view(np.float64)
    return scale + scale * excess, (scale - 1) + scale * excess
