"""The agent `auto`: send out the item whose answer would most settle the doubtful ones."""

import numpy as np

from graphoba_env import Agent, AutoBeliefs, Beliefs, Selection, checks

from .offer import Offer
from .skills import Skills
from .worth import Preferences, Worth


class Auto(Agent):
    """Picks the largest expected squared change in the marginals of items near a decision.

    It is made for `inference="auto"`. Handed other beliefs, it feeds their labels to an
    `AutoBeliefs` of its own. Where annotators are chosen it goes by worth for the money, with
    credit for what an answer teaches about its annotator.

    Attributes:
        preferences: How it weighs annotators' skills, prices and what is still unknown of them.
    """

    made_for = "auto"
    preferences = Preferences()
    _model: AutoBeliefs
    _selection: Selection | None
    _seen_counts: np.ndarray
    _seen_labels: np.ndarray
    _offer: Offer
    _round_start: int
    _n_sent: int

    def act(self, beliefs: Beliefs) -> int:
        """Return the next action."""
        model, pending = self._model_for(beliefs), beliefs.items_of(beliefs.pending)
        round_start = beliefs.step - len(pending)
        if self._selection and round_start == self._round_start and len(pending) > self._n_sent:
            self._offer.update()
            for item in pending[self._n_sent :].tolist():
                self._selection.send(item)
        else:
            self._offer = self.offer(model, beliefs)
            self._selection = model.selection(
                self.rng, pending, self._offer.accuracy, self._selection
            )
        self._round_start, self._n_sent = round_start, len(pending)
        return self._offer.action_for(self._selection.pick(self._offer.factors))

    def offer(self, model: AutoBeliefs, beliefs: Beliefs) -> Offer:
        """Weigh what can be bought. It is called once a round; a subclass may differ here."""
        if beliefs.pairs is None:
            return Offer(beliefs)
        skills = Skills(beliefs, model.held_out_marginals)
        return Offer(beliefs, Worth(beliefs, skills, self.preferences, model.trust))

    def act_batch(self, beliefs: Beliefs, k: int) -> np.ndarray:
        """Return actions on `k` distinct items, each the best once those before it are sent."""
        return self._batch(beliefs, k, with_gains=False)[0]

    def batch_and_gains(self, beliefs: Beliefs, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Return `act_batch` and the `batch_gains` of its items, for little more than the first."""
        return self._batch(beliefs, k, with_gains=True)

    def _batch(self, beliefs: Beliefs, k: int, with_gains: bool) -> tuple[np.ndarray, np.ndarray]:
        model, k = self._model_for(beliefs), checks.whole_number("k", k)
        offer = self.offer(model, beliefs)
        if k > (left := np.count_nonzero(offer.factors)):
            raise ValueError(f"a batch of {k} is more than the {left} labelable vertices")
        selection = model.selection(self.rng, beliefs.items_of(beliefs.pending), offer.accuracy)
        items, gains = selection.batch(offer.factors, k, with_gains)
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
