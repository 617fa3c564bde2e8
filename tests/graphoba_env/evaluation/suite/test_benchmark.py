import sys
import warnings

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import graphoba_env as oba
from graphoba_env.evaluation import RESERVED_SEEDS, TRACKS, Leaderboard, benchmark
from graphoba_env.evaluation.oracle import Oracle
from graphoba_env.evaluation.suite.leaderboard import REPORTS

TINY, RANDOM, TREE = (f"GraphOBA-{name}-v0" for name in ("Tiny", "Random", "Tree"))


def first(observation):
    return 0


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("board")


@pytest.fixture(scope="module")
def board(folder):
    agents = {"my_$1%": first, "mixed": ["exp", "uniform"], "twin": "exp"}
    envs, references = [TINY, RANDOM, TREE], ["exp", "oracle"]
    return benchmark(agents, envs, seeds=4, track="paper", references=references, out=folder)


def test_the_score_is_the_interquartile_mean_of_the_errors_removed(board):
    def errors(agent):
        return 1 - np.array(
            [board.results[e].values(agent, "mean_accuracy") for e in (RANDOM, TREE)]
        )

    scores = board.scores(baseline="exp")
    removed = 1 - errors("exp") / errors("uniform")
    assert scores.loc["exp", "score"] == pytest.approx(stats.trim_mean(removed, 0.25, axis=None))
    both_runs = stats.trim_mean([removed, 0 * removed], 0.25, axis=None)
    assert scores.loc["mixed", ["score", "runs"]].tolist() == pytest.approx([both_runs, 2])
    assert scores.loc["uniform", ["score", "low", "high"]].tolist() == [0, 0, 0]
    assert scores.loc["twin", ["difference_low", "difference_high"]].tolist() == [0, 0]
    assert scores["score"].is_monotonic_decreasing
    by_task = 1 - errors("exp").mean(axis=1) / errors("uniform").mean(axis=1)
    assert board.task_scores().loc["exp"].tolist() == pytest.approx(by_task)
    profile = board.profiles([0.1]).set_index("agent")
    assert profile.loc["exp", "share"] == pytest.approx(np.mean(removed > 0.1))
    assert scores.attrs == {"track": "paper", "form": "partial"}


def test_each_row_says_what_it_was_given(board):
    scores = board.scores()
    assert scores.index[0] == "oracle"
    assert scores.index[~scores["legal"]].tolist() == ["oracle"]
    assert scores.loc[["exp", "my_$1%"], "given"].tolist() == ["beliefs", "marginals"]
    assert "truth and skills: not a legal entry" in board.table(tasks=False)


def test_latex_keeps_names_as_text_and_the_best_legal_entry_bold(board):
    rows = {line.split(" & ")[0]: line for line in board.latex().splitlines() if " & " in line}
    assert {r"my\_\$1\%", "mixed (2 runs)", r"oracle$^\dagger$"} < set(rows)
    assert len({line.count(" & ") for line in rows.values()}) == 1
    assert rf"\mathbf{{{100 * board.scores().loc['exp', 'score']:.1f}}}" in rows["exp"]
    assert "mathbf" not in rows[r"oracle$^\dagger$"]


def test_the_figure_shows_every_score_and_the_chosen_profiles(board):
    figure = board.plot(profiles=["exp", "my_$1%"])
    dots = [line.get_xdata()[0] for line in figure.axes[0].lines if line.get_marker() == "o"]
    assert dots == board.scores()["score"].tolist()
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["exp", "my_$1%"]


def test_the_folder_holds_the_reports_and_loads_back(board, folder):
    assert all((folder / name).stat().st_size for name in REPORTS)
    assert (folder / "scores.tex").read_text() == board.latex()
    loaded = Leaderboard.load(folder)
    pd.testing.assert_frame_equal(loaded.summary(), board.summary())
    pd.testing.assert_frame_equal(loaded.scores(), board.scores())
    with pytest.raises(FileExistsError, match="holds the track paper"):
        benchmark(track="crowds", out=folder, resume=True)


def test_the_tiny_env_reports_regret(board):
    tiny = board.results[TINY]
    assert tiny.seeds == list(RESERVED_SEEDS[:4])
    summary = board.summary().set_index(["env", "agent", "metric"]).sort_index()
    regret = tiny.values("optimal", "return") - tiny.values("my_$1%", "return")
    assert summary.loc[(TINY, "my_$1%", "regret"), "mean"] == pytest.approx(regret.mean())
    assert "Regret" in board.table()


def test_an_agent_that_misses_an_episode_or_changes_has_no_score(folder, board):
    loaded = Leaderboard.load(folder)
    del loaded.results[TREE].episodes["mixed (run 2)", RESERVED_SEEDS[1]]
    loaded.results[TREE].fingerprints["twin"] = "edited"
    assert loaded.scores().index[loaded.scores()["score"].isna()].tolist() == ["mixed", "twin"]
    assert "twin changed between tasks" in loaded.problems()[0]


def test_editing_an_agents_file_during_a_run_costs_no_score(tmp_path, monkeypatch):
    source = (
        "def act(observation):\n    with open(__file__, 'a') as f: f.write('#')\n    return 0\n"
    )
    (tmp_path / "edited.py").write_text(source)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    assert benchmark("edited:act", [RANDOM, TREE], seeds=1).scores()["score"].notna().all()


@pytest.mark.parametrize("round_size", [1, 3])
def test_the_oracle_asks_the_skilled_worker_about_the_wrong_items(round_size):
    truth = np.arange(12) % 2  # a tie predicts class 1, so the six of class 0 start out wrong
    problem = oba.Problem.from_edges([], theta=truth).with_workers([0.55, 0.55, 1.0])
    options = {"problem": problem, "budget": 6, "round_size": round_size}
    assert oba.evaluate(Oracle, seeds=3, **options).mean("Oracle").mean == 1


def test_only_the_oracle_itself_is_told_the_truth():
    class Heir(Oracle):
        pass

    class Mimic:
        NAME, GIVEN = Oracle.NAME, Oracle.GIVEN

        def reveal(self, *hidden):
            pytest.fail("it was told")

        def act(self, beliefs):
            return 0

    with pytest.warns(RuntimeWarning, match="Heir failed"):
        scores = benchmark([Heir, Mimic], TREE, seeds=1).scores()
    assert scores.loc["Mimic", "given"] == "beliefs"
    assert "oracle" not in oba.agent_names()


def test_another_belief_model_needs_a_run_without_a_track_and_is_no_legal_entry():
    agent = "uniform:env.inference=independent"
    scores = benchmark(agent, TREE, seeds=1).scores()
    assert scores.loc[agent, ["given", "legal"]].tolist() == [
        "beliefs, env.inference=independent",
        False,
    ]
    with pytest.raises(ValueError, match="would change the belief model"):
        benchmark(agent, track="paper")


def with_tasks(monkeypatch, *tasks):
    monkeypatch.setitem(TRACKS, "paper", TRACKS["paper"]._replace(tasks=tasks))


def test_missing_data_loses_only_its_task(monkeypatch):
    def offline(rng):
        raise OSError("no network")

    _, random, tree, *_ = TRACKS["paper"].tasks
    with_tasks(monkeypatch, random._replace(options={"problem": offline}), tree._replace(seeds=1))
    board = benchmark("uniform")
    assert list(board.results) == [TREE]
    assert board.problems() == [f"{RANDOM} was skipped: no network"]
    assert "partial form, 1 of 2 tasks" in board.table()


def test_the_quick_form_is_named_and_resumes_into_the_full_one(monkeypatch, tmp_path):
    _, random, tree, *_ = TRACKS["paper"].tasks
    with_tasks(
        monkeypatch, random._replace(seeds=2, quick_seeds=1), tree._replace(seeds=1, quick_seeds=0)
    )
    monkeypatch.setattr(Leaderboard, "plot", lambda *args, **options: None)
    assert benchmark(quick=True, out=tmp_path).scores().attrs["form"] == "quick"
    with warnings.catch_warnings(action="error"):
        assert benchmark(out=tmp_path, resume=True).scores().attrs["form"] == "full"


def test_a_taken_file_is_refused_before_any_task_runs(tmp_path):
    (tmp_path / f"{TREE}.json").write_text("mine")
    with pytest.raises(FileExistsError):
        benchmark("uniform", [TINY, TREE], out=tmp_path)
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize("track", TRACKS.values(), ids=TRACKS)
def test_a_track_names_only_ids_and_agents_that_exist(track):
    assert {task.env for task in track.tasks} <= set(gym.registry)
    assert {track.baseline, *track.references} <= {*oba.agent_names(), "oracle"}
    assert len({task.name for task in track.tasks}) == len(track.tasks)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"track": "crowd"}, "unknown track 'crowd'; known: paper, graphs, crowds"),
        ({"seeds": 10_001}, "at most 10,000"),
        ({"envs": "GraphOBA-v0"}, "unknown env of the suite"),
        ({"envs": TREE, "track": "graphs"}, "unknown env of the track graphs"),
        ({"envs": [TREE, "GraphOBA-Market-v0"]}, "tracks crowds and paper"),
        ({"envs": []}, "at least one task"),
        ({"envs": "GraphOBA-Bitcoin-v0", "quick": True}, "quick form has none"),
        ({"agents": {"exp": "uniform"}}, "keeps the name 'exp'"),
        ({"agents": {"oracle": "exp"}}, "keeps the name 'oracle'"),
        ({"agents": {"uniform": ["exp", "opt"]}}, "keeps the name 'uniform'"),
        ({"agents": {"mine": []}}, "empty list"),
        ({"agents": "uniform:env.n_vertices=20,env.budget=50"}, "would change the problem"),
        ({"references": "uniform:env.round_size=1", "track": "crowds"}, "change the problem"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        benchmark(**arguments)
