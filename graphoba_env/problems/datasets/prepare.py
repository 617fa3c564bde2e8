"""Adds simulated workers to a public graph, and caches the result as plain arrays."""

import zipfile
import zlib
from contextlib import suppress

import numpy as np

from ...io.cache import cache_folder
from ...io.files import new_file

# Part of the cached file's name: raise it whenever `_prepare` or a parser changes.
VERSION = 1

# The unions of classes that give the counts of Table 1 in Kulkarni et al. 2023.
POSITIVE = {
    "cora": ("Case_Based", "Neural_Networks", "Rule_Learning"),
    "citeseer": ("AI", "DB", "IR"),
    "pubmed": ("2",),
    "webkb": ("student",),
    "bitcoin": ("trusted",),
}
FEATURELESS_WORKER_ACCURACY = 0.93


def prepared(name: str) -> dict[str, np.ndarray]:
    """Return `edges`, `classes`, `positive` (by class), `chances` (N, K) and CSR features."""
    path = cache_folder() / "prepared" / f"{name}-{VERSION}.npz"
    # A damaged file fails the archive's own checksums, and is made again.
    damaged = (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)
    with suppress(*damaged), zipfile.ZipFile(path) as archive:
        if archive.testzip() is None and len(archive.namelist()) == len(_FIELDS):
            with np.load(path) as cached:
                return {field: cached[field] for field in _FIELDS}
    arrays = dict(zip(_FIELDS, _prepare(name), strict=True))
    with suppress(OSError), new_file(path, overwrite=True) as temporary:  # a cache is optional
        np.savez(temporary, allow_pickle=False, **arrays)
    return arrays


_FIELDS = ("edges", "classes", "positive", "chances", "data", "indices", "indptr", "shape")


def _prepare(name: str) -> tuple[np.ndarray, ...]:
    from scipy import sparse

    from . import parse

    raw = getattr(parse, name)()
    names, classes = np.unique(raw.classes, return_inverse=True)
    features = raw.features
    if features is None:
        features = sparse.csr_array((len(classes), 0))
        right = FEATURELESS_WORKER_ACCURACY
        chances = np.where(classes[:, None] == np.arange(2), right, 1 - right)
    else:
        from sklearn.linear_model import LogisticRegression

        chances = LogisticRegression(max_iter=1000).fit(features, classes).predict_proba(features)
    in_csr = features.data, features.indices, features.indptr, np.array(features.shape)
    return raw.edges, classes, np.isin(names, POSITIVE[name]), chances, *in_csr
