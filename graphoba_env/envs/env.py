"""The Gymnasium environment."""

from __future__ import annotations

import inspect
import operator
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np

from .. import checks
from ..graph import Graph
from ..inference import Beliefs, belief_model
from ..inference.beliefs import DEFAULT_PRIOR
from ..limits import check_limit
from ..problems import Problem
from ..problems.crowds import crowd_for
from ..problems.scoring import score
from ..problems.sources import ProblemLike, Source, options_of
from .rewards import REWARDS

if TYPE_CHECKING:
    from .viewer import Viewer

NO_LABEL = -1


class GraphOBAEnv(gym.Env):
    """Spend a budget of noisy labels on the vertices of a graph.

    ## Observation
    float32, N×K: column k is each vertex's marginal of class k.

    ## Action
    The vertex to send to a worker or, where workers are chosen, a row of `beliefs.pairs`. One that
    `info["action_mask"]` rules out costs a step, earns 0 and sets `info["invalid_action"]`.

    ## Reward
    By default the change in Σ h, the sum over vertices of the largest marginal.

    ## End
    Terminated after `budget` steps; never truncated.

    ## Arguments
    problem: a `Problem`, the name of a built-in source, or a function `(rng) -> Problem`.
    budget: steps in an episode. Where it is None, N × `labels_per_vertex`, whose default an id
        sets with `usual_labels_per_vertex`.
    reward: "confidence", "expected" or "accuracy".
    inference: "bp", "independent", "auto" or a subclass of `Beliefs`.
    evidence: "mean" or "tail".
    alpha, beta: the Beta prior of θ. With more than two classes, each has `alpha`.
    coupling: replaces the problem's couplings.
    tie_class: the class predicted at an exact tie.
    tolerance: the error allowed in a marginal of "bp".
    features: let the belief model and agents see the vertices' features.
    workers: where workers differ, whether the agent chooses them.
    n_workers, reliability_prior: simulate so many unreliable workers, drawn from this Beta.
    worker_prior: the Beta prior that the beliefs hold of a worker's reliability.
    Any other keyword goes to the source of problems, such as `n_vertices` or `split_seed`.
    """

    metadata = {"render_modes": ["human", "rgb_array", "ansi"], "render_fps": 10}  # noqa: RUF012

    def __init__(
        self,
        problem: ProblemLike = "builtin",
        budget: int | None = None,
        *,
        labels_per_vertex: float | None = None,
        usual_labels_per_vertex: float = 0.25,
        reward: str = "confidence",
        inference: str | type[Beliefs] = "bp",
        evidence: str = "mean",
        alpha: float = DEFAULT_PRIOR,
        beta: float | None = None,
        coupling: Any = None,
        tie_class: int = 1,
        tolerance: float | None = None,
        features: bool = False,
        workers: bool = True,
        n_workers: int = 0,
        reliability_prior: tuple[float, float] = (4.0, 1.0),
        worker_prior: tuple[float, float] = (4.0, 1.0),
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        own_options = list(inspect.signature(GraphOBAEnv).parameters)[:-1]
        for name in options:
            checks.one_of("option", name, dict.fromkeys(own_options + options_of(problem)))
        modes = [None, *self.metadata["render_modes"]]
        self.render_mode = checks.one_of("render_mode", render_mode, modes)
        self.reward_name = checks.one_of("reward", reward, REWARDS)
        self._reward = REWARDS[reward]
        self._features = checks.one_of("features", features, (False, True))
        self._choose_workers = checks.one_of("workers", workers, (False, True))
        model = belief_model(inference)
        if tolerance is not None and model.__init__ is Beliefs.__init__:
            raise ValueError(f"tolerance is an option of bp; {model.__name__} has none")
        prior = {
            "alpha": checks.positive_number("alpha", alpha),
            "beta": checks.positive_number("beta", DEFAULT_PRIOR if beta is None else beta),
        }
        if problem == "tree":  # its θ is drawn from the very prior that the beliefs hold
            options |= prior
        self.source = Source(problem, options, coupling, n_workers, reliability_prior)

        # Until the first reset, one draw stands for the source's problems.
        self.problem = self.source.draw(np.random.default_rng(0))
        self.crowd = crowd_for(self.problem, 0, self._choose_workers)
        graph, supply = self._visible_graph(self.problem), self.crowd.supply()
        if graph.n_classes > 2 and beta is not None:
            raise ValueError(f"beta={beta} needs two classes; each of {graph.n_classes} has alpha")
        if budget is not None and labels_per_vertex is not None:
            raise ValueError(f"labels_per_vertex needs budget=None, but the budget is {budget}")
        share = usual_labels_per_vertex if labels_per_vertex is None else labels_per_vertex
        self.budget = _checked_budget(budget, share, graph.n_vertices, supply)
        self.beliefs = model(
            graph,
            budget=self.budget,
            labelable=self.problem.labelable,
            prior=(prior["beta"], alpha) if graph.n_classes == 2 else alpha,
            evidence=evidence,
            tie_class=tie_class,
            pairs=self.crowd.pairs(),
            supply=supply,
            worker_prior=worker_prior,
            **({} if tolerance is None else {"tolerance": tolerance}),
        )
        shape = (graph.n_vertices, graph.n_classes)
        self.observation_space = gym.spaces.Box(0, 1, shape, np.float32)
        self.action_space = gym.spaces.Discrete(self.beliefs.n_actions)
        self.last_action: int | None = None
        self._started = False
        # A vector env shares one such flag among its copies, to notice a reset or reseed of any.
        self.new_luck = [True]
        self._viewer: Viewer | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        if options:
            raise ValueError(f"reset takes no options, got {options!r}: pass them to gym.make")
        self.start_episode(seed)
        if self.render_mode == "human":
            self.render()
        return self.beliefs.observation(), self._info(NO_LABEL, False)

    def start_episode(self, seed: int | None = None) -> None:
        """A reset that makes no observation."""
        super().reset(seed=seed)
        problem = self.source.draw(self.np_random)
        if problem is self.problem:
            self.beliefs.restart()
        else:
            if _outline(problem) != _outline(self.problem):
                raise ValueError(
                    "problem must keep its numbers of vertices, classes and workers and any "
                    f"recorded answers, but gave {problem} after {self.problem}"
                )
            graph = self._visible_graph(problem)
            self.problem = problem
            self.beliefs.restart(None if graph is self.beliefs.graph else graph, problem.labelable)
        self._draw_crowd()
        self.last_action, self._started = None, True

    def reseed(self, seed: int | None = None) -> None:
        """Draw new luck for the labels still to come. A copy of an env otherwise shares it."""
        if self.crowd.supply() is not None:
            raise ValueError("a recorded crowd cannot be reseeded: its answers are fixed")
        # Not the stream of `reset(seed=seed)`, which may be the very luck to get away from.
        self.np_random = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(2,)))
        self._draw_crowd()

    def _draw_crowd(self) -> None:
        key = self.np_random.bit_generator.random_raw() >> 1
        self.crowd = crowd_for(self.problem, key, self._choose_workers)
        self.new_luck[0] = True

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        beliefs = self.beliefs
        tally = beliefs.tally
        steps_left = self.budget - tally.clock.item()
        if not (self._started and steps_left > 0):
            when = f"after the budget of {self.budget} was spent" if self._started else "first"
            raise gym.error.ResetNeeded(f"step was called {when}: call reset")
        try:
            index = operator.index(action)
        except TypeError:
            index = -1
        if not 0 <= index < len(tally.mask):
            last = len(tally.mask) - 1
            raise ValueError(f"action must be a whole number from 0 to {last}, got {action!r}")

        label = self.ask(index)
        if label != NO_LABEL:
            reward = self._reward(beliefs, self.problem.truth, index, label)
        else:
            reward = 0.0
            beliefs.skip()
        self.last_action = index
        if self.render_mode == "human":
            self.render()
        info = self._info(label, label == NO_LABEL)
        return beliefs.observation(), reward, steps_left == 1, False, info

    def ask(self, action: int) -> int:
        """The crowd's part of a step."""
        tally = self.beliefs.tally
        return self.crowd.answer(action, tally.n_labels) if tally.mask.item(action) else NO_LABEL

    def action_masks(self) -> np.ndarray:
        """For sb3-contrib's MaskablePPO."""
        return self.beliefs.action_mask.astype(bool)

    def score(self) -> dict[str, float]:
        """Accuracy over all vertices, the labelable ones and the rest; NaN where there are none."""
        return score(self.problem, self.beliefs.predictions())

    def render(self) -> Any:
        if self.render_mode is None:
            gym.logger.warn("render needs a render_mode: pass one to gym.make")
            return None
        if self._viewer is None:
            from .viewer import Viewer

            self._viewer = Viewer(self.render_mode, self.metadata["render_fps"])
        return self._viewer.render(self.beliefs, self.last_action)

    def close(self) -> None:
        if self._viewer is not None:
            self._viewer.close()
            self._viewer = None

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_viewer": None}

    def _info(self, label: int, invalid_action: bool) -> dict[str, Any]:
        return {
            "label": label,
            "invalid_action": invalid_action,
            "converged": self.beliefs.converged,
            "action_mask": self.beliefs.tally.mask.copy(),
        }

    def _visible_graph(self, problem: Problem) -> Graph:
        graph = problem.graph
        if self._features and graph.features is None:
            raise ValueError(f"features=True, but {problem} has no features")
        return graph if self._features or graph.features is None else graph.without_features


def _outline(problem: Problem) -> tuple[Any, ...]:
    """What the spaces are built on."""
    workers = np.shape(problem.reliability)  # type: ignore[arg-type]
    return problem.n_vertices, problem.graph.n_classes, workers, id(problem.answers)


def _checked_budget(
    budget: int | None, labels_per_vertex: float, n_vertices: int, supply: np.ndarray | None
) -> int:
    if budget is None:
        share = checks.positive_number("labels_per_vertex", labels_per_vertex)
        budget = max(1, int(share * n_vertices + 1e-9))
    budget = checks.whole_number("budget", budget)
    check_limit("budget", budget)
    if supply is not None and budget > supply.sum():
        raise ValueError(f"budget={budget} is more than the {supply.sum()} recorded answers")
    return budget
