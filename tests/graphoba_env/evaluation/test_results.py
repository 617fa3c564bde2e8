import csv
import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from graphoba_env.evaluation import Results
from graphoba_env.evaluation.episodes import Episode, Failure
from graphoba_env.evaluation.intervals import mean_and_bounds
from graphoba_env.evaluation.tables import write_csv

# As the first release wrote it. Every later release must read it.
VERSION_1 = """{"format": "graphoba-results", "format_version": 1, "env": "GraphOBA-v0",
"env_options": {"budget": 1}, "fingerprints": {"exp": "0f"}, "seeds": [0, 1], "steps": [0, 1],
"versions": {"graphoba": "0.1.0"},
"failures": [{"agent": "exp", "seed": 1, "error": "KeyError: 3", "traceback": ""}],
"episodes": [{"agent": "exp", "seed": 0, "seconds_per_decision": 1e-05, "return": [0.0, 0.5],
"accuracy": [0.5, 0.75], "train_accuracy": [0.5, 0.75], "test_accuracy": [null, null]}]}"""


def results_of(steps, **accuracies):
    seeds = list(range(len(next(iter(accuracies.values())))))
    results = Results("GraphOBA-v0", {}, dict.fromkeys(accuracies, ""), seeds, steps, {})
    for agent, curves in accuracies.items():
        for seed, curve in enumerate(np.array(curves)):
            columns = np.stack([10 * curve, curve, curve, curve * np.nan], axis=1)
            results.episodes[agent, seed] = Episode(agent, seed, columns, 1e-5)
    return results


def test_intervals_agree_with_students_on_normal_data():
    values = np.random.default_rng(1).normal(size=40)
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    assert mean_and_bounds(values)[1:] == pytest.approx([low, high], abs=0.05 * (high - low))


@pytest.mark.parametrize("n_seeds", [5, 10, 30])
def test_intervals_hold_the_truth_95_times_in_100(n_seeds):
    _, low, high = mean_and_bounds(np.random.default_rng(0).normal(size=(n_seeds, 1500)))
    assert np.mean((low < 0) & (high > 0)) == pytest.approx(0.95, abs=0.02)


def test_pairing_removes_shared_luck():
    luck = np.random.default_rng(0).uniform(0.3, 0.8, (20, 2))
    results = results_of([0, 10], a=luck + 0.01, b=luck)
    assert results.difference("a", "b") == pytest.approx((0.01, 0.01, 0.01))
    assert results.mean("a").low < results.mean("b").mean


def test_mean_accuracy_weighs_uneven_steps():
    steps, curve = [0, 2, 10, 11], [0.5, 0.9, 0.6, 1.0]
    expected = np.interp(range(1, 12), steps, curve).mean()
    assert results_of(steps, a=[curve]).values("a", "mean_accuracy") == pytest.approx([expected])


def test_labels_to_match():
    results = results_of(
        [0, 10, 20],
        base=[[0.5, 0.6, 0.7]] * 3,
        fast=[[0.5, 0.9, 0.9]] * 3,
        slow=[[0.5, 0.5, 0.6]] * 3,
    )
    assert results.labels_to_match("fast", "base") == pytest.approx((5, 5, 5))
    assert results.extra_labels("fast", "base") == pytest.approx((-15, -15, -15))
    assert results.labels_to_match("slow", "base").mean == np.inf
    assert results.table("base").splitlines()[-1].endswith("never")
    row = results.summary("base").set_index(["agent", "metric"]).loc["fast", "accuracy"]
    assert (row["mean"], row["difference"]) == pytest.approx((0.9, 0.2))


def test_one_seed_has_no_interval_and_none_no_mean():
    results = results_of([0, 1], a=[[0.5, 0.75]], b=[[0.5, 0.5]])
    del results.episodes["b", 0]
    assert np.isnan(results.mean("a").low)
    rows = [line.split() for line in results.table("a").splitlines()]
    assert rows[2] == ["a", "7.50", "0.750", "0.750", "10.0"]
    assert rows[3][-4:] == ["-"] * 4


def test_saved_results_load_back(tmp_path):
    results = results_of([0, 5], a=np.random.default_rng(0).random((3, 2)))
    results.failures.append(Failure("a", 9, "KeyError: 1"))
    results.save(tmp_path / "r.json")
    json.loads((tmp_path / "r.json").read_text(), parse_constant=pytest.fail)
    loaded = Results.load(tmp_path / "r.json")
    pd.testing.assert_frame_equal(loaded.curves, results.curves, check_exact=True)
    assert str(loaded) == str(results)
    with pytest.raises(FileExistsError):
        results.save(tmp_path / "r.json")


def test_the_first_format_opens(tmp_path):
    (tmp_path / "r.json").write_text(VERSION_1)
    results = Results.load(tmp_path / "r.json")
    assert results.values("exp", "accuracy").tolist() == [0.75]
    assert str(results.failures[0]) == "the agent exp failed on seed 1: KeyError: 3"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (VERSION_1[:200], "damaged"),
        ("[1]", "no GraphOBA results"),
        (VERSION_1.replace('"steps": [0, 1]', '"steps": [0]'), "do not match the steps"),
        (VERSION_1.replace('"format_version": 1', '"format_version": 99'), "upgrade graphoba"),
    ],
)
def test_other_files_are_refused(tmp_path, text, message):
    (tmp_path / "r.json").write_text(text)
    with pytest.raises(ValueError, match=message):
        Results.load(tmp_path / "r.json")


def test_names_stay_text_in_plots_tables_and_csv(tmp_path):
    names = ["=1+1", r"_a $\nope$", "<b>|x"]
    results = results_of([0, 5], **{name: [[0.5, 0.6], [0.5, 0.8]] for name in names})
    figure = results.plot(tmp_path / "curves.svg")
    assert [text.get_text() for text in figure.legends[0].get_texts()] == names
    assert figure.axes[0].lines[0].get_ydata() == pytest.approx([0.5, 0.7])
    assert len(figure.axes[0].collections) == 3
    assert r"| \<b\>\|x |" in results.table(markdown=True)
    write_csv(results.curves, tmp_path / "curves.csv", overwrite=False)
    with (tmp_path / "curves.csv").open() as file:
        assert {row["agent"] for row in csv.DictReader(file)} == {"'=1+1", *names[1:]}


def test_returns_of_different_belief_models_get_their_own_axes():
    results = results_of([0, 5], **{name: [[0.5, 0.6], [0.5, 0.8]] for name in "abc"})
    results.own_env_options = {"b": {"inference": "auto"}}
    panels = [(a.get_ylabel(), a.get_title(), len(a.lines)) for a in results.plot().axes]
    assert panels == [("Accuracy", "", 3), ("Return", "", 2), ("Return", "inference=auto", 1)]


def test_tables_are_ascii():
    assert results_of([0, 5], a=[[0.5, 0.6]] * 2, b=[[0.5, 0.5]] * 2).table("a").isascii()
