"""The agent `auto`: send out the vertex whose answer would most settle the doubtful ones."""

import numpy as np

from graphoba_env import Agent, AutoBeliefs, Beliefs, checks

from .auto_shortlist import Shortlist

FIRST_AUDIT = 40
# Every so many labels one is an audit. They are rare while the beliefs' `trust` stays ahead of what
# chance alone would give it, and once it is sure.
AUDIT_INTERVAL, RARE_AUDIT_INTERVAL = 2, 50
CHANCE_TRUST, TRUST_A_LABEL, SURE = 1.5, 0.022, 7.0
AUDIT_CANDIDATES = 10


class Auto(Agent):
    """Picks the largest expected squared change in the marginals of vertices near a decision.

    It is made for `inference="auto"`. Handed other beliefs, it feeds their labels to an
    `AutoBeliefs` of its own. Where workers are chosen, it takes the most reliable one left.
    """

    made_for = "auto"
    _model: AutoBeliefs
    _shortlist: Shortlist | None
    _listed_at: tuple[int, int]

    def act(self, beliefs: Beliefs) -> int:
        model, allowed = self._model_for(beliefs), _allowed(beliefs)
        plan, n_labels = model.plan(), int(model.n_labels.sum())
        if self._shortlist and self._listed_at == (model.n_fits, n_labels - 1):
            self._shortlist.block.shrink(*plan.covariance.latest)
        else:
            self._shortlist = None
        self._listed_at = model.n_fits, n_labels
        vertex = self._audit(n_labels, allowed)
        if vertex is None:
            if not (self._shortlist and self._shortlist.can_serve(allowed)):
                self._shortlist = Shortlist(plan, allowed, n_labels, self.rng)
            vertex = self._shortlist.pick(plan, allowed)
        return _action_for(beliefs, vertex)

    def act_batch(self, beliefs: Beliefs, k: int) -> np.ndarray:
        """Actions on `k` distinct vertices, each the best given that those before it are sent."""
        return self._batch(beliefs, k, with_gains=False)[0]

    def batch_and_gains(self, beliefs: Beliefs, k: int) -> tuple[np.ndarray, np.ndarray]:
        """`act_batch`, and the `batch_gains` of its vertices, for little more than the first."""
        return self._batch(beliefs, k, with_gains=True)

    def _batch(self, beliefs: Beliefs, k: int, with_gains: bool) -> tuple[np.ndarray, np.ndarray]:
        k = checks.whole_number("k", k)
        model, allowed = self._model_for(beliefs), _allowed(beliefs)
        if k > allowed.sum():
            raise ValueError(f"a batch of {k} is more than the {allowed.sum()} labelable vertices")
        plan, n_labels = model.plan(), int(model.n_labels.sum())
        shortlist, actions, gains = None, np.empty(k, np.int64), np.zeros(k)
        for place in range(k):
            vertex = self._audit(n_labels + place, allowed) if n_labels >= FIRST_AUDIT else None
            if vertex is None:
                if not (shortlist and shortlist.can_serve(allowed)):
                    del shortlist  # two at once would set the peak of memory
                    shortlist = Shortlist(plan, allowed, n_labels + place, self.rng)
                vertex = shortlist.pick(plan, allowed)
            shrinkage = plan.send(vertex, shortlist.block if shortlist else None)
            if shortlist:
                shortlist.block.shrink(*shrinkage)
            if with_gains:
                gains[place] = plan.gain(*shrinkage)
            actions[place], allowed[vertex] = _action_for(beliefs, vertex), False
        return actions, gains

    def _audit(self, n_labels: int, allowed: np.ndarray) -> int | None:
        """When one is due, a vertex about which the patterns make a bold claim.

        Answers about doubtful vertices look the same whether the patterns are real or not.
        """
        model = self._model
        proven = model.trust >= min(CHANCE_TRUST + TRUST_A_LABEL * n_labels, SURE)
        interval = RARE_AUDIT_INTERVAL if proven else AUDIT_INTERVAL
        if n_labels < FIRST_AUDIT or n_labels % interval or len(model.variances) == 1:
            return None
        fresh = np.flatnonzero(allowed & (model.n_labels == 0))
        if not len(fresh):
            return None
        vertices = self.rng.choice(fresh, AUDIT_CANDIDATES)
        usual = model.marginals[self.rng.choice(fresh, 200)].mean(axis=0)
        return int(vertices[np.abs(model.marginals[vertices] - usual).sum(axis=1).argmax()])

    def _model_for(self, beliefs: Beliefs) -> AutoBeliefs:
        if self.is_new_episode(beliefs):
            self._model = (
                beliefs if isinstance(beliefs, AutoBeliefs) else AutoBeliefs(beliefs.graph)
            )
            self._shortlist = None
        if self._model is not beliefs:
            unseen = beliefs.counts - self._model.counts
            answers = np.repeat(np.argwhere(unseen), unseen[unseen != 0], axis=0)
            if len(answers) > 1 and not self._model.step:
                self._model.load(*answers.T)
            else:
                for vertex, label in answers:
                    self._model.observe(vertex, label)
        return self._model


def _allowed(beliefs: Beliefs) -> np.ndarray:
    """(N,) which vertices some allowed action would label."""
    allowed = beliefs.action_mask != 0
    if not allowed.any():
        raise ValueError("no action is left to choose")
    if beliefs.pairs is None:
        return allowed
    return np.bincount(beliefs.pairs[allowed, 0], minlength=beliefs.graph.n_vertices) > 0


def _action_for(beliefs: Beliefs, vertex: int) -> int:
    pairs, reliabilities = beliefs.pairs, beliefs.reliabilities
    if pairs is None or reliabilities is None:
        return vertex
    actions = np.flatnonzero((pairs[:, 0] == vertex) & (beliefs.action_mask != 0))
    return int(actions[reliabilities[pairs[actions, 1]].argmax()])
