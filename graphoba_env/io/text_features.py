"""Texts as rows of numbers: TF-IDF, which needs no download, or a sentence-embedding model."""

import hashlib
import os
import sqlite3
import unicodedata
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from scipy import sparse

from ..limits import check_limit
from .cache import cache_folder

RECOMMENDED_MODEL = "intfloat/e5-small-v2"  # for English; docs/results.md has the comparison
_TEXTS_A_COMMIT = 256
_PROBE = b"Is this still the same model?"


def text_features(
    texts: Sequence[str], model: str | os.PathLike[str] | None = None
) -> np.ndarray | sparse.csr_array:
    """Return a float32 row of unit length for each text, or of zeros for an empty one.

    Args:
        texts: The texts, in any language.
        model: None for sparse TF-IDF, else a Sentence Transformers model's hub name or folder.
    """
    check_limit("characters in texts", sum(map(len, texts)))
    return tfidf(texts) if model is None else embed(texts, os.fspath(model))


def tfidf(texts: Sequence[str]) -> sparse.csr_array:
    """Return TF-IDF of words beside that of character 2- to 4-grams, which needs no word breaks.

    N-grams are cut once for each distinct word rather than for each text, which is what makes it
    fast. A term in only one text relates it to no other, and is left out.
    """
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
    from sklearn.preprocessing import normalize

    plain = [unicodedata.normalize("NFKC", text).casefold() for text in texts]
    blocks = []
    if any(map(str.strip, plain)):
        splitter = CountVectorizer(analyzer=str.split, dtype=np.float32)
        chunks = splitter.fit_transform(plain)
        for terms in {"token_pattern": r"\w+|\S"}, {"analyzer": "char_wb", "ngram_range": (2, 4)}:
            cutter = CountVectorizer(dtype=np.float32, **terms)
            counts = chunks @ cutter.fit_transform(splitter.get_feature_names_out())
            counts = counts[:, np.bincount(counts.indices, minlength=counts.shape[1]) > 1]
            if counts.shape[1]:
                blocks.append(TfidfTransformer(sublinear_tf=True).fit_transform(counts))
    if not blocks:
        return sparse.csr_array((len(texts), 1), dtype=np.float32)
    matrix = sparse.csr_array(normalize(sparse.hstack(blocks, format="csr"), copy=False))
    matrix.sort_indices()
    return matrix


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()


def embed(texts: Sequence[str], model: str) -> np.ndarray:
    """Return sentence embeddings. Each text is embedded once, and then kept in the user's cache.

    The cache holds digests of the texts, never the texts. A run that is stopped loses little.
    """
    files = sorted(Path(model).resolve().rglob("*")) if Path(model).is_dir() else []
    identity = repr([(str(file), file.stat().st_mtime_ns) for file in files] or model)
    path = cache_folder() / "embeddings" / f"{_digest(identity).hex()[:32]}.sqlite"
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    keys = [_digest(text) for text in texts]
    with closing(sqlite3.connect(path, timeout=60)) as cache:
        cache.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
        if not all(_cached(cache, key) for key in [_PROBE, *keys]):
            _fill(cache, dict(zip(keys, texts, strict=True)), model)
        matrix = np.zeros((len(texts), len(_cached(cache, _PROBE)) // 4), np.float32)
        for row, key in enumerate(keys):
            if texts[row].strip():
                matrix[row] = np.frombuffer(_cached(cache, key), np.float32)
    return matrix


def _cached(cache: sqlite3.Connection, key: bytes) -> bytes:
    found = cache.execute("SELECT vector FROM vectors WHERE key = ?", [key]).fetchone()
    return found[0] if found else b""


def _fill(cache: sqlite3.Connection, texts: dict[bytes, str], model: str) -> None:
    """Embed the texts that the cache lacks, under a progress bar."""
    from tqdm.auto import tqdm

    try:
        from sentence_transformers import SentenceTransformer
    except ImportError as error:
        raise ImportError("a text model needs: pip install 'graphoba[embeddings]'") from error
    encoder = SentenceTransformer(model)

    def encode(batch: list[str]) -> np.ndarray:
        vectors = encoder.encode(batch, normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(vectors, np.float32)

    # A hub can put new weights under an old name, and the two must not be mixed.
    probe, old = encode([_PROBE.decode()])[0], np.frombuffer(_cached(cache, _PROBE), np.float32)
    with cache:
        if old.shape != probe.shape or not np.allclose(old, probe, atol=1e-3):
            cache.execute("DELETE FROM vectors")
            cache.execute("INSERT INTO vectors VALUES (?, ?)", [_PROBE, probe.tobytes()])
    # Texts of like length need little padding.
    missing = sorted((key for key in texts if not _cached(cache, key)), key=lambda k: len(texts[k]))
    with tqdm(total=len(missing), desc="Embedding", unit="text", disable=None) as bar:
        for start in range(0, len(missing), _TEXTS_A_COMMIT):
            batch = missing[start : start + _TEXTS_A_COMMIT]
            rows = zip(batch, map(bytes, encode([texts[key] for key in batch])), strict=True)
            with cache:
                cache.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
            bar.update(len(batch))
