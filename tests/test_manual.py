"""The manual's examples run, and what it points to exists."""

import re
from pathlib import Path

import numpy as np
import pytest
from manual import PAGES, ROOT, blocks, examples, run_page

from graphoba_env.envs.registration import ENVS

pytestmark = pytest.mark.filterwarnings("error:the agent .* failed")


def _readme_learns(names):
    before, after = names["before"].mean("untrained"), names["after"].mean("trained")
    assert after.mean > before.high


def _trained_agent_is_kept(names):
    assert names["results"].difference("mine", "exp", "mean_accuracy").mean > 0
    np.testing.assert_array_equal(names["again"].network.first, names["mine"].network.first)


def _planner_beats_uniform(names):
    assert names["results"].difference("TwoStepsAhead", "uniform", "return").low > 0


def _run_is_resumed(names):
    assert names["low"] < names["mean"] < names["high"]
    assert len(names["results"].episodes) == 20


def _campaign_ends_checked(names):
    assert names["accuracy"] > 0.9 > 1 - names["is_spam"].mean()
    assert "of 100 right" in Path("report.html").read_text("utf-8")


def _graph_batch_has_the_envs_edges(names):
    graphs = names["as_batch"](names["observation"])
    own = [beliefs.graph.edges for beliefs in names["envs"].unwrapped.beliefs]
    edges = np.concatenate([edges + 60 * copy for copy, edges in enumerate(own)]).tolist()
    assert sorted(graphs.edge_index.T.tolist()) == sorted(edges + [edge[::-1] for edge in edges])


def _torchrl_learns(names):
    assert np.mean(names["returns"][-10:]) > np.mean(names["returns"][:10]) + 1


CLAIMS = {
    "README.md": _readme_learns,
    "training.md": _trained_agent_is_kept,
    "agents.md": _planner_beats_uniform,
    "evaluation.md": _run_is_resumed,
    "campaign.md": _campaign_ends_checked,
    "torch_geometric": _graph_batch_has_the_envs_edges,
    "torchrl": _torchrl_learns,
}
RUNS = [
    pytest.param(page, needs, id=needs or page.name, marks=[pytest.mark.recipe] if needs else [])
    for page in PAGES
    for needs in dict.fromkeys(block.needs for block in examples(page))
]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.mark.parametrize(("page", "needs"), RUNS)
def test_the_examples_run(page, needs, tmp_path, monkeypatch, request):
    if any("import load" in block.code for block in examples(page)):
        request.getfixturevalue("real_data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    names = run_page(page, needs)
    if claim := CLAIMS.get(needs or page.name):
        claim(names)


@each_page
def test_no_example_escapes_the_tests(page):
    assert 2 * len(blocks(page)) == page.read_text("utf-8").count("```")
    assert not {block.language for block in blocks(page)} & {"", "py", "bash", "shell", "console"}


@each_page
def test_links_lead_somewhere(page):
    """The site's build checks the anchors of the reference, but does not read the README."""
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor and target.name != "reference.md":
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_every_page_is_in_the_sites_menu():
    menu = set(re.findall(r"[\w-]+\.md", (ROOT / "mkdocs.yml").read_text("utf-8")))
    assert menu == {page.name for page in PAGES} - {"README.md"}


def test_every_id_is_documented():
    text = (ROOT / "docs/tasks.md").read_text("utf-8")
    assert [env_id for env_id in ENVS if env_id.removeprefix("GraphOBA") + "`" not in text] == []


def test_the_architecture_names_files_that_exist():
    text = (ROOT / "docs/architecture.md").read_text("utf-8")
    paths = re.findall(r"`([\w/]+(?:\.pyi?|/))`", text)
    folders = ROOT, ROOT / "graphoba_env"
    assert len(paths) > 20
    assert [path for path in paths if not any((f / path).exists() for f in folders)] == []
