"""Reads the public graphs as their makers packaged them."""

import io
import json
import pickle
import zipfile
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from .download import read


class RawGraph(NamedTuple):
    """A public graph before it is cleaned."""

    edges: np.ndarray
    classes: np.ndarray  # the original ones, by name
    features: sparse.csr_array | None


def cora() -> RawGraph:
    archive = zipfile.ZipFile(io.BytesIO(read("cora/cora.zip")))
    return _linqs(archive.read("cora/cora.content"), archive.read("cora/cora.cites"))


def citeseer() -> RawGraph:
    archive = zipfile.ZipFile(io.BytesIO(read("citeseer/citeseer.zip")))
    stem = "citeseer/citeseer/citeseer"
    return _linqs(archive.read(f"{stem}.content"), archive.read(f"{stem}.cites"))


def webkb() -> RawGraph:
    sites = ("cornell", "texas", "washington", "wisconsin")
    content, cites = (
        b"\n".join(read(f"webkb/{site}.{kind}") for site in sites) for kind in ("content", "cites")
    )
    return _linqs(content, cites)


def _linqs(content: bytes, cites: bytes) -> RawGraph:
    """Read rows of `id, words…, class`, and rows of two ids. Edges to unknown ids are dropped."""
    rows = [line.split() for line in content.splitlines() if line]
    number = {row[0]: vertex for vertex, row in enumerate(rows)}
    words = np.frombuffer(b"".join(b"".join(row[1:-1]) for row in rows), np.uint8) == ord("1")
    links = [line.split() for line in cites.splitlines() if line]
    edges = [(number[a], number[b]) for a, b in links if a in number and b in number]
    classes = np.array([row[-1].decode() for row in rows])
    features = sparse.csr_array(words.reshape(len(rows), -1), dtype=float)
    return RawGraph(np.array(edges), classes, features)


class _Python2Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> object:
        return sparse.csr_matrix if name == "csr_matrix" else super().find_class(module, name)


def planetoid(name: str) -> tuple[RawGraph, np.ndarray]:
    """Read a citation graph of Yang et al. 2016, and list its test vertices.

    Its classes are numbers, with −1 for the vertices that Citeseer's test index leaves out.
    """
    stem = f"{'pubmed' if name == 'pubmed' else 'planetoid'}/ind.{name}"
    # `read` has matched the checksum of these very bytes, so they are safe to unpickle.
    allx, ally, tx, ty, neighbours = (
        _Python2Unpickler(io.BytesIO(read(f"{stem}.{part}")), encoding="latin1").load()
        for part in ("allx", "ally", "tx", "ty", "graph")
    )
    test = np.array(read(f"{stem}.test.index").split(), dtype=int)
    vertices = np.append(np.arange(len(ally)), test)  # of each row
    classes = np.full(test.max() + 1, -1)
    classes[vertices] = np.vstack([ally, ty]).argmax(axis=1)
    rows = sparse.coo_array(sparse.vstack([allx, tx]), dtype=float)
    shape = len(classes), rows.shape[1]
    features = sparse.csr_array((rows.data, (vertices[rows.row], rows.col)), shape)
    edges = [(vertex, other) for vertex, others in neighbours.items() for other in others]
    return RawGraph(np.array(edges), classes, features), test


def pubmed() -> RawGraph:
    """Read Pubmed, with each row of features scaled to unit length."""
    (edges, classes, features), _ = planetoid("pubmed")
    assert features is not None
    features = sparse.diags_array(features.power(2).sum(axis=1) ** -0.5) @ features
    return RawGraph(edges, classes.astype(str), features)


def facebook() -> RawGraph:
    """Read the pages of Rozemberczki et al. 2021. A feature says whether a word occurs."""
    pages = pd.read_csv(io.BytesIO(read("facebook/facebook_target.csv")), index_col="id")
    edges = pd.read_csv(io.BytesIO(read("facebook/facebook_edges.csv"))).to_numpy()
    words = json.loads(read("facebook/facebook.json"))
    rows, columns = np.array([(int(page), word) for page in words for word in set(words[page])]).T
    features = sparse.csr_array((np.ones(len(rows)), (rows, columns)))
    return RawGraph(edges, pages.sort_index()["page_type"].to_numpy(str), features)


def heterophilous(name: str) -> RawGraph:
    """Read a graph as packaged by Platonov et al. 2023."""
    with np.load(io.BytesIO(read(f"heterophilous/{name}.npz"))) as arrays:
        features = sparse.csr_array(arrays["node_features"]).astype(float)
        return RawGraph(arrays["edges"], arrays["node_labels"], features)


def bitcoin() -> RawGraph:
    """A member is trusted if the mean of the ratings that they received is above 1."""
    import gzip

    text = gzip.decompress(read("bitcoin/soc-sign-bitcoinotc.csv.gz"))
    rows = np.loadtxt(io.BytesIO(text), delimiter=",")
    members, edges = np.unique(rows[:, :2], return_inverse=True)
    surplus = np.bincount(edges[:, 1], rows[:, 2] - 1, len(members))
    return RawGraph(edges, np.where(surplus > 0, "trusted", "other"), None)
