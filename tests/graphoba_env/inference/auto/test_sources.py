"""Gold, models' predictions, and annotators who answer nearly everything."""

import numpy as np
import pytest
from planted import accuracy, answers

from graphoba_env import Graph
from graphoba_env.inference.auto import fit_auto

N, EVERYTHING = 600, np.arange(600)
CLUSTER = EVERYTHING % 12
TRUTH = CLUSTER % 3
# A model that is sure of itself, and wrong about five whole clusters of the twelve.
PATCHY = np.where(CLUSTER < 5, (TRUTH + 1) % 3, TRUTH)


@pytest.fixture(scope="module")
def graph():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(12, 20))[CLUSTER] + 0.7 * rng.normal(size=(N, 20))
    return Graph.from_edges([], N, n_classes=3, features=features)


def beside_people(graph, said, people, asked=EVERYTHING[:96]):
    workers = np.r_[np.zeros(N, int), 1 + np.arange(len(asked)) % 5]
    return fit_auto(graph, np.r_[EVERYTHING, asked], np.r_[said, people], workers)


def test_a_model_that_errs_in_patches_does_not_drown_the_people(graph):
    people = answers(TRUTH, EVERYTHING[:96])
    alone, both = fit_auto(graph, EVERYTHING[:96], people), beside_people(graph, PATCHY, people)
    assert accuracy(both, TRUTH) > accuracy(alone, TRUTH) - 0.02 > 0.9
    assert both.reliabilities[0] == pytest.approx(np.mean(PATCHY == TRUTH), abs=0.08)


def test_a_model_with_independent_errors_helps_where_features_say_nothing():
    bare, people = Graph.from_edges([], N, n_classes=3), answers(TRUTH, EVERYTHING[:96])
    said = answers(TRUTH, EVERYTHING, 0.85, seed=2)
    both = beside_people(bare, said, people)
    assert accuracy(both, TRUTH) >= np.mean(said == TRUTH) - 0.01


def test_a_few_spammers_do_not_silence_an_expert_who_answers_everything(graph):
    guesses = np.random.default_rng(0).integers(3, size=96)
    assert accuracy(beside_people(graph, answers(TRUTH, EVERYTHING, 0.95), guesses), TRUTH) > 0.85


@pytest.mark.parametrize("as_predictions", [False, True])
def test_gold_from_the_best_picks_repairs_a_models_patches(graph, as_predictions):
    said = ((), ()) if as_predictions else (EVERYTHING, PATCHY)
    given = {"predictions": (EVERYTHING, np.eye(3)[PATCHY])} if as_predictions else {}
    gold, factors = np.zeros(0, int), np.ones(N)
    for _ in range(4):
        beliefs = fit_auto(graph, *said, gold=(gold, TRUTH[gold]), **given)
        gold = np.r_[gold, beliefs.selection(np.random.default_rng(0)).batch(factors, 12)[0]]
        factors[gold] = 0
    beliefs = fit_auto(graph, *said, gold=(gold, TRUTH[gold]), **given)
    assert accuracy(beliefs, TRUTH) > 0.93


def test_one_annotators_agreement_with_themselves_is_no_proof(graph):
    beliefs = fit_auto(graph, EVERYTHING, PATCHY)
    assert beliefs.accuracy_interval()[0] < 0.9


def test_a_models_probabilities_count_for_more_than_its_classes():
    bare, sure = Graph.from_edges([], N, n_classes=3), EVERYTHING < N // 2
    probabilities = np.where(sure[:, None], np.eye(3)[TRUTH], 0.3 + 0.1 * np.eye(3)[TRUTH])
    beliefs = fit_auto(bare, (), (), predictions=(EVERYTHING, probabilities))
    confidence = beliefs.marginals.max(axis=1)
    assert accuracy(beliefs, TRUTH) == 1
    assert confidence[sure].min() > confidence[~sure].max() + 0.2


def test_gold_is_never_overruled(graph):
    items, wrong = EVERYTHING.repeat(5), (TRUTH[:3] + 1) % 3
    beliefs = fit_auto(graph, items, TRUTH[items], np.arange(5 * N) % 5, gold=([0, 1, 2], wrong))
    assert np.array_equal(beliefs.marginals[:3], np.eye(3)[wrong])


@pytest.mark.parametrize("misleading", [0.0, 0.4])
def test_gold_reveals_mistakes_that_everyone_makes_and_narrows_the_interval(misleading):
    rng, items = np.random.default_rng(0), EVERYTHING.repeat(7)
    apparent = np.where(rng.random(N) < misleading, rng.integers(3, size=N), TRUTH)
    log = items, answers(apparent, items, 0.8), np.arange(len(items)) % 20
    bare = Graph.from_edges([], N, n_classes=3)
    before = fit_auto(bare, *log).accuracy_interval()
    beliefs = fit_auto(bare, *log, gold=(EVERYTHING[:150], TRUTH[:150]))
    (low, high), right = beliefs.accuracy_interval(), accuracy(beliefs, TRUTH)
    assert low <= right <= high + 0.01
    assert high - low < 0.75 * (before[1] - before[0])
    assert beliefs.marginals.max(axis=1).mean() == pytest.approx(right, abs=0.04)


def test_a_little_gold_does_not_spoil_an_annotator_whose_errors_are_independent(graph):
    said = answers(TRUTH, EVERYTHING, 0.8)
    alone = fit_auto(graph, EVERYTHING, said)
    both = fit_auto(graph, EVERYTHING, said, gold=(EVERYTHING[:12], TRUTH[:12]))
    assert np.abs(both.marginals - alone.marginals).mean() < 0.005


def test_a_campaigns_busiest_worker_is_not_taken_for_a_model(graph):
    asked, workers = EVERYTHING[:170], 1 * (EVERYTHING[:170] >= 130)
    labels = answers(TRUTH, asked, np.where(workers, 0.45, 0.9))
    beliefs = fit_auto(graph, asked, labels, workers)
    assert accuracy(beliefs, TRUTH) > 0.95
    assert beliefs.reliabilities[0] > beliefs.reliabilities[1] + 0.2
