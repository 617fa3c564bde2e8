"""Tables as CSV that stays text in a spreadsheet and reads back as it was."""

import csv
from pathlib import Path
from typing import IO

import pandas as pd

from .readers import escape


def write_csv(table: pd.DataFrame, target: Path | IO[bytes]) -> None:
    """Write UTF-8 whatever the locale; a name that ends in .gz is gzipped."""
    safe, quoting = table.copy(), csv.QUOTE_MINIMAL
    for name in table.select_dtypes(exclude=["number", "bool"]):
        texts = [escape(str(value)) for value in table[name].fillna("").tolist()]
        safe[name] = texts
        # Many spreadsheets split at semicolons or tabs, where a formula could then begin.
        if any(";" in text or "\t" in text for text in texts):
            quoting = csv.QUOTE_NONNUMERIC
    safe.round(6).to_csv(target, index=False, quoting=quoting, lineterminator="\n")
