import json
from html.parser import HTMLParser

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from messages import messages
from sklearn.neighbors import NearestNeighbors

from graphoba_env import Campaign
from graphoba_env.labelling import item_map

MARKUP = '</script><!--<img src="x.png"><u>&amp;'


class Page(HTMLParser):
    def __init__(self, campaign, path):
        super().__init__()
        self.tags, self.texts = [], []
        campaign.write_report(path)
        self.feed(path.read_text("utf-8"))
        self.map = json.loads(next(text for text in self.texts if text.startswith('{"side"')))

    def handle_starttag(self, name, attributes):
        self.tags.append((name, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text)


def test_users_text_stays_text_and_nothing_is_loaded(tmp_path):
    ids = [f"{MARKUP}{n}" for n in range(6)]
    rows = [
        (item, f"{MARKUP}{w}", f"{MARKUP}{(n + (w == 3)) % 2}")
        for n, item in enumerate(ids)
        for w in range(4)
    ]
    labels = pd.DataFrame(rows, columns=["task", "worker", "label"])
    page = Page(Campaign(None, labels, texts=pd.Series(MARKUP, ids)), tmp_path / "report.html")
    names = [name for name, _ in page.tags]
    assert (names.count("script"), "img" in names, "u" in names) == (2, False, False)
    assert not [a for _, a in page.tags if "src" in a or "href" in a]
    assert {MARKUP, f"{MARKUP}3"} <= set(page.texts)
    assert (page.map["names"], page.map["texts"]) == (ids, [MARKUP] * 6)


def test_the_map_keeps_alike_items_together(tmp_path, monkeypatch):
    monkeypatch.setattr(item_map, "N_LANDMARKS", 100)
    items = messages(400)
    caves = nx.relaxed_caveman_graph(4, 100, 0.05, seed=0)
    for name, campaign, kinds in [
        ("texts", Campaign(texts=items.text), items.kind.to_numpy()),
        ("graph", Campaign(caves), np.arange(400) // 100),
    ]:
        drawn = Page(campaign, tmp_path / f"{name}.html").map
        nearest = NearestNeighbors().fit(np.column_stack([drawn["x"], drawn["y"]])).kneighbors()[1]
        assert (kinds[nearest] == kinds[:, None]).mean() > 0.9


@pytest.mark.parametrize(
    "inputs",
    [{"labels": {"a": "x"}}, {"gold": {n: n % 2 for n in range(12)}}, {"graph": [(1, 2)]}],
    ids=["one item", "all gold", "no labels"],
)
def test_the_smallest_campaigns_have_a_report(inputs, tmp_path):
    campaign = Campaign(**inputs)
    page = Page(campaign, tmp_path / "report.html")
    assert len(page.map["x"]) == len(campaign.infer())
    assert not [text for text in page.texts if "nan%" in text]
    with pytest.raises(FileExistsError):
        campaign.write_report(tmp_path / "report.html")
