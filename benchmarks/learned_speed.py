"""CPU time of a decision of `learned`.

    python benchmarks/learned_speed.py

The peer is the same agent made anew at each step, which computes and scores every row.
"""

from collections.abc import Callable
from time import process_time
from typing import Any

import gymnasium as gym
import numpy as np

from graphoba_agents.learned import Learned

# Vertices and labels.
CASES = (200, 50), (20_000, 100), (20_000, 2000), (1_000_000, 10)


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    started = process_time()
    return function(*arguments), 1e3 * (process_time() - started)


def decisions(n_vertices: int, budget: int) -> str:
    env: Any = gym.make("GraphOBA-Random-v0", n_vertices=n_vertices, budget=budget).unwrapped
    env.reset(seed=0)
    agent, local, afresh = Learned(seed=0), [], []
    for step in range(env.budget):
        action, milliseconds = timed(agent.act, env.beliefs)
        local.append(milliseconds)
        if step % (budget // 2) == 1:
            afresh.append(timed(Learned(network=agent.network).act, env.beliefs)[1])
        env.step(action)
    mean, peer = np.mean(local), np.mean(afresh)
    return f"| {n_vertices:,} | {env.budget} | {mean:.2f} | {peer:.2f} | {peer / mean:.1f} |"


def main() -> None:
    decisions(20, 4)  # loads the kernels
    print("| Vertices | Labels | ms a decision | ms afresh | Ratio |\n|" + " --- |" * 5)
    for case in CASES:
        print(decisions(*case), flush=True)


if __name__ == "__main__":
    main()
