"""One sheet of an XLSX workbook, as rows of text."""

import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, time, timedelta
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from verdict_ledger.adapters.files.reading import Options, plain
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.adapters.files.tables.grid import ROWS_ABOVE_HEADER, Rows, cell_text
from verdict_ledger.adapters.files.tables.header import id_headings
from verdict_ledger.domain.errors import LedgerError, quoted, suggestion
from verdict_ledger.domain.remedies import Message, Option

LAST_ROW = 1_048_576
# A formula with no saved result, as scripts write them. One whose result is empty has t="str".
_UNCALCULATED = re.compile(rb'(?<!t="str")><f>[^<]*</f>(<v ?/>|<v></v>|</c>)')


def open_sheet(source: Source, options: Options, notes: dict[str, str]) -> Callable[[], Rows]:
    with _reading(source), source.archive() as archive:
        parts = [name for name in archive.namelist() if name.startswith("xl/worksheets/")]
        if any(_UNCALCULATED.search(archive.open(name).read(2**22)) for name in parts):
            notes["formulas"] = (
                "Some formulas have no saved result, and were read as blank. "
                "Open the workbook in a spreadsheet, save it, and import it again."
            )
        book = openpyxl.load_workbook(source.open(), read_only=True, data_only=True)
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    name = (
        _named_sheet(source, sheets, options.sheet)
        if options.sheet
        else _likely_sheet(source, sheets, options)
    )
    if len(sheets) > 1:
        notes["sheet"] = f"Of its sheets ({', '.join(sheets)}), only {name} was read."
    return lambda: _rows(source, sheets[name])


@contextmanager
def _reading(source: Source) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")
            yield
    except LedgerError:
        raise
    # A damaged workbook can fail anywhere in the library, with any error.
    except Exception as error:
        raise source.fault(f"it is not a readable workbook ({error}). Save it as .xlsx") from None


def _named_sheet(source: Source, sheets: dict[str, Any], wanted: str) -> str:
    numbered = {str(number): name for number, name in enumerate(sheets, 1)}
    names = numbered | {plain(name): name for name in sheets}
    if found := wanted if wanted in sheets else names.get(plain(wanted)):
        return found
    raise source.fault(
        f"it has no sheet {quoted(wanted)}.{suggestion(wanted, sheets)} "
        f"Its sheets: {', '.join(sheets)}"
    )


def _likely_sheet(source: Source, sheets: dict[str, Any], options: Options) -> str:
    """The only visible sheet with anything on it, or else the only one with the right headings."""
    tops = {
        name: {
            plain(cell)
            for _, row in islice(_rows(source, sheet), ROWS_ABOVE_HEADER)
            for cell in row
        }
        - {""}
        for name, sheet in sheets.items()
        if sheet.sheet_state == "visible"
    }
    used = [name for name, cells in tops.items() if cells]
    ids = id_headings(options, set().union(*tops.values())) or [options.columns.get("item", "item")]
    wanted = {*map(plain, options.wide.values() or ids)}
    for names in (used, [name for name in used if wanted <= tops[name]]):
        if len(names) == 1:
            return str(names[0])
    if not used:
        raise source.fault("it is empty")
    raise source.fault(
        Message("say which sheet to read, with ", Option("sheet"), f": {', '.join(used)}")
    )


def _rows(source: Source, sheet: Any) -> Rows:
    # Some programs store a wrong size, which would cut the sheet short.
    sheet.reset_dimensions()
    rows = enumerate(islice(sheet.iter_rows(), LAST_ROW), 1)
    while True:
        with _reading(source):
            some = [(number, _cells(row)) for number, row in islice(rows, 200)]
        if not some:
            return
        yield from some


def _cells(row: Sequence[Any]) -> list[str]:
    """A row's cells up to the last filled one. Formatting can pad a row with 16,000 blanks."""
    texts = {i: text for i, c in enumerate(row) if c.value is not None and (text := _text(c))}
    cells = [""] * (max(texts, default=-1) + 1)
    for index, text in texts.items():
        cells[index] = text
    return cells


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        return unescape(value)
    if isinstance(value, date | time | timedelta):
        return str(value)
    if type(value) in (int, float) and (
        shape := re.fullmatch(r"(0+)(?:\.(0+))?", cell.number_format)
    ):
        # The ids 007 and 1.10 are stored as 7 and 1.1. A format that would round is not applied.
        shown = f"{value:0{len(shape[0])}.{len(shape[2] or '')}f}"
        if float(shown) == value:
            return shown
    # A spreadsheet shows 15 digits, so that 0.1 + 0.2 is 0.3.
    return cell_text(float(f"{value:.15g}") if isinstance(value, float) else value)
