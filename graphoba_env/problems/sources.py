"""Where an env's problems come from."""

import inspect
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..limits import check_limit
from . import datasets, generators
from .attributed import attributed
from .market import market
from .mixed import mixed
from .planted import MAX_EDGES_A_VERTEX
from .problem import Problem

SOURCES: dict[str, Callable[..., Problem]] = {
    "builtin": generators.builtin,
    "random": generators.communities,
    "tree": generators.forest,
    "mixed": mixed,
    "coins": generators.coins,
    "tiny": partial(generators.coins, n_vertices=5),
    "cora": partial(datasets.citations, "cora"),
    "citeseer": partial(datasets.citations, "citeseer"),
    "pubmed": partial(datasets.citations, "pubmed"),
    "webkb": partial(datasets.with_true_couplings, "webkb"),
    "bitcoin": partial(datasets.with_true_couplings, "bitcoin"),
    "rte": partial(datasets.recorded_crowd, "rte"),
    "dog": partial(datasets.recorded_crowd, "dog"),
    "web": partial(datasets.recorded_crowd, "web"),
    "attributed": attributed,
    "market": market,
    "planetoid": datasets.planetoid,
    "facebook": partial(datasets.simulated, "facebook"),
    "chameleon": partial(datasets.simulated, "chameleon"),
    "digits": partial(datasets.simulated, "digits"),
    "coragpt": datasets.cora_with_gpt,
    "music": datasets.music,
    "zencrowd": partial(datasets.replayed, "zencrowd"),
    "product": partial(datasets.replayed, "product"),
}

ProblemLike = Problem | str | Callable[..., Problem]


def options_of(problem: ProblemLike) -> list[str]:
    """Return the names of the options that a source takes."""
    return [name for name in _parameters(_maker(problem)) if name != "rng"]


class ProblemSource:
    """Gives each episode its problem.

    Args:
        problem: A `Problem`, a name in `SOURCES`, or a function that makes one. A function with
            an argument `rng` is called at each reset; any other, once.
        options: That function's keywords.
        coupling: Replaces the problem's couplings.
        n_workers: Adds so many unreliable workers, drawn at each reset.
        reliability_prior: The Beta distribution that they are drawn from.
        prices: Replaces the problem's prices.
    """

    def __init__(
        self,
        problem: ProblemLike,
        options: dict[str, object],
        coupling: float | None = None,
        n_workers: int = 0,
        reliability_prior: tuple[float, float] = (4.0, 1.0),
        prices: ArrayLike | None = None,
    ) -> None:
        if coupling is not None and np.ndim(coupling):
            raise ValueError(
                f"coupling must be one number here, got shape {np.shape(coupling)}: give couplings "
                "by edge, or tables, to Problem.from_edges or Problem.from_networkx"
            )
        self._coupling, self._prices = coupling, prices
        self._n_workers = checks.whole_number("n_workers", n_workers, least=0)
        self._reliability_prior = checks.beta_parameters("reliability_prior", reliability_prior)
        maker = _maker(problem)
        self._origin: Problem | Callable[..., Problem]
        if isinstance(maker, Problem):
            self._origin = self._coupled(maker)
        elif "rng" in _parameters(maker):
            self._origin = partial(maker, **options)
        else:
            self._origin = self._coupled(maker(**options))
        if isinstance(self._origin, Problem) and self.is_fixed:
            self._origin, self._prices = self._priced(self._origin), None

    @property
    def is_fixed(self) -> bool:
        """Whether every episode has the same problem."""
        return isinstance(self._origin, Problem) and not self._n_workers

    def draw(self, rng: np.random.Generator) -> Problem:
        """Return the next episode's problem."""
        origin = self._origin
        problem = origin if isinstance(origin, Problem) else self._coupled(origin(rng=rng))
        if self._n_workers:
            check_limit("item-worker pairs", problem.n_vertices * self._n_workers)
            problem = problem.with_workers(rng.beta(*self._reliability_prior, self._n_workers))
        return self._priced(problem)

    def room_for_edges(self) -> int:
        """Return a number of edges that no draw should exceed, whatever has been played."""
        graph = self.draw(np.random.default_rng(0)).graph
        if self.is_fixed:
            return max(graph.n_edges, 1)
        if getattr(self._origin, "func", None) in (attributed, market):
            return MAX_EDGES_A_VERTEX * graph.n_vertices
        return max(2 * graph.n_edges, 4 * graph.n_vertices)

    def _priced(self, problem: Problem) -> Problem:
        return problem if self._prices is None else problem.with_annotators(prices=self._prices)

    def _coupled(self, problem: Problem) -> Problem:
        if not isinstance(problem, Problem):
            raise ValueError(f"problem must return a Problem, got {problem!r}")
        return problem if self._coupling is None else problem.with_coupling(self._coupling)


def _maker(problem: ProblemLike) -> Problem | Callable[..., Problem]:
    if isinstance(problem, str):
        return SOURCES[checks.one_of("problem", problem, SOURCES)]
    if not (isinstance(problem, Problem) or callable(problem)):
        raise ValueError(
            f"problem must be a Problem (see Problem.from_edges and Problem.from_networkx), a name "
            f"or a function, got {type(problem).__name__}"
        )
    return problem


def _parameters(maker: Problem | Callable[..., Problem]) -> list[str]:
    return [] if isinstance(maker, Problem) else list(inspect.signature(maker).parameters)
