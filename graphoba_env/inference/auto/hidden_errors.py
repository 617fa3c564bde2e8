"""Errors that no answer contradicts, and that the field may have learnt along with the truth."""

import math

from ...compiled.jit import inner
from .annotators.answers import Answers
from .annotators.likelihood import Annotators, error_of
from .priors import PRIORS

GOLD_ITEMS, PATCH_ERROR, PATCH_FORESEEN = (
    PRIORS.gold_items,
    PRIORS.patch_error,
    PRIORS.patch_foreseen,
)
SHARED_GUESSES = PRIORS.shared_guesses


@inner
def hidden_errors(annotators: Annotators) -> float:
    """Return how far errors are likely to lie in patches, from 0 to 1.

    Every annotator errs. If one of them gives nearly all the answers and the field sees few of
    their errors, the rest are likely to be ones that it has learnt.
    """
    answers = annotators.confusions.answers
    n_answers = len(answers.pairs)
    if not n_answers:
        return 0.0
    alone = answers.concentration * (n_answers / (n_answers + answers.n_gold)) ** 2
    alone *= min(len(answers.items) / n_answers, 1.0)
    learnt = min(annotators.foreseen / PATCH_FORESEEN, 1.0)
    return alone * learnt * math.exp(-((error_of(annotators) / PATCH_ERROR) ** 2))


@inner
def shared_errors(annotators: Annotators, n_items: int) -> float:
    """Return how far the field has likely learnt one annotator's errors, from 0 to 1.

    The prior expects some items to mislead. Those that the field does not find are absent, or
    else shared by their neighbours, which is likelier if few answers look like guesses. Gold
    tells the two apart, and the consensus takes over as the answers cover the items.
    """
    answers = annotators.confusions.answers
    not_found = max(1 - annotators.misleading / annotators.expected_misleading, 0.0)
    guesses = error_of(annotators) / (1 - 1 / len(answers.uses))
    careful = math.exp(-((guesses / SHARED_GUESSES) ** 4))
    unanswered = 1 - len(answers.items) / n_items
    return not_found * careful * answers.concentration * _unchecked(answers) * unanswered


@inner
def unseen_share(annotators: Annotators) -> float:
    """Return the share of answered items that mislead the field as they do the annotators.

    What misleads a crowd often shows in an item's features too. So the field's agreement cannot
    lower the share of misleading items below the prior's, as gold can.
    """
    answers = annotators.confusions.answers
    crowd = answers.compared * (1 - answers.concentration)
    crowd *= _unchecked(answers)
    return max(annotators.expected_misleading - annotators.misleading, 0.0) * crowd


@inner
def _unchecked(answers: Answers) -> float:
    return GOLD_ITEMS / (GOLD_ITEMS + answers.n_gold)
