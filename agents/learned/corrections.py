"""The trained policy over items and annotators: `auto`, with what training has changed in it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from graphoba_env import AutoBeliefs, Beliefs, Graph

from ..auto import Auto
from ..offer import Offer
from ..skills import SKILLS, Skills
from ..worth import Preferences, Worth
from .terms import ITEM_TERMS, WORKER_INPUTS, feature_geometry, item_terms, worker_inputs
from .weights import Weights

# Added to the chances that `Skills` gives, so that the network can overrule a sure mistake.
FLOOR = 0.01


@dataclass(frozen=True, eq=False)
class Corrections(Weights):
    """The weights of `learned` on `auto` beliefs.

    A network of two ReLU layers, shared by all annotators, revises the posterior of each one's
    skill. A pair's score is `auto`'s value of the item, times the annotator's worth under that
    posterior and the `preferences`, times the exponential of a weighted sum of the item's terms.

    Attributes:
        first: (I, H) weights on an annotator's inputs.
        first_bias: (H,) biases of the first layer.
        second: (H, H) weights of the second layer.
        second_bias: (H,) biases of the second layer.
        last: (H, G) weights that give the change in the log chance of each level of skill.
        preferences: How skill, price and exploration are weighed, as in `auto`.
        item_weights: The weight of each of an item's terms.
        origin: How it was trained, as plain data.

    Raises:
        ValueError: If an array has another shape, or an entry that is not finite.
    """

    VERSION = 2
    COLUMNS = {  # noqa: RUF012
        "first": WORKER_INPUTS,
        "preferences": Preferences._fields,
        "item_weights": ITEM_TERMS,
    }

    first: np.ndarray
    first_bias: np.ndarray
    second: np.ndarray
    second_bias: np.ndarray
    last: np.ndarray
    preferences: np.ndarray
    item_weights: np.ndarray

    def shapes(self) -> dict[str, tuple[int, ...]]:
        width = np.size(self.first_bias)
        return {
            "first": (len(WORKER_INPUTS), width),
            "first_bias": (width,),
            "second": (width, width),
            "second_bias": (width,),
            "last": (width, len(SKILLS)),
            "preferences": (len(Preferences._fields),),
            "item_weights": (len(ITEM_TERMS),),
        }

    def revised(self, inputs: np.ndarray, chances: np.ndarray) -> np.ndarray:
        """Return the annotators' (W, G) `chances` of each skill, as their `inputs` revise them."""
        hidden = np.maximum(inputs @ self.first + self.first_bias, 0)
        logits = np.maximum(hidden @ self.second + self.second_bias, 0) @ self.last
        chances = (chances + FLOOR) * np.exp(logits - logits.max(axis=1, keepdims=True))
        return chances / chances.sum(axis=1, keepdims=True)


class CorrectedAuto(Auto):
    """Plays `Corrections`.

    Attributes:
        terms: (T, N) the items' terms in the latest round.
        judged: The network's inputs and the unrevised chances in the latest round, if any.
    """

    def __init__(self, corrections: Corrections) -> None:
        super().__init__()
        self._corrections = corrections
        self.preferences = Preferences(*corrections.preferences.tolist())
        self._graph: Graph | None = None
        self.judged: tuple[np.ndarray, np.ndarray] | None = None

    def offer(self, model: AutoBeliefs, beliefs: Beliefs) -> Offer:
        if beliefs.graph is not self._graph:
            self._graph, self._geometry = beliefs.graph, feature_geometry(beliefs.graph)
        self.terms = item_terms(model, beliefs, self._geometry)
        logs, worth = self._corrections.item_weights @ self.terms, None
        if beliefs.pairs is not None:
            skills = Skills(beliefs, model.held_out_marginals)
            self.judged = worker_inputs(model, beliefs, skills), skills.chances
            skills.chances = self._corrections.revised(*self.judged)
            worth = Worth(beliefs, skills, self.preferences, model.trust)
        return Offer(beliefs, worth, np.exp(np.maximum(logs - logs.max(), -50)))
