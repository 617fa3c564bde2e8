"""A labelling campaign at one moment: one fit, and every question that can be put to it."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from ..checks import positive_number, whole_number
from ..io.files import new_file
from ..io.options import ReadOptions
from ..io.readers import Source, read_inputs
from . import review
from .audit import draw_sample, score_sample
from .fitting import FilePath, fit
from .forecast import forecast
from .hiring import hire
from .picture import check_picture, draw
from .report import check_report, page
from .rounds import choose, round_table, still_out
from .sizes import Aimed, aimed, class_sizes

DEFAULT_BATCH = 25


class Campaign:
    """Everything that you have about your items, read and fitted once.

    `infer` and `suggest` are short for a `Campaign` and one of its methods. Each input is a path or
    a Python object, and any may be left out as long as something lists the items.

    Args:
        graph: A NetworkX graph, a DataFrame or list of edges, or an adjacency matrix.
        labels: A DataFrame of answers (`vertex,label` or `task,worker,label`), a Series or a dict.
        features: Numbers for each item: a DataFrame by item, or a matrix in the items' order.
        texts: A Series or list of strings, or a DataFrame with a column of them.
        text_model: A Sentence Transformers model's name or folder, in place of TF-IDF.
        gold: Classes that are known to be right, in the forms of `labels`. None is overruled.
        predictions: A model's class for each item, or its probability for each item and class.
        exclude: The items that cannot be sent out.
        pending: The items that are still out. None of them is suggested, and a batch allows for
            those that have no answer yet.
        annotators: Those for hire: a dict or Series of prices, or a table `annotator,price`.
        audit: The true classes of a random sample, such as `draw_audit` gives. They score the
            predictions, and play no part in them.
        aim: A rare class at which to aim picks and predictions.
        classes: Every class, if the labels may not show them all. Any other label is an error.
        columns: The names of columns by role, in addition to those of `reading`.
        reading: How to read tables that do not explain themselves.

    Raises:
        ValueError: An input cannot be read, or could be read in more than one way.

    Examples:
        >>> import graphoba_env as oba
        >>> campaign = oba.Campaign([("a", "b"), ("c", "d")], {"a": "spam", "c": "ham"})
        >>> campaign.infer().label.tolist()
        ['spam', 'spam', 'ham', 'ham']
        >>> campaign.class_sizes()["size"].round().tolist()
        [2.0, 2.0]
    """

    def __init__(
        self,
        graph: "Source | None" = None,
        labels: "Source | None" = None,
        *,
        features: "Source | None" = None,
        texts: "Source | None" = None,
        text_model: FilePath | None = None,
        gold: "Source | None" = None,
        predictions: "Source | None" = None,
        exclude: "Source | None" = None,
        pending: "Source | None" = None,
        annotators: "Source | None" = None,
        audit: "Source | None" = None,
        aim: object = None,
        classes: Sequence[object] | None = None,
        columns: Mapping[str, str] | None = None,
        reading: ReadOptions | None = None,
    ) -> None:
        inputs = read_inputs(
            graph,
            labels,
            features,
            columns,
            classes,
            texts=texts,
            gold=gold,
            predictions=predictions,
            exclude=exclude,
            pending=pending,
            annotators=annotators,
            audit=audit,
            reading=reading,
        )
        if annotators is not None and not inputs.prices:
            raise ValueError("the annotators are none: give a row for each, with its price")
        self._columns = {**(reading.columns if reading else {}), **(columns or {})}
        self._fitted = fit(inputs, text_model, aim)

    def infer(self, probabilities: bool = False) -> pd.DataFrame:
        """Return a class and a confidence for every item.

        Args:
            probabilities: Whether to add a column `p_<class>` for each class.

        Returns:
            The columns `vertex`, `label`, `confidence` and `n_labels`. Its `attrs` hold
            `expected_accuracy`, `accuracy_interval` (90%), `reliabilities` by worker and
            `converged`. With an aim they hold `aim`, and with an audit, `audit`.
        """
        fitted = self._fitted
        columns = {
            "vertex": fitted.inputs.graph.names,
            "label": fitted.class_names(self._predictions),
            "confidence": fitted.confidence(self._predictions),
            "n_labels": fitted.n_labels,
        }
        for k, name in enumerate(fitted.inputs.classes if probabilities else ()):
            columns[f"p_{name}"] = fitted.marginals[:, k]
        return self._with_facts(pd.DataFrame(columns))

    def suggest(self, batch: int | None = None, money: float | None = None) -> pd.DataFrame:
        """Return the different items whose labels, together, would teach the most.

        The same inputs always give the same round. It is shorter if too few items can be sent out.

        Args:
            batch: The most items to send out: 25, unless there is `money`.
            money: The most to spend on the `annotators`.

        Returns:
            The columns `vertex` and `gain`, in the order of choice. A gain is the number of right
            predictions that the label is expected to add to those above it. With `annotators`
            come `annotator` and `price`, and with `texts` their own columns. `attrs` are as in
            `infer`.

        Raises:
            ValueError: There is `money` and nobody to pay, or it buys nothing.
        """
        fitted, prices = self._fitted, self._fitted.inputs.prices
        if money is not None:
            money = positive_number("money", money)
            if not prices:
                raise ValueError("money needs prices: give --annotators (in Python, annotators=)")
        if batch is None:
            batch = DEFAULT_BATCH if money is None else len(fitted.n_labels)
        batch = whole_number("batch", batch)
        if prices:
            items, columns = hire(fitted, batch, money)
        else:
            items, gains = choose(fitted, batch)
            columns = {"gain": gains}
        return self._with_facts(round_table(fitted, items, columns, self._columns))

    def draw_audit(self, size: int = 100) -> pd.DataFrame:
        """Return a random sample of the items that are not excluded, for someone sure to label.

        Args:
            size: How many items. With 100, the interval is about 7 points either way.

        Returns:
            The columns `vertex` and an empty `label`, then the texts' own. Fill in `label`, and
            give the table as `audit`.
        """
        items = draw_sample(self._fitted.inputs, whole_number("size", size))
        columns = {"label": [None] * len(items)}
        return self._with_facts(round_table(self._fitted, items, columns, self._columns))

    def class_sizes(self) -> pd.DataFrame:
        """Return how many items each class has.

        Returns:
            The columns `class`, `size` (the sum of its probabilities), `low` and `high` (a 90%
            interval) and `n_predicted`. A rare class is larger than its predictions say.
        """
        return class_sizes(self._fitted, self._predictions)

    def annotators(self) -> pd.DataFrame:
        """Return how each annotator has done.

        Returns:
            The columns `worker`, `reliability` (the chance of a right answer), `low` and `high` (a
            90% interval), `n_answers` and `confusions`. `ham as spam (7 of 20)` says that of 20
            items that seem to be ham, the annotator called 7 spam.

        Raises:
            ValueError: The labels name no workers.
        """
        return review.annotators(self._fitted)

    def suspects(self) -> pd.DataFrame:
        """Return every answer, those most likely to be wrong first.

        Returns:
            The columns `vertex`, `worker` if known, `given`, `likeliest`, `chance_wrong` and, with
            texts, `text`.
        """
        return review.suspects(self._fitted)

    def forecast(self, more: int | None = None) -> pd.DataFrame:
        """Return the accuracy to expect from further labels that `suggest` chooses.

        Args:
            more: The most further labels. By default about twice those so far, up to 1,000.

        Returns:
            The columns `more_labels`, from 0, `accuracy`, and `low` and `high` (a 90% band).

        Raises:
            ValueError: Fewer than two classes have been seen.
        """
        return forecast(self._fitted, None if more is None else whole_number("more", more))

    def write_report(self, path: FilePath, overwrite: bool = False) -> None:
        """Write one HTML page: the forecast, class sizes, annotators, suspects and a map.

        It needs no other file and no network. It holds the beginnings of your texts.

        Args:
            path: A name that ends in `.html`.
            overwrite: Whether a file there may be replaced.
        """
        check_report(path, overwrite)
        text = page(self._fitted, self._predictions, self._facts)
        with new_file(path, overwrite) as temporary:
            temporary.write_text(text, "utf-8", "replace")

    def write_picture(self, path: FilePath, suggested: Sequence[object] = ()) -> None:
        """Draw the items, coloured by class.

        Args:
            path: A new `.png`, `.svg` or `.pdf` file.
            suggested: Items to ring, such as the column `vertex` of a round.
        """
        check_picture(path)
        ringed, names = set(suggested), self._fitted.inputs.graph.names
        draw(path, self._fitted, [item for item, name in enumerate(names) if name in ringed])

    @cached_property
    def _aimed(self) -> Aimed | None:
        return None if self._fitted.aim is None else aimed(self._fitted, self._fitted.aim)

    @property
    def _predictions(self) -> np.ndarray:
        return self._aimed.predictions if self._aimed else self._fitted.likeliest

    @cached_property
    def _facts(self) -> dict[str, object]:
        """Plain values only, since pandas copies, compares and saves a table's `attrs`."""
        fitted, predictions = self._fitted, self._predictions
        inputs, beliefs = fitted.inputs, fitted.beliefs
        counts = np.bincount(inputs.answers.labels, minlength=len(inputs.classes)).tolist()
        reliabilities = [] if beliefs.reliabilities is None else beliefs.reliabilities.tolist()
        by_name = dict(zip(fitted.workers, reliabilities, strict=False))
        facts = {
            "n_vertices": inputs.graph.n_vertices,
            "n_edges": inputs.graph.n_edges,
            "n_gold": len(inputs.gold.items),
            "n_predictions": 0 if inputs.predictions is None else len(inputs.predictions.items),
            "n_pending": len(still_out(fitted)),
            "n_excluded": len(inputs.exclude),
            "labels_per_class": dict(zip(inputs.classes, counts, strict=True)),
            "expected_accuracy": float(fitted.confidence(predictions).mean()),
            "accuracy_interval": fitted.accuracy_interval(predictions),
            "reliabilities": {name: by_name[name] for name in inputs.answers.worker_names},
            "converged": beliefs.converged,
        }
        if self._aimed:
            facts["aim"] = self._aimed.facts
        if inputs.audit:
            facts["audit"] = score_sample(inputs, predictions)
        return facts

    def _with_facts(self, table: pd.DataFrame) -> pd.DataFrame:
        table.attrs = self._facts
        return table
