"""What `auto` claims after an episode of its own picks, beside what is true."""

import gymnasium as gym
import numpy as np

import graphoba_env as oba

from ..page import Output
from .scoring import three

FIRST_SEED = 800_000


def rows(seeds: int = 200) -> Output:
    yield "Env", "Accuracy", "Claimed", "The interval's width", "It holds the truth"
    for name in "Random", "Mixed", "Tree", "Attributed", "Market":
        env, found = gym.make(f"GraphOBA-{name}-v0", inference="auto").unwrapped, []
        for seed in range(FIRST_SEED, FIRST_SEED + seeds):
            env.reset(seed=seed)
            beliefs, agent = env.beliefs, oba.make_agent("auto", seed=seed)
            while beliefs.steps_left:
                env.step(agent.act(beliefs))
            (low, high), right = beliefs.accuracy_interval(), env.score()["accuracy"]
            claimed = beliefs.marginals.max(axis=1).mean()
            found.append((right, claimed, high - low, low <= right <= high))
        *means, coverage = np.mean(found, axis=0)
        yield name, *map(three, means), f"{coverage:.0%}"
