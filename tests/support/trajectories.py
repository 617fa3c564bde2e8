"""A seeded trajectory of an env id. Run this file with ids to pin those of new ones."""

import json
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np

from graphoba_env import Beliefs
from graphoba_env.envs.registration import ENVS
from graphoba_env.inference.tally import record

PINNED = Path(__file__).parents[1] / "released" / "trajectories.json"
STEPS = 15
WITHOUT_FILES = {"builtin", "random", "tree", "mixed", "coins", "tiny"}
WITHOUT_FILES |= {"attributed", "market", "digits"}


def needs_data(env_id):
    return ENVS[env_id]["problem"] not in WITHOUT_FILES


class Blind(Beliefs):
    """Counts labels and infers nothing, for tests of an env's side alone."""

    def _build(self):
        self._even = np.full(self.counts.shape, 1 / self.graph.n_classes)

    def _forget(self):
        pass

    def _observe(self, action, label):
        record(self.tally, action, label)
        return 0.0

    def _gains(self, actions):
        return np.zeros((len(actions), self.graph.n_classes))

    @property
    def marginals(self):
        return self._even


def trajectory(env_id):
    """Random allowed actions, what they bring, and a weighted sum of each observation."""
    if ENVS[env_id].get("inference") == "auto":
        return _answers(env_id)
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
    columns = dict(
        zip(("actions", "labels", "rewards", "observations"), zip(*steps, strict=True), strict=True)
    )
    return {"budget": env.unwrapped.budget} | {key: list(row) for key, row in columns.items()}


def _answers(env_id):
    """A better `auto` is no break, so only the problem and its answers are pinned."""
    env, rng = gym.make(env_id, inference=Blind).unwrapped, np.random.default_rng(0)
    env.reset(seed=7)
    actions, labels = [], []
    for _ in range(STEPS):
        actions.append(int(rng.choice(np.flatnonzero(env.beliefs.action_mask))))
        labels.append(env.ask(actions[-1]))
        env.step(actions[-1])
    return {
        "budget": env.budget,
        "round_size": env.beliefs.round_size,
        "money_left": round(env.beliefs.money_left, 6),
        "n_edges": env.beliefs.graph.n_edges,
        "actions": actions,
        "labels": labels,
    }


if __name__ == "__main__":
    pinned = json.loads(PINNED.read_text()) if PINNED.exists() else {}
    pinned |= {env_id: trajectory(env_id) for env_id in sys.argv[1:]}
    lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in pinned.items())
    PINNED.write_text("{\n" + lines + "\n}\n")
