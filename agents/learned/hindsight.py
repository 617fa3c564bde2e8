"""Trains `Corrections` by regression on what hindsight shows.

On `auto` beliefs one unlucky answer can decide an episode: two policies on one seed differ by some
ten points of accuracy, and an episode costs a tenth of a second. Its outcome is too weak a signal
to follow. So the policy plays, and learns in the states that it reaches (as in DAgger, Ross et al.
2011) from targets that are free of luck.
"""

from collections import deque
from collections.abc import Mapping
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from graphoba_env import GraphOBAEnv

from ..skills import SKILLS
from ..worth import Preferences
from .corrections import FLOOR, Corrections
from .lessons import ItemLessons, SkillLessons, play
from .optimiser import Optimiser
from .terms import ITEM_TERMS, WORKER_INPUTS
from .threads import sleeping_threads

N_EPISODES, N_BATCHES, BATCH_SIZE = 32, 40, 256  # in an update
KEPT_EPISODES = 3000
WIDTH, LEARNING_RATE, WEIGHT_DECAY = 32, 5e-3, 0.05
# The choice among items is a softmax of their log scores times this.
SHARPNESS = 4.0
# The cost of a correction's square, in mean gains. It keeps `auto`'s choice where lessons are few.
CAUTION = 0.3
# The network's skills are calibrated where `auto`'s are hopeful, so they need their own weights.
# These come from `tools/tune_preferences.py`, and training leaves them as they are.
PREFERENCES = Preferences(1.23, 1.45, 0.36, 0.6, -0.25, 0.29, 0.52, 1.04)

Lessons = TypeVar("Lessons", ItemLessons, SkillLessons)


class Hindsight:
    """Plays episodes, and fits the weights to their lessons. It starts near `auto`.

    Args:
        env: The env to play.
        seed: For the first weights and the draws. Episodes get the seeds from this one on.
    """

    device = "cpu"

    def __init__(self, env: GraphOBAEnv, seed: int) -> None:
        self._env, self._seed, self._rng = env, seed, np.random.default_rng([seed, 1])
        with torch.random.fork_rng(devices=[]):  # the caller's random stream is left alone
            torch.default_generator.manual_seed(seed)
            first, second = nn.Linear(len(WORKER_INPUTS), WIDTH), nn.Linear(WIDTH, WIDTH)
            last = nn.Linear(WIDTH, len(SKILLS), bias=False)
            self._items = nn.Linear(len(ITEM_TERMS), 1, bias=False)
        for layer in last, self._items:
            nn.init.zeros_(layer.weight)
        self._skills = nn.Sequential(first, nn.ReLU(), second, nn.ReLU(), last)
        self._model = nn.ModuleDict({"of_skills": self._skills, "of_items": self._items})
        self._adam = Optimiser(self._model, weight_decay=WEIGHT_DECAY)
        self._episodes: deque[tuple[list[ItemLessons], list[SkillLessons]]] = deque(
            maxlen=KEPT_EPISODES
        )

    def update(self, share: float) -> tuple[int, float]:
        """Learn at a `share` of the first rate. Return the steps played and their mean accuracy."""
        weights, accuracies, steps = self.weights(), [], 0
        for seed in range(self._seed, self._seed + N_EPISODES):
            accuracy, of_items, of_skills = play(self._env, weights, seed, self._rng)
            self._episodes.append((of_items, of_skills))
            accuracies.append(accuracy)
            steps += self._env.beliefs.step
        self._seed += N_EPISODES
        items = self._batches([one for episode in self._episodes for one in episode[0]])
        skills = self._batches([one for episode in self._episodes for one in episode[1]])
        with sleeping_threads():
            for loss, batches in (self.item_loss, items), (self.skill_loss, skills):
                for batch in batches:
                    self._adam.step(loss(*batch), share * LEARNING_RATE)
        return steps, round(float(np.mean(accuracies)), 4)

    def item_loss(self, terms: Tensor, log_values: Tensor, gains: Tensor) -> Tensor:
        """Return the cost of the corrections, less the expected gain of the policy's choice."""
        logs = self._items(terms - terms.mean(dim=1, keepdim=True))[..., 0]
        chances = (SHARPNESS * (log_values + logs)).softmax(dim=1)
        gain = (chances * gains).sum(dim=1).mean() / (gains.abs().mean() + 1e-9)
        return CAUTION * (logs**2).mean() - gain

    def skill_loss(self, inputs: Tensor, chances: Tensor, skills: Tensor) -> Tensor:
        """Return the cross-entropy with each true skill, shared between its two nearest levels."""
        distances = (skills[:, None] - skills.new_tensor(SKILLS)).abs() / SKILLS[1]
        logits = self._skills(inputs) + (chances + FLOOR).log()
        return nn.functional.cross_entropy(logits, (1 - distances).relu())

    def weights(self, **origin: object) -> Corrections:
        """Export the policy as it stands."""
        arrays = (array.numpy(force=True).T for array in self._model.parameters())
        names = "first", "first_bias", "second", "second_bias", "last", "item_weights"
        weights = dict(zip(names, map(np.squeeze, arrays), strict=True))
        return Corrections(**weights, preferences=np.array(PREFERENCES), origin=origin)

    def arrays(self) -> dict[str, np.ndarray]:
        """Return the weights and Adam's moments, by name. The lessons are not among them."""
        return self._adam.arrays()

    def restore(self, arrays: Mapping[str, np.ndarray]) -> None:
        """Take over what `arrays` returned."""
        self._adam.restore(arrays)

    def _batches(self, lessons: list[Lessons]) -> list[list[Tensor]]:
        columns = [np.concatenate(part, dtype=np.float32) for part in zip(*lessons, strict=True)]
        if not (columns and len(columns[0])):
            return []
        draws = self._rng.integers(len(columns[0]), size=(N_BATCHES, BATCH_SIZE))
        return [[torch.from_numpy(column[rows]) for column in columns] for rows in draws]
