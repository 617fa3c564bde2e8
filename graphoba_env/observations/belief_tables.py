"""Tables of items, annotators, pairs and the episode, for policies that choose who answers."""

import math

import numpy as np

from ..inference.beliefs import Beliefs
from .embedding import gcn_adjacency, vertex_embedding
from .track_records import TrackRecords

ITEM_COLUMNS = (
    *("labelable", "degree", "given"),
    *("confidence", "margin", "entropy", "value", "relative_value", "class_share"),
    *("labelled", "own_agreement", "given_agreement", "gold_labelled"),
    *("near_uncertainty", "near_agreement", "near_labelled", "like_labelled"),
    *("available", "pending", "near_pending", "like_pending"),
)
WORKER_COLUMNS = (
    *("gold", "log_price", "reliability", "deviation"),
    *("answers", "agreement", "compared", "habit"),
    *("available", "affordable", "on_offer", "pending"),
)
PAIR_COLUMNS = (
    *("class_agreement", "class_answers", "region_agreement", "region_answers"),
    *("answered", "allowed"),
)
EPISODE_COLUMNS = (
    *("items", "workers", "has_edges", "has_features", "round_size"),
    *("classes", "confidence", "homophily", "best_value", "labels"),
    *("budget_left", "answers_left", "round_left"),
)
N_COMPONENTS = 16
BOUND = 8.0
MIN_VALUE = 1e-6


class BeliefTables:
    """Float32 tables of all that `beliefs` knows, under any belief model.

    No column depends on the order of items, classes or annotators, and the columns are the same
    for any number of them, so one network serves every task. All entries lie within ±`BOUND`.
    The dear columns are computed again only after answers have arrived.

    Args:
        beliefs: The live beliefs to follow, from episode to episode.

    Attributes:
        COLUMNS: The names of each table's columns.

    Examples:
        >>> import gymnasium as gym
        >>> from graphoba_env import BeliefTables
        >>> env = gym.make("GraphOBA-v0", n_workers=3, round_size=2).unwrapped
        >>> _ = env.reset(seed=0), env.step(5)
        >>> tables = BeliefTables(env.beliefs).observation()
        >>> {name: table.shape for name, table in tables.items()}
        {'items': (200, 21), 'workers': (3, 12), 'pairs': (600, 6), 'episode': (13,)}
        >>> tables["workers"][:, BeliefTables.COLUMNS["workers"].index("pending")].tolist()
        [0.0, 0.0, 0.5]
    """

    NAME = "belief-tables-v1"
    BOUND = BOUND
    COLUMNS = {  # noqa: RUF012
        "items": ITEM_COLUMNS,
        "workers": WORKER_COLUMNS,
        "pairs": PAIR_COLUMNS,
        "episode": EPISODE_COLUMNS,
    }

    def __init__(self, beliefs: Beliefs) -> None:
        self.beliefs = beliefs
        self._episode = self._n_labels = -1

    def observation(self) -> dict[str, np.ndarray]:
        """Return new, up-to-date tables.

        Returns:
            `items` with a row a vertex and `episode` as one row; where workers are chosen, also
            `workers` with a row an annotator and `pairs` with a row an action.
        """
        beliefs = self.beliefs
        if beliefs.episode != self._episode:
            self._start()
        if (n_labels := int(beliefs.n_labels.sum())) != self._n_labels:
            self._n_labels = n_labels
            self._follow_answers()
        self._follow_steps()
        # The tables are kept a column at a time.
        return {
            name: table.T.clip(-BOUND, BOUND, order="C") for name, table in self._tables.items()
        }

    def __getstate__(self) -> dict[str, object]:
        # A copy works its tables out again: joblib would hand these over read-only.
        return {"beliefs": self.beliefs, "_episode": -1}

    def _set(self, table: str, **columns: np.ndarray | float) -> None:
        for name, values in columns.items():
            self._tables[table][_PLACES[table][name]] = values

    def _start(self) -> None:
        """Write what holds for a whole episode."""
        beliefs, graph = self.beliefs, self.beliefs.graph
        self._episode, self._n_labels, n = beliefs.episode, -1, graph.n_vertices
        shapes = {"items": (n,), "episode": ()}
        if beliefs.pairs is not None:
            shapes |= {"workers": (beliefs.n_workers,), "pairs": (beliefs.n_actions,)}
        self._tables = {
            name: np.zeros((len(columns), *shapes[name]), np.float32)
            for name, columns in self.COLUMNS.items()
            if name in shapes
        }
        # Each vertex's weights on its neighbours, which add up to 1 if it has any.
        self._near = gcn_adjacency(graph).copy()
        rows = np.repeat(np.arange(n), np.diff(self._near.indptr))
        self._near.data = (self._near.indices != rows) / graph.degrees.clip(1)[rows]
        points = vertex_embedding(graph, N_COMPONENTS)
        self._directions = points / np.linalg.norm(points, axis=1, keepdims=True).clip(1e-6)
        self._counted, self._like_labelled = np.zeros(n, bool), np.zeros(n, np.float32)
        self._n_given = np.bincount(beliefs.given[:, 0], minlength=n)
        self._set(
            "items",
            labelable=beliefs.labelable,
            degree=np.log1p(graph.degrees) / 2,
            given=_saturated(self._n_given),
        )
        self._set(
            "episode",
            items=math.log10(n) / 3,
            workers=math.log10(1 + beliefs.n_workers),
            has_edges=graph.n_edges > 0,
            has_features=graph.features is not None,
            round_size=math.log10(beliefs.round_size),
        )
        self._usual_price = math.exp(np.log(beliefs.action_prices).mean())
        if beliefs.pairs is not None:
            assert beliefs.gold is not None
            self._records = TrackRecords(beliefs)
            self._items, self._workers = np.array(beliefs.pairs.T, np.int64, order="C")
            prices = np.zeros(beliefs.n_workers) if beliefs.prices is None else beliefs.prices
            self._prices = np.where(prices > 0, prices, self._usual_price)
            log_prices = np.log(self._prices / self._usual_price)
            self._set("workers", gold=beliefs.gold, log_price=log_prices)

    def _follow_answers(self) -> None:
        """Write what changes when answers arrive."""
        beliefs, marginals = self.beliefs, self.beliefs.marginals
        n, predictions = len(marginals), marginals.argmax(axis=1)
        second, best = np.sort(marginals, axis=1)[:, -2:].T
        shares, values = marginals.mean(axis=0), np.maximum(beliefs.label_values(), MIN_VALUE)
        best_value = values.max(where=beliefs.labelable, initial=MIN_VALUE)
        labelled = beliefs.n_labels > 0
        near = self._near @ np.column_stack([marginals, 1 - best, labelled])
        near_agreement = np.vecdot(near[:, :-2], marginals) - (shares @ shares) * near[:, :-2].sum(
            1
        )
        self._like_labelled = np.maximum(
            self._like_labelled, self._likeness(labelled & ~self._counted)
        )
        self._counted = labelled
        given_items, _, given_labels = beliefs.given.T
        given_belief = np.bincount(given_items, marginals[given_items, given_labels], n)
        self._set(
            "items",
            confidence=best,
            margin=best - second,
            entropy=-np.vecdot(marginals, np.log(marginals + 1e-300)),
            value=np.log10(values) / 2,
            relative_value=values / best_value,
            class_share=shares[predictions],
            labelled=_saturated(beliefs.n_labels),
            own_agreement=np.vecdot(beliefs.counts, marginals) / np.maximum(beliefs.n_labels, 1),
            given_agreement=given_belief / np.maximum(self._n_given, 1),
            near_uncertainty=near[:, -2],
            near_agreement=near_agreement,
            near_labelled=near[:, -1],
            like_labelled=self._like_labelled,
        )
        self._set(
            "episode",
            classes=-math.log(shares @ shares),
            confidence=best.mean(),
            homophily=near_agreement.mean(),
            best_value=math.log10(best_value) / 2,
            labels=math.log1p(self._n_labels / n),
        )
        if beliefs.pairs is not None:
            of_items, of_workers, of_pairs = self._records.columns(marginals)
            self._set("items", **of_items)
            self._set("workers", **of_workers)
            self._set("pairs", **of_pairs)

    def _follow_steps(self) -> None:
        """Write what changes with every step."""
        beliefs, allowed, n_pending = self.beliefs, self.beliefs.action_mask, self.beliefs.n_pending
        n, is_pending = len(n_pending), n_pending > 0
        if beliefs.pairs is None:
            available = allowed != 0
        else:
            available = np.bincount(self._items, allowed, n) > 0
            on_offer = np.bincount(self._workers, allowed, beliefs.n_workers)
            waiting = np.bincount(self._workers[beliefs.pending], minlength=beliefs.n_workers)
            self._set("pairs", allowed=allowed)
            self._set(
                "workers",
                available=on_offer > 0,
                affordable=np.log1p(beliefs.money_left / self._prices) / 4,
                on_offer=np.log1p(on_offer) / 4,
                pending=_saturated(waiting),
            )
        self._set(
            "items",
            available=available,
            pending=_saturated(n_pending),
            near_pending=self._near @ is_pending if is_pending.any() else 0,
            like_pending=self._likeness(is_pending),
        )
        self._set(
            "episode",
            budget_left=beliefs.money_left / beliefs.budget,
            answers_left=math.log1p(beliefs.money_left / self._usual_price / n),
            round_left=1 - beliefs.step % beliefs.round_size / beliefs.round_size,
        )

    def _likeness(self, chosen: np.ndarray) -> np.ndarray | float:
        """Return each vertex's largest cosine, or else 0, with the features of a `chosen` one."""
        if self.beliefs.graph.features is None or not chosen.any():
            return 0.0
        directions, likeness = self._directions, np.zeros(len(chosen), np.float32)
        others = directions[chosen]
        for start in range(0, len(others), 256):
            np.maximum(likeness, (others[start : start + 256] @ directions.T).max(0), out=likeness)
        return likeness


_PLACES = {
    table: {name: place for place, name in enumerate(columns)}
    for table, columns in BeliefTables.COLUMNS.items()
}


def _saturated(counts: np.ndarray) -> np.ndarray:
    return counts / (counts + 1)
