"""CPU time of a decision of `learned`.

The peer is the same agent made anew at each step, which computes and scores every row.
"""

from collections.abc import Callable
from time import process_time
from typing import Any

import gymnasium as gym
import numpy as np

from graphoba_agents.learned import Learned

from .page import Output

# Vertices and labels.
CASES = (200, 50), (20_000, 100), (20_000, 2000), (1_000_000, 10)


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    started = process_time()
    return function(*arguments), 1e3 * (process_time() - started)


def decisions(n_vertices: int, budget: int) -> tuple[object, ...]:
    env: Any = gym.make("GraphOBA-Random-v0", n_vertices=n_vertices, budget=budget).unwrapped
    env.reset(seed=0)
    agent, local, cold = Learned(seed=0), [], []
    for step in range(env.budget):
        action, milliseconds = timed(agent.act, env.beliefs)
        local.append(milliseconds)
        if step % (budget // 2) == 1:
            cold.append(timed(Learned(network=agent.network).act, env.beliefs)[1])
        env.step(action)
    mean, peer = np.mean(local), np.mean(cold)
    return f"{n_vertices:,}", env.budget, f"{mean:.2f}", f"{peer:.2f}", f"{peer / mean:.1f}"


def decision_times() -> Output:
    decisions(20, 4)  # loads the kernels
    yield "Vertices", "Labels", "ms a decision", "ms from a cold start", "Ratio"
    for case in CASES:
        yield decisions(*case)
