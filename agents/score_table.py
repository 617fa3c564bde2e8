"""Finds the best of all actions while evaluating few of them each step."""

from collections.abc import Callable

import numpy as np

from graphoba_env import Beliefs, kernel

TIE = 1e-5
# A kept score is trusted while it can be off by no more than this.
TRUSTED = 2e-4
# Messages that one decision may pass before the remaining actions are only screened.
WORK = 20_000_000
# So many actions are evaluated exactly, whatever that costs.
FEW = 10

Score = Callable[[Beliefs, np.ndarray, np.ndarray], np.ndarray]


class ScoreTable:
    """Keeps each action's gains from step to step, beside a bound on how stale they are.

    An action is evaluated again only if its score plus that bound could beat the best.
    """

    def __init__(self, beliefs: Beliefs, score: Score) -> None:
        self._beliefs, self._score = beliefs, score
        self._watch = beliefs.watch_gains()
        self._gains = np.zeros((beliefs.n_actions, beliefs.graph.n_classes))
        self._scores = np.zeros(beliefs.n_actions)
        self._trusted = np.zeros(beliefs.n_actions)
        self._listed = np.empty(beliefs.n_actions, dtype=np.int64)

    def rescore_moved(self) -> None:
        """Score the kept gains anew wherever the marginal has moved."""
        beliefs = self._beliefs
        actions = beliefs.changed_since(self._watch.step)
        if beliefs.pairs is not None:
            actions = np.isin(beliefs.items, actions).nonzero()[0]
        self._scores[actions] = self._score(beliefs, actions, self._gains[actions])

    def refresh(self, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Return (A,) scores of at least 0, right for the best actions in `mask` and never high."""
        watch = self._watch
        watch.update()
        best, found = _contenders(
            self._scores,
            watch.staleness,
            mask,
            self._trusted,
            self._trusted.view(np.int64),
            self._listed,
        )
        actions = self._listed[:found]
        first_work, evaluated, size = watch.work, 0, FEW
        while len(actions):
            ceilings = self._scores[actions] + watch.staleness[actions]
            batch = highest(actions, ceilings, size)
            # Far below the best, a loose estimate is enough to rule an action out.
            precision = np.maximum(0.7 * (best - self._scores[batch]), TRUSTED)
            best = max(best, self._evaluate(batch, precision))
            staleness = watch.staleness[actions]
            actions = actions[
                (staleness > TRUSTED) & (self._scores[actions] + staleness >= best - TIE)
            ]
            evaluated += len(batch)
            cost, size = (watch.work - first_work) / evaluated, min(3 * evaluated, len(actions))
            if cost * (evaluated + size) > WORK:
                self._screen(rng.permutation(actions), first_work + WORK)
                break
        return self._trusted

    def _evaluate(self, actions: np.ndarray, precision: np.ndarray | float) -> float:
        """Estimate these actions' gains, and return the best score that can be trusted."""
        gains, errors = self._beliefs.estimate_gains(actions, precision)
        scores = self._score(self._beliefs, actions, gains)
        trusted = np.maximum(scores, 0) * (errors <= TRUSTED)
        self._gains[actions], self._scores[actions] = gains, scores
        self._trusted[actions], self._watch.staleness[actions] = trusted, errors
        return trusted.max(initial=0)

    def _screen(self, actions: np.ndarray, last_work: int) -> None:
        """Guess at these actions, and evaluate exactly those that look best while work remains."""
        self._evaluate(actions, np.inf)
        actions = actions[self._watch.staleness[actions] > TRUSTED]
        actions, done = actions[np.argsort(-self._scores[actions], kind="stable")], 0
        while done < len(actions) and (done < FEW or self._watch.work < last_work):
            batch = actions[done : done + max(FEW, done // 4)]
            self._evaluate(batch, 0)
            done += len(batch)


def highest(actions: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    """Return the `size` actions of highest value."""
    return actions if len(actions) <= size else actions[np.argpartition(-values, size)[:size]]


@kernel(allocates=False)
def _contenders(
    scores: np.ndarray,
    staleness: np.ndarray,
    mask: np.ndarray,
    trusted: np.ndarray,
    bits: np.ndarray,
    out: np.ndarray,
) -> tuple[float, int]:
    """Fill `trusted`, and list in `out` the stale actions that could tie with the best of it.
    Return that best and their number. `bits` is `trusted` viewed as integers."""
    for action in range(len(scores)):
        is_trusted = (staleness[action] <= TRUSTED) & (mask[action] != 0)
        trusted[action] = scores[action] if is_trusted and scores[action] > 0 else 0.0
    # Floats of at least 0 sort like their bits, whose maximum the compiler can vectorise.
    top = found = 0
    for action in range(len(bits)):
        top = bits[action] if bits[action] > top else top
    best = np.int64(top).view(np.float64)
    for action in range(len(scores)):
        could_tie = scores[action] + staleness[action] >= best - TIE
        if could_tie & (staleness[action] > TRUSTED) & (mask[action] != 0):
            out[found] = action
            found += 1
    return best, found
