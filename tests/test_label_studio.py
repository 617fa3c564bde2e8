"""The round trip through a real Label Studio on loopback, which docs/label-studio.md describes.

LABEL_STUDIO=/path/to/bin/label-studio pytest -m recipe tests/test_label_studio.py
"""

import json
import os
import secrets
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

import pandas as pd
import pytest
from manual import ROOT, blocks

from graphoba_env.io.readers import read_inputs
from graphoba_env.io.writing import write_table

pytestmark = pytest.mark.recipe

TEXTS = {
    "007": "Win a prize, reply now",
    "7": "=1+1 <b>free</b> entry to win",
    "Zoë": 'See you at "noon"; bring lunch',
    "=a": "Running late, see you soon",
}
CLASSES = {"007": "spam", "7": "spam", "Zoë": "ham"}


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    """A function that calls the API of a server of our own."""
    if not os.environ.get("LABEL_STUDIO"):
        pytest.skip("LABEL_STUDIO does not name the label-studio command")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    token, folder = secrets.token_hex(20), tmp_path_factory.mktemp("studio")
    command = [os.environ["LABEL_STUDIO"], "start", "--no-browser", "--data-dir", folder]
    command += ["--internal-host", "127.0.0.1", "--port", str(port), "--enable-legacy-api-token"]
    command += ["--username", "ann@example.org", "--password", token, "--user-token", token]
    offline = {"COLLECT_ANALYTICS": "false", "LATEST_VERSION_CHECK": "false", "SENTRY_DSN": ""}
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def call(path, body=None):
        headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        request = urllib.request.Request(f"http://127.0.0.1:{port}/api/{path}", data, headers)
        with opener.open(request, timeout=120) as response:
            return response.read()

    with subprocess.Popen(command, env=os.environ | offline) as server:
        try:
            for _ in range(400):
                assert server.poll() is None
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(1)
            yield call
        finally:
            server.terminate()


def test_tasks_go_out_and_answers_come_back(studio, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_table(pd.DataFrame(TEXTS.items(), columns=["vertex", "text"]), Path("round1.json"))
    page = next(b.code for b in blocks(ROOT / "docs/label-studio.md") if b.language == "xml")
    project = json.loads(studio("projects/", {"title": "Spam", "label_config": page}))["id"]
    studio(f"projects/{project}/import", Path("round1.json").read_bytes())

    tasks = json.loads(studio(f"tasks/?project={project}"))["tasks"]
    assert {task["data"]["vertex"]: task["data"]["text"] for task in tasks} == TEXTS
    for task in tasks:
        choice = CLASSES.get(task["data"]["vertex"])
        result = {"from_name": "label", "to_name": "text", "type": "choices"}
        answer = {"result": [result | {"value": {"choices": [choice]}}]}
        studio(
            f"tasks/{task['id']}/annotations/",
            answer if choice else {"was_cancelled": True, "result": []},
        )

    for kind, name in ("JSON", "full.json"), ("JSON_MIN", "short.json"), ("CSV", "export.csv"):
        Path(name).write_bytes(studio(f"projects/{project}/export?exportType={kind}"))
        inputs = read_inputs(labels=name, texts=TEXTS)
        pairs = zip(inputs.answers.items, inputs.answers.labels, strict=True)
        assert {inputs.graph.names[item]: inputs.classes[label] for item, label in pairs} == CLASSES
        assert len(inputs.answers.worker_names) == 1
