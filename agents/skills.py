"""What the answers so far say about each annotator's skill."""

import math

import numpy as np

from graphoba_env import Beliefs, kernel

# An annotator knows an item's class with a chance, their *skill*, and otherwise guesses.
SKILLS = np.linspace(0.0, 0.96, 9)
# The prior over `SKILLS` is exp(tilt × skill). The tilt rises with the log of the relative price.
# It is hopeful, which gives everyone a trial.
TILT, PRICE_TILT = 2.3, 1.15
# An annotator's guesses follow their other answers, and everyone's with the weight of so many.
GUESS_ANSWERS = 6.0
# The share of annotators who give one class out of habit, and how often they then give it.
HABIT_SHARE, HABIT = 0.1, 0.8
# The class shares of an annotator's items are known as from so many answers, at least and at most.
MIN_SHARE_ANSWERS, MAX_SHARE_ANSWERS = 3.0, 25.0
# The share of items on which the beliefs are taken to be no better than a guess.
DISTRUST = 0.1
SWEEPS = 3


class Skills:
    """A posterior over each annotator's skill, in which no answer vouches for itself.

    Each answer is compared with what the graph and the item's other answers foresee. One who has
    never been compared with anything keeps the prior, however many answers they have given.

    Args:
        beliefs: Beliefs with `pairs`. Each pair's last answer counts.
        held_out: (N, K) the chance of each class, from all but the item's own answers.

    Attributes:
        chances: (W, G) each annotator's posterior over `SKILLS`.
        habits: (W,) the chance that each mostly gives one class, whatever the item.
        shares: (K,) how often each label is given, habits aside.
        field: (N, K) `held_out`, moved to those shares.
        answers: (3, M) the item, annotator and label of each answer.
        foreseen: (M,) the chance that each answer is right, from all but itself.
        guessed: (M,) the chance that its annotator would have guessed it.
    """

    def __init__(self, beliefs: Beliefs, held_out: np.ndarray) -> None:
        pairs, latest, gold = beliefs.pairs, beliefs.latest_labels, beliefs.gold
        assert pairs is not None and latest is not None and gold is not None
        bought, n_classes = np.flatnonzero(latest >= 0), held_out.shape[1]
        self.answers = np.vstack([pairs[bought].T, latest[bought]]).astype(np.int64)
        _, workers, labels = self.answers
        uses = np.bincount(workers * n_classes + labels, minlength=len(gold) * n_classes)
        uses = uses.reshape(-1, n_classes)
        self.habits, self.shares = _habits(uses)
        self.guessed = uses[workers, labels] - 1 + GUESS_ANSWERS * self.shares[labels]
        self.guessed /= uses.sum(axis=1)[workers] - 1 + GUESS_ANSWERS

        prior = np.exp(np.outer(TILT + PRICE_TILT * relative_log_prices(beliefs), SKILLS))
        prior *= (1 - self.habits[:, None]) / prior.sum(axis=1, keepdims=True)
        prior[:, 0] += self.habits
        # Only contrasts between items count: one annotator's habit can set the base rate.
        field = held_out * (self.shares / (held_out.mean(axis=0) + 1e-9))
        field *= (1 - DISTRUST) / field.sum(axis=1, keepdims=True)
        self.field = np.ascontiguousarray(field + DISTRUST * self.shares)
        self.gold = np.array(gold)
        self.chances, self.foreseen = _fit(prior, self.field, self.answers, self.guessed, self.gold)

    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the (W,) mean and standard deviation of each skill. Gold has 1 and 0."""
        mean = self.chances @ SKILLS
        deviation = np.sqrt(np.maximum(self.chances @ SKILLS**2 - mean**2, 0))
        return np.where(self.gold, 1.0, mean), deviation * ~self.gold


def relative_log_prices(beliefs: Beliefs) -> np.ndarray:
    """Return (W,) each log price less the mean of those for sale, gold aside."""
    logs = np.zeros(beliefs.n_workers)
    if beliefs.prices is not None and beliefs.gold is not None:
        for_sale = beliefs.prices > 0
        logs[for_sale] = np.log(beliefs.prices[for_sale])
        usual = for_sale & ~beliefs.gold
        logs[for_sale] -= logs[usual if usual.any() else for_sale].mean()
    return logs


@kernel
def _habits(uses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return `habits` and `shares`, from how often each annotator has given each label."""
    n_workers, n_classes = uses.shape
    habits, weights = np.zeros(n_workers), np.zeros(n_workers)
    pooled, others = np.full(n_classes, MIN_SHARE_ANSWERS / n_classes), np.empty(n_classes)
    for sweep in range(SWEEPS):
        for worker in range(n_workers):
            own, n_answers, total = uses[worker], 0, 0.0
            for k in range(n_classes):
                others[k] = pooled[k] - weights[worker] * own[k]
                n_answers, total = n_answers + own[k], total + others[k]
            if sweep:
                known, favourite = min(total, MAX_SHARE_ANSWERS), np.argmax(own)
                odds = math.log(HABIT_SHARE / (1 - HABIT_SHARE) / n_classes)
                odds += math.lgamma(known + n_answers) - math.lgamma(known)
                for k in range(n_classes):
                    share = others[k] / total
                    odds += own[k] * math.log((1 - HABIT) * share + HABIT * (k == favourite))
                    odds -= math.lgamma(known * share + own[k]) - math.lgamma(known * share)
                habits[worker] = 1 / (1 + math.exp(-max(odds, -30))) if n_answers else HABIT_SHARE
            # However busy, one annotator is only one witness.
            weights[worker] = (1 - habits[worker]) / (1 + n_answers / MAX_SHARE_ANSWERS)
            for k in range(n_classes):
                pooled[k] = others[k] + weights[worker] * own[k]
    _normalise(pooled)
    return habits, pooled


@kernel
def _fit(
    prior: np.ndarray, field: np.ndarray, answers: np.ndarray, guessed: np.ndarray, gold: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Pass messages between items and annotators. Returns `chances` and `foreseen`."""
    chances, marginals = prior.copy(), field.copy()
    for worker in range(len(chances)):
        _normalise(chances[worker])
    lifts, foreseen = np.ones(len(guessed)), guessed.copy()
    for _ in range(SWEEPS):
        for answer in range(len(guessed)):
            item, worker, label = answers[0, answer], answers[1, answer], answers[2, answer]
            of_item, of_worker = marginals[item], chances[worker]
            # Take the answer's last messages out, and put new ones in.
            of_item[label] /= lifts[answer]
            _normalise(of_item)
            old, new = foreseen[answer] / guessed[answer], of_item[label] / guessed[answer]
            skill = total = 0.0
            for at in range(len(SKILLS)):
                of_worker[at] /= 1 + SKILLS[at] * (old - 1)
                skill, total = skill + SKILLS[at] * of_worker[at], total + of_worker[at]
                of_worker[at] *= 1 + SKILLS[at] * (new - 1)
            skill = 1 - 1e-6 if gold[worker] else skill / total
            foreseen[answer] = of_item[label]
            lifts[answer] = 1 + skill / (1 - skill) / guessed[answer]
            of_item[label] *= lifts[answer]
            _normalise(of_item)
            _normalise(of_worker)
    return chances, foreseen


@kernel(allocates=False, forceinline=True)
def _normalise(weights: np.ndarray) -> None:
    total = 0.0
    for at in range(len(weights)):
        total += weights[at]
    for at in range(len(weights)):
        weights[at] = max(weights[at] / total, 1e-200)
