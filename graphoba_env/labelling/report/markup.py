"""HTML in which every plain string is escaped, so that no caller has to remember to."""

from collections.abc import Iterable, Sequence
from html import escape

MAX_CHARACTERS = 200


class Html(str):
    """Text that is already markup."""


def tag(name: str, /, *children: object, **attributes: object) -> Html:
    """Return an element. `class_` and `aria_label` stand for `class` and `aria-label`."""
    named = {key.strip("_").replace("_", "-"): value for key, value in attributes.items()}
    opening = "".join(f' {key}="{escape(str(value))}"' for key, value in named.items())
    inside = "".join(c if isinstance(c, Html) else escape(str(c)) for c in children)
    return Html(f"<{name}{opening}>{inside}</{name}>")


def table(header: Sequence[str], rows: Iterable[Sequence[object]], kinds: str) -> Html:
    """Return a table. `kinds` has a letter for each column: `n` for numbers, `t` for text."""

    def row(cell: str, values: Sequence[object]) -> Html:
        return tag("tr", *(tag(cell, v, class_=k) for v, k in zip(values, kinds, strict=True)))

    body = tag("tbody", *(row("td", values) for values in rows))
    return tag("div", tag("table", tag("thead", row("th", header)), body), class_="scroll")


def interval_bar(value: float, low: float, high: float) -> Html:
    """Return a mark at `value` within a band, on a scale from 0 to 1."""
    band = tag("i", style=f"left:{low:.1%};width:{high - low:.1%}")
    return tag("div", band, tag("b", style=f"left:{value:.1%}"), class_="bar")


def shortened(value: object) -> str:
    """Return the beginning of a long text."""
    text = str(value)
    return text if len(text) <= MAX_CHARACTERS else f"{text[: MAX_CHARACTERS - 1]}…"
