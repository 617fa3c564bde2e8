"""The labels received so far, and what they say about each item and worker taken alone."""

import math
from typing import NamedTuple

import numpy as np

from ..compiled.addresses import copy_array
from ..compiled.jit import inner, kernel
from ..compiled.references import by_reference
from .dirichlet import log_tails, match_moments


@by_reference
class Tally(NamedTuple):
    """N items, K classes, A actions, W workers. Without workers, W = 0 and an action is an item."""

    clock: np.ndarray  # (1,) steps taken
    counts: np.ndarray  # (N, K)
    n_labels: np.ndarray  # (N,)
    labelled_at: np.ndarray  # (N,) the step of the item's last label
    prior: np.ndarray  # (K,)
    posterior: np.ndarray  # (N, K) Dirichlet parameters of θ
    mask: np.ndarray  # (A,)
    supply: np.ndarray  # (A,) answers left to buy; empty where there is no end to them
    pairs: np.ndarray  # (A, 2) item and worker; empty without workers
    reliability: np.ndarray  # (W, 2) Beta parameters of ρ: agrees, disagrees
    answered_at: np.ndarray  # (W,) the step of the worker's last answer
    n_answers: np.ndarray  # (W,)
    latest: np.ndarray  # (A,) each pair's last answer, or −1; empty without workers
    first_mask: np.ndarray  # these three are `mask`, `supply` and a reliability before any label
    first_supply: np.ndarray
    first_reliability: np.ndarray
    scratch: np.ndarray  # (3, K)
    tail: bool  # whether an item's evidence is the tail of its posterior, or else the mean


def new_tally(
    shape: tuple[int, int],
    prior: np.ndarray,
    pairs: np.ndarray,
    supply: np.ndarray,
    n_workers: int,
    worker_prior: tuple[float, float],
    tail: bool,
) -> Tally:
    """Allocate a tally of `shape` = (N, K). Fill `first_mask` and call `forget` before using it."""
    n_items, n_classes = shape
    return Tally(
        clock=np.zeros(1, np.int64),
        counts=np.zeros(shape, np.int32),
        n_labels=np.zeros(n_items, np.int32),
        labelled_at=np.zeros(n_items, np.int32),
        prior=prior,
        posterior=np.empty(shape),
        mask=np.empty(len(pairs) or n_items, np.int8),
        supply=supply.copy(),
        pairs=pairs,
        reliability=np.empty((n_workers, 2)),
        answered_at=np.zeros(n_workers, np.int32),
        n_answers=np.zeros(n_workers, np.int32),
        latest=np.empty(len(pairs), np.int8),
        first_mask=np.empty(len(pairs) or n_items, np.int8),
        first_supply=supply,
        first_reliability=np.array(worker_prior, float),
        scratch=np.zeros((3, n_classes)),
        tail=tail,
    )


@inner
def item_of(tally: Tally, action: int) -> int:
    return tally.pairs[action, 0] if len(tally.pairs) else action


@inner
def _answer_weights(tally: Tally, action: int, label: int, weights: np.ndarray) -> None:
    """Write the chance that a reliable worker would have said each class, given this answer."""
    item, worker = tally.pairs[action, 0], tally.pairs[action, 1]
    agrees, disagrees = tally.reliability[worker, 0], tally.reliability[worker, 1]
    total = 0.0
    for k in range(len(weights)):
        likelihood = agrees if k == label else disagrees / (len(weights) - 1)
        weights[k] = tally.posterior[item, k] * likelihood
        total += weights[k]
    for k in range(len(weights)):
        weights[k] /= total


@inner
def posterior_after(tally: Tally, action: int, label: int, after: np.ndarray) -> None:
    """Write the item's Dirichlet parameters if `label` arrived. It uses scratch row 1."""
    item = item_of(tally, action)
    if len(tally.pairs):
        _answer_weights(tally, action, label, tally.scratch[1])
        match_moments(tally.posterior[item], tally.scratch[1], after)
    else:
        # From the counts, so that not even rounding depends on the order of labels.
        for k in range(len(after)):
            after[k] = tally.prior[k] + (tally.counts[item, k] + (k == label))


@kernel(allocates=False)
def record(tally: Tally, action: int, label: int) -> None:
    """Advance the clock by one step and count `label` as the answer to `action`."""
    tally.clock[0] += 1
    item, weights, after = item_of(tally, action), tally.scratch[1], tally.scratch[0]
    posterior_after(tally, action, label, after)
    if len(tally.pairs):
        worker, agreement = tally.pairs[action, 1], tally.scratch[2, :2]
        _answer_weights(tally, action, label, weights)
        agreement[0], agreement[1] = weights[label], 1 - weights[label]
        match_moments(tally.reliability[worker], agreement, tally.reliability[worker])
        tally.answered_at[worker] = tally.clock[0]
        tally.n_answers[worker] += 1
        tally.latest[action] = label
    for k in range(len(after)):
        tally.posterior[item, k] = after[k]
    tally.counts[item, label] += 1
    tally.n_labels[item] += 1
    tally.labelled_at[item] = tally.clock[0]
    if len(tally.supply):
        tally.supply[action] -= 1
        tally.mask[action] = tally.supply[action] > 0


@inner
def _through_worker(tally: Tally, action: int, chances: np.ndarray) -> None:
    """Normalise the chances of a reliable answer, and turn them into those of this worker's."""
    total = 0.0
    for k in range(len(chances)):
        total += chances[k]
    rho = 1.0
    if len(tally.pairs):
        reliability = tally.reliability[tally.pairs[action, 1]]
        rho = reliability[0] / (reliability[0] + reliability[1])
    for k in range(len(chances)):
        chance = chances[k] / total
        chances[k] = rho * chance + (1 - rho) * (1 - chance) / (len(chances) - 1)


@inner
def label_chances(tally: Tally, action: int, out: np.ndarray) -> None:
    """Write the chance of each label from the item's own posterior (Eq. 6)."""
    for k in range(len(out)):
        out[k] = tally.posterior[item_of(tally, action), k]
    _through_worker(tally, action, out)


@kernel(allocates=False)
def own_predictive(tally: Tally, actions: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(actions)):
        label_chances(tally, actions[row], out[row])


@kernel(allocates=False)
def posterior_predictive(
    tally: Tally, actions: np.ndarray, marginals: np.ndarray, out: np.ndarray
) -> None:
    """Write Σₖ P(class k) · E[θ | class k, counts] to `out`; `marginals` has a row an action.

    By Bayes' rule E[θ_y | class k] = E[θ_y] · tailₖ(after label y) / tailₖ(now).
    """
    shifted, now, after = tally.scratch[0], tally.scratch[1], tally.scratch[2]
    for row in range(len(actions)):
        posterior = tally.posterior[item_of(tally, actions[row])]
        log_tails(posterior, now)
        for label in range(len(posterior)):
            for k in range(len(posterior)):
                shifted[k] = posterior[k] + (k == label)
            log_tails(shifted, after)
            out[row, label] = 0.0
            for k in range(len(posterior)):
                out[row, label] += (
                    marginals[row, k] * posterior[label] * math.exp(after[k] - now[k])
                )
        _through_worker(tally, actions[row], out[row])


@inner
def _error_chance(posterior: np.ndarray, logs: np.ndarray) -> float:
    """Return 1 − h, summed from the small tails so that tiny gains keep their digits."""
    log_tails(posterior, logs)
    top = 0
    for k in range(len(logs)):
        if logs[k] > logs[top]:
            top = k
    error = 0.0
    for k in range(len(logs)):
        if k != top:
            error += math.exp(logs[k])
    return error


@kernel(allocates=False)
def solo_gains(tally: Tally, actions: np.ndarray, out: np.ndarray) -> None:
    after, logs, blank_row = tally.scratch[0], tally.scratch[2], -1
    for row in range(len(actions)):
        # Unlabelled items are all alike, and tails of many classes are dear.
        if not len(tally.pairs) and tally.n_labels[actions[row]] == 0:
            if blank_row >= 0:
                for label in range(len(logs)):
                    out[row, label] = out[blank_row, label]
                continue
            blank_row = row
        now = _error_chance(tally.posterior[item_of(tally, actions[row])], logs)
        for label in range(len(logs)):
            posterior_after(tally, actions[row], label, after)
            out[row, label] = now - _error_chance(after, logs)


@kernel(allocates=False)
def pairs_answered_since(tally: Tally, step: int, out: np.ndarray) -> int:
    """List in `out` the actions whose item or worker has answered after `step`; return how many."""
    found = 0
    for action in range(len(tally.pairs)):
        item, worker = tally.pairs[action, 0], tally.pairs[action, 1]
        if max(tally.labelled_at[item], tally.answered_at[worker]) > step:
            out[found] = action
            found += 1
    return found


@kernel(allocates=False)
def forget(tally: Tally) -> None:
    """Go back to the start of an episode."""
    tally.clock[0] = 0
    for item in range(len(tally.counts)):
        tally.n_labels[item] = tally.labelled_at[item] = 0
        for k in range(len(tally.prior)):
            tally.counts[item, k] = 0
            tally.posterior[item, k] = tally.prior[k]
    copy_array(tally.first_mask, tally.mask)
    copy_array(tally.first_supply, tally.supply)
    for worker in range(len(tally.reliability)):
        copy_array(tally.first_reliability, tally.reliability[worker])
        tally.answered_at[worker] = tally.n_answers[worker] = 0
    for action in range(len(tally.latest)):
        tally.latest[action] = -1


@kernel(allocates=False)
def all_below(actions: np.ndarray, size: int) -> bool:
    good = True
    for action in actions:
        good &= 0 <= action < size
    return good
