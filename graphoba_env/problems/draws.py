"""Simulated answers. Each is a hash of (key, item, how many came before), so under one key the
k-th label of an item is the same whatever else was asked."""

import numpy as np

from ..compiled.jit import inner, kernel


@inner
def _mix(x: np.uint64) -> np.uint64:
    """Apply the finaliser of SplitMix64 (Steele, Lea and Flood 2014)."""
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


@kernel(allocates=False)
def uniform(key: int, item: int, index: int) -> float:
    """Hash three numbers to a uniform draw from [0, 1)."""
    golden = np.uint64(0x9E3779B97F4A7C15)
    bits = _mix(_mix(np.uint64(key) + golden * np.uint64(item + 1)) + golden * np.uint64(index + 1))
    return float(np.int64(bits >> np.uint64(11))) / 2.0**53


@kernel(allocates=False)
def draw_label(chances: np.ndarray, key: int, item: int, n_labels: np.ndarray, rho: float) -> int:
    """Draw the next answer on `item`, from a worker who with chance 1 − ρ names another class."""
    n_classes = chances.shape[1]
    label, u = n_classes - 1, uniform(key, item, n_labels[item])
    while label > 0 and u >= chances[item, label]:
        u -= chances[item, label]
        label -= 1
    if rho < 1:
        slip = (uniform(key ^ 1, item, n_labels[item]) - rho) / (1 - rho)
        if slip >= 0:
            label = (label + 1 + min(int(slip * (n_classes - 1)), n_classes - 2)) % n_classes
    return label
