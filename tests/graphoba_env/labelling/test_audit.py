import networkx as nx
import numpy as np
import pytest
from messages import messages
from scipy.stats import binomtest, hypergeom

from graphoba_env import Campaign, infer, suggest
from graphoba_env.labelling.audit import share_interval

ITEMS = messages(200)
LABELS = ITEMS.kind[:20]


def test_the_interval_holds_every_truth_nine_times_in_ten():
    n, n_drawn, counts = 40, 12, np.arange(13)
    low, high = np.array([share_interval(c, c, n_drawn, n) for c in counts]).T
    for total in range(n + 1):
        holds = (low <= total / n + 1e-9) & (total / n <= high + 1e-9)
        assert hypergeom.pmf(counts, n, total, n_drawn) @ holds >= 0.9


def test_it_is_clopper_and_pearsons_among_many_items_and_a_point_among_all():
    assert share_interval(83, 83, 100, 10**6) == pytest.approx(
        tuple(binomtest(83, 100).proportion_ci(0.9)), abs=1e-4
    )
    assert share_interval(30, 30, 40, 40) == (0.75, 0.75)


def test_an_audit_exposes_a_confident_model_and_does_not_change_it():
    swapped = LABELS.map({"ham": "spam", "spam": "ham"})
    sample = suggest(None, swapped, 50, texts=ITEMS.text, audit=True)
    assert list(sample) == ["vertex", "label", "text"]
    with pytest.raises(ValueError, match="no answers yet"):
        infer(None, swapped, texts=ITEMS.text, audit=sample)
    sample["label"] = ITEMS.kind[sample.vertex].array
    table = infer(None, swapped, texts=ITEMS.text, audit=sample)
    assert table.equals(infer(None, swapped, texts=ITEMS.text))
    assert table.attrs["audit"]["interval"][1] < 0.2 < 0.7 < table.attrs["expected_accuracy"]
    assert Campaign(None, swapped, texts=ITEMS.text, audit=sample).forecast(5).accuracy[0] < 0.2


def test_items_left_blank_count_both_ways():
    sample = ITEMS.kind[100:150].mask(np.arange(50) < 10)
    audit = infer(None, LABELS, texts=ITEMS.text, audit=sample).attrs["audit"]
    assert (audit["n_drawn"], audit["n_blank"]) == (50, 10)
    assert audit["interval"][0] < audit["n_right"] / 50 <= 0.8 < 0.95 < audit["interval"][1]


def test_a_sample_ignores_the_model_and_is_new_after_new_labels():
    star = nx.star_graph(19)
    drawn = [suggest(star, {a: 0, 19 - a: 1}, 15, audit=True).vertex for a in range(10)]
    assert len({tuple(sample) for sample in drawn}) == 10
    assert set(np.concatenate(drawn)) == set(star)
    assert suggest(star, {0: 0, 19: 1}, 15, audit=True).vertex.equals(drawn[0])


def test_a_sample_that_is_not_random_or_not_held_out_is_refused():
    for name in "labels", "gold":
        with pytest.raises(ValueError, match=f"are in the {name} too"):
            infer(texts=ITEMS.text, audit=LABELS, **{name: LABELS})
    chosen = suggest(None, LABELS, texts=ITEMS.text).assign(label="ham")
    with pytest.raises(ValueError, match="not a random sample"):
        infer(None, LABELS, texts=ITEMS.text, audit=chosen)
