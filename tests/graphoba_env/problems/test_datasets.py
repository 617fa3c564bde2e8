import hashlib
import http.server
import socket
import subprocess
import sys
import threading

import gymnasium as gym
import numpy as np
import pytest
from trajectories import Blind

from graphoba_env import Graph
from graphoba_env.problems.datasets import download, load, prepare, registry

NAME, CONTENT = "cora/cora.zip", bytes(range(256)) * 4000


@pytest.mark.parametrize(
    ("name", "vertices", "edges", "positive", "labelable", "worker_accuracy"),
    [
        ("Cora", 2708, 5278, 1296, 2166, 0.916),
        ("Citeseer", 3312, 4536, 1618, 2650, 0.949),
        ("Pubmed", 19717, 44324, 7875, 15774, 0.842),
        ("WebKB", 877, 1388, 415, 702, None),
        ("Bitcoin", 5881, 21492, 2342, 4705, 0.93),
    ],
)
def test_counts(real_data, name, vertices, edges, positive, labelable, worker_accuracy):
    problem = gym.make(f"GraphOBA-{name}-v0").unwrapped.problem
    assert (problem.n_vertices, problem.graph.n_edges) == (vertices, edges)
    assert (problem.truth.sum(), problem.labelable.sum()) == (positive, labelable)
    if worker_accuracy:
        right = np.where(problem.truth, problem.theta, 1 - problem.theta)
        assert right.mean() == pytest.approx(worker_accuracy, abs=0.002)


def test_options_of_the_citation_graphs(real_data):
    def problem(**options):
        return gym.make("GraphOBA-Cora-v0", **options).unwrapped.problem

    assert not np.array_equal(problem().labelable, problem(split_seed=1).labelable)
    assert problem(train_share=1).labelable.all()
    assert len(np.unique(problem(original_classes=True).truth)) == 7


@pytest.mark.parametrize(
    ("name", "shape", "n_edges", "n_answers", "majority_vote"),
    [
        ("citeseer", (3327, 6), 4552, 0, None),
        ("facebook", (22470, 4), 170823, 0, None),
        ("actor", (7600, 5), 26659, 0, None),
        ("chameleon", (890, 5), 8854, 0, None),
        ("minesweeper", (10000, 2), 39402, 0, None),
        ("sms", (5574, 2), 0, 0, None),
        ("coragpt", (2708, 7), 5278, 2708, 0.677),
        ("dog", (807, 4), 0, 8070, 0.822),
        ("cf", (300, 5), 0, 1720, 0.877),
        ("polarity", (500, 2), 0, 10000, 0.944),
        ("face", (584, 4), 0, 5242, 0.639),
        ("trec", (19033, 2), 0, 88385, 0.652),
        ("music", (700, 10), 0, 2945, 0.717),
        ("zencrowd", (2040, 2), 2793, 20125, 0.827),
        ("product", (8315, 2), 122019, 24945, 0.897),
    ],
)
def test_a_set_has_its_published_figures(real_data, name, shape, n_edges, n_answers, majority_vote):
    data = load(name)
    assert (len(data.truth), data.truth.max() + 1) == shape
    assert Graph.from_edges(data.edges, shape[0]).n_edges == n_edges
    if n_answers:
        assert len(data.answers) == n_answers
        votes = np.zeros(shape)
        np.add.at(votes, (data.answers[:, 0], data.answers[:, 2]), 1)
        top = votes == votes.max(axis=1, keepdims=True)
        right = (top[np.arange(shape[0]), data.truth] / top.sum(axis=1))[data.truth >= 0]
        assert right.mean() == pytest.approx(majority_vote, abs=0.015)  # ties go either way


@pytest.mark.parametrize("name", ["cora", "music", "facebook"])
def test_features_stay_with_their_items(real_data, name):
    from sklearn.linear_model import RidgeClassifier

    data = load(name)
    features, truth = data.features[:1400], data.truth[:1400]
    model = RidgeClassifier().fit(features[::2], truth[::2])
    assert model.score(features[1::2], truth[1::2]) > 0.5


@pytest.mark.parametrize(
    ("name", "budget", "n_labelable"),
    [("cora", 140, 1208), ("citeseer", 120, 1812), ("pubmed", 60, 18217)],
)
def test_planetoid_has_the_standard_split(real_data, name, budget, n_labelable):
    env = gym.make(
        "GraphOBA-Planetoid-v0", name=name, worker_accuracy=0.7, inference=Blind
    ).unwrapped
    problem = env.problem
    assert (env.budget, problem.labelable.sum(), problem.test.sum()) == (budget, n_labelable, 1000)
    np.testing.assert_allclose(env.crowd.accuracies()[problem.labelable], 0.7)
    assert env.score()["test_accuracy"] == np.mean(problem.truth[problem.test] == 1)  # all ties


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHOBA_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def server(cache, monkeypatch):
    """Serves CONTENT on loopback; `cut_off` responses stop halfway."""

    class Handler(http.server.BaseHTTPRequestHandler):
        requests = cut_off = 0

        def do_GET(self):
            Handler.requests += 1
            self.send_response(200)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write(CONTENT[: len(CONTENT) // 2] if Handler.cut_off else CONTENT)

        def log_message(self, *args):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.delenv("GRAPHOBA_DATA", raising=False)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr(registry, "HOST", f"http://127.0.0.1:{httpd.server_port}")
        file = registry.FILES[NAME]._replace(sha256=hashlib.sha256(CONTENT).hexdigest())
        monkeypatch.setitem(registry.FILES, NAME, file)
        yield Handler
        httpd.shutdown()


def test_a_file_is_downloaded_once_and_again_if_damaged(server, cache):
    assert download.read(NAME) == download.read(NAME) == CONTENT
    assert server.requests == 1
    (cache / "downloads" / NAME).write_bytes(b"damaged")
    assert download.read(NAME) == CONTENT


def test_a_cut_off_download_leaves_nothing_behind(server, cache):
    server.cut_off = True
    with pytest.raises(OSError, match="could not download cora/"):
        download.read(NAME)
    assert not [path for path in cache.rglob("*") if path.is_file()]
    server.cut_off = False
    assert download.read(NAME) == CONTENT


def test_without_a_network_the_error_says_which_file_to_put_where(server, tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHOBA_DATA", str(tmp_path / "data"))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setattr(registry, "HOST", f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(OSError, match=r"cora\.zip and put it at") as error:
            download.read(NAME)
    assert str(tmp_path / "data" / NAME) in str(error.value)


def test_the_data_folder_is_checked_and_never_written_to(server, tmp_path, monkeypatch):
    path = tmp_path / "data" / NAME
    monkeypatch.setenv("GRAPHOBA_DATA", str(tmp_path / "data"))
    assert download.read(NAME) == CONTENT
    assert not (tmp_path / "data").exists()
    path.parent.mkdir(parents=True)
    path.write_bytes(b"something else")
    with pytest.raises(OSError, match="is damaged"):
        download.read(NAME)
    assert path.read_bytes() == b"something else"


def edges_of_bitcoin():
    return hashlib.sha256(prepare.prepared("bitcoin")["edges"]).hexdigest()


@pytest.mark.parametrize("damage", ["empty", "cut", "flipped"])
def test_a_damaged_cache_is_made_again(real_data, cache, damage):
    expected = edges_of_bitcoin()
    (path,) = (cache / "prepared").iterdir()
    whole = path.read_bytes()
    flipped = whole[:9000] + b"\xff" + whole[9001:]
    path.write_bytes({"empty": b"", "cut": whole[:9000], "flipped": flipped}[damage])
    assert edges_of_bitcoin() == expected
    assert len(path.read_bytes()) == len(whole)


def test_a_cache_that_cannot_be_written_is_done_without(real_data, cache):
    cache.write_text("a file where the folder should be")
    assert len(prepare.prepared("bitcoin")["classes"]) == 5881


def test_eight_processes_can_start_at_once(real_data, cache):
    code = f"from {prepare.__name__} import prepared; print(len(prepared('bitcoin')['edges']))"
    runs = [
        subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) for _ in range(8)
    ]
    assert {int(run.communicate()[0]) for run in runs} == {35592}
    assert len(list((cache / "prepared").iterdir())) == 1
