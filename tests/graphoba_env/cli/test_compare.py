import os
import subprocess
import sys
from importlib.metadata import EntryPoint
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import graphoba_env as oba
from graphoba_env.cli import app, build_app

AGENTS = """
def first(observation):
    return 0

def broken(observation):
    raise KeyError("boom")
"""


@pytest.fixture
def graphoba(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(build_app(), line)


def test_help_loads_nothing_heavy():
    code = (
        "import sys; from graphoba_env.cli import build_app;"
        "build_app()(['--help'], standalone_mode=False);"
        "print({'numba', 'pandas', 'scipy', 'torch', 'matplotlib', 'networkx'} & set(sys.modules))"
    )
    shown = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "compare" in shown
    assert shown.endswith("set()\n")


def test_a_command_says_once_that_it_compiles_and_for_how_long(tmp_path):
    code = (
        "from graphoba_env.cli.app import _framed; from graphoba_env.compiled.jit import kernel\n"
        "@kernel\ndef double(x):\n    return 2 * x\n"
        "_framed(lambda: (double(1), double(1.0)))()"
    )
    (tmp_path / "command.py").write_text(code)
    settings = {"env": os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, "cwd": tmp_path}
    first_run, second_run = (
        subprocess.run([sys.executable, "command.py"], capture_output=True, check=True, **settings)
        for _ in range(2)
    )
    assert first_run.stderr.count(b"can take half a minute") == 1
    assert not second_run.stderr


def test_no_arguments_compare_the_four_agents(graphoba, tmp_path):
    result = graphoba("compare")
    assert result.exit_code == 0
    rows = result.stdout.splitlines()[2:]
    assert [row.split()[0] for row in rows] == ["uniform", "optkg", "exp", "opt"]
    assert not list(tmp_path.iterdir())


def test_out_holds_the_curves_of_evaluate_and_is_never_replaced_unasked(graphoba, tmp_path):
    line = "compare --agent exp:candidates=3 --budget 101 --seeds 2 --set evidence=tail --out run"
    assert graphoba(line).exit_code == 0
    expected = oba.evaluate("exp:candidates=3", seeds=2, budget=101, evidence="tail").curves
    written = pd.read_csv("run/curves.csv")
    pd.testing.assert_frame_equal(written, expected)
    pd.testing.assert_frame_equal(oba.Results.load("run").curves, expected)
    assert " ".join(written) == "agent seed step return accuracy train_accuracy test_accuracy"
    assert written["step"].iloc[-1] == 101
    assert (tmp_path / "run/curves.png").read_bytes().startswith(b"\x89PNG")

    again = graphoba(line)
    assert (again.exit_code, again.stdout) == (1, "")
    assert "--resume or --overwrite" in again.stderr
    assert graphoba(line + " --agent uniform --resume").exit_code == 0
    assert pd.read_csv("run/curves.csv")["agent"].nunique() == 2


def test_resume_does_not_replace_a_strangers_file(graphoba, tmp_path):
    (tmp_path / "summary.csv").write_text("mine")
    assert "summary.csv already exists" in graphoba("compare --out . --resume").stderr
    assert [path.name for path in tmp_path.iterdir()] == ["summary.csv"]


def test_a_folder_with_its_own_agents_and_one_that_crashes(tmp_path):
    (tmp_path / "agents.py").write_text(AGENTS)
    line = "compare -a exp -a agents:first -a agents:broken --seeds 2 --baseline exp"
    command = [sys.executable, "-P", "-m", "graphoba_env", *line.split()]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 1
    assert "agents:broken failed on seed 0: KeyError: 'boom' (and on 1 more: 1)" in result.stderr
    assert result.stdout.count("agents:first") == 2


def test_a_users_graph_and_a_users_answers(graphoba, tmp_path):
    (tmp_path / "edges.csv").write_text("source,target\na,b\nc,d\n")
    (tmp_path / "truth.csv").write_text("vertex,label\na,cat\nb,cat\nc,dog\nd,dog\n")
    rows = "a,ann,cat\nb,ann,cat\nc,bob,dog\nd,bob,cat\n"
    (tmp_path / "answers.csv").write_text("task,worker,label\n" + rows)

    def accuracy(line):
        result = graphoba(f"compare -a optkg --truth truth.csv --seeds 2 --coupling 0.51 {line}")
        assert result.exit_code == 0, result.stderr
        return result.stdout.splitlines()[-1].split("]")[1].split()[0]

    assert accuracy("--graph edges.csv --worker-accuracy 1 --budget 4") == "1.000"
    assert accuracy("--answers answers.csv --budget 4") == "0.750"


def test_an_attribute_as_the_truth_has_no_columns_to_report(graphoba):
    nx.write_graphml(nx.karate_club_graph(), "club.graphml")
    result = graphoba("compare -a uniform --graph club.graphml --truth club --coupling 0.51")
    assert result.exit_code == 0, result.stderr
    assert "club.graphml: vertices go by their ids" in result.stderr
    assert "gold" not in result.stderr


def test_a_users_problem_is_tried_with_the_method_of_suggest(graphoba, tmp_path, monkeypatch):
    rows = [f"v{v},{'cat' if v % 2 else 'dog'}" for v in range(20)]
    (tmp_path / "truth.csv").write_text("\n".join(["vertex,label", *rows]))
    (tmp_path / "gold.csv").write_text("\n".join(["vertex,label", *rows[:10]]))
    edges = [f"v{v},v{v + 2}" for v in range(20) if v % 4 < 2]
    (tmp_path / "edges.csv").write_text("\n".join(["source,target", *edges]))

    def run(line):
        own = "--truth truth.csv --worker-accuracy 1 --seeds 1 --budget 4 --out run --overwrite"
        result = graphoba(f"compare --graph edges.csv {own} {line}")
        assert result.exit_code == 0, result.stderr
        return oba.Results.load("run")

    results = run("--gold gold.csv --round-size 4")
    assert (results.agents, results.env_options["inference"]) == (["uniform", "auto"], "auto")
    assert np.flatnonzero(results.curve("auto", "return")[0]).tolist() == [4]

    seen = []
    spy = SimpleNamespace(act=lambda beliefs: seen.append(beliefs) or 0)
    monkeypatch.setitem(sys.modules, "spies", SimpleNamespace(spy=spy))
    run("--gold gold.csv --predictions truth.csv -a spies:spy")
    assert np.bincount(seen[0].gold[seen[0].given[:, 1]]).tolist() == [20, 10]


def test_an_export_is_read_by_the_names_of_its_columns(graphoba, tmp_path):
    (tmp_path / "edges.csv").write_text("day,payer,payee\n1,a,b\n2,c,d\n2,d,e\n")
    rows = "x,a,cat\ny,b,cat\nz,c,dog\nx,d,dog\ny,e,dog\n"
    (tmp_path / "truth.csv").write_text("owner,url,verdict\n" + rows)
    result = graphoba(
        "compare -a optkg --seeds 2 --graph edges.csv --source-column payer --target-column payee "
        "--truth truth.csv --vertex-column url --label-column verdict"
    )
    assert "Vertices: 5. Edges: 3. Classes: 2." in result.stderr
    assert result.stdout.startswith("GraphOBA-v0 with your problem, budget")


def test_auto_is_scored_on_its_own_model_unless_another_is_chosen(graphoba):
    def row(options):
        return graphoba(f"compare --seeds 1 --budget 9 {options}").stdout.splitlines()[-1].split()

    own = row("-a auto")
    assert own[:2] == ["auto", "(inference=auto)"]
    assert own[2:5] == row("-a auto:env.inference=auto")[1:4]
    assert own[2:5] != row("-a auto --set inference=bp")[1:4]


def test_a_console_that_lacks_a_letter_loses_nothing(tmp_path):
    line = "compare -a µé=uniform --seeds 2 --budget 2 --out run"
    command = [sys.executable, "-m", "graphoba_env", *line.split()]
    settings = os.environ | {"PYTHONIOENCODING": "cp932"}
    result = subprocess.run(command, cwd=tmp_path, env=settings, capture_output=True)
    assert (result.returncode, result.stdout.count(rb"\xe9")) == (0, 1)
    assert set(pd.read_csv(tmp_path / "run/curves.csv")["agent"]) == {"µé"}


def test_a_belief_model_is_named_by_its_module(graphoba):
    def accuracy(model):
        return graphoba(f"compare -a uniform --seeds 1 --set inference={model}").stdout.split()[-3]

    typed = accuracy("graphoba_env.inference.bp:IndependentBeliefs")
    assert typed == accuracy("independent") != accuracy("bp")


def test_a_folder_and_a_file_are_told_apart(graphoba, tmp_path):
    (tmp_path / "my-run").mkdir()
    (tmp_path / "my-run/agent.json").touch()
    assert "write learned:path=my-run" in graphoba("compare -a my-run").stderr
    assert "the name of a folder" in graphoba("compare --out my-run/agent.json").stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("compare -a nobody", "unknown agent 'nobody'; known: "),
        ("compare Cora", "unknown env 'Cora'"),
        ("compare --budget 0", "budget must be"),
        ("compare --budget 5 --set budget=6", "given twice"),
        ("compare --set jobs=2", "unknown option 'jobs'"),
        ("compare --baseline kg", "'kg' is not among the agents"),
        ("compare --graph edges.csv", "needs --truth"),
        ("compare --label-column says", "--label-column describes your own problem"),
        ("compare GraphOBA-Cora-v0 --truth t.csv", "not both"),
        ("compare --truth t.csv --answers a.csv --worker-accuracy 0.8", "for simulated workers"),
        (f"compare --seeds {10**20}", "over the limit"),
        ("compare --resume", "--resume needs --out"),
        ("compare -a exp -a exp", "given twice"),
        ("compare -a oracle", "no agent to enter"),
        ("benchmark --env Cora", "unknown env of the suite"),
        ("benchmark --track crowd", "unknown track 'crowd'; known: paper, graphs, crowds"),
        ("benchmark --track paper -a uniform:env.budget=50", "would change the problem"),
    ],
)
def test_bad_input_is_one_line(graphoba, line, message):
    result = graphoba(line)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr


def test_traceback_shows_the_error_in_full(graphoba):
    assert isinstance(graphoba("--traceback compare -a nobody").exception, ValueError)


def test_benchmark_writes_the_leaderboard(graphoba, tmp_path):
    result = graphoba("benchmark -a uniform --env GraphOBA-Tree-v0 --seeds 3 --out board")
    assert result.exit_code == 0
    assert "exp, then paired differences" in result.stdout
    assert "| uniform |" in (tmp_path / "board/leaderboard.md").read_text()
    assert set(pd.read_csv("board/leaderboard.csv")["agent"]) == {"exp", "uniform"}

    runs = "-a mine=optkg -a mine=exp:candidates=2"
    result = graphoba(f"benchmark {runs} --env GraphOBA-Random-v0 --seeds 1 --out board --resume")
    assert pd.read_csv("board/scores.csv", index_col="agent").loc["mine", "runs"] == 2
    assert pd.read_csv("board/leaderboard.csv")["env"].nunique() == 2


def test_other_packages_add_commands(graphoba, monkeypatch):
    entries = [
        EntryPoint("broken", "greeter:missing", app.COMMAND_GROUP),
        EntryPoint("greet", "greeter:greet", app.COMMAND_GROUP),
    ]
    module = type(sys)("greeter")
    exec("def greet(name: str): print('hello', name)", module.__dict__)
    monkeypatch.setitem(sys.modules, "greeter", module)
    monkeypatch.setattr(app, "entry_points", lambda group: entries)
    assert graphoba("greet ann").stdout == "hello ann\n"
