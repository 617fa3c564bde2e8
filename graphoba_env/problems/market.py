"""The generated problems of the track `crowds`: a pool of annotators, each with a price.

An annotator's *knowledge* of an item is the chance of recognising its class. One who does not
recognise it guesses, and may be right by luck.
"""

import numpy as np

from .. import checks
from ..limits import check_limit
from .planted import Planted, below, between, normal, planted
from .problem import Problem

EXPERT, ORDINARY, SPAMMER, CLASS_SPECIALIST, REGION_SPECIALIST, MODEL = range(6)
# By kind: its usual share of a pool, its range of knowledge, and its usual price.
SHARES = np.array([0.12, 0.36, 0.2, 0.11, 0.11, 0.1])
KNOWLEDGE = np.array([(0.88, 0.99), (0.3, 0.85), (0, 0), (0.1, 0.45), (0.1, 0.45), (0.7, 0.95)])
PRICES = np.array([2.5, 0.9, 0.7, 1.2, 1.2, 0.4])
SPECIALIST_KNOWLEDGE = 0.95
PRICE_SCATTER = 0.4  # the deviation of the log price among annotators of one kind
GOLD_CHANCE, FREE_MODEL_CHANCE, BLANK_CHANCE = 0.25, 0.3, 0.12
PATCHES_A_CLUSTER = 3


def market(
    rng: np.random.Generator, n_vertices: int = 200, n_classes: int = 8, pool_size: int = 10
) -> Problem:
    """Draw items like those of `attributed`, and `pool_size` annotators who answer each once.

    One more annotator is not for sale. In some draws it is a model whose answers are given.
    """
    n_workers = checks.whole_number("pool_size", pool_size)
    check_limit("item-worker pairs", checks.whole_number("n_vertices", n_vertices) * n_workers)
    items = planted(rng, n_vertices, n_classes, BLANK_CHANCE)
    n = items.graph.n_vertices
    shares = np.cumsum(SHARES * np.exp(0.6 * normal(rng, len(SHARES))))
    kinds = np.append(np.searchsorted(shares / shares[-1], rng.random(n_workers)), MODEL)
    skills, mistakes = _skills(rng, items, kinds)

    # The level sets how many answers the money buys. Within a kind, price says nothing of skill.
    level = 0.55 * 2.5 ** rng.random()
    prices = level * PRICES[kinds] * np.exp(PRICE_SCATTER * normal(rng, len(kinds)).clip(-2, 2))
    gold = np.zeros(len(kinds), bool)
    if rng.random() < GOLD_CHANCE:
        worker = int(n_workers * rng.random())
        gold[worker], skills[:, worker], prices[worker] = True, 1, level * between(rng, 3, 12)
    prices = np.append(prices[:-1].round(2), 0)

    given = np.empty((0, 3), np.int64)
    if rng.random() < FREE_MODEL_CHANCE:
        labels = np.where(rng.random(n) < skills[:, -1], items.truth, mistakes[:, -1])
        given = np.stack([np.arange(n), np.full(n, n_workers), labels], axis=1)
    arrays = {
        "truth": items.truth.astype(np.int8),
        "labelable": np.ones(n, bool),
        "skills": skills[:, :-1],
        "mistakes": mistakes[:, :-1].astype(np.int8),
        "prices": prices,
        "gold": gold,
        "given": given,
    }
    return Problem(items.graph, **{name: checks.read_only(array) for name, array in arrays.items()})


def _skills(
    rng: np.random.Generator, items: Planted, kinds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each annotator's chance of being right on each item, and the class named if wrong."""
    n, w, k = len(items.truth), len(kinds), len(items.classes)
    rank = np.zeros(items.graph.n_classes, np.int64)
    rank[items.classes] = np.arange(k)
    truth = rank[items.truth][:, None]  # among the classes that occur
    n_clusters = items.cluster.max() + 1

    low, high = KNOWLEDGE[kinds].T
    knowledge = np.tile(low + (high - low) * rng.random(w), (n, 1))
    in_class = (kinds == CLASS_SPECIALIST) & _some(rng, k, w)[truth[:, 0]]
    in_region = (kinds == REGION_SPECIALIST) & _some(rng, n_clusters, w)[items.cluster]
    knowledge[in_class | in_region] = SPECIALIST_KNOWLEDGE
    # A hard item is hard for everyone, and tempts them to the same wrong class.
    knowledge **= np.exp(between(rng, 0, 0.8) * normal(rng, (n, 1)))
    is_tempted = (rng.random((n, w)) < between(rng, 0, 0.7)) & (kinds != SPAMMER)
    shift = np.where(is_tempted, below(rng, k - 1, (n, 1)), below(rng, k - 1, (n, w)))
    skills, mistakes = knowledge + (1 - knowledge) / k, (truth + 1 + shift) % k

    # Half the spammers mostly give one class.
    favourite = below(rng, k, w)
    has_habit = (kinds == SPAMMER) & (rng.random(w) < 0.5)
    skills = np.where(has_habit, 0.8 * (truth == favourite) + 0.2 / k, skills)
    by_habit = has_habit & (truth != favourite) & (rng.random((n, w)) < 0.8)
    mistakes = np.where(by_habit, favourite, mistakes)

    # In some patches a model is nearly always wrong, and in one way.
    patch = PATCHES_A_CLUSTER * items.cluster + (PATCHES_A_CLUSTER * items.position).astype(int)
    shape = PATCHES_A_CLUSTER * n_clusters, w
    is_lost = (kinds == MODEL) & (rng.random(shape) < 0.1 + 0.25 * rng.random(w))[patch]
    skills[is_lost] = 0.12
    mistakes = np.where(is_lost, (truth + 1 + below(rng, k - 1, shape)[patch]) % k, mistakes)
    return skills, items.classes[mistakes]


def _some(rng: np.random.Generator, n_topics: int, n_workers: int) -> np.ndarray:
    """Choose about 40% of the topics for each worker, and at least one."""
    return rng.random((n_topics, n_workers)).argsort(axis=0) < max(1, round(0.4 * n_topics))
