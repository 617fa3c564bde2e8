import sys
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from graphoba_env.io.text_features import text_features

TEXTS = ["Win a PRIZE, win now", "a prize for you", "see you at noon!", "noon, see?", ""]


def test_tfidf_is_scikit_learns_on_words_and_characters():
    settings = [{"token_pattern": r"\w+|\S"}, {"analyzer": "char_wb", "ngram_range": (2, 4)}]
    blocks = [
        TfidfVectorizer(min_df=2, sublinear_tf=True, **terms).fit_transform(TEXTS).toarray()
        for terms in settings
    ]
    np.testing.assert_allclose(text_features(TEXTS).toarray(), np.hstack(blocks) / 2**0.5, 1e-5)


def test_texts_need_no_spaces():
    rows = text_features(["今天天气很好", "明天天气不好", "股票价格上涨", "股票价格下跌"]).toarray()
    assert (rows @ rows.T > 0).tolist() == np.kron(np.eye(2), np.ones((2, 2))).astype(bool).tolist()


@pytest.mark.parametrize("texts", [["", " "], ["a"]])
def test_texts_that_share_nothing(texts):
    assert text_features(texts).toarray().tolist() == [[0]] * len(texts)


def test_embeddings_are_cached_until_the_model_changes(monkeypatch, tmp_path):
    seen, version = [], [1]

    def encode(texts, **_):
        seen.extend(text for text in texts if len(text) < 5)
        return [[len(text), version[0]] for text in texts]

    library = SimpleNamespace(SentenceTransformer=lambda name: SimpleNamespace(encode=encode))
    monkeypatch.setitem(sys.modules, "sentence_transformers", library)
    monkeypatch.setenv("GRAPHOBA_CACHE", str(tmp_path))
    assert text_features(["bb", "a", "bb"], "m").tolist() == [[2, 1], [1, 1], [2, 1]]
    assert text_features(["a", "ccc"], "m").tolist() == [[1, 1], [3, 1]]
    assert seen == ["a", "bb", "ccc"]
    version[0] = 2
    assert text_features(["a", "dddd"], "m").tolist() == [[1, 2], [4, 2]]

    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    assert text_features(["a"], "m").tolist() == [[1, 2]]
    with pytest.raises(ImportError, match=r"graphoba\[embeddings\]"):
        text_features(["a"], "another")
