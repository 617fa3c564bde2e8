"""What a batch fit learns from labels whose source is known."""

import networkx as nx
import numpy as np
import pytest
from planted import accuracy, answers, planted

from graphoba_env import AutoBeliefs, Graph, limits
from graphoba_env.inference.auto import estimator, fit_auto
from graphoba_env.inference.auto.solvers import choice

ITEMS = np.arange(200)


def overconfidence(beliefs, truth):
    return beliefs.marginals.max(axis=1).mean() - accuracy(beliefs, truth)


@pytest.mark.parametrize(
    ("options", "least"),
    [
        ({"affinity": 8}, 0.95),
        ({"affinity": 1 / 8}, 0.95),
        ({"affinity": 2, "degree": 60}, 0.95),
        ({"affinity": 8, "shares": (0.85, 0.15)}, 0.9),
        ({"affinity": 20, "shares": (0.4, 0.3, 0.2, 0.1)}, 0.88),
    ],
)
def test_it_learns_how_neighbours_relate(options, least):
    graph, truth = planted(**options)
    beliefs = fit_auto(graph, ITEMS, answers(truth, ITEMS))
    assert accuracy(beliefs, truth) > least
    assert abs(overconfidence(beliefs, truth)) < 0.06
    assert beliefs.trust > 3


def test_it_sets_meaningless_edges_aside():
    graph, truth = planted(affinity=1, shares=(0.7, 0.3))
    beliefs = fit_auto(graph, ITEMS, answers(truth, ITEMS))
    assert beliefs.trust < 0
    assert np.allclose(beliefs.marginals[200:, 1], truth[ITEMS].mean(), atol=0.05)


def test_sampling_gives_nearly_the_exact_fit(monkeypatch):
    graph, truth = planted(degree=4)
    exact = fit_auto(graph, ITEMS, answers(truth, ITEMS))
    monkeypatch.setattr(estimator, "MAX_LEARNING", 190)
    monkeypatch.setattr(choice, "MAX_EXACT", 190)
    sampled = fit_auto(graph, ITEMS, answers(truth, ITEMS))
    assert 0 < np.abs(sampled.marginals - exact.marginals).mean() < 0.03


@pytest.mark.parametrize("mostly_zero", [False, True])
def test_features_predict_without_edges_whatever_their_units(mostly_zero):
    rng, truth = np.random.default_rng(0), np.arange(400) % 2
    if mostly_zero:
        features = 1.0 * (
            rng.random((400, 60)) < np.where(np.arange(60) % 2 == truth[:, None], 0.2, 0.02)
        )
    else:
        features = rng.normal(size=(400, 4)) + np.outer(truth, [4, 0, 0, 0])
    units, items = np.geomspace(1e-6, 1e6, features.shape[1]), np.arange(60)
    plain, scaled = (
        fit_auto(Graph.from_edges([], 400, features=table), items, answers(truth, items))
        for table in (features, features * units)
    )
    assert min(accuracy(plain, truth), accuracy(scaled, truth)) > 0.9
    assert np.abs(plain.marginals - scaled.marginals).mean() < (1e-3 if mostly_zero else 0.05)


@pytest.mark.parametrize("with_workers", [False, True])
def test_the_order_of_rows_does_not_count(with_workers):
    (graph, truth), rng = planted(100), np.random.default_rng(0)
    items = rng.integers(100, size=150)
    rows = np.stack([items, answers(truth, items), rng.integers(5, size=150)][: 2 + with_workers])
    first = fit_auto(graph, *rows)
    second = fit_auto(graph, *rng.permutation(rows, axis=1))
    assert np.array_equal(first.marginals, second.marginals)
    assert first.counts.sum() == first.step == 150
    assert (first.reliabilities is not None) == with_workers


@pytest.mark.parametrize("n_classes", [2, 4])
def test_careless_workers_are_found_and_discounted(n_classes):
    truth = np.arange(300) % n_classes
    skill = np.array([0.95, 0.9, 0.8, *[1 / n_classes] * 4])
    items, workers = np.divmod(np.arange(300 * 7), 7)
    labels, graph = (
        answers(truth, items, skill[workers]),
        Graph.from_edges([], 300, n_classes=n_classes),
    )
    beliefs = fit_auto(graph, items, labels, workers)
    # Answers cannot rule out mistakes that all workers share, so some are allowed for.
    misleading = beliefs.field.fit.annotators.misleading
    assert 0 < misleading < 0.17
    assert np.allclose(
        beliefs.reliabilities, skill - misleading * (skill - 1 / n_classes), atol=0.08
    )
    assert accuracy(beliefs, truth) > max(0.93, np.mean(beliefs.counts.argmax(axis=1) == truth))


def test_a_crowd_that_leans_to_one_label_does_not_swamp_the_other_classes():
    rng, truth, items = np.random.default_rng(0), np.arange(600) % 3, np.arange(600).repeat(6)
    labels = np.where(rng.random(3600) < 0.45, truth[items], rng.choice(3, 3600, p=[0.6, 0.2, 0.2]))
    beliefs = fit_auto(Graph.from_edges([], 600, n_classes=3), items, labels)
    assert accuracy(beliefs, truth) > np.mean(beliefs.counts.argmax(axis=1) == truth)


@pytest.mark.parametrize(
    "shape",
    [
        nx.empty_graph(1),
        nx.empty_graph(5),
        nx.path_graph(2),
        nx.star_graph(30),
        nx.complete_graph(20),
        nx.complete_bipartite_graph(6, 7),
        nx.disjoint_union_all([nx.path_graph(3)] * 10),
    ],
    ids=str,
)
@pytest.mark.filterwarnings("error")
def test_odd_graphs_with_no_labels_one_class_or_hundreds_of_labels(shape):
    graph = Graph.from_networkx(shape, n_classes=3, features=np.ones((len(shape), 2)))
    assert np.allclose(fit_auto(graph, [], [], []).marginals, 1 / 3)
    assert fit_auto(graph, [0], [2]).predictions()[0] == 2
    truth, items = np.arange(len(shape)) % 3, np.arange(len(shape)).repeat(300)
    assert accuracy(fit_auto(graph, items, truth[items]), truth) == 1


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (([3], [0]), "items.* a vertex"),
        (([0], [2]), "labels.* a class"),
        (([0, 1], [0]), "labels has shape"),
        (([0], [0], [-1]), "workers.* a worker"),
        (([0], [0], [10**9]), "worker-label pairs.* over the limit"),
        (([0], [0], [0, 1]), "workers has shape"),
    ],
)
def test_bad_answers_are_named(rows, message):
    with pytest.raises(ValueError, match=message):
        fit_auto(Graph.from_edges([(0, 1), (1, 2)]), *rows)


def one_common_class(n, n_classes, share, seed=0):
    rng = np.random.default_rng(seed)
    return np.where(rng.random(n) < share, 0, rng.integers(n_classes, size=n))


@pytest.mark.parametrize(
    ("shape", "n_classes", "share", "n_workers"),
    [
        (nx.empty_graph(900), 20, 0.4, 0),
        (nx.star_graph(899), 4, 0.6, 0),
        (nx.empty_graph(900), 4, 0.4, 40),
    ],
    ids=str,
)
def test_single_answers_for_rare_classes_are_not_explained_away(shape, n_classes, share, n_workers):
    truth, items = one_common_class(900, n_classes, share), np.arange(900)
    labels = answers(truth, items, 0.85)
    graph = Graph.from_networkx(shape, n_classes=n_classes)
    beliefs = fit_auto(graph, items, labels, items % n_workers if n_workers else None)
    assert accuracy(beliefs, truth) > np.mean(labels == truth) - 0.01
    assert abs(overconfidence(beliefs, truth)) < 0.06


def test_nor_are_they_one_at_a_time_among_many_classes():
    truth = one_common_class(500, 20, 0.4)
    beliefs = AutoBeliefs(Graph.from_edges([], 500, n_classes=20))
    labels = answers(truth, np.arange(500), 0.85)
    for vertex, label in enumerate(labels):
        beliefs.observe(vertex, label)
    assert accuracy(beliefs, truth) > np.mean(labels == truth) - 0.01


def test_a_worker_who_always_gives_one_label_is_found_from_single_answers():
    truth, items = one_common_class(1000, 2, 0.2), np.arange(1000)
    labels = np.where(items % 5 == 0, 1, answers(truth, items))
    found = fit_auto(Graph.from_edges([], 1000), items, labels, items % 5).reliabilities
    assert found[0] < 0.5 < 0.75 < found[1:].min()


@pytest.mark.parametrize(("n_classes", "n_workers"), [(2, 0), (4, 0), (4, 5)])
def test_rare_classes_survive_careful_workers(n_classes, n_workers):
    """Each rare label is used less often than evenly spread mistakes would use it."""
    truth, items = one_common_class(500, n_classes, 1 - 0.04 * n_classes), np.arange(500)
    graph = Graph.from_networkx(nx.star_graph(499), n_classes=n_classes)
    beliefs = fit_auto(graph, items, truth, items % n_workers if n_workers else None)
    assert accuracy(beliefs, truth) == 1


@pytest.mark.parametrize(("n_workers", "n_spammers"), [(1, 0), (20, 0), (20, 3)])
def test_named_workers_are_not_blamed_for_meaningless_edges(n_workers, n_spammers):
    truth, items = one_common_class(400, 12, 0.35), np.arange(400)
    graph = Graph.from_networkx(nx.gnm_random_graph(400, 1200, seed=0), n_classes=12)
    workers = items % n_workers
    labels = np.where(workers < n_spammers, 1 + workers, answers(truth, items))
    beliefs = fit_auto(graph, items, labels, workers)
    assert accuracy(beliefs, truth) > np.mean(labels == truth) - 0.01
    assert overconfidence(beliefs, truth) < 0.06


def test_real_edges_tell_careful_workers_from_careless_ones_by_single_answers():
    (graph, truth), skill = planted(affinity=8), np.array([0.98, 0.98, 0.5, 0.5])
    items = np.arange(len(truth))
    beliefs = fit_auto(graph, items, answers(truth, items, skill[items % 4]), items % 4)
    assert np.allclose(beliefs.reliabilities, skill, atol=0.15)


def test_naming_alike_workers_changes_little_among_many_classes():
    shares = 1 / np.arange(1, 21) ** 1.3
    graph, truth = planted(affinity=4, shares=shares / shares.sum())
    items = np.arange(len(truth))
    labels = answers(truth, items)
    named, unnamed = (fit_auto(graph, items, labels, workers) for workers in (items % 15, None))
    assert accuracy(named, truth) > accuracy(unnamed, truth) - 0.02


def test_a_few_second_answers_beside_spammers_do_not_empty_a_class():
    truth, items = one_common_class(400, 12, 0.35), np.arange(425) % 400
    workers = np.random.default_rng(0).integers(20, size=425)
    labels = np.where(
        workers < 2, 4 + workers, answers(truth, items, np.where(workers < 6, 0.1, 0.95))
    )
    beliefs = fit_auto(Graph.from_edges([], 400, n_classes=12), items, labels, workers)
    assert accuracy(beliefs, truth) > np.mean(labels[:400] == truth) - 0.02


@pytest.mark.parametrize("n_classes", [2, 4])
def test_a_thin_crowd_of_biased_workers_does_not_collapse_into_one_class(n_classes):
    rng, truth = np.random.default_rng(0), np.arange(800) % n_classes
    items, workers = rng.integers(800, size=800), rng.integers(40, size=800)
    guesses = np.where(rng.random(800) < 0.7, workers % 3 % 2, rng.integers(n_classes, size=800))
    labels = np.where(rng.random(800) < rng.uniform(0, 0.9, 40)[workers], truth[items], guesses)
    beliefs = fit_auto(Graph.from_edges([], 800, n_classes=n_classes), items, labels, workers)
    majority = np.mean(beliefs.counts.argmax(axis=1) == truth)
    assert accuracy(beliefs, truth) > majority - 0.02
    assert overconfidence(beliefs, truth) < 0.1


@pytest.mark.parametrize("n", [150, 500])
def test_a_round_gives_what_its_answers_give_one_by_one(n):
    graph, items, labels = planted(n)[0], [3, 90, 3, 4, 17, 90], [1, 0, 0, 1, 1, 0]
    together, in_turn = AutoBeliefs(graph), AutoBeliefs(graph)
    together.tell(items, labels)
    for item, label in zip(items, labels, strict=True):
        in_turn.observe(item, label)
    together.observe(5, 0), in_turn.observe(5, 0)
    assert np.ptp(together.marginals[:, 0]) > 0.3
    assert np.allclose(together.marginals, in_turn.marginals, atol=1e-4)
    assert np.allclose(together.label_values(), in_turn.label_values(), rtol=0.01, atol=1e-5)


def test_a_fit_that_cannot_get_its_memory_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "_free_bytes", lambda: 2 * 10**8)
    graph, everything = Graph.from_edges([], 200_000), np.arange(200_000)
    AutoBeliefs(graph)
    with pytest.raises(ValueError, match="with 200,000 answers would need about"):
        fit_auto(graph, everything, everything % 2)
    with pytest.raises(ValueError, match=r"auto on Graph.* GB that is free"):
        AutoBeliefs(Graph.from_edges([], 200_000, n_classes=20))
