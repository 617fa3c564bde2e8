"""Playing episodes, in whichever process they were sent to."""

import contextlib
import random
import sys
import threading
import traceback
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np

from .policy import Policy, WrappedEpisode

CURVES = ("return", "accuracy", "train_accuracy", "test_accuracy")


@dataclass(frozen=True, eq=False)
class Episode:
    agent: str
    seed: int
    curves: np.ndarray  # (round steps, CURVES)
    seconds_per_decision: float


@dataclass(frozen=True)
class Failure:
    agent: str
    seed: int
    error: str
    traceback: str = ""

    def __str__(self) -> str:
        return f"the agent {self.agent} failed on seed {self.seed}: {self.error}"

    @classmethod
    def of(cls, agent: str, seed: int, error: BaseException) -> "Failure":
        trace = "".join(traceback.format_exception(error))
        return cls(agent, seed, f"{type(error).__name__}: {error}", trace)


def round_steps(budget: int) -> list[int]:
    """Step 0, at most 63 multiples of a round number, and the last step."""
    strides = [1, 2, 5, *(lead * 10**power for power in range(9) for lead in (10, 25, 50))]
    stride = next(stride for stride in strides if budget <= 64 * stride)
    return [*range(0, budget, stride), budget]


def agent_seed(seed: int) -> int:
    """Seeded like the env, an agent would draw the very numbers that made the hidden truth."""
    return int(np.random.SeedSequence([0xA6E27, seed], pool_size=8).generate_state(1)[0])


def start_episode(agent: Any, seed: int) -> None:
    if hasattr(agent, "reset"):
        agent.reset(seed)


def play_all(
    name: str, agent: Any, env: Any, seeds: Sequence[int], steps: Sequence[int]
) -> Generator[Episode | Failure, None, None]:
    with _own_global_generators():
        for seed in seeds:
            try:
                outcome: Episode | Failure = Episode(name, seed, *play(agent, env, seed, steps))
            except (Exception, SystemExit) as error:
                outcome = Failure.of(name, seed, error)
            yield outcome


def play(agent: Any, env: Any, seed: int, steps: Sequence[int]) -> tuple[np.ndarray, float]:
    """The curves at `steps`, and the agent's mean time for a decision."""
    if isinstance(agent, Policy):
        wrapped = WrappedEpisode(agent, env, seed)
        act, step = wrapped.act, wrapped.step
    else:
        env.reset(seed=seed)
        act, step = agent.act, env.step
    beliefs, score = env.unwrapped.beliefs, env.unwrapped.score
    own_seed = agent_seed(seed)
    _seed_global_generators(own_seed)
    started = perf_counter()
    start_episode(agent, own_seed)
    thinking = perf_counter() - started
    earned, taken, rows = 0.0, 0, []
    for until in steps:
        for _ in range(until - taken):
            started = perf_counter()
            action = act(beliefs)
            thinking += perf_counter() - started
            earned += step(action)[1]
        taken = until
        if beliefs.step != taken:
            raise ValueError(
                f"{taken} decisions spent {beliefs.step} steps: an agent must not change its "
                "beliefs (try labels on a copy), nor a wrapper add or skip steps"
            )
        now = score()
        rows.append((earned, now["accuracy"], now["train_accuracy"], now["test_accuracy"]))
    return np.array(rows), thinking / taken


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
