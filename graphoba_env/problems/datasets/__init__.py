"""The public data sets, as plain arrays and as problems."""

from .catalog import NAMES, load
from .data_set import DataSet
from .problems import citations, recorded_crowd, with_true_couplings
from .tasks import cora_with_gpt, music, planetoid, replayed, simulated

__all__ = [
    "NAMES",
    "DataSet",
    "citations",
    "cora_with_gpt",
    "load",
    "music",
    "planetoid",
    "recorded_crowd",
    "replayed",
    "simulated",
    "with_true_couplings",
]
