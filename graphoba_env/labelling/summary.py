"""A table's `attrs` in words, for the command line and the report."""

from collections.abc import Iterator, Mapping
from typing import Any

Facts = Mapping[str, Any]

_COUNTED = {
    "n_gold": "Gold",
    "n_predictions": "Predictions",
    "n_pending": "Still out",
    "n_excluded": "Excluded",
}


def span(low: float, high: float) -> str:
    """Return an interval of shares."""
    return f"{low:.1%} to {high:.1%}"


def inputs_lines(facts: Facts) -> Iterator[str]:
    """Say what was read, so that a misread shows."""
    counts = facts["labels_per_class"]
    per_class = ", ".join(f"{str(name)!r} {count:,}" for name, count in counts.items())
    yield (
        f"Vertices: {facts['n_vertices']:,}. Edges: {facts['n_edges']:,}. "
        f"Labels: {sum(counts.values()):,}" + (f" ({per_class})." if counts else ".")
    )
    if others := [f"{name}: {facts[key]:,}." for key, name in _COUNTED.items() if facts[key]]:
        yield " ".join(others)
    if reliabilities := facts["reliabilities"]:
        worst = sorted(reliabilities, key=reliabilities.get)[:3]
        shown = ", ".join(f"{str(name)!r} {reliabilities[name]:.2f}" for name in worst)
        yield f"Workers: {len(reliabilities):,}. Least reliable: {shown}."


def result_lines(facts: Facts) -> Iterator[str]:
    """Say how far to trust the result."""
    counts = facts["labels_per_class"]
    if len(counts) == 1:
        yield "Only one class has been seen, so every vertex is given that class."
    if any(counts.values()) or facts["n_gold"] or facts["n_predictions"]:
        interval = span(*facts["accuracy_interval"])
        yield f"Expected accuracy: {facts['expected_accuracy']:.1%} (90% interval: {interval})."
        if aim := facts.get("aim"):
            yield (
                f"Predicted {str(aim['class'])!r}: {aim['n_predicted']:,}. Expected precision: "
                f"{aim['precision']:.1%} ({span(*aim['precision_interval'])}). "
                f"Expected recall: {aim['recall']:.1%} ({span(*aim['recall_interval'])})."
            )
    if audit := facts.get("audit"):
        blank = f", and {audit['n_blank']:,} left blank" if audit["n_blank"] else ""
        scope = " of the items not excluded" if facts["n_excluded"] else ""
        yield (
            f"Audit: {audit['n_right']:,} of {audit['n_drawn']:,} right{blank}. "
            f"With 90% confidence, the accuracy{scope} is {span(*audit['interval'])}."
        )
