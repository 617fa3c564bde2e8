"""What a user can say about how their files are read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

ROLES = {
    "source": "one end of each edge",
    "target": "the other end",
    "weight": "the edges' weights",
    "vertex": "the items' ids",
    "label": "the labels",
    "worker": "the annotators",
    "gold": "the known classes",
    "prediction": "the predicted classes",
    "text": "the texts",
    "price": "the annotators' prices",
}


@dataclass(frozen=True)
class ReadOptions:
    """How to read tables that do not explain themselves. It applies to every input of a call.

    Args:
        columns: The name of the column for each role: `source`, `target`, `weight`, `vertex`,
            `label`, `worker`, `gold`, `prediction`, `text` or `price`. Without a header, columns
            are called `column1`, `column2` and so on. An empty name leaves a role unfilled.
        encoding: The encoding of text files, such as `cp1252` or `utf-16`.
        decimal: The decimal mark of text files, `.` or `,`.
        no_answer: Labels that mean "no answer", such as `-1` or `"cannot tell"`.
        annotator_columns: For labels with a row for each item and a column for each annotator,
            the names of those columns. `*` stands for any text, as in `rater_*`.
        sheet: The sheet to read from a workbook that has several.

    Raises:
        ValueError: If a role, the encoding or the decimal mark is unknown.
        TypeError: If `no_answer` or `annotator_columns` is not a list.

    Examples:
        >>> import graphoba_env as oba
        >>> oba.ReadOptions(columns={"label": "verdict"}, no_answer=["cannot tell"]).decimal
        '.'
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str = "utf-8"
    decimal: str = "."
    no_answer: Sequence[object] = ()
    annotator_columns: Sequence[str] = ()
    sheet: str | None = None

    def __post_init__(self) -> None:
        if unknown := sorted(set(self.columns) - set(ROLES)):
            raise ValueError(f"columns has no role {unknown[0]!r}; use {', '.join(ROLES)}")
        if self.decimal not in (".", ","):
            raise ValueError(f"the decimal mark is '.' or ',', not {self.decimal!r}")
        try:
            "a".encode(self.encoding)
        except LookupError:
            raise ValueError(f"unknown encoding {self.encoding!r}; try cp1252 or utf-16") from None
        for name in "no_answer", "annotator_columns":
            if isinstance(value := getattr(self, name), str | int | float):
                raise TypeError(f"{name} must be a list, such as [{value!r}]")
