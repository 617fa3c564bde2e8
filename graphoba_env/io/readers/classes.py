"""The classes that labels name, however each is spelt."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from .cells import FRACTION, NUMBER, as_text, examples, in_order, loosely, unescape

log = logging.getLogger(__name__)

_NO_ANSWER = {"na", "n/a", "#n/a", "nan", "null", "<na>"}


def _key(text: str) -> str:
    return loosely(unescape(text))


def _stated(spellings: Sequence[str], classes: Sequence[Any]) -> dict[str, int]:
    if isinstance(classes, str):
        raise TypeError(f"classes must be a list of names, not the text {classes!r}")
    exact = {as_text(name): at for at, name in enumerate(classes)}
    if len(exact) < max(2, len(classes)) or "" in exact:
        raise ValueError(f"classes must be two or more different names, not {examples(classes)}")
    keys = Counter(map(_key, exact))
    loose = {_key(text): at for text, at in exact.items() if keys[_key(text)] == 1}
    number = {text: exact.get(unescape(text), loose.get(_key(text), -1)) for text in spellings}
    if strays := [t for t in spellings if number[t] < 0 and _key(t) not in _NO_ANSWER]:
        raise ValueError(f"labels {examples(strays)} are not among the classes {examples(classes)}")
    return number


def number_classes(
    counts: Mapping[str, int], originals: Mapping[str, Any], classes: Sequence[Any] | None
) -> tuple[dict[str, int], list[Any]]:
    """Each spelling's class (-1 for "no answer"), and each class as it is most often spelt."""
    spellings = sorted(counts, key=lambda text: (-counts[text], len(text), text.swapcase()))
    if classes is not None:
        return _stated(spellings, classes), list(classes)
    scores = list(filter(FRACTION.fullmatch, spellings))
    among_words = any(text[0].isalpha() and _key(text) not in _NO_ANSWER for text in spellings)
    if scores and (among_words or max(map(len, scores)) > len("0.125")):
        raise ValueError(
            f"labels such as {examples(scores, 3)} look like gains or scores, not classes. "
            "If they are classes, list them with --classes"
        )
    usual: dict[str, str] = {}
    for text in spellings:
        if usual.setdefault(_key(text), text) != text:
            log.warning("read the label %r as %r", text, usual[_key(text)])
    keys = [key for key in usual if key not in _NO_ANSWER]
    if not all(NUMBER.fullmatch(key) or key in ("yes", "no") for key in keys):
        for key in sorted(_NO_ANSWER.intersection(usual)):
            log.warning("took %r for a class; for no answer, leave the cell empty", usual[key])
        keys = list(usual)
    keys = [keys[at] for at in in_order(keys)]
    number = {key: at for at, key in enumerate(keys)}
    names = [originals.get(usual[key], usual[key]) for key in keys]
    names = [unescape(name) if isinstance(name, str) else name for name in names]
    names = [int(name) if isinstance(name, float) and name.is_integer() else name for name in names]
    return {text: number.get(_key(text), -1) for text in spellings}, names
