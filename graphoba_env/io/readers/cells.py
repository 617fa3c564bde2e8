"""What the text of one cell means, on the way in and on the way out."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import islice

import numpy as np
from numpy.typing import NDArray

Objects = NDArray[np.object_]
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
FRACTION = re.compile(r"-?\d+[.,]\d*[1-9]\d*")
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d\d")
_COMMENT = re.compile(r"[#%]([\s#%]|$)|```\w*$")  # or the fence around a table from a chat
# Apostrophes count too, so that a text which already starts with one survives the round trip.
_FORMULA = re.compile(rf"'*([=+\-@\t\r]|{_COMMENT.pattern})")


def object_array(values: Iterable[object]) -> Objects:
    """Return a flat array, even of tuples."""
    return np.fromiter(values, object)


def clean(text: str) -> str:
    """Drop what nobody can see: outer spaces, no-break spaces, and how accents are stored."""
    if text.isascii():
        return text.strip()
    return unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ").strip()


def as_text(value: object) -> str:
    """Return the text by which a Python value is matched; pandas turns 7 into 7.0 beside a gap."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        value = int(value)
    return clean(str(value))


def is_comment(first_cell: str) -> bool:
    """Tell whether a row is surely a comment; `#python` may be a name."""
    return _COMMENT.match(first_cell) is not None


def escape(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run, or that reads as a comment."""
    return f"'{text}" if _FORMULA.match(text) and not NUMBER.fullmatch(text) else text


def unescape(text: str) -> str:
    """Undo `escape`."""
    return text[1:] if text.startswith("'") and escape(text[1:]) == text else text


def loosely(text: str) -> str:
    """Return a key that is equal for `Spam` and `spam.`, and for `1`, `1.0` and `true`."""
    key = unicodedata.normalize("NFKC", unescape(text)).casefold().replace("\N{MINUS SIGN}", "-")
    key = re.sub(r"^\+?(-?\d+)([.,]0{1,2}|\.0*)?$", r"\1", key)
    key = re.sub(r"(?<=\w)\.$", "", key)
    return {"true": "1", "false": "0"}.get(key, key)


def are_prose(texts: Objects) -> bool:
    """Tell whether cells read like sentences rather than names, in scripts without spaces too."""
    lengths = [len(re.findall(r"[\u0e00-\u0eff\u3040-\u9fff]{1,2}|\S+", t)) for t in texts[:200]]
    return sum(lengths) >= 3 * len(lengths) > 0


def in_order(texts: Iterable[str]) -> list[int]:
    """Return the positions of `texts` in sorted order, with 9 before 10 if all are digits."""
    keys = list(texts)
    order = sorted(range(len(keys)), key=keys.__getitem__)
    if all(map(str.isdigit, keys)):
        order.sort(key=list(map(len, keys)).__getitem__)
    return order


def examples(values: Iterable[object], count: int = 5) -> str:
    """Quote the first few values, cut short, for a message."""
    shown = [repr(str(value)[:60]) for value in islice(values, count + 1)]
    return ", ".join(shown[:count]) + (", ..." if len(shown) > count else "")


def refuse_totals(where: str, ids: Iterable[str]) -> None:
    """Refuse the row of sums that a spreadsheet puts under a table."""
    if totals := [text for text in ids if text.lower() in ("total", "grand total", "-")]:
        raise ValueError(f"{where}: {totals[0]!r} is not a vertex or an annotator; delete that row")


def refuse_rounded(where: str, ids: Iterable[str]) -> None:
    """Refuse long ids that a spreadsheet took for numbers: they no longer tell items apart."""
    if rounded := list(filter(_ROUNDED.fullmatch, ids)):
        raise ValueError(
            f"{where}: a spreadsheet has rounded long ids to {examples(rounded, 2)}. "
            "Import that column as text"
        )
