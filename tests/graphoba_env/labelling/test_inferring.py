import networkx as nx
import numpy as np
import pandas as pd
import pytest

from graphoba_env.labelling import infer

CLIQUES = nx.ring_of_cliques(3, 8)


def test_three_cliques_take_the_classes_of_their_labels():
    classes = ["cat", "dog", "eel"]
    labels = {vertex: classes[vertex // 8] for vertex in range(24) if vertex % 8 > 4}
    table = infer(CLIQUES, labels)
    assert list(table) == ["vertex", "label", "confidence", "n_labels"]
    assert table.vertex.tolist() == list(range(24))
    assert table.label.tolist() == [classes[vertex // 8] for vertex in range(24)]
    assert table.n_labels.tolist() == [int(vertex in labels) for vertex in range(24)]
    assert table.attrs["expected_accuracy"] == pytest.approx(table.confidence.mean())


def test_files_frames_and_graphs_agree_in_any_order(tmp_path):
    edges = nx.to_pandas_edgelist(CLIQUES).sample(frac=1, random_state=0)
    labels = pd.DataFrame({"task": [1, 2, 9, 9], "worker": list("abab"), "label": [0, 0, 1, 1]})
    edges.to_csv(tmp_path / "edges.csv", index=False)
    labels[::-1].to_csv(tmp_path / "labels.csv", index=False)
    expected = infer(CLIQUES, labels)
    pd.testing.assert_frame_equal(infer(edges, labels[::-1]), expected, check_exact=True)
    from_files = infer(tmp_path / "edges.csv", tmp_path / "labels.csv")
    assert from_files.confidence.tolist() == expected.confidence.tolist()


def test_a_careless_worker_is_found():
    rng = np.random.default_rng(0)
    rows = [
        (item, worker, bool(item % 2) ^ (rng.random() < error))
        for item in range(80)
        for worker, error in {"ann": 0.05, "bo": 0.05, "cy": 0.05, "dee": 0.5}.items()
    ]
    table = infer(None, pd.DataFrame(rows, columns=["task", "worker", "label"]))
    reliabilities = table.attrs["reliabilities"]
    assert reliabilities.pop("dee") < 0.7 < min(reliabilities.values())
    assert (table.label == (table.vertex % 2 == 1)).mean() > 0.95


def test_features_classify_items_without_edges():
    features = pd.DataFrame(np.eye(2)[np.arange(40) % 2])
    table = infer(None, {vertex: vertex % 2 for vertex in range(12)}, features=features)
    assert table.label.tolist() == [0, 1] * 20


def test_one_class_or_none():
    assert set(infer(CLIQUES, {0: "spam"}).label) == {"spam"}
    table = infer(CLIQUES, None)
    assert table.label.isna().all()
    assert table.confidence.isna().all()
    assert table.attrs["accuracy_interval"] == (0, 1)
    np.testing.assert_allclose(infer(CLIQUES, None, classes=list("abcd")).confidence, 0.25)


def test_arguments_that_would_be_misread_are_refused():
    with pytest.raises(TypeError, match="whose labels"):
        infer([(1, 2), (2, 3)], ["spam", "spam", "ham"])
    with pytest.raises(TypeError, match="list of names"):
        infer([(1, 2), (2, 3)], {1: "a"}, classes="a,b")


def test_one_answer_does_not_vouch_for_everything():
    low, high = infer(CLIQUES, {0: "spam"}).attrs["accuracy_interval"]
    assert (low, high) == pytest.approx((0.05, 1))


def test_gold_is_never_overruled():
    crowd = pd.DataFrame([(v, w, "ham") for v in range(24) for w in "abcde"])
    crowd.columns = ["task", "worker", "label"]
    table = infer(CLIQUES, crowd, gold={3: "spam"}, predictions=dict.fromkeys(range(24), "ham"))
    assert table.loc[3, ["label", "confidence"]].tolist() == ["spam", 1]


def test_a_fit_that_did_not_converge_says_so(monkeypatch, caplog):
    monkeypatch.setattr("graphoba_env.inference.auto.solvers.choice.MAX_DENSE", 0)  # interpreted
    assert infer(CLIQUES, {0: "a", 9: "b"}).attrs["converged"]
    monkeypatch.setattr("graphoba_env.inference.auto.ep.UNSETTLED", 0)
    assert not infer(CLIQUES, {0: "a", 9: "b"}).attrs["converged"]
    assert "did not converge" in caplog.text
