"""Entries of the kernel matrix, from the basis functions."""

from typing import NamedTuple

import numpy as np

from ....compiled.blas import add_times_transposed
from ....compiled.fusing import fusable_kernel
from ....compiled.jit import inner
from .csr import Csr


class Functions(NamedTuple):
    """The arrays of a `Basis`, for kernels."""

    wide: np.ndarray
    local: Csr
    by_function: Csr
    owner: np.ndarray
    row_energy: np.ndarray
    prior_variance: np.ndarray
    prior_precision: np.ndarray


@fusable_kernel
def kernel_rows(functions: Functions, variances: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return the (n, N) matrix K[rows], for these `variances` of the components."""
    wide, local, by_function, owner = functions[:4]
    n_wide = wide.shape[1]
    weights = np.empty((len(rows), n_wide), np.float32)
    out = np.zeros((len(rows), len(wide)), np.float32)
    for i in range(len(rows)):
        for function in range(n_wide):
            weights[i, function] = variances[owner[function]] * wide[rows[i], function]
        for at in range(local.starts[rows[i]], local.starts[rows[i] + 1]):
            function = local.columns[at]
            weight = np.float32(variances[owner[n_wide + function]] * local.entries[at])
            first, last = by_function.starts[function], by_function.starts[function + 1]
            for other in range(np.uint64(first), np.uint64(last)):
                out[i, np.uint32(by_function.columns[other])] += weight * by_function.entries[other]
    add_times_transposed(out, weights, wide)
    return out


@inner(allocates=True)
def component_grams(functions: Functions, rows: np.ndarray) -> np.ndarray:
    """Return (G, n, n) each component's own matrix among some distinct `rows`."""
    wide, local, by_function, owner = functions[:4]
    n, n_components = len(rows), len(functions.prior_variance)
    n_wide, places = wide.shape[1], np.zeros(len(wide), np.int64)
    out, chosen = np.zeros((n_components, n, n), np.float32), np.empty((n, n_wide), np.float32)
    for i in range(n):
        places[rows[i]] = i + 1
        for function in range(n_wide):
            chosen[i, function] = wide[rows[i], function]
    first = 0
    for last in range(1, n_wide + 1):
        if last == n_wide or owner[last] != owner[first]:
            add_times_transposed(out[owner[first]], chosen[:, first:last], chosen[:, first:last])
            first = last
    sums = np.zeros((n_components, n + 1), np.float32)  # column 0 spares a test for other rows
    for i in range(n):
        for at in range(local.starts[rows[i]], local.starts[rows[i] + 1]):
            function, entry = local.columns[at], local.entries[at]
            component = owner[n_wide + function]
            start, end = by_function.starts[function], by_function.starts[function + 1]
            for other in range(np.uint64(start), np.uint64(end)):
                place = places[np.uint32(by_function.columns[other])]
                sums[component, np.uint64(place)] += entry * by_function.entries[other]
        for component in range(n_components):
            for j in range(n):
                out[component, i, j] += sums[component, j + 1]
                sums[component, j + 1] = 0
    return out
