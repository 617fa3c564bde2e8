"""A random sample of the items, and the accuracy that it shows whatever the model believes."""

import logging
import zlib
from bisect import bisect_left
from typing import TypedDict

import numpy as np

from ..io.readers import Inputs
from .fitting import TAILS

log = logging.getLogger(__name__)

# A sample is not random if it meets the labelled items more than chance would this often.
IMPLAUSIBLE = 1e-4


class AuditScore(TypedDict):
    """What an audit found, and the interval for the accuracy that follows."""

    n_drawn: int
    n_blank: int
    n_right: int
    interval: tuple[float, float]


def draw_sample(inputs: Inputs, size: int) -> np.ndarray:
    """Return distinct items, each as likely as any other that is not excluded."""
    population = np.setdiff1d(np.arange(inputs.graph.n_vertices), inputs.exclude)
    if len(inputs.exclude):
        log.warning("This audit speaks only for the %d items not excluded.", len(population))
    # The same labels give the same sample. Once it has joined them, the next is independent of it.
    labels = np.concatenate([inputs.answers.items, inputs.answers.labels, *inputs.gold])
    rng = np.random.default_rng(zlib.crc32(labels.astype("<i8").tobytes()))
    return rng.choice(population, min(size, len(population)), replace=False)


def share_interval(low_count: int, high_count: int, n_drawn: int, n: int) -> tuple[float, float]:
    """Return the exact interval for a share of `n` items, from a sample without replacement.

    The sample is known to hold from `low_count` to `high_count` such items. The interval keeps
    every share under which the hypergeometric distribution puts that count in neither tail.
    """
    from scipy.stats import hypergeom

    def least(count: int) -> int:
        totals = range(n + 1)
        return bisect_left(totals, TAILS[0], key=lambda k: hypergeom.sf(count - 1, n, k, n_drawn))

    return least(low_count) / n, 1 - least(n_drawn - high_count) / n


def score_sample(inputs: Inputs, predictions: np.ndarray) -> AuditScore:
    """Score predictions against the audit, which the fit has not seen.

    An item left blank counts as wrong for the lower end and as right for the upper.

    Raises:
        ValueError: The audit has no answers, or the fit seems to have seen them.
    """
    assert inputs.audit
    (items, classes), n_drawn = inputs.audit
    if not len(items):
        raise ValueError("the audit has no answers yet: fill in its column 'label'")
    _refuse_seen(inputs, items)
    n_right, n_blank = int((predictions[items] == classes).sum()), n_drawn - len(items)
    n = max(len(predictions), n_drawn)
    return {
        "n_drawn": n_drawn,
        "n_blank": n_blank,
        "n_right": n_right,
        "interval": share_interval(n_right, n_right + n_blank, n_drawn, n),
    }


def _refuse_seen(inputs: Inputs, audited: np.ndarray) -> None:
    from scipy.stats import hypergeom

    left_out = np.setdiff1d(inputs.exclude, audited)
    n = inputs.graph.n_vertices - len(left_out)
    for name, items in ("labels", inputs.answers.items), ("gold", inputs.gold.items):
        seen = np.setdiff1d(items, left_out)
        shared = int(np.isin(audited, seen).sum())
        if hypergeom.sf(shared - 1, n, len(seen), len(audited)) < IMPLAUSIBLE:
            raise ValueError(
                f"{shared:,} of the audit's {len(audited):,} items are in the {name} too, far more "
                f"than in a random sample. Keep its answers out of the {name}, or draw a new audit"
            )
