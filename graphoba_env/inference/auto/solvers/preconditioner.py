"""What makes conjugate gradients take few steps, however many vertices a function covers."""

import numpy as np
from scipy import sparse

from ..components.basis import Prior

# Sums over vertices need float64, and so many rows of it stay in the cache.
ROWS_AT_ONCE = 1024


class Preconditioner:
    """Nearly (I + √precision·K·√precision)⁻¹, by Woodbury's identity: exact in the wide and the
    broad basis functions, and diagonal in the rest."""

    def __init__(self, prior: Prior, precision: np.ndarray) -> None:
        basis, n_wide = prior.basis, prior.basis.wide.shape[1]
        scale = np.sqrt(precision, dtype=np.float32)[:, None]
        deviations = np.sqrt(prior.weight_variances[:, 0])
        wide = basis.wide * scale
        wide *= deviations[:n_wide]
        rest = 1 + precision * prior.diagonal - np.einsum("ij,ij->i", wide, wide)
        rest -= precision * (basis.row_energy @ (prior.variances * basis.broad))
        self._rest = np.maximum(rest, 1).astype(np.float32)[:, None]

        chosen = np.flatnonzero(basis.broad[basis.owner[n_wide:]])
        self._broad = None
        if len(chosen):
            broad = sparse.csr_array(
                basis.local.to_scipy()[:, chosen] * scale * deviations[n_wide + chosen]
            )
            self._broad = sparse.csr_array(broad / self._rest, dtype=float)
            inner = (broad.T @ self._broad).toarray() + np.eye(len(chosen))
            self._inverse = np.linalg.inv(inner)
        solved = self._without_wide(wide if self._broad is None else wide.astype(float))
        inner = np.eye(n_wide)
        for start in range(0, len(wide), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            inner += wide[rows].T.astype(float) @ solved[rows].astype(float)
        mixing = np.linalg.inv(np.linalg.cholesky(inner)).T
        for start in range(0, len(wide), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            wide[rows] = solved[rows] @ mixing
        self._wide = wide

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return self._without_wide(values) - self._wide @ (self._wide.T @ values)

    def _without_wide(self, values: np.ndarray) -> np.ndarray:
        solved = values / self._rest
        if self._broad is not None:
            solved -= self._broad @ (self._inverse @ (self._broad.T @ values))
        return solved
