"""Playing episodes, in whichever process they were sent to."""

import contextlib
import random
import sys
import threading
import traceback
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import gymnasium as gym
import numpy as np

from ..envs.actor import Actor, start_episode
from ..inference import Beliefs
from .making_envs import core_of
from .oracle import Oracle
from .policy import Policy, WrappedEpisode

CURVES = ("return", "accuracy", "train_accuracy", "test_accuracy")
MONEY_MARKS = 50


@dataclass(frozen=True, eq=False)
class Episode:
    """What one agent reached on one seed."""

    agent: str
    seed: int
    curves: np.ndarray  # (scored steps, CURVES)
    seconds_per_decision: float


@dataclass(frozen=True)
class Failure:
    """An episode in which the agent raised, or its process died."""

    agent: str
    seed: int
    error: str
    traceback: str = ""

    def __str__(self) -> str:
        return f"the agent {self.agent} failed on seed {self.seed}: {self.error}"

    @classmethod
    def of(cls, agent: str, seed: int, error: BaseException) -> "Failure":
        """Record an exception with its traceback."""
        trace = "".join(traceback.format_exception(error))
        return cls(agent, seed, f"{type(error).__name__}: {error}", trace)


def round_steps(budget: int) -> list[int]:
    """List step 0, at most 63 multiples of a round number, and the last step."""
    strides = [1, 2, 5, *(lead * 10**power for power in range(9) for lead in (10, 25, 50))]
    stride = next(stride for stride in strides if budget <= 64 * stride)
    return [*range(0, budget, stride), budget]


def money_marks(budget: float) -> list[float]:
    """List even parts of a budget of money, from none of it to all."""
    return [float(f"{budget * part / MONEY_MARKS:.12g}") for part in range(MONEY_MARKS)] + [budget]


def agent_seed(seed: int) -> int:
    """Hash an episode's seed, with which an agent could draw the numbers that made the truth."""
    return int(np.random.SeedSequence([0xA6E27, seed], pool_size=8).generate_state(1)[0])


def play_all(
    name: str, agent: Actor, env: gym.Env, seeds: Sequence[int], steps: Sequence[float]
) -> Generator[Episode | Failure, None, None]:
    """Play an episode on each seed. An error loses that episode alone."""
    with _own_global_generators():
        for seed in seeds:
            try:
                outcome: Episode | Failure = Episode(name, seed, *play(agent, env, seed, steps))
            except (Exception, SystemExit) as error:
                outcome = Failure.of(name, seed, error)
            yield outcome


def play(agent: Actor, env: gym.Env, seed: int, marks: Sequence[float]) -> tuple[np.ndarray, float]:
    """Return the curves of an episode, and the agent's mean time for a decision.

    A mark is a number of steps or, with prices, an amount of money. Its row is the last state that
    cost no more than that, so an answer counts once it has been paid for and has arrived.
    """
    act: Callable[[Beliefs], int]
    step: Callable[[int], tuple[Any, ...]]
    if isinstance(agent, Policy):
        wrapped = WrappedEpisode(agent, env, seed)
        act, step = wrapped.act, wrapped.step
    else:
        env.reset(seed=seed)
        act, step = agent.act, env.step
    core = core_of(env)
    beliefs, own_seed = core.beliefs, agent_seed(seed)
    if type(agent) is Oracle:  # and no subclass: this is the one row that tables mark as privileged
        agent.reveal(core.problem.truth, core.crowd.accuracies())
    _seed_global_generators(own_seed)
    started = perf_counter()
    start_episode(agent, own_seed)
    thinking = perf_counter() - started

    def measure() -> list[float]:
        scores = core.score()
        return [total_reward, *(scores[name] for name in CURVES[1:])]

    limits = [mark + 1e-9 * beliefs.budget for mark in marks]  # sums of prices are rounded
    dearest = float(beliefs.action_prices.max())
    total_reward, taken, spent = 0.0, 0, 0.0
    rows: list[list[float]] = []
    while len(rows) < len(marks) and beliefs.steps_left:
        before = measure() if spent + dearest > limits[len(rows)] else []
        pending = len(beliefs.pending)
        started = perf_counter()
        action = act(beliefs)
        thinking += perf_counter() - started
        if (beliefs.step, len(beliefs.pending)) != (taken, pending):
            raise ValueError("an agent must not change its beliefs: try labels on a copy")
        total_reward += float(step(action)[1])
        taken, spent = taken + 1, beliefs.budget - beliefs.money_left
        if beliefs.step != taken:
            raise ValueError("a wrapper must not add or skip steps")
        while len(rows) < len(marks) and spent > limits[len(rows)]:
            rows.append(before)
    return np.array(rows + [measure()] * (len(marks) - len(rows))), thinking / taken


# Plain functions and SB3's sampling draw from the global generators. These are seeded for each
# episode and put back afterwards, and threads take turns so that none draws another's numbers.
_turn = threading.RLock()


def _seed_global_generators(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed)


@contextlib.contextmanager
def _own_global_generators() -> Iterator[None]:
    with _turn, contextlib.ExitStack() as restore:
        restore.callback(random.setstate, random.getstate())
        restore.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
        if torch := sys.modules.get("torch"):
            restore.callback(torch.set_rng_state, torch.get_rng_state())
        yield
