"""How many items of one class there may be, given that the fitted model is itself uncertain.

Adding up independent items would give intervals far too narrow, as their errors go together. Each
draw therefore moves all the chances of the class at once, in four ways:

1. Its boundary moves: a shift of the logits, which shrinks with the answered items on each side.
2. The model is too sure or too unsure: a factor on the logits.
3. The annotators slip into the class more or less often than was learnt. That is told from the
   class itself only by answers that can be checked (Rogan and Gladen 1978).
4. The annotators all lean towards the class or away from it, which only gold reveals.
"""

import numpy as np
from scipy.special import expit, logit

from .annotators.answers import NO_GOLD
from .model import AutoBeliefs

N_DRAWS = 1000
BINS_A_LOGIT = 8
# Standard deviations of the shift: with any number of answers, and with one on each side.
SHIFT, SHIFT_OF_ONE = 0.25, 1.6
# Those of the factor's logarithm, likewise.
STRETCH, STRETCH_OF_ONE = 0.35, 1.5
# What is known of slips before any answer can be checked, as a number of checked answers.
SLIP_ANSWERS = 10
# That of the lean, in the logit of the class's share, over the annotators' share of errors.
LEAN, LEAN_GOLD_ITEMS = 1.0, 30


def class_draws(beliefs: AutoBeliefs, chances: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Return (2, draws) counts of a class among the items that are `chosen`, and among the rest.

    Args:
        beliefs: The fit.
        chances: (N,) its chances of the class.
        chosen: (N,) a mask of items.
    """
    field, rng = beliefs.field, np.random.default_rng(0)
    is_open, annotators = field.gold == NO_GOLD, field.fit.annotators
    known = np.bincount(~chosen[~is_open], chances[~is_open], 2)
    if not is_open.any():
        return np.repeat(known[:, None], N_DRAWS, axis=1)
    # Items of like chances move alike, so each bin stands for all of its items.
    bins = np.rint(BINS_A_LOGIT * logit(chances[is_open].clip(1e-7, 1 - 1e-7))).astype(int)
    keys, places, sizes = np.unique(
        2 * bins + ~chosen[is_open], return_inverse=True, return_counts=True
    )
    logits = logit(np.bincount(places, chances[is_open]) / sizes)

    inside, n_answers = chances[field.answered].sum(), field.sums[-1]
    sides = 1 / (inside + 1) + 1 / (len(field.answered) - inside + 1)
    checked = np.where(is_open, n_answers * np.where(n_answers > 1, 0.5, annotators.foreseen), 1)
    slip = annotators.error / (beliefs.graph.n_classes - 1)
    deviations = (
        np.sqrt(SHIFT**2 + SHIFT_OF_ONE**2 * sides),
        np.sqrt(STRETCH**2 + STRETCH_OF_ONE**2 * sides),
        np.sqrt(slip * (1 - slip) / (SLIP_ANSWERS + checked.sum())),
        LEAN * annotators.error / np.sqrt(1 + np.count_nonzero(~is_open) / LEAN_GOLD_ITEMS),
    )
    shift, stretch, slips, lean = (d * rng.standard_normal((N_DRAWS, 1)) for d in deviations)

    drawn = expit(np.exp(stretch) * logits + shift)
    room = np.minimum(drawn, 1 - drawn)
    drawn += np.clip(slips, -room, room)
    share = (drawn @ sizes / sizes.sum())[:, None].clip(1e-9, 1 - 1e-9)
    moved = expit(logit(share) + lean)
    drawn = np.where(lean < 0, drawn * moved / share, 1 - (1 - drawn) * (1 - moved) / (1 - share))
    counts = rng.binomial(sizes, drawn.clip(0, 1))
    return np.stack([known[side] + counts[:, keys % 2 == side].sum(axis=1) for side in (0, 1)])
