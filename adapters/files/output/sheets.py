"""Writing rows as CSV or TSV, so that text stays text."""

import csv
import io
from collections.abc import Iterable
from typing import IO, Any

from verdict_ledger.adapters.files.tables.delimited import FORMULA
from verdict_ledger.adapters.files.tables.grid import cell_text

Rows = Iterable[dict[str, Any]]


def _never_a_formula(value: object) -> str:
    text = value if isinstance(value, str) else cell_text(value)
    return f"'{text}" if isinstance(value, str) and FORMULA.match(text) else text


def write_csv(file: IO[bytes], columns: list[str], rows: Rows, separator: str = ",") -> int:
    # Without the byte-order mark, Excel would read it in the local code page.
    text, count = io.TextIOWrapper(file, "utf-8-sig", newline=""), 0
    try:
        writer = csv.writer(text, delimiter=separator)
        writer.writerow(map(_never_a_formula, columns))
        for row in rows:
            writer.writerow([_never_a_formula(row.get(name)) for name in columns])
            count += 1
    finally:
        text.detach()
    return count
