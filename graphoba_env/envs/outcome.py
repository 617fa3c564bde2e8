"""What a step of the vector env brings, and how to fill it by stepping the copies in turn."""

from collections.abc import Sequence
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


def step_in_turn(envs: Sequence[GraphOBAEnv], actions: np.ndarray, outcome: StepArrays) -> None:
    """Step each copy through its own `step`, which serves any belief model, prices and rounds."""
    observations, masks, scalars = outcome.observations, outcome.masks, []
    for index, (env, action) in enumerate(zip(envs, actions.tolist(), strict=True)):
        if action == IDLE:
            beliefs = env.beliefs
            observations[index], masks[index] = beliefs.observation(), beliefs.action_mask
            scalars.append((NO_LABEL, 0.0, not beliefs.steps_left, False, beliefs.converged))
        else:
            observations[index], reward, ended, _, info = env.step(action)
            masks[index] = info["action_mask"]
            scalars.append(
                (info["label"], reward, ended, info["invalid_action"], info["converged"])
            )
    for column, values in zip(outcome[2:], zip(*scalars, strict=True), strict=True):
        column[:] = values
