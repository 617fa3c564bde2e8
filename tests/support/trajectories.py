"""A seeded trajectory of an env id. Run this file with ids to pin those of new ones."""

import json
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np

import graphoba_env  # noqa: F401

PINNED = Path(__file__).parents[1] / "released" / "trajectories.json"
STEPS = 15


def trajectory(env_id):
    """Random allowed actions, what they bring, and a weighted sum of each observation."""
    env, rng = gym.make(env_id), np.random.default_rng(0)
    observation, info = env.reset(seed=7)
    weights = rng.random(observation.shape)
    steps = []
    for _ in range(STEPS):
        action = int(rng.choice(np.flatnonzero(info["action_mask"])))
        observation, reward, terminated, _, info = env.step(action)
        digest = np.vdot(weights - 0.5, observation - 1 / observation.shape[1])
        steps.append((action, int(info["label"]), round(reward, 6), round(float(digest), 6)))
        if terminated:
            break
    record = dict(
        zip(("actions", "labels", "rewards", "observations"), zip(*steps, strict=True), strict=True)
    )
    return {"budget": env.unwrapped.budget} | {key: list(row) for key, row in record.items()}


if __name__ == "__main__":
    pinned = json.loads(PINNED.read_text()) if PINNED.exists() else {}
    pinned |= {env_id: trajectory(env_id) for env_id in sys.argv[1:]}
    lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in pinned.items())
    PINNED.write_text("{\n" + lines + "\n}\n")
