"""What a step of the vector env brings, and how to fill it by stepping the copies in turn."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..compiled.references import by_reference
from .env import NO_LABEL, GraphOBAEnv

IDLE = -1  # the action of a copy that is only looked at


@by_reference
class StepArrays(NamedTuple):
    """The arrays of one step, with a row for each copy."""

    observations: np.ndarray
    masks: np.ndarray
    labels: np.ndarray
    rewards: np.ndarray
    terminated: np.ndarray
    invalid: np.ndarray
    converged: np.ndarray


def new_outcome(n_copies: int, shape: Sequence[int], n_actions: int) -> StepArrays:
    """Allocate an outcome for copies whose observations have this shape."""
    return StepArrays(
        np.empty((n_copies, *shape), np.float32),
        np.empty((n_copies, n_actions), np.int8),
        np.empty(n_copies, np.int64),
        np.empty(n_copies),
        np.empty(n_copies, bool),
        np.empty(n_copies, bool),
        np.empty(n_copies, bool),
    )


def step_in_turn(
    envs: Sequence[GraphOBAEnv], actions: np.ndarray, outcome: StepArrays, chosen: Iterable[int]
) -> None:
    """Step each chosen copy as a single env, which serves any belief model, prices and rounds."""
    observations, masks, labels, rewards, terminated, invalid, converged = outcome
    for i in chosen:
        beliefs, action = envs[i].beliefs, actions.item(i)
        is_over = not beliefs.steps_left
        taken = (
            (NO_LABEL, 0.0, is_over, False) if is_over or action == IDLE else envs[i].take(action)
        )
        labels[i], rewards[i], terminated[i], invalid[i] = taken
        observations[i], masks[i] = beliefs.observation(), beliefs.tally.mask
        converged[i] = beliefs.converged
