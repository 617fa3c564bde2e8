"""A table from any source, whose columns come out as distinct texts or as numbers."""

import logging
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..options import ReadOptions
from .cells import NUMBER, Objects, as_text, clean, examples, object_array
from .columns import matches, option

log = logging.getLogger(__name__)

Mask = NDArray[np.bool_]
INDEX = -1  # the position that stands for a DataFrame's index, or for the order of a file's rows
_ANSWER_ROLES = ("vertex", "label", "worker")


@dataclass(frozen=True)
class TextColumn:
    """Cells as positions among their distinct texts, so that ten million of them stay cheap."""

    texts: Objects  # a missing value is ""
    codes: NDArray[np.intp]
    values: Objects  # the Python value behind each text

    @classmethod
    def of(cls, cells: pd.Series | pd.Index | np.ndarray) -> Self:
        """Build a column of Python values. Those that are spelt alike are one."""
        codes, distinct = pd.factorize(cells)
        values = object_array([*distinct.tolist(), *[""] * bool((codes < 0).any())])
        return cls._merged(object_array(map(as_text, values)), codes, values)

    @classmethod
    def _merged(cls, texts: Objects, codes: np.ndarray, values: Objects) -> Self:
        merged, texts = pd.factorize(texts)
        return cls(texts, merged[codes], values[np.unique(merged, return_index=True)[1]])

    @property
    def cells(self) -> Objects:
        return self.texts[self.codes]

    @property
    def has_repeats(self) -> bool:
        return len(self.texts) < len(self.codes)

    def where(self, test: Callable[[str], object]) -> Mask:
        """Mark the rows whose cell passes `test`, which runs once for each distinct text."""
        return np.fromiter(map(test, self.texts), bool, len(self.texts))[self.codes]

    def holding(self, character: str) -> Mask:
        """Mark the rows whose cell holds `character`."""
        if character not in "".join(self.texts):
            return np.zeros(len(self.codes), bool)
        return self.where(lambda text: character in text)

    def among(self, texts: Collection[str]) -> Mask:
        """Mark the rows whose cell is one of `texts`."""
        return pd.Index(self.texts, dtype=object).isin(texts)[self.codes]

    def keep(self, rows: Mask | NDArray[np.intp]) -> "TextColumn":
        """Return the column with only these rows, and only their texts."""
        used = np.bincount(codes := self.codes[rows], minlength=len(self.texts)) > 0
        return TextColumn(self.texts[used], (np.cumsum(used) - 1)[codes], self.values[used])


@dataclass(frozen=True)
class Table:
    """Rows under a header. A file without one has the columns `column1`, `column2` and so on."""

    name: str
    header: list[str]
    cells: pd.DataFrame | list[pa.Array]  # a file's cells, row after row, in blocks of whole rows
    lines: np.ndarray  # where each row of `cells` stands in its source
    rows: NDArray[np.intp]  # the rows of `cells` that are still in the table
    options: ReadOptions
    has_header: bool = True
    has_index: bool = False
    unit: str = "line"
    is_mapping: bool = False  # a dict or a Series, whose columns' names are ours and not the user's
    _columns: dict[int, TextColumn] = field(default_factory=dict)  # shared by `keep`

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, at: int) -> TextColumn:
        if at not in self._columns:
            self._columns[at] = self._whole_column(at)
        whole = self._columns[at]
        return whole if len(self) == len(self.lines) else whole.keep(self.rows)

    def _whole_column(self, at: int) -> TextColumn:
        if isinstance(self.cells, pd.DataFrame):
            cells = self.cells.index.to_flat_index() if at == INDEX else self.cells.iloc[:, at]
            try:
                return TextColumn.of(cells)
            except (TypeError, pa.ArrowException):  # cells that hold lists or dicts
                return TextColumn.of(cells.map(str))
        parts = [block[at :: len(self.header)] for block in self.cells]
        encoded = pa.chunked_array(parts, pa.string()).dictionary_encode().combine_chunks()
        raw = encoded.dictionary.to_numpy(zero_copy_only=False)
        texts, codes = object_array(map(clean, raw)), encoded.indices.to_numpy()
        same = (texts == raw).all()
        return TextColumn(texts, codes, texts) if same else TextColumn._merged(texts, codes, texts)

    def numbers(self, columns: Sequence[int], dtype: type = np.float32) -> np.ndarray:
        """Return these columns as a matrix, with NaN where a cell is not a number."""
        if isinstance(self.cells, pd.DataFrame):
            frame = self.cells.iloc[:, list(columns)]
            if not all(kind.kind in "biuf" for kind in frame.dtypes):
                frame = frame.astype(object).apply(pd.to_numeric, errors="coerce")
            values = frame.to_numpy(dtype, na_value=np.nan)
        else:
            values, start = np.empty((len(self.lines), len(columns)), dtype), 0
            for block in self.cells:
                places = np.arange(len(block)).reshape(-1, len(self.header))[:, columns]
                parsed = _parse(block.take(places.ravel()), self.options.decimal)
                values[start : (start := start + len(places))] = parsed.reshape(places.shape)
        return values if len(self) == len(values) else values[self.rows]

    def check_numbers(
        self, columns: Sequence[int], values: np.ndarray, advice: str = ""
    ) -> np.ndarray:
        """Return `values`, the `numbers` of these columns, unless one of them is not finite."""
        if not (finite := np.isfinite(values)).all():
            row, column = np.unravel_index(finite.argmin(), finite.shape)
            cell, mark = (
                str(self[columns[column]].cells[row]),
                "." if self.options.decimal == "," else ",",
            )
            fix = "Write it in plain digits, or drop the column if it is not needed"
            if mark in cell and NUMBER.fullmatch(cell.replace(",", ".")):
                word = "comma" if mark == "," else "point"
                fix = f"For a decimal {word}, give --decimal {mark} (in Python, ReadOptions)"
                fix += ". Thousands must not be grouped"
            raise ValueError(
                f"{self.name}, {self.unit} {self.lines[self.rows[row]]}, column "
                f"{self.header[columns[column]]}: {cell[:60]!r} is not a number. {fix}{advice}"
            )
        return values

    def keep(self, rows: Mask | NDArray[np.intp]) -> Self:
        """Return the table with only these rows."""
        return replace(self, rows=self.rows[rows])

    def skip(self, rows: Mask, what: str) -> Self:
        """Return the table without the marked rows, and say how many of `what` it loses."""
        if not rows.any():
            return self
        first = f"{self.unit} {self.lines[self.rows[rows.argmax()]]}"
        log.warning("%s: skipped %d %s (the first on %s)", self.name, rows.sum(), what, first)
        return self.keep(~rows)

    def refuse(self, rows: Mask, cause: str) -> None:
        """Raise at the first of the marked rows, if there is one."""
        if rows.any():
            row = rows.argmax()
            cells = filter(None, (self[at].cells[row] for at in range(min(6, len(self.header)))))
            place = f"{self.unit} {self.lines[self.rows[row]]}"
            raise ValueError(f"{self.name}, {place} ({examples(cells)}): {cause}")

    def candidates(self, role: str) -> list[int]:
        """Return the columns named for `role`. One `--vertex-column` need not fit every table."""
        named = self.options.columns.get(role)
        if named == "":
            return []
        if named is not None and (found := matches(self._titles(), role, str(named))):
            return found
        if named is not None and role != "vertex":
            raise self.missing(role)
        # With `--vertex-column category`, that column is not also the labels.
        rivals = [r for r in _ANSWER_ROLES if role in _ANSWER_ROLES and r in self.options.columns]
        taken = {at for r in rivals for at in matches(self.header, r, str(self.options.columns[r]))}
        return matches(["" if at in taken else name for at, name in enumerate(self.header)], role)

    def find(self, role: str) -> int | None:
        """Return the one column named for `role`, if there is any."""
        found = self.candidates(role)
        if len(found) > 1:
            raise self.question(role, found)
        return found[0] if found else None

    def missing(self, role: str, advice: str = "") -> ValueError:
        """Return the error for a table in which no column plays `role`."""
        return ValueError(
            f"{self.name} has no column {self.options.columns.get(role) or role!r}, only "
            f"{examples(self.header, 40)}. Call one {role!r}, or name it with "
            f"{option(role)}{advice}"
        )

    def question(self, role: str, columns: Sequence[int]) -> ValueError:
        """Return the error for a table in which several columns could play `role`."""
        names = [self.title(at) for at in columns]
        if len(set(names)) < len(names):
            return ValueError(f"{self.name}: two columns are called {names[0]!r}; rename one")
        return ValueError(
            f"{self.name}: is the {role} in {' or in '.join(map(repr, names[:5]))}? "
            f"Say which with {option(role)}"
        )

    def title(self, at: int) -> str:
        """Return the name by which a user can choose a column."""
        return "index" if at == INDEX else self.header[at] or (f"column{at + 1}" if at else "index")

    def _titles(self) -> list[str]:
        return list(map(self.title, range(len(self.header))))

    def report(self, roles: Mapping[str, int | Sequence[int]]) -> None:
        """Say which column took which role, as a warning unless names settled them all."""
        if self.is_mapping:
            return
        spans = {role: [at] if isinstance(at, int) else at for role, at in roles.items()}
        said = [f"{role} = {examples(map(self.title, ats), 3)}" for role, ats in spans.items()]
        used = {at for ats in spans.values() for at in ats}
        others = [at for at in range(len(self.header)) if at not in used]
        if unread := [self.title(at) for at in others if self.header[at] or any(self[at].texts)]:
            said.append(f"not read: {examples(unread, 8)}")
        single = {role: at for role, at in roles.items() if isinstance(at, int) and at != INDEX}
        named = all(at in self.candidates(role) for role, at in single.items())
        named |= len(self.header) == 1 and self.unit == "row"  # as a list has no other reading
        wanted = self.options.columns.get("vertex") if "vertex" in roles else None
        if wanted and wanted != "index" and not matches(self._titles(), "vertex", str(wanted)):
            named, said = False, [*said, f"it has no column {wanted!r}"]
        level = logging.INFO if named else logging.WARNING
        log.log(level, "%s: %s", self.name, "; ".join(said))


def _parse(cells: pa.Array, decimal: str) -> np.ndarray:
    """Read cells as numbers, `True` and `False` as 1 and 0, and anything else as NaN."""
    if decimal == ",":  # a point would then group thousands, or be a slip
        cells = pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")
    try:
        return cells.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        cells = pc.utf8_lower(pc.utf8_trim_whitespace(cells))
        for word, digit in ("true", "1"), ("false", "0"):
            cells = pc.if_else(pc.equal(cells, word), digit, cells)
        cells = pc.replace_substring(cells, "\N{MINUS SIGN}", "-")
        good = pc.match_substring_regex(cells, f"^{NUMBER.pattern}$")
        return pc.if_else(good, cells, "nan").cast(pa.float64()).to_numpy()
