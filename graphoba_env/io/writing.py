"""Tables as CSV, Parquet, Excel or Label Studio's JSON. Users' text stays text in each."""

import csv
import os
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from .label_studio import as_tasks
from .readers import escape
from .readers.opening import format_of

_TEXT_FORMATS = ("", ".csv", ".tsv", ".txt")
_OTHER_FORMATS = (".parquet", ".xlsx", ".json")
_MAX_EXCEL_ROWS, _MAX_EXCEL_CHARACTERS = 1_048_575, 32_767


def check_table_name(path: str | os.PathLike[str]) -> None:
    """Refuse a name whose extension promises a format that is not written."""
    if format_of(path) not in _TEXT_FORMATS and Path(path).suffix.lower() not in _OTHER_FORMATS:
        raise ValueError(
            f"{path}: a table is written as .csv, .csv.gz, .tsv, {', '.join(_OTHER_FORMATS)}, "
            f"so call it {Path(path).stem}.csv"
        )


def write_table(table: pd.DataFrame, target: Path | IO[bytes]) -> None:
    """Write a table in the format that the name of `target` says; a stream gets CSV."""
    kind = format_of(target)
    if not isinstance(target, Path) or kind not in _OTHER_FORMATS:
        return write_csv(table, target, "\t" if kind == ".tsv" else ",")
    # A column of mixed Python objects, such as tuples for ids, has no type in these formats.
    mixed = [name for name in table if pd.api.types.infer_dtype(table[name]).startswith("mixed")]
    table = table.assign(**{name: table[name].map(str, na_action="ignore") for name in mixed})
    table.attrs = {}
    if kind == ".parquet":
        table.to_parquet(target, index=False)
    elif kind == ".json":
        target.write_text(as_tasks(table), encoding="utf-8")
    else:
        _write_workbook(table, target)


def write_csv(table: pd.DataFrame, target: Path | IO[bytes], separator: str = ",") -> None:
    """Write UTF-8 whatever the locale; a name that ends in .gz is gzipped."""
    safe, quoting = table.copy(), csv.QUOTE_MINIMAL
    header = [escape(str(name)) for name in table]
    written = [header]
    for name in table.select_dtypes(exclude=["number", "bool"]):
        values = table[name].astype(object).fillna("").tolist()
        safe[name] = texts = [escape(str(value)) for value in values]
        written.append(texts)
    # Many spreadsheets split at semicolons or tabs, where a formula could then begin.
    if any(";" in text or "\t" in text or "\r" in text for texts in written for text in texts):
        quoting = csv.QUOTE_NONNUMERIC
    safe.round(6).to_csv(
        target, sep=separator, header=header, index=False, quoting=quoting, lineterminator="\n"
    )


def _write_workbook(table: pd.DataFrame, path: Path) -> None:
    """Write each cell with its type: `to_excel` would make formulas and links of some texts."""
    import xlsxwriter

    if len(table) > _MAX_EXCEL_ROWS:
        raise ValueError(f"a sheet holds {_MAX_EXCEL_ROWS:,} rows; write .csv or .parquet")
    cells = table.astype(object).where(table.notna(), None).to_numpy().tolist()
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        sheet, as_text = book.add_worksheet(), book.add_format({"num_format": "@"})
        for row, values in enumerate([list(table), *cells]):
            for column, value in enumerate(values):
                if isinstance(value, bool | np.bool_):
                    sheet.write_boolean(row, column, value)
                elif isinstance(value, int | float | np.number) and abs(float(value)) < 1e15:
                    sheet.write_number(row, column, value)  # Excel keeps 15 digits
                elif value is not None and sheet.write_string(row, column, str(value), as_text):
                    raise ValueError(
                        f"row {row} has a text over Excel's {_MAX_EXCEL_CHARACTERS:,} characters; "
                        "write .csv or .parquet"
                    )
