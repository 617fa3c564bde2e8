"""The agent `auto`: send out the item whose answer would most settle the doubtful ones."""

import numpy as np

from graphoba_env import Agent, AutoBeliefs, Beliefs, Selection, checks


class Auto(Agent):
    """Picks the largest expected squared change in the marginals of items near a decision.

    It is made for `inference="auto"`. Handed other beliefs, it feeds their labels to an
    `AutoBeliefs` of its own. Where annotators are chosen it goes by worth for the money, with
    credit for what an answer teaches about its annotator.
    """

    made_for = "auto"
    _model: AutoBeliefs
    _selection: Selection | None
    _seen_counts: np.ndarray
    _seen_labels: np.ndarray

    def act(self, beliefs: Beliefs) -> int:
        """Return the next action."""
        offer = _Offer(self._model_for(beliefs), beliefs)
        self._selection = offer.selection(self.rng, self._selection)
        return offer.action_for(self._selection.pick(offer.factors))

    def act_batch(self, beliefs: Beliefs, k: int) -> np.ndarray:
        """Return actions on `k` distinct items, each the best once those before it are sent."""
        return self._batch(beliefs, k, with_gains=False)[0]

    def batch_and_gains(self, beliefs: Beliefs, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Return `act_batch` and the `batch_gains` of its items, for little more than the first."""
        return self._batch(beliefs, k, with_gains=True)

    def _batch(self, beliefs: Beliefs, k: int, with_gains: bool) -> tuple[np.ndarray, np.ndarray]:
        offer, k = _Offer(self._model_for(beliefs), beliefs), checks.whole_number("k", k)
        if k > (left := np.count_nonzero(offer.factors)):
            raise ValueError(f"a batch of {k} is more than the {left} labelable vertices")
        items, gains = offer.selection(self.rng).batch(offer.factors, k, with_gains)
        return np.array([offer.action_for(item) for item in items.tolist()]), gains

    def _model_for(self, beliefs: Beliefs) -> AutoBeliefs:
        if self.is_new_episode(beliefs):
            self._selection = None
            if isinstance(beliefs, AutoBeliefs):
                self._model = beliefs
            else:
                known = {"pairs": beliefs.pairs, "gold": beliefs.gold, "given": beliefs.given}
                self._model = AutoBeliefs(beliefs.graph, **known)  # type: ignore[arg-type]
                self._seen_counts = np.zeros_like(beliefs.counts)
                self._seen_labels = np.full(beliefs.n_actions, -1)
        if self._model is not beliefs:
            self._catch_up(beliefs)
        return self._model

    def _catch_up(self, beliefs: Beliefs) -> None:
        """Tell the agent's own model the new answers, with their annotators where those show."""
        unseen, self._seen_counts = beliefs.counts - self._seen_counts, beliefs.counts.copy()
        if beliefs.pairs is not None and beliefs.latest_labels is not None:
            new = np.flatnonzero(beliefs.latest_labels != self._seen_labels)
            self._seen_labels = beliefs.latest_labels.copy()
            (items, workers), labels = beliefs.pairs[new].T, self._seen_labels[new]
            self._model.tell(items, labels, workers)
            np.subtract.at(unseen, (items, labels), 1)
        self._model.tell(*np.repeat(np.argwhere(unseen > 0), unseen[unseen > 0], axis=0).T)


class _Offer:
    """What can be bought now.

    Attributes:
        factors: (N,) the best worth for the money on offer for each item, or 0.
    """

    def __init__(self, model: AutoBeliefs, beliefs: Beliefs) -> None:
        self._model, self._pairs = model, beliefs.pairs
        self._pending = beliefs.items_of(beliefs.pending)
        self._worth = self.factors = beliefs.action_mask.astype(float)
        self._accuracy = None
        if not self._worth.any():
            raise ValueError("no action is left to choose")
        if self._pairs is not None and (reliabilities := model.reliabilities) is not None:
            values = model.annotator_values(beliefs.money_left / beliefs.budget)
            self._worth = self._worth * values[self._pairs[:, 1]] / beliefs.action_prices
            self._accuracy = float(reliabilities[self._pairs[self._worth.argmax(), 1]])
            self.factors = np.zeros(beliefs.graph.n_vertices)
            np.maximum.at(self.factors, self._pairs[:, 0], self._worth)
        if len(self._pending):
            free = self.factors * (beliefs.n_pending == 0)
            self.factors = free if free.any() else self.factors

    def selection(self, rng: np.random.Generator, earlier: Selection | None = None) -> Selection:
        return self._model.selection(rng, self._pending, self._accuracy, earlier)

    def action_for(self, item: int) -> int:
        if self._pairs is None:
            return item
        actions = np.flatnonzero(self._pairs[:, 0] == item)
        return int(actions[self._worth[actions].argmax()])
