"""The inputs of `Corrections`. None depends on the number or order of items, classes or workers."""

import numpy as np

from graphoba_env import AutoBeliefs, Beliefs, Graph, vertex_embedding

from ..skills import Skills, relative_log_prices

ITEM_TERMS = (
    *("margin", "entropy", "degree", "labelled", "class_share"),
    *("near_labelled", "near_uncertainty", "early_margin", "early_degree"),
    *("isolation", "eccentricity", "early_isolation", "early_eccentricity"),
)
WORKER_INPUTS = (
    *("skill", "deviation", "clueless", "habit", "favourite", "variety", "answers", "volume"),
    *("relative_price", "price"),
    *("field_lead", "field_tests", "all_lead", "all_tests", "belief"),
    *("peer_lead", "peer_tests", "given_lead"),
    *("classes", "trust", "confidence", "budget_left", "has_given", "best_skill", "usual_skill"),
)
# The network is never asked to extrapolate further than this.
BOUND = 3.0
# An item's isolation is its distance to the nearest share of at most so many items.
N_LANDMARKS, NEAR_SHARE = 256, 0.04


def item_terms(model: AutoBeliefs, beliefs: Beliefs, geometry: np.ndarray) -> np.ndarray:
    """Return a row of N numbers for each of `ITEM_TERMS`, given the `feature_geometry`."""
    marginals, graph = model.marginals, beliefs.graph
    second, best = np.sort(marginals, axis=1)[:, -2:].T
    shares, labelled = marginals.mean(axis=0), beliefs.n_labels / (beliefs.n_labels + 1)
    entropy = -np.vecdot(marginals, np.log(marginals + 1e-300))
    degree = np.log1p(graph.degrees).clip(max=BOUND + 1) / 2
    early = 2 * beliefs.money_left / beliefs.budget - 1
    ends, others = graph.edges.ravel(), graph.edges[:, ::-1].ravel()

    def near(values: np.ndarray) -> np.ndarray:
        return np.bincount(ends, values[others], len(values)) / graph.degrees.clip(1)

    return np.array(
        [
            best - second,
            entropy,
            degree,
            2 * labelled,
            np.log(shares + 0.02)[marginals.argmax(axis=1)] / 2,
            4 * near(labelled),
            3 * near(1 - best),
            early * (best - second),
            early * degree,
            *geometry,
            *early * geometry,
        ]
    )


def feature_geometry(graph: Graph) -> np.ndarray:
    """Return how far each item's features lie from their nearest others, and from the centre."""
    points = vertex_embedding(graph)
    squares = np.vecdot(points, points)
    landmarks = np.random.default_rng(0).permutation(len(points))[:N_LANDMARKS]
    rank, nearest = int(NEAR_SHARE * len(landmarks)), []
    for block in np.array_split(points, 1 + len(points) // 10_000):
        distances = squares[landmarks] - 2 * block @ points[landmarks].T
        nearest.append(np.partition(distances, rank, axis=1)[:, rank])
    logs = np.log(np.maximum([squares + np.concatenate(nearest), squares], 1e-3), dtype=float)
    logs -= logs.mean(axis=1, keepdims=True)
    return (logs / (logs.std(axis=1, keepdims=True) + 0.05)).clip(-BOUND, BOUND) / 2


def worker_inputs(model: AutoBeliefs, beliefs: Beliefs, skills: Skills) -> np.ndarray:
    """Return a row of `WORKER_INPUTS` for each annotator.

    A *lead* is how far their answers agree with something beyond a guess. Its *tests* say how much
    there was to agree with.
    """
    (items, workers, labels), guessed, marginals = skills.answers, skills.guessed, model.marginals
    (n, k), w, (mean, deviation) = marginals.shape, beliefs.n_workers, skills.moments()
    uses = np.bincount(workers * k + labels, minlength=w * k).reshape(w, k)
    n_answers, chance = uses.sum(axis=1), skills.shares @ skills.shares
    own_shares = (uses + 2 * skills.shares) / (n_answers + 2)[:, None]

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(workers, values, w)

    def lead(ratios: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        slopes = 2 * (ratios - 1) / (ratios + 1)  # of the log likelihood at a skill of ½
        tests = total(slopes**2)
        return total(slopes) / (tests + 2), np.log1p(tests) / 2

    n_peers = beliefs.n_labels[items] - 1
    peer_lead = total(beliefs.counts[items, labels] - 1 - n_peers * guessed)
    given = np.full(n, -1)
    given[beliefs.given[:, 0]] = beliefs.given[:, 2]
    given_lead = total((given[items] == labels) - guessed * (given[items] >= 0))
    price = np.zeros(w)
    if beliefs.prices is not None:  # against a budget of one answer for every other item
        np.log(beliefs.prices * n / (2 * beliefs.budget), out=price, where=beliefs.prices > 0)
    columns = (
        *(4 * mean - 2, 6 * deviation - 1, 3 * skills.chances[:, 0], 3 * skills.habits),
        3 * own_shares.max(axis=1) - 1.5,
        np.log(chance / np.vecdot(own_shares, own_shares)),
        *(np.log1p(n_answers) / 2 - 1, 3 * n_answers / (len(items) + 1)),
        *(relative_log_prices(beliefs), price),
        *lead(skills.field[items, labels] / guessed),
        *lead(skills.foreseen / guessed),
        3 * total(marginals[items, labels] - 0.5) / (n_answers + 2),
        *(3 * peer_lead / (total(n_peers) + 3), np.log1p(total(n_peers)) / 2),
        3 * given_lead / (n_answers + 3),
        *(-2 * np.log(chance) - 2.5, np.arcsinh(model.trust) / 2),
        *(4 * marginals.max(axis=1).mean() - 2.5, 2 * beliefs.money_left / beliefs.budget - 1),
        len(beliefs.given) > 0,
        4 * mean.max(where=~skills.gold, initial=0) - 2.5,
        4 * (mean @ n_answers + 0.5) / (len(items) + 1) - 2,
    )
    inputs = np.empty((w, len(WORKER_INPUTS)), np.float32)
    for place, column in enumerate(columns):
        inputs[:, place] = column
    return inputs.clip(-BOUND, BOUND)
