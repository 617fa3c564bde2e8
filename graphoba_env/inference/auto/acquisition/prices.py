"""Who should answer: the annotator whose answer is worth most for the money."""

import numpy as np

# How many standard deviations better than expected an annotator is taken to be. What an answer
# teaches about its annotator is worth something for as long as there is money to use it.
OPTIMISM = 1.0
# What is left of a source's worth, whose errors repeat those that it has already made.
SOURCE_WORTH = 0.2


def annotator_values(
    reliabilities: np.ndarray,
    deviations: np.ndarray,
    is_source: np.ndarray,
    shares: np.ndarray,
    share_left: float,
) -> np.ndarray:
    """Return (W,) what each annotator's answer is worth, where gold is worth 1.

    Args:
        reliabilities: (W,) the chance that each is right.
        deviations: (W,) its standard deviation.
        is_source: (W,) which are sources.
        shares: (K,) of the classes.
        share_left: The share of the budget that is not spent.
    """
    by_chance = float(shares @ shares)
    hoped = np.minimum(reliabilities + OPTIMISM * np.sqrt(share_left) * deviations, 1)
    skill = np.maximum((hoped - by_chance) / (1 - by_chance), 1e-3)
    return skill**2 * np.where(is_source, SOURCE_WORTH, 1)
