"""The classes that labels, gold and predictions name, however each is spelt."""

import logging
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from ...limits import check_limit
from .cells import FRACTION, NUMBER, as_text, examples, in_order, loosely, unescape
from .items import Numbers
from .table import TextColumn

log = logging.getLogger(__name__)

_MISSING = {"na", "n/a", "#n/a", "nan", "null", "<na>"}
_ABSTENTIONS = {"?", "unlabelled", "unlabeled", "unknown", "skip", "skipped", "unsure", "not sure"}
_ABSTENTIONS |= {"cannot tell", "can't tell", "don't know", "no answer", "abstain"}
_LIST_THEM = "list all the classes with --classes (in Python, classes=)"


def _are_numbers(keys: set[str]) -> bool:
    return all(NUMBER.fullmatch(key) for key in keys)


def _refuse_ambiguous(keys: set[str]) -> None:
    """Refuse scores, and values that stand for "no answer" as often as for a class."""
    scores = sorted(filter(FRACTION.fullmatch, keys))
    if scores and (any(key[0].isalpha() for key in keys) or max(map(len, scores)) > len("0.125")):
        raise ValueError(
            f"labels such as {examples(scores, 3)} look like gains or scores, not classes. "
            f"If they are classes, {_LIST_THEM}"
        )
    if several := [
        key for key in keys if keys > set(re.split(r"\s*[,;|]\s*", key)) - {key} != set()
    ]:
        raise ValueError(
            f"the label {min(several)!r} names several classes. Give one a row, or {_LIST_THEM}"
        )
    negative = {key for key in keys if key[0] == "-" and NUMBER.fullmatch(key)}
    others = {key for key in keys if not NUMBER.fullmatch(key)}
    odd = keys & _ABSTENTIONS
    odd |= negative if len(negative) == 1 and not keys <= {"-1", "1"} else set()
    odd |= others if len(others) == 1 < len(keys) - 1 else set()
    if odd:
        raise ValueError(
            f"is the label {min(odd)!r} a class, beside {examples(sorted(keys - {min(odd)}))}? If "
            f"it means no answer, give --no-answer={min(odd)!r} (in Python, "
            f"ReadOptions(no_answer=)). If it is a class, {_LIST_THEM}"
        )


def _refuse_two_codings(keys: Mapping[str, set[str]]) -> None:
    """Refuse inputs that seem to code the same classes differently, as 0, 1 and ham, spam."""
    for (one, ours), (other, theirs) in combinations(keys.items(), 2):
        if not (ours <= theirs or theirs <= ours):
            shifted = [{str(int(key) + by) for key in ours if key.isdecimal()} for by in (1, -1)]
            apart = min(len(ours), len(theirs)) > 1 and (not ours & theirs or theirs in shifted)
            if apart or _are_numbers(ours) != _are_numbers(theirs):
                raise ValueError(
                    f"{one} ({examples(sorted(ours))}) and {other} ({examples(sorted(theirs))}) "
                    f"name different classes. Spell them alike, or {_LIST_THEM}"
                )


def _stated(spellings: Sequence[str], classes: Sequence[object]) -> dict[str, int]:
    if isinstance(classes, str):
        raise TypeError(f"classes must be a list of names, not the text {classes!r}")
    exact = {as_text(name): at for at, name in enumerate(classes)}
    if len(exact) < max(2, len(classes)) or "" in exact:
        raise ValueError(f"classes must be two or more different names, not {examples(classes)}")
    keys = Counter(map(loosely, exact))
    loose = {loosely(text): at for text, at in exact.items() if keys[loosely(text)] == 1}
    number = {text: exact.get(unescape(text), loose.get(loosely(text), -1)) for text in spellings}
    if strays := [t for t in spellings if number[t] < 0 and loosely(t) not in _MISSING]:
        raise ValueError(
            f"labels {examples(strays)} are not among the classes {examples(classes)}. "
            "Name any that mean no answer with --no-answer"
        )
    return number


def number_classes(
    columns: Mapping[str, TextColumn], classes: Sequence[object] | None
) -> tuple[list[object], dict[str, Numbers]]:
    """Return the classes as they are most often spelt, and each input's cells as class numbers.

    A cell that is empty, or marks a missing value among numbers, gets -1.
    """
    counts, values = Counter[str](), dict[str, object]()
    for column in columns.values():
        counts.update(dict(zip(column.texts, np.bincount(column.codes).tolist(), strict=True)))
        values = dict(zip(column.texts, column.values, strict=True)) | values
    spellings = sorted(filter(None, counts), key=lambda t: (-counts[t], len(t), t.swapcase()))
    if classes is not None:
        number, names = _stated(spellings, classes), list(classes)
    else:
        usual = {loosely(text): text for text in reversed(spellings)}
        keys = set(usual) - _MISSING
        _refuse_two_codings({n: set(map(loosely, c.texts)) & keys for n, c in columns.items()})
        _refuse_ambiguous(keys)
        check_limit("classes", len(keys))
        for text in spellings:
            if usual[loosely(text)] != text:
                log.warning("read the label %r as %r", text, usual[loosely(text)])
        if not _are_numbers(keys - {"yes", "no"}):
            for key in sorted(set(usual) & {*_MISSING, "none", "-"}):
                log.warning("took %r for a class; if it is none, give --no-answer", usual[key])
            keys = set(usual)
        ordered = np.array(list(keys), object)[in_order(keys)].tolist()
        number = {t: ordered.index(loosely(t)) for t in spellings if loosely(t) in keys}
        names = [values[usual[key]] for key in ordered]
        names = [unescape(name.strip()) if isinstance(name, str) else name for name in names]
        names = [int(n) if isinstance(n, float) and n.is_integer() else n for n in names]
    lookups = {name: [number.get(text, -1) for text in c.texts] for name, c in columns.items()}
    return names, {name: np.array(lookups[name], np.intp)[c.codes] for name, c in columns.items()}
