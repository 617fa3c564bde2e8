"""What agents have in common: a seed, and the rule that settles ties."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from .compiled.jit import direct, kernel
from .inference import Beliefs

_NO_PAIRS = np.empty((0, 2), np.int32)


class Agent(ABC):
    """A handy base class of agents. Any object with `act` and `reset` serves as well.

    Args:
        seed: Seeds `rng`, the agent's own random generator.

    Attributes:
        made_for: The `inference` whose predictions it aims at, if only one. `evaluate` warns if
            none is chosen.

    Examples:
        >>> import gymnasium as gym
        >>> class BusiestFirst(Agent):
        ...     def act(self, beliefs):
        ...         return self.best_action(beliefs, beliefs.graph.degrees - 99 * beliefs.n_labels)
        >>> beliefs = gym.make("graphoba_env:GraphOBA-v0").unwrapped.beliefs
        >>> BusiestFirst(seed=0).act(beliefs) == int(beliefs.graph.degrees.argmax())
        True
    """

    made_for: str | None = None

    def __init__(self, seed: int | None = None) -> None:
        self.reset(seed)

    def reset(self, seed: int | None = None) -> None:
        """Start another episode."""
        # Not the stream of an env with the same seed, which holds the truth.
        self.rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(1,)))
        self._episode: tuple[Beliefs, int] | None = None

    @abstractmethod
    def act(self, beliefs: Beliefs) -> int:
        """Return the next action."""

    def check_beliefs(self, beliefs: Beliefs) -> Beliefs:
        """Return `beliefs`, and refuse what is often passed by mistake: the observation or env."""
        if not isinstance(beliefs, Beliefs):
            agent, given = type(self).__name__, type(beliefs).__name__
            raise ValueError(f"{agent} needs env.unwrapped.beliefs, got {given}")
        return beliefs

    def is_new_episode(self, beliefs: Beliefs) -> bool:
        """Return True the first time it is asked about an episode: what was kept is then void."""
        self.check_beliefs(beliefs)
        known, self._episode = self._episode, (beliefs, beliefs.episode)
        return known != self._episode

    def allowed(self, beliefs: Beliefs, skip_pending: bool = False) -> np.ndarray:
        """Return the action mask.

        Args:
            beliefs: The env's beliefs.
            skip_pending: Also rule out items that wait for an answer, unless no others are left.
        """
        mask = beliefs.action_mask
        if skip_pending and len(beliefs.pending):
            fresh = mask & (beliefs.n_pending == 0)[beliefs.items]
            if fresh.any():
                return fresh
        return mask

    def best_action(
        self, beliefs: Beliefs, scores: ArrayLike, tie: float = 0.0, skip_pending: bool = False
    ) -> int:
        """Return the allowed action of highest score.

        Args:
            beliefs: The env's beliefs.
            scores: (A,) a number for each action.
            tie: Scores within this of the best are equal. Of those, the action whose item has the
                fewest labels wins, and then chance.
            skip_pending: Pass over items that wait for an answer. Scores that ignore what is
                pending would otherwise give one item a whole round.

        Raises:
            ValueError: `scores` has another shape, or no action is allowed.
        """
        scores, mask = np.ascontiguousarray(scores, float), self.allowed(beliefs, skip_pending)
        if scores.shape != mask.shape:
            raise ValueError(f"scores must have shape {mask.shape}, got {scores.shape}")
        pairs = beliefs.pairs
        pairs = _NO_PAIRS if pairs is None else pairs
        return _best(scores, mask, pairs, beliefs.n_labels, float(tie), self.rng.random())

    def random_actions(self, beliefs: Beliefs, size: int) -> np.ndarray:
        """Return `size` distinct allowed actions at random, or all if there are fewer."""
        mask = self.check_beliefs(beliefs).action_mask
        # Drawing and rejecting costs nothing per vertex, and nearly always finds enough.
        draws = (self.rng.random(2 * size + 8) * len(mask)).astype(np.int64)
        found = list(dict.fromkeys(draws[mask[draws] != 0].tolist()))
        if len(found) >= size:
            return np.array(found[:size])
        return self.rng.permutation(mask.nonzero()[0])[:size]


@direct
@kernel(allocates=False)
def _best(
    scores: np.ndarray,
    mask: np.ndarray,
    pairs: np.ndarray,
    n_labels: np.ndarray,
    tie: float,
    chance: float,
) -> int:
    top = -np.inf
    for action in range(len(mask)):
        if (scores[action] > top) & (mask[action] != 0):
            top = scores[action]
    fewest, n_tied = 2**31, 0
    for action in range(len(mask)):
        if (scores[action] >= top - tie) & (mask[action] != 0):
            labels = n_labels[pairs[action, 0] if len(pairs) else action]
            n_tied = (n_tied if labels >= fewest else 0) + (labels <= fewest)
            fewest = min(fewest, labels)
    turn = int(chance * n_tied)
    for action in range(len(mask)):
        if (scores[action] >= top - tie) & (mask[action] != 0):
            turn -= n_labels[pairs[action, 0] if len(pairs) else action] == fewest
            if turn < 0:
                return action
    raise ValueError("no allowed action is left, or all their scores are NaN")
