import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import graphoba_env as oba


class Counting:
    def __init__(self, interrupt_at=None):
        self.episodes, self.interrupt_at = 0, interrupt_at

    def reset(self, seed):
        self.episodes += 1
        if self.episodes == self.interrupt_at:
            raise KeyboardInterrupt

    def act(self, beliefs):
        return beliefs.step


def path_problem(theta=0.9):
    return oba.Problem.from_edges([(0, 1), (1, 2)], theta=[theta, 0.8, 0.1])


def test_an_interrupted_run_goes_on_where_it_stopped(tmp_path):
    settings = {"seeds": 5, "budget": 3, "problem": path_problem()}
    out = tmp_path / "r.json"
    with pytest.raises(KeyboardInterrupt):
        oba.evaluate(["uniform", Counting(interrupt_at=4)], out=out, **settings)
    assert len(oba.Results.load(out).episodes) == 5 + 3

    agent = Counting()
    resumed = oba.evaluate(["uniform", agent, "optkg"], out=out, resume=True, **settings)
    assert agent.episodes == 1 + 2  # one shows that it still plays as it did
    fresh = oba.evaluate(["uniform", Counting(), "optkg"], **settings)
    pd.testing.assert_frame_equal(resumed.curves, fresh.curves, check_exact=True)
    pd.testing.assert_frame_equal(oba.Results.load(out).curves, fresh.curves, check_exact=True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"resume": False}, "already exists"),
        ({"overwrite": True}, "not both"),
        ({"budget": 2}, "env options"),
        ({"problem": path_problem(0.7)}, "env options"),
        ({"score_at": []}, "steps"),
        ({"seeds": 1}, "seed 1, which this run leaves out"),
        ({"agents": "optkg"}, "agent uniform"),
        ({"agents": "nobody", "resume": False, "overwrite": True}, "unknown agent"),
    ],
)
def test_a_different_run_leaves_the_file_alone(tmp_path, change, message):
    out = tmp_path / "r.json"
    settings = {"agents": "uniform", "seeds": 2, "budget": 3, "out": out, "resume": True}
    oba.evaluate(**settings, problem=path_problem())
    before = out.read_bytes()
    with pytest.raises((ValueError, FileExistsError), match=message):
        oba.evaluate(**settings | {"problem": path_problem()} | change)
    assert out.read_bytes() == before
    assert len(oba.evaluate(**settings, problem=path_problem()).episodes) == 2


def test_a_name_that_now_means_another_agent_plays_again(tmp_path):
    settings = {"seeds": 2, "budget": 5, "out": tmp_path / "r.json", "resume": True}
    oba.evaluate({"mine": "exp:candidates=1"}, **settings)
    with pytest.warns(UserWarning, match="mine has changed"):
        resumed = oba.evaluate({"mine": "exp"}, **settings)
    fresh = oba.evaluate({"mine": "exp"}, seeds=2, budget=5)
    pd.testing.assert_frame_equal(resumed.curves, fresh.curves)


class Always:
    def __init__(self, choose):
        self.choose = choose

    def act(self, beliefs):
        return self.choose()


def test_an_object_that_now_plays_otherwise_plays_again(tmp_path):
    settings = {"budget": 5, "out": tmp_path / "r.json", "resume": True}
    oba.evaluate(Always(lambda: 1), seeds=2, **settings)
    with pytest.warns(UserWarning, match="Always has changed"):
        resumed = oba.evaluate(Always(lambda: 2), seeds=3, **settings)
    fresh = oba.evaluate(Always(lambda: 2), seeds=3, budget=5)
    pd.testing.assert_frame_equal(resumed.curves, fresh.curves)


def test_an_agent_that_never_repeats_itself_keeps_its_episodes(tmp_path):
    rng = np.random.default_rng(0)
    agent = Always(lambda: rng.integers(200))
    settings = {"seeds": 2, "budget": 5, "out": tmp_path / "r.json", "resume": True}
    first = oba.evaluate(agent, **settings)
    pd.testing.assert_frame_equal(oba.evaluate(agent, **settings).curves, first.curves)


def test_a_second_run_on_one_file_is_refused_while_the_first_goes_on(tmp_path):
    settings = {"seeds": 2, "budget": 1, "out": tmp_path / "r.json", "resume": True}
    code = f"import graphoba_env as oba\nwith oba.locked({str(settings['out'])!r}): input('held')"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as first:
        assert first.stdout.read(4) == b"held"
        with pytest.raises(BlockingIOError, match=r"another run is writing .*r\.json"):
            oba.evaluate("uniform", **settings)
        first.kill()  # which must not leave the file locked
    assert len(oba.evaluate("uniform", **settings).episodes) == 2


@pytest.mark.parametrize(
    "imports",
    [
        "from my_tools.numbers import LATE",
        "from my_tools import LATE",
        "import my_tools.numbers; LATE = my_tools.numbers.LATE",
    ],
)
def test_a_change_in_a_module_that_the_agent_imports_plays_again(tmp_path, monkeypatch, imports):
    """The change shows in no episode, so a replay cannot be what finds it."""
    (tmp_path / "my_tools").mkdir()
    (tmp_path / "my_tools/__init__.py").write_text("from .numbers import LATE")
    (tmp_path / "my_tools/numbers.py").write_text("LATE = 1")
    (tmp_path / "my_tools/unused.py").write_text("")
    (tmp_path / "my_agent.py").write_text(f"def act(observation):\n    {imports}\n    return 0")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def run():
        try:
            return oba.evaluate("my_agent:act", seeds=1, budget=1, out="r.json", resume=True)
        finally:
            for name in [name for name in sys.modules if name.startswith(("my_tools", "my_agent"))]:
                del sys.modules[name]

    first = run()
    (tmp_path / "my_tools/unused.py").write_text("# Nothing imports this.")
    assert run().fingerprints == first.fingerprints
    (tmp_path / "my_tools/numbers.py").write_text("LATE = 22")
    with pytest.warns(UserWarning, match="my_agent:act has changed"):
        run()
