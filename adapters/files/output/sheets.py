"""Writing rows for a spreadsheet, so that text stays text."""

import csv
import io
from collections.abc import Iterable
from typing import IO, Any

from verdict_ledger.adapters.files.tables.delimited import FORMULA
from verdict_ledger.adapters.files.tables.grid import cell_text
from verdict_ledger.domain.errors import InvalidInput

Rows = Iterable[dict[str, Any]]


def _guarded(value: object) -> str:
    text = value if isinstance(value, str) else cell_text(value)
    return f"'{text}" if isinstance(value, str) and FORMULA.match(text) else text


def write_csv(file: IO[bytes], columns: list[str], rows: Rows, separator: str = ",") -> int:
    # Without the byte-order mark, Excel would read it in the local code page.
    text, count = io.TextIOWrapper(file, "utf-8-sig", newline=""), 0
    try:
        writer = csv.writer(text, delimiter=separator)
        writer.writerow(map(_guarded, columns))
        for row in rows:
            writer.writerow([_guarded(row.get(name)) for name in columns])
            count += 1
    finally:
        text.detach()
    return count


def write_xlsx(file: IO[bytes], columns: list[str], rows: Rows) -> int:
    from xlsxwriter import Workbook

    count = 0
    with Workbook(file, {"constant_memory": True, "use_zip64": True}) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.freeze_panes(1, 1)
        sheet.set_column(0, len(columns) - 1, 16)
        for place, name in enumerate(columns):
            sheet.write_string(0, place, name, bold)
        for count, row in enumerate(rows, 1):
            for place, name in enumerate(columns):
                # The library cuts a long cell short, or drops a row, and says so only like this.
                if (value := row.get(name)) is not None and _write(sheet, count, place, value):
                    raise InvalidInput(
                        f"The {name} of {row['item']!r} does not fit: a sheet holds 1,048,576 rows "
                        "and a cell 32,767 characters. Export as .csv or .jsonl."
                    )
    return count


def _write(sheet: Any, row: int, place: int, value: object) -> Any:
    if isinstance(value, bool | int | float):
        return sheet.write(row, place, value)
    return sheet.write_string(row, place, cell_text(value))
