"""Generated texts in two classes, and simulated answers about them."""

import numpy as np
import pandas as pd

WORDS = {
    "ham": "lunch home tonight mum train late sorry dinner tomorrow film",
    "spam": "prize winner claim free urgent cash offer award ringtone bonus",
}
COMMON = "the you now call your for and this just today please here"


def messages(n=300, spam=0.3, seed=0):
    """Return a table of `text` and `kind`, by id."""
    rng = np.random.default_rng(seed)
    kinds = np.where(np.arange(n) < spam * n, "spam", "ham")[rng.permutation(n)]
    texts = [
        " ".join([*rng.choice(WORDS[kind].split(), 3), *rng.choice(COMMON.split(), 4)])
        for kind in kinds
    ]
    ids = pd.Index([f"m{number:04}" for number in range(n)], name="id")
    return pd.DataFrame({"text": texts, "kind": kinds}, ids)


def answers(kinds, accuracies, seed=0):
    """Return every worker's answer about every item of a Series of classes."""
    rng, other = np.random.default_rng(seed), {"ham": "spam", "spam": "ham"}
    rows = [
        (item, worker, kind if rng.random() < accuracy else other[kind])
        for item, kind in kinds.items()
        for worker, accuracy in accuracies.items()
    ]
    return pd.DataFrame(rows, columns=["task", "worker", "label"])
