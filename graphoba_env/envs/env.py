"""The Gymnasium environment."""

from __future__ import annotations

import inspect
import operator
from typing import TYPE_CHECKING, Any, SupportsIndex

import gymnasium as gym
import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..graph import Graph
from ..inference import Beliefs, belief_model
from ..inference.beta import DEFAULT_PRIOR
from ..limits import check_limit
from ..problems import Problem
from ..problems.crowds import crowd_for
from ..problems.scoring import score
from ..problems.sources import ProblemLike, ProblemSource, options_of
from .rewards import REWARDS, n_right

if TYPE_CHECKING:
    from .viewer import Viewer

NO_LABEL = -1

Info = dict[str, Any]


class UnknownOptionError(TypeError, ValueError):
    """An env was given a keyword that it does not take.

    It is a `TypeError` in Python's own words, by which TorchRL's `GymEnv` finds out what an env
    takes, and a `ValueError` like every other bad option.
    """


class GraphOBAEnv(gym.Env):
    """Spend a budget of noisy labels on the vertices of a graph.

    - **Observation**: float32, N×K. Column k is each vertex's marginal of class k.
    - **Action**: the vertex to send to a worker or, where workers are chosen, a row of
      `beliefs.pairs`. One that `info["action_mask"]` rules out costs a step (with prices, the
      cheapest answer's price), brings no label and sets `info["invalid_action"]`.
    - **Reward**: by default the change in Σ h, the sum over vertices of the largest marginal.
    - **End**: terminated once the budget buys nothing more, and never truncated.

    Args:
        problem: A `Problem`, the name of a built-in source, or a function `(rng) -> Problem`.
        budget: The steps in an episode or, where there are prices, its money. None stands for
            N × `labels_per_vertex`.
        labels_per_vertex: The budget for each vertex.
        usual_labels_per_vertex: An id's default of `labels_per_vertex`.
        usual_labels_per_class: An id's default budget for each class, in place of that.
        reward: "confidence", "expected" or "accuracy".
        inference: "bp", "independent", "auto" or a subclass of `Beliefs`.
        evidence: A vertex's own term in the papers' models, "mean" or "tail".
        alpha: The Beta prior of θ for class 1, or for each of more than two classes.
        beta: The Beta prior of θ for class 0.
        coupling: Replaces the problem's couplings.
        tie_class: The class predicted at an exact tie.
        tolerance: The error allowed in a marginal of "bp".
        features: Whether the belief model and agents see the vertices' features.
        workers: Whether the agent chooses among workers, where they differ.
        n_workers: Simulate so many unreliable workers.
        reliability_prior: The Beta distribution that their reliabilities are drawn from.
        worker_prior: The Beta prior that the papers' models hold of a worker's reliability.
        prices: Replaces the problem's prices, as one number or one a worker.
        round_size: Answers arrive after so many steps, and at the last one.
        render_mode: "human", "rgb_array" or "ansi".
        **options: Go to the source of problems, such as `n_vertices` or `split_seed`.

    Raises:
        ValueError: An option is out of range, or the budget buys nothing.
        TypeError: An option is unknown. This error is a `ValueError` too.

    Examples:
        >>> env = GraphOBAEnv(n_workers=2, prices=[1, 4], budget=5, round_size=2)
        >>> observation, info = env.reset(seed=0)
        >>> _, reward, terminated, _, info = env.step(1)  # item 0, the dear worker
        >>> reward, env.beliefs.pending.tolist(), env.beliefs.money_left
        (0.0, [1], 1.0)
        >>> _, reward, terminated, _, info = env.step(2)  # item 1, the cheap one
        >>> reward > 0, terminated
        (True, True)
    """

    metadata = {"render_modes": ["human", "rgb_array", "ansi"], "render_fps": 10}  # noqa: RUF012

    def __init__(
        self,
        problem: ProblemLike = "builtin",
        budget: float | None = None,
        *,
        labels_per_vertex: float | None = None,
        usual_labels_per_vertex: float = 0.25,
        usual_labels_per_class: int | None = None,
        reward: str = "confidence",
        inference: str | type[Beliefs] = "bp",
        evidence: str = "mean",
        alpha: float = DEFAULT_PRIOR,
        beta: float | None = None,
        coupling: float | None = None,
        tie_class: int = 1,
        tolerance: float | None = None,
        features: bool = False,
        workers: bool = True,
        n_workers: int = 0,
        reliability_prior: tuple[float, float] = (4.0, 1.0),
        worker_prior: tuple[float, float] = (4.0, 1.0),
        prices: ArrayLike | None = None,
        round_size: int = 1,
        render_mode: str | None = None,
        **options: object,
    ) -> None:
        _check_names(options, problem)
        modes = [None, *self.metadata["render_modes"]]
        self.render_mode = checks.one_of("render_mode", render_mode, modes)
        self.reward_name = checks.one_of("reward", reward, REWARDS)
        self._reward = REWARDS[reward]
        round_size = checks.whole_number("round_size", round_size)
        if reward == "expected" and round_size > 1:
            raise ValueError('reward="expected" needs round_size=1: it foresees one label')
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
        self.source = ProblemSource(
            problem, options, coupling, n_workers, reliability_prior, prices
        )

        # Until the first reset, one draw stands for the source's problems.
        self.problem = self.source.draw(np.random.default_rng(0))
        self.crowd = crowd_for(self.problem, 0, self._choose_workers)
        graph, supply = self._visible_graph(self.problem), self.crowd.supply()
        if graph.n_classes > 2 and beta is not None:
            raise ValueError(f"beta={beta} needs two classes; each of {graph.n_classes} has alpha")
        if budget is not None and labels_per_vertex is not None:
            raise ValueError(f"labels_per_vertex needs budget=None, but the budget is {budget}")
        if budget is None and labels_per_vertex is None and usual_labels_per_class is not None:
            budget = usual_labels_per_class * graph.n_classes
        share = usual_labels_per_vertex if labels_per_vertex is None else labels_per_vertex
        self.budget = _checked_budget(budget, share, self.problem, supply)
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
            round_size=round_size,
            **_terms(self.problem),
            **({} if tolerance is None else {"tolerance": tolerance}),
        )
        self._is_plain = self.problem.prices is None and round_size == 1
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
    ) -> tuple[np.ndarray, Info]:
        """Start an episode, on a new problem where the source draws one.

        Args:
            seed: Sets the problem and the luck of its answers.
            options: Must be empty, since options belong to `gym.make`.

        Returns:
            The observation and the info.
        """
        if options:
            raise ValueError(f"reset takes no options, got {options!r}: pass them to gym.make")
        self.start_episode(seed)
        if self.render_mode == "human":
            self.render()
        return self.beliefs.observation(), self._info(NO_LABEL, False)

    def start_episode(self, seed: int | None = None) -> None:
        """Reset without making an observation."""
        self.begin(self.draw_problem(seed))

    def draw_problem(self, seed: int | None) -> Problem:
        """Do the first half of `start_episode`."""
        super().reset(seed=seed)
        return self.source.draw(self.np_random)

    def begin(self, problem: Problem) -> None:
        """Do the second half, with the problem that the first has drawn."""
        if problem is self.problem:
            self.beliefs.restart()
        else:
            if _outline(problem) != _outline(self.problem):
                raise ValueError(
                    "problem must keep its numbers of vertices, classes and workers, any recorded "
                    f"answers and whether it has prices, but gave {problem} after {self.problem}"
                )
            graph = self._visible_graph(problem)
            terms = _terms(problem)
            if problem.gold is None and self.problem.gold is not None:
                terms = {"gold": np.zeros(problem.n_workers, bool), "given": ()}
            self.problem = problem
            new_graph = None if graph is self.beliefs.graph else graph
            self.beliefs.restart(new_graph, problem.labelable, **terms)
        self.finish_reset()

    def finish_reset(self) -> None:
        """Do what is left of a reset once the beliefs have restarted."""
        self._draw_crowd()
        self.last_action, self._started = None, True

    def reseed(self, seed: int | None = None) -> None:
        """Draw new luck for the labels still to come. A copy of an env otherwise shares it.

        Raises:
            ValueError: The crowd is recorded.
        """
        if self.problem.answers is not None:
            raise ValueError("a recorded crowd cannot be reseeded: its answers are fixed")
        # Not the stream of `reset(seed=seed)`, which may be the very luck to get away from.
        self.np_random = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(2,)))
        self._draw_crowd()

    def _draw_crowd(self) -> None:
        key = self.np_random.bit_generator.random_raw() >> 1
        self.crowd = crowd_for(self.problem, key, self._choose_workers)
        self.new_luck[0] = True

    def step(self, action: SupportsIndex) -> tuple[np.ndarray, float, bool, bool, Info]:
        """Send one action out, and take the answers that are due.

        Returns:
            The observation, reward, terminated, truncated and info. `info["label"]` is this
            action's answer, or −1 if it is masked or still pending.

        Raises:
            ValueError: The action is outside the action space.
            gymnasium.error.ResetNeeded: No episode is running.
        """
        beliefs = self.beliefs
        tally = beliefs.tally
        steps_left = self.budget - tally.clock.item() if self._is_plain else beliefs.steps_left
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
        label, reward, terminated, invalid = self.take(index)
        if self.render_mode == "human":
            self.render()
        return beliefs.observation(), reward, terminated, False, self._info(label, invalid)

    def take(self, index: int) -> tuple[int, float, bool, bool]:
        """Step with no checks and no observation. Return label, reward, terminated and invalid."""
        beliefs = self.beliefs
        tally = beliefs.tally
        invalid, label, reward = not tally.mask.item(index), NO_LABEL, 0.0
        if invalid:
            beliefs.skip()
        elif beliefs.round_size == 1:
            label = self.crowd.answer(index, tally.n_labels)
            reward = float(self._reward(beliefs, self.problem.truth, index, label))
        else:
            beliefs.send(index)
        terminated = tally.clock.item() >= self.budget if self._is_plain else not beliefs.steps_left
        if beliefs.round_size > 1 and (terminated or beliefs.step % beliefs.round_size == 0):
            labels, reward = self._close_round()
            label = NO_LABEL if invalid else labels[-1]
        self.last_action = index
        return label, reward, terminated, invalid

    def _close_round(self) -> tuple[list[int], float]:
        """Deliver the pending answers, and return them with their reward."""
        beliefs, labels = self.beliefs, []
        actions, n_asked = beliefs.pending, beliefs.n_labels.copy()
        for action, item in zip(actions.tolist(), beliefs.items_of(actions), strict=True):
            labels.append(self.crowd.answer(action, n_asked))
            n_asked[item] += 1
        if self.reward_name == "confidence":
            return labels, beliefs.receive(labels)
        before = n_right(beliefs.predictions(), self.problem.truth)
        beliefs.receive(labels)
        return labels, float(n_right(beliefs.predictions(), self.problem.truth) - before)

    def ask(self, action: int) -> int:
        """Return the crowd's answer to an action, or −1 if it is masked, and change nothing."""
        tally = self.beliefs.tally
        return self.crowd.answer(action, tally.n_labels) if tally.mask.item(action) else NO_LABEL

    def action_masks(self) -> np.ndarray:
        """Return the (A,) boolean action mask, for sb3-contrib's MaskablePPO."""
        return self.beliefs.action_mask.astype(bool)

    def score(self) -> dict[str, float]:
        """Return the accuracy over all vertices, the labelable ones and the test vertices.

        Returns:
            "accuracy", "train_accuracy" and "test_accuracy"; NaN where there are no such vertices.
        """
        return score(self.problem, self.beliefs.predictions())

    def render(self) -> Any:
        """Draw the beliefs in the env's `render_mode`."""
        if self.render_mode is None:
            gym.logger.warn("render needs a render_mode: pass one to gym.make")
            return None
        if self._viewer is None:
            from .viewer import Viewer

            self._viewer = Viewer(self.render_mode, self.metadata["render_fps"])
        return self._viewer.render(self.beliefs, self.last_action)

    def close(self) -> None:
        """Close the viewer, if there is one."""
        if self._viewer is not None:
            self._viewer.close()
            self._viewer = None

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"_viewer": None}

    def _info(self, label: int, invalid_action: bool) -> Info:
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


def _check_names(options: dict[str, object], problem: ProblemLike) -> None:
    for name in options:
        known = dict.fromkeys([*_OWN_OPTIONS, *options_of(problem)])
        if name not in known:
            raise UnknownOptionError(
                f"unknown option {name!r}; known: {', '.join(known)} "
                f"(GraphOBAEnv got an unexpected keyword argument {name!r})"
            )


_OWN_OPTIONS = list(inspect.signature(GraphOBAEnv).parameters)[:-1]


def _terms(problem: Problem) -> dict[str, Any]:
    """Return what a requester knows of the problem's annotators, as keywords of `Beliefs`."""
    if problem.gold is None:
        return {}
    return {"prices": problem.prices, "gold": problem.gold, "given": problem.given}


def _outline(problem: Problem) -> tuple[object, ...]:
    """Return what the spaces and the kind of budget are built on."""
    sizes = problem.n_vertices, problem.graph.n_classes, problem.n_workers, problem.n_hired
    kinds = problem.prices is None, problem.skills is None
    return sizes, kinds, id(problem.answers)


def _checked_budget(
    budget: float | None, labels_per_vertex: float, problem: Problem, supply: np.ndarray | None
) -> float:
    if budget is None:
        share = checks.positive_number("labels_per_vertex", labels_per_vertex)
        budget = max(1, int(share * problem.n_vertices + 1e-9))
    if problem.prices is not None:
        money = checks.positive_number("budget", budget)
        check_limit("budget", int(money / problem.prices[problem.prices > 0].min()))
        return int(money) if money.is_integer() else money
    budget = checks.whole_number("budget", budget)
    check_limit("budget", budget)
    if supply is not None and problem.skills is not None:
        supply = supply.reshape(problem.n_vertices, -1)[problem.labelable]
    if supply is not None and budget > supply.sum():
        kind = "answers on offer" if problem.answers is None else "recorded answers"
        raise ValueError(f"budget={budget} is more than the {supply.sum()} {kind}")
    return budget
