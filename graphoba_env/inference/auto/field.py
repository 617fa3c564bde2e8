"""The beliefs about all vertices after a fit, kept up to date one answer at a time."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from . import link
from .answers import Answers
from .basis import Basis, Prior
from .block import Column
from .covariance import Covariance
from .crowd import by_class, discounted, posterior_of
from .fit import Fit
from .systems import System
from .workers import reliabilities


class Update(NamedTuple):
    """The state that one more answer leads to. The covariance falls by weight·column·columnᵀ."""

    column: Column
    weight: float
    mean: np.ndarray
    sites: Sites
    marginals: np.ndarray


class Sites(NamedTuple):
    """A row a labelled vertex. A site is exp(shift·f − precision·f²/2)."""

    vertices: np.ndarray
    precision: np.ndarray
    shift: np.ndarray
    likelihood: np.ndarray  # (n, K, C), of class and clarity

    def pull(self, mean: np.ndarray) -> np.ndarray:
        return self.shift - self.precision[:, None] * mean[self.vertices]

    def cavities(self, mean: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and variance at each vertex without its own answers."""
        own = variance[self.vertices]
        own = own / np.maximum(1 - self.precision * own, 0.05)
        return mean[self.vertices] - own[:, None] * self.pull(mean), own


class Field:
    """The posterior of the field, and the classes that follow from it.

    Attributes:
        mean: (N, K) of the field.
        marginals: (N, K) the chance of each class.
        reliabilities: (W,) of the workers of the fit, if it knew them.
    """

    reliabilities: np.ndarray | None = None

    def __init__(self, basis: Basis, answers: Answers, fit: Fit, system: System) -> None:
        prior, labelled = Prior(basis, fit.trusted_variances), answers.vertices
        self.fit, self.crowd = fit, fit.crowd._replace(by_pair=None, pairs=None)
        self.covariance = Covariance(prior, labelled, system)
        self.mean = prior.times(fit.pull, labelled).astype(float)
        shift = fit.pull + fit.precision[:, None] * self.mean[labelled]
        sites = Sites(labelled, fit.precision, shift, fit.crowd.likelihood(answers.counts))
        if answers.pairs is not None:
            chances = fit.chances(*sites.cavities(self.mean, self.covariance.diagonal))
            posterior = by_class(posterior_of(sites.likelihood, chances))
            self.reliabilities = reliabilities(answers.pairs, answers.counts.T @ posterior)
            likelihood = discounted(sites.likelihood, posterior, answers.n_answers)
            sites = sites._replace(likelihood=likelihood)
        self.sites = sites
        self.marginals = _marginals(fit, self.mean, self.covariance.diagonal, self.sites)
        self._unanswered = self.crowd.likelihood(np.zeros_like(self.mean[:1]))

    def after(self, vertex: int, label: int, column: Column) -> Update:
        """Refit the vertex's own site to one more answer, and leave the other sites as they are."""
        sites, row = self._sites_with(vertex)
        sites.likelihood[row] = self.crowd.with_answer(sites.likelihood[row], label)
        mean, variance = self.mean[vertex], max(float(column.values[vertex]), 1e-9)
        old_precision = sites.precision[row]
        old_pull = sites.shift[row] - old_precision * mean
        cavity = variance / max(1 - old_precision * variance, 0.05)
        _, (pull,), (precision,), _ = link.matched(
            (mean - cavity * old_pull)[None], np.array([cavity]), by_class(sites.likelihood[[row]])
        )
        move = cavity * (pull - old_pull)
        sites.precision[row], sites.shift[row] = precision, pull + precision * (mean + move)
        added = precision - old_precision
        weight = added / max(1 + added * variance, 0.05)
        means = self.mean + column.values[:, None] @ (move / variance)[None]
        variances = self.covariance.diagonal_after(column, weight)
        marginals = _marginals(self.fit, means, variances, sites)
        return Update(column, weight, means, sites, marginals)

    def accept(self, update: Update) -> None:
        self.covariance.shrink(update.column, update.weight)
        self.mean, self.sites, self.marginals = update.mean, update.sites, update.marginals

    def as_fit(self) -> Fit:
        """A start for the next fit."""
        pull, mean = self.sites.pull(self.mean), self.mean[self.sites.vertices]
        return self.fit._replace(precision=self.sites.precision, pull=pull, mean=mean)

    def next_accuracy(self, chances: np.ndarray) -> np.ndarray:
        """(N,) the chance that the next answer is right, given the sites' cavity `chances`."""
        accuracy = np.full(len(self.mean), self.crowd.next_accuracy(self.crowd.clarity_shares))
        clarity = np.einsum("nkc->nc", posterior_of(self.sites.likelihood, chances))
        accuracy[self.sites.vertices] = self.crowd.next_accuracy(clarity)
        return accuracy

    def _sites_with(self, vertex: int) -> tuple[Sites, int]:
        """A copy of the sites that has a row for the vertex, and that row."""
        sites = self.sites
        row = int(np.searchsorted(sites.vertices, vertex))
        if row < len(sites.vertices) and sites.vertices[row] == vertex:
            return Sites(*map(np.copy, sites)), row
        blank = [vertex], [0.0], np.zeros_like(self.mean[:1]), self._unanswered
        joined = (np.concatenate([a[:row], b, a[row:]]) for a, b in zip(sites, blank, strict=True))
        return Sites(*joined), row


def _marginals(fit: Fit, mean: np.ndarray, variance: np.ndarray, sites: Sites) -> np.ndarray:
    marginals = fit.chances(mean, variance)
    others = fit.chances(*sites.cavities(mean, variance))
    marginals[sites.vertices] = link.normalised(others * by_class(sites.likelihood))
    return marginals
