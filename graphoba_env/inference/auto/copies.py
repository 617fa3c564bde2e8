"""The `auto` beliefs of many copies of an env, which take their labels in one threaded call."""

from collections.abc import Sequence

import numpy as np

from ...compiled.addresses import Packed, copy_array, unpack
from ...compiled.jit import kernel
from ...compiled.pool import for_each
from ...compiled.threads import Team, next_task
from ..tally import Tally, item_of, record
from .chances import write_marginals
from .model import ANONYMOUS, AutoBeliefs
from .sequential import Field, observe_low_rank
from .solvers.dense import LowRank

# A label costs about as much as so many vertices do in a step of `bp`.
WORK_A_LABEL = 1000


class AutoCopies:
    """Does `observe` and `observation` for each of some beliefs on small graphs, without prices.

    Attributes:
        observations: (copies, N, K) where `observe` writes the marginals.
        masks: (copies, A) where it writes the action masks.
    """

    observations: np.ndarray
    masks: np.ndarray

    def __init__(self, copies: Sequence[AutoBeliefs]) -> None:
        self._copies, self._team = copies, Team(len(copies), WORK_A_LABEL * len(copies))
        self._tallies = [Packed(beliefs.tally, None) for beliefs in copies]

    def observe(self, actions: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Spend a step in each copy whose label is not negative, and return the changes in Σ h."""
        copies, (before, after) = self._copies, np.empty((2, len(actions)))
        # A copy can be changed by itself at any time, so its addresses are asked for each time.
        fields = [beliefs.field.with_room(1) for beliefs in copies]
        low_ranks = [beliefs.field.covariance.with_room(1) for beliefs in copies]  # type: ignore[union-attr]
        addresses = np.array([self._tallies, fields, low_ranks], np.int64)
        likes, anonymous = (
            (self._tallies[0], fields[0], low_ranks[0]),
            copies[0].n_workers + ANONYMOUS,
        )
        outputs = before, after, self.observations, self.masks
        self._team.run(_observe, None, *likes, addresses, actions, labels, anonymous, *outputs)

        def refit(index: int) -> None:
            beliefs = copies[index]
            beliefs.refit()
            after[index] = beliefs.field.confidence
            beliefs.field.marginals(self.observations[index])

        if due := [index for index, beliefs in enumerate(copies) if beliefs.answers_to_refit <= 0]:
            for_each(refit, due)
        return after - before

    def predictions(self) -> np.ndarray:
        """Return the likeliest class of each vertex."""
        return np.array([beliefs.predictions() for beliefs in self._copies])


@kernel(nogil=True)
def _observe(
    job: np.ndarray,
    thread: int,
    like_tally: Tally,
    like_field: Field,
    like_low_rank: LowRank,
    addresses: np.ndarray,
    actions: np.ndarray,
    labels: np.ndarray,
    anonymous: int,
    before: np.ndarray,
    after: np.ndarray,
    observations: np.ndarray,
    masks: np.ndarray,
) -> None:
    answer = np.empty((1, 3), np.int64)
    while True:
        i = next_task(job, thread)
        if i < 0:
            return
        tally, field = unpack(addresses[0, i], like_tally), unpack(addresses[1, i], like_field)
        action, before[i] = actions[i], field.confidence[0]
        if labels[i] >= 0:
            record(tally, action, labels[i])
            answer[0, 0], answer[0, 2] = item_of(tally, action), labels[i]
            answer[0, 1] = tally.pairs[action, 1] if len(tally.pairs) else anonymous
            observe_low_rank(field, unpack(addresses[2, i], like_low_rank), answer)
        after[i] = field.confidence[0]
        write_marginals(field.chances, field.kept, observations[i])
        copy_array(tally.mask, masks[i])
