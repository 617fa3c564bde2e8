"""A set of answers, and how far each can be checked against something else."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from .workers import Pairs, oddness

# Chances foresee the answers once they agree with them by more than so many standard errors.
CHANCE_AGREEMENT = 2.5


@dataclass(frozen=True, eq=False)
class Answers:
    """Counts with a row for each of the sorted `vertices`.

    Attributes:
        by_label: a column a label.
        by_pair: where workers are named, a column for each of the `pairs`.
    """

    vertices: np.ndarray
    by_label: np.ndarray
    by_pair: sparse.csr_array | None = None
    pairs: Pairs | None = None

    @property
    def counts(self) -> np.ndarray | sparse.csr_array:
        """The finer of the two."""
        return self.by_label if self.by_pair is None else self.by_pair

    @cached_property
    def n_answers(self) -> np.ndarray:
        return self.by_label.sum(axis=1)

    @cached_property
    def uses(self) -> np.ndarray:
        """(K,) of each label, where an item's answers count as one together."""
        return (1 / self.n_answers) @ self.by_label

    @cached_property
    def oddness(self) -> np.ndarray:
        """(P,) the `oddness` of each pair's worker."""
        assert self.pairs is not None
        return oddness(self.pairs, self.counts.sum(axis=0))[self.pairs.workers]

    def foreseen_by(self, chances: np.ndarray) -> float:
        """How surely (n, K) `chances` say more about the answers than their mean does: 0 to 1."""
        usual = np.einsum("ij->j", chances) / len(chances)
        agreement = np.einsum("ij,ij->i", self._surprise, chances) - self._surprise @ usual
        errors = agreement.sum() / np.sqrt(agreement @ agreement + 1e-30)
        return float(1 - (CHANCE_AGREEMENT / max(errors, CHANCE_AGREEMENT)) ** 2)

    @cached_property
    def _surprise(self) -> np.ndarray:
        """(n, K) the shares of each item's answers, less those of all items."""
        return self.by_label / self.n_answers[:, None] - self.uses / len(self.vertices)
