"""Reads the public recordings of annotators as their makers packaged them."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd

from .data_set import DataSet
from .download import read


def spectral(name: str) -> DataSet:
    """Read RTE, Dog or Web as packaged by Zhang et al. 2016, who count everything from 1."""
    answers, truth = (
        np.loadtxt(io.BytesIO(read(f"crowd/{name}_{part}.txt")), dtype=int) - 1
        for part in ("crowd", "truth")
    )
    return _numbered(answers, truth)


def at_scale(name: str) -> DataSet:
    """Read CF, Polarity, Face or TREC as packaged by Li et al. 2019."""
    return _numbered(
        *(_table(f"crowd/{name}_{part}.csv").to_numpy() for part in ("label", "truth"))
    )


def music() -> DataSet:
    """Read the genres that the workers of Rodrigues et al. 2013 heard, with the songs' features."""
    rows = _table("music/MS.csv", ["worker", "item", "label", "truth"])
    rows[["label", "truth"]] -= 1
    data, files = _named(rows)
    features = _table("music/features_30_sec.csv").set_index("filename")
    features = features.drop(columns=["label", "length"]).loc[files.str.replace(".mp3", ".wav")]
    return replace(data, features=features.to_numpy(float))


def zencrowd() -> DataSet:
    """Read the links of Demartini et al. 2012. Those that share a mention are joined.

    Where a worker answered an item again, the first answer stands.
    """
    rows = _table("zencrowd/ZenCrowd_all.csv", ["worker", "item", "label", "truth", "time"])
    data, links = _named(rows.drop_duplicates(["worker", "item"]))
    return replace(data, edges=_sharing(links.str.split("-http").str[0]))


def product() -> DataSet:
    """Read the pairs of products of Wang et al. 2012. Those that share a product are joined."""
    rows = _table("product/answer.csv").merge(_table("product/truth.csv"))
    data, pairs = _named(rows.rename(columns={"question": "item", "answer": "label"}))
    return replace(data, edges=np.vstack([_sharing(pairs.str.split("_").str[i]) for i in (0, 1)]))


def gpt_on_cora() -> np.ndarray:
    """Read GPT's first choice for each paper of Cora, as collected by He et al. 2023."""
    return np.array([int(line.split(b",")[0]) for line in read("gpt/cora.csv").splitlines()])


def _table(name: str, columns: list[str] | None = None) -> pd.DataFrame:
    return pd.read_csv(io.BytesIO(read(name)), names=columns)


def _numbered(answers: np.ndarray, known: np.ndarray) -> DataSet:
    truth = np.full(answers[:, 0].max() + 1, -1)
    truth[known[:, 0]] = known[:, 1]
    return DataSet(truth, answers=answers)


def _named(rows: pd.DataFrame) -> tuple[DataSet, pd.Index]:
    """Number the items and workers of rows that have a label and a truth, and name the items."""
    (items, names), (workers, _) = pd.factorize(rows["item"]), pd.factorize(rows["worker"])
    answers = np.stack([items, workers, rows["label"]], axis=1)
    return _numbered(answers, np.stack([items, rows["truth"]], axis=1)), names


def _sharing(keys: pd.Index) -> np.ndarray:
    """Return all pairs of items that have the same key."""
    items = pd.DataFrame({"key": keys, "item": range(len(keys))})
    pairs = items.merge(items, on="key")[["item_x", "item_y"]].to_numpy()
    return pairs[pairs[:, 0] < pairs[:, 1]]
