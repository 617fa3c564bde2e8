"""The report's sections, and the page that holds them."""

import base64
import hashlib
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

import numpy as np

from ...io.files import refuse_existing
from .. import review
from ..fitting import FilePath, Fitted
from ..forecast import forecast, milestones
from ..item_map import is_network
from ..sizes import class_sizes
from ..summary import Facts, inputs_lines, result_lines, span
from .figures import class_colours, forecast_chart, map_data
from .markup import Html, interval_bar, shortened, table, tag

MAX_ANNOTATORS, MAX_SUSPECTS = 200, 100
TITLE = "Labelling report"


def check_report(path: FilePath | None, overwrite: bool = False) -> None:
    """Refuse a name that cannot be written before any work is done."""
    if path is not None:
        if Path(path).suffix.lower() not in (".html", ".htm"):
            raise ValueError(f"a report's name ends in .html: {Path(path).name}")
        refuse_existing(path, overwrite)


def page(fitted: Fitted, predictions: np.ndarray, facts: Facts) -> str:
    """Return the whole page. Its policy lets it load nothing, and run no script but its own."""
    style, script = (
        Html(files(__package__).joinpath(name).read_text("utf-8"))
        for name in ("report.css", "map.js")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    head = Html(
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
    )
    sections = {
        "Forecast": _forecast(fitted),
        "Class sizes": _sizes(fitted, predictions),
        "Map": _map(fitted, predictions),
        "Annotators": _annotators(fitted),
        "Suspect answers": _suspects(fitted),
    }
    main = tag(
        "main",
        tag("h1", TITLE),
        *(_note(line) for line in inputs_lines(facts)),
        *(tag("p", line, class_="result") for line in result_lines(facts)),
        "" if facts["converged"] else tag("p", "The fit did not converge.", class_="result"),
        *(tag("section", tag("h2", title), *parts) for title, parts in sections.items()),
    )
    head = tag("head", head, tag("title", TITLE), tag("style", style))
    return "<!doctype html>\n" + tag(
        "html", head, tag("body", main, tag("script", script)), lang="en"
    )


def _note(text: str) -> Html:
    return tag("p", text, class_="note")


def _forecast(fitted: Fitted) -> Iterator[Html]:
    if fitted.n_classes_seen < 2:
        yield _note("There is no forecast until two classes have been seen.")
        return
    ahead = forecast(fitted)
    yield _note("The accuracy to expect if suggest chooses further labels, with a 90% band.")
    yield forecast_chart(ahead)
    rows = [
        (f"{more:,}", f"{accuracy:.1%}", span(low, high))
        for more, accuracy, low, high in milestones(ahead).itertuples(index=False)
    ]
    yield table(["Further labels", "Accuracy", "90% band"], rows, "nnn")


def _sizes(fitted: Fitted, predictions: np.ndarray) -> Iterator[Html]:
    sizes, n = class_sizes(fitted, predictions).itertuples(index=False), len(predictions)
    rows = [
        (
            _with_dot(name, colour),
            f"{size:,.0f}",
            f"{low:,} to {high:,}",
            interval_bar(size / n, low / n, high / n),
            f"{n_predicted:,}",
        )
        for (name, size, low, high, n_predicted), colour in zip(
            sizes, class_colours(len(fitted.inputs.classes)), strict=True
        )
    ]
    yield _note(
        "A size is the sum of a class's probabilities, so it counts doubtful items in part."
    )
    yield table(["Class", "Size", "90% interval", "Share of all", "Predicted"], rows, "tnntn")


def _with_dot(name: object, colour: str) -> Html:
    return tag("span", tag("i", class_="dot", style=f"background:{colour}"), shortened(name))


def _map(fitted: Fitted, predictions: np.ndarray) -> Iterator[Html]:
    inputs, (data, n_shown) = fitted.inputs, map_data(fitted, predictions)
    kinds = {
        "edges": inputs.graph.n_edges > 0,
        "texts": inputs.texts is not None and not is_network(fitted),
        "features": inputs.features is not None and not is_network(fitted),
    }
    placed_by = " and ".join(kind for kind, used in kinds.items() if used) or "answers"
    sample = f" These are {n_shown:,} drawn at random." if n_shown < len(predictions) else ""
    yield _note(
        f"Items are placed by their {placed_by}, with related ones close together. Pale ones are "
        f"doubtful, and labelled ones have a rim. Point at one to read it.{sample}"
    )
    colours = class_colours(len(inputs.classes))
    yield tag("p", *map(_with_dot, inputs.classes, colours), class_="key")
    canvas = tag("canvas", role="img", aria_label="A map of the items, coloured by class")
    yield tag("div", canvas, tag("div", id="tip", hidden=""), id="map")
    yield tag("script", data, type="application/json", id="map-data")


def _annotators(fitted: Fitted) -> Iterator[Html]:
    if fitted.answered_by is None:
        yield _note("The labels name no annotators.")
        return
    everyone = review.annotators(fitted)
    shown = everyone.nlargest(MAX_ANNOTATORS, "n_answers").sort_values("reliability", kind="stable")
    some = f" These are the {len(shown)} busiest of {len(everyone):,}." * (
        len(shown) < len(everyone)
    )
    yield _note(
        f"Reliability is the chance of a right answer. The least reliable come first.{some}"
    )
    rows = [
        (
            shortened(who),
            f"{n:,}",
            f"{mean:.1%}",
            span(low, high),
            interval_bar(mean, low, high),
            usual,
        )
        for who, mean, low, high, n, usual in shown.itertuples(index=False)
    ]
    header = ["Annotator", "Answers", "Reliability", "90% interval", "", "Usual confusions"]
    yield table(header, rows, "tnnntt")


def _suspects(fitted: Fitted) -> Iterator[Html]:
    answers = review.suspects(fitted)
    likely = answers[answers.chance_wrong > 0.5]
    some = f" These are the first {MAX_SUSPECTS}." * (len(likely) > MAX_SUSPECTS)
    yield _note(f"More likely wrong than right: {len(likely):,} of {len(answers):,} answers.{some}")
    if len(shown := likely.head(MAX_SUSPECTS)):
        shown = shown.assign(chance_wrong=shown.chance_wrong.map("{:.0%}".format))
        header = [name.replace("_", " ").capitalize() for name in shown]
        kinds = "".join("n" if name == "chance_wrong" else "t" for name in shown)
        yield table(header, [[*map(shortened, row)] for row in shown.to_numpy()], kinds)
