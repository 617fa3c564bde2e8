"""What `evaluate` returns."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..io.files import FilePath, new_file
from . import storage, tables
from .comparison import Comparison

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FILE_NAME = "results.json"  # in the folder of `graphoba compare --out`


class Results(Comparison):
    """The episodes of some agents on the same seeds of one env. Print it for a table.

    Intervals are 95% bootstrap intervals over seeds.

    Attributes:
        env: The env's id.
        seeds: The seeds that were asked for.
        steps: The steps at which curves were scored or, with prices, the amounts of money.
        unit: "labels" or "money".
        failures: Each episode in which an agent raised: `agent`, `seed`, `error`, `traceback`.

    Examples:
        >>> import graphoba_env as oba
        >>> results = oba.evaluate(["uniform"], seeds=3, budget=4)
        >>> results.steps, results.curve("uniform").shape
        ([0, 1, 2, 3, 4], (3, 5))
        >>> results.save("results.json")
        >>> oba.Results.load("results.json").mean("uniform") == results.mean("uniform")
        True
    """

    def table(self, baseline: str | None = None, markdown: bool = False) -> str:
        """Write the means as text.

        Args:
            baseline: The agent from which to add a table of paired differences.
            markdown: Write Markdown in place of aligned columns.

        Returns:
            The tables.
        """
        return tables.as_text(tables.comparison(self, baseline), markdown)

    def plot(
        self,
        path: FilePath | None = None,
        metrics: str | Sequence[str] = ("accuracy", "return"),
        overwrite: bool = False,
    ) -> Figure:
        """Draw mean curves with interval bands.

        Args:
            path: A file to write, whose suffix picks the format.
            metrics: The curves to draw, a panel each. Returns get a panel for each belief model,
                since they cannot be compared across models.
            overwrite: Replace the file if it exists.

        Returns:
            The Matplotlib figure.
        """
        from .plots import draw_curves, save_figure

        figure = draw_curves(self, [metrics] if isinstance(metrics, str) else metrics)
        if path is not None:
            save_figure(figure, path, overwrite)
        return figure

    def save(self, path: FilePath, overwrite: bool = False) -> None:
        """Write everything to a JSON file, which every later release reads.

        Args:
            path: The file to write.
            overwrite: Replace the file if it exists.

        Raises:
            OSError: The file exists, or cannot be written.
        """
        with new_file(path, overwrite) as temporary:
            storage.write(self, temporary)

    @classmethod
    def load(cls, path: FilePath) -> Results:
        """Read saved results.

        Args:
            path: A results file, or the folder that `graphoba compare --out` wrote.

        Returns:
            The results.

        Raises:
            ValueError: The file is damaged, or was written by a later release.
        """
        return cls(**storage.read(Path(path, FILE_NAME) if Path(path).is_dir() else path))

    def __repr__(self) -> str:
        return "\n".join([self.table(), *tables.failure_lines(self.failures)])
