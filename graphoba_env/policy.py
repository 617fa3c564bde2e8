"""What agents have in common: a seed, and the rule that settles ties."""

from abc import ABC, abstractmethod

import numpy as np

from .compiled.jit import direct, kernel
from .inference import Beliefs
from .inference.tally import Tally, item_of


class Agent(ABC):
    """A handy base class. Any object with `act` and `reset` serves as well."""

    # The `inference` whose predictions it aims at, if only one. `evaluate` warns if none is chosen.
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
        """The next action."""

    def check_beliefs(self, beliefs: Beliefs) -> Beliefs:
        """Refuse what is often passed by mistake: the observation, or the env."""
        if not hasattr(beliefs, "tally"):
            agent, given = type(self).__name__, type(beliefs).__name__
            raise ValueError(f"{agent} needs env.unwrapped.beliefs, got {given}")
        return beliefs

    def is_new_episode(self, beliefs: Beliefs) -> bool:
        """True the first time it is asked about an episode: what the agent kept is then void."""
        self.check_beliefs(beliefs)
        known, self._episode = self._episode, (beliefs, beliefs.episode)
        return known != self._episode

    def best_action(self, beliefs: Beliefs, scores: np.ndarray, tie: float = 0.0) -> int:
        """The allowed action of highest score. Scores within `tie` of it are equal; of those, the
        one whose item has the fewest labels wins, and then chance."""
        scores = np.ascontiguousarray(scores, dtype=float)
        if scores.shape != beliefs.tally.mask.shape:
            raise ValueError(f"scores must have shape ({beliefs.n_actions},), got {scores.shape}")
        return _best(beliefs.tally, scores, float(tie), self.rng.random())

    def random_actions(self, beliefs: Beliefs, size: int) -> np.ndarray:
        """Distinct allowed actions at random: `size` of them, or all if there are fewer."""
        mask = self.check_beliefs(beliefs).tally.mask
        # Drawing and rejecting costs nothing per vertex, and nearly always finds enough.
        draws = (self.rng.random(2 * size + 8) * len(mask)).astype(np.int64)
        found = list(dict.fromkeys(draws[mask[draws] != 0].tolist()))
        if len(found) >= size:
            return np.array(found[:size])
        return self.rng.permutation(mask.nonzero()[0])[:size]


@direct
@kernel(allocates=False)
def _best(tally: Tally, scores: np.ndarray, tie: float, chance: float) -> int:
    mask, top = tally.mask, -np.inf
    for action in range(len(mask)):
        if (scores[action] > top) & (mask[action] != 0):
            top = scores[action]
    fewest, n_tied = 2**31, 0
    for action in range(len(mask)):
        if (scores[action] >= top - tie) & (mask[action] != 0):
            labels = tally.n_labels[item_of(tally, action)]
            n_tied = (n_tied if labels >= fewest else 0) + (labels <= fewest)
            fewest = min(fewest, labels)
    turn = int(chance * n_tied)
    for action in range(len(mask)):
        if (scores[action] >= top - tie) & (mask[action] != 0):
            turn -= tally.n_labels[item_of(tally, action)] == fewest
            if turn < 0:
                return action
    raise ValueError("no allowed action is left, or all their scores are NaN")
