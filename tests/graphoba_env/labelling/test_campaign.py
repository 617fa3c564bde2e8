import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from messages import answers, messages

from graphoba_env import Campaign
from graphoba_env.labelling.sizes import best_threshold

ITEMS = messages(300)
SKILLS = {"ann": 0.95, "bo": 0.9, "cy": 0.9, "dee": 0.6}
CROWD = answers(ITEMS.kind[:100], SKILLS)


@pytest.fixture(scope="module")
def campaign():
    return Campaign(labels=CROWD, texts=ITEMS.text)


def test_probabilities_add_up_to_sizes_and_are_read_back_as_predictions(campaign):
    table, sizes = campaign.infer(probabilities=True), campaign.class_sizes()
    chances = table[["p_ham", "p_spam"]]
    np.testing.assert_allclose(chances.max(axis=1), table.confidence)
    np.testing.assert_allclose(chances.sum(), sizes["size"])
    assert ((sizes.low <= [210, 90]) & (sizes.high >= [210, 90])).all()
    assert (sizes.high - sizes.low < 75).all()
    again = Campaign(predictions=table).infer()
    assert (again.label == table.label).mean() > 0.95


def test_sizes_are_exact_with_all_gold_and_open_with_no_labels():
    sizes = Campaign(gold=ITEMS.kind).class_sizes()
    assert sizes.to_numpy().tolist() == [["ham", *[210] * 4], ["spam", *[90] * 4]]
    sizes = Campaign(texts=ITEMS.text, classes=["ham", "spam"]).class_sizes()
    assert sizes[["low", "high"]].to_numpy().tolist() == [[0, 300]] * 2


def test_wrong_answers_come_first(campaign):
    suspects = campaign.suspects()
    assert list(suspects) == ["vertex", "worker", "given", "likeliest", "chance_wrong", "text"]
    assert sorted(suspects.iloc[:, :3].to_numpy().tolist()) == sorted(CROWD.to_numpy().tolist())
    wrong = suspects.given.to_numpy() != ITEMS.kind[suspects.vertex].to_numpy()
    assert wrong[: wrong.sum()].mean() > 0.9


def test_annotators_are_counted_and_bracketed(campaign):
    table = campaign.annotators().set_index("worker")
    right = (CROWD.label == ITEMS.kind[CROWD.task].array).groupby(CROWD.worker).mean()
    assert (table.n_answers == 100).all()
    assert ((table.low < right) & (right < table.high)).all()
    assert table.high["dee"] < table.low["ann"]


def test_a_habit_is_named():
    lazy = pd.DataFrame({"task": ITEMS.index[:100], "worker": "eve", "label": "ham"})
    table = Campaign(None, pd.concat([CROWD, lazy]), gold=ITEMS.kind[:100]).annotators()
    n_spam = (ITEMS.kind[:100] == "spam").sum()
    assert table.confusions.iloc[-1] == f"spam as ham ({n_spam} of {n_spam})"


def test_the_threshold_is_the_best_of_all_subsets():
    chances = np.array([0.02, 0.45, 0.3, 0.1, 0.28, 0.05, 0.12])
    subsets = [list(s) for size in range(1, 8) for s in combinations(range(7), size)]
    best = max(subsets, key=lambda s: chances[s].sum() / (len(s) + chances.sum()))
    assert np.flatnonzero(chances >= best_threshold(chances)).tolist() == best


def test_aimed_predictions_state_their_precision_and_recall():
    items = messages(600, spam=0.05)
    table = Campaign(gold=items.kind[:120], texts=items.text, aim="spam").infer()
    said, true = table.label == "spam", items.kind.to_numpy() == "spam"
    facts = json.loads(json.dumps(table.attrs))["aim"]
    assert facts["n_predicted"] == said.sum()
    for name, share in ("precision", true[said].mean()), ("recall", said[true].mean()):
        assert abs(facts[name] - share) < 0.3
    assert table.label[:120].tolist() == items.kind[:120].tolist()


def test_vague_chances_do_not_give_the_aimed_class_to_everything():
    labels = {item: "ham" if at % 3 else "spam" for at, item in enumerate(ITEMS.index[:30])}
    table = Campaign(labels=labels, texts=pd.Series("same", ITEMS.index), aim="spam").infer()
    assert table.vertex[table.label == "spam"].tolist() == list(labels)[::3]


def test_the_forecast_starts_from_today_and_rises_by_the_gains():
    campaign = Campaign(labels=ITEMS.kind[:10], texts=ITEMS.text)
    ahead, batch = campaign.forecast(30), campaign.suggest(30)
    assert ahead.more_labels.tolist() == list(range(31))
    assert (ahead.low[0], ahead.high[0]) == pytest.approx(batch.attrs["accuracy_interval"])
    assert ahead.accuracy[30] == pytest.approx(
        batch.attrs["expected_accuracy"] + batch.gain.sum() / 300
    )
    assert ((ahead.low < ahead.accuracy) & (ahead.accuracy < ahead.high)).all()
    with pytest.raises(ValueError, match="two classes"):
        Campaign(labels={"m0001": "ham"}, texts=ITEMS.text).forecast()
