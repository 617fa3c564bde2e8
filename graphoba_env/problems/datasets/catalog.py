"""Loads any public set by its name."""

from dataclasses import replace

import numpy as np

from ... import checks
from .data_set import DataSet
from .download import read

PLANETOID = ("cora", "citeseer", "pubmed")
HETEROPHILOUS = {"actor": "actor", "chameleon": "chameleon_filtered", "minesweeper": "minesweeper"}
SPECTRAL_CROWDS = ("rte", "dog", "web")
LARGE_SCALE_CROWDS = ("cf", "polarity", "face", "trec")
CROWDS = (*SPECTRAL_CROWDS, *LARGE_SCALE_CROWDS, "music", "zencrowd", "product")
NAMES = (*PLANETOID, "facebook", *HETEROPHILOUS, "digits", "sms", "coragpt", *CROWDS)

# The standard split's validation vertices follow its training vertices.
TRAINING_PER_CLASS, N_VALIDATION = 20, 500


def load(name: str) -> DataSet:
    """Load a public set, and download its files if need be.

    Items and workers come in a fixed random order and without names, since the files' order and
    names often tell the class. Cora, Citeseer and Pubmed bring their standard split.

    Args:
        name: One of `NAMES`. The answers of "coragpt" are GPT's, one for each paper.

    Returns:
        The set.

    Raises:
        ValueError: The name is unknown.
        OSError: A file cannot be downloaded, or is damaged.

    Examples:
        >>> from graphoba_env.problems.datasets import load
        >>> load("digits").features.shape
        (1797, 64)
    """
    if checks.one_of("data set", name, NAMES) in PLANETOID:
        return _planetoid(name).shuffled()
    return (_crowd(name) if name in CROWDS else _items(name)).shuffled()


def _planetoid(name: str) -> DataSet:
    from . import parse

    (edges, truth, features), test = parse.planetoid(name)
    validation = TRAINING_PER_CLASS * (truth.max() + 1) + np.arange(N_VALIDATION)
    return DataSet(truth, edges, features, validation=validation, test=test)


def _crowd(name: str) -> DataSet:
    from . import parse_crowds

    if name in SPECTRAL_CROWDS:
        return parse_crowds.spectral(name)
    if name in LARGE_SCALE_CROWDS:
        return parse_crowds.at_scale(name)
    return getattr(parse_crowds, name)()


def _items(name: str) -> DataSet:
    from . import parse, parse_crowds

    if name == "digits":
        from sklearn.datasets import load_digits

        features, truth = load_digits(return_X_y=True)
        return DataSet(truth, features=features)
    if name == "sms":
        lines = read("sms/sms.tsv").splitlines()
        kinds, texts = np.array([line.decode().split("\t", 1) for line in lines], object).T
        return DataSet((kinds == "spam").astype(int), texts=texts)
    if name in HETEROPHILOUS:
        raw = parse.heterophilous(HETEROPHILOUS[name])
    else:
        raw = parse.facebook() if name == "facebook" else parse.cora()
    data = DataSet(np.unique(raw.classes, return_inverse=True)[1], raw.edges, raw.features)
    if name != "coragpt":
        return data
    labels = parse_crowds.gpt_on_cora()
    return replace(data, answers=np.stack([np.arange(len(labels)), 0 * labels, labels], axis=1))
