"""Writing rows as a workbook with one sheet.

The libraries for this either hold the whole sheet in memory, or spool it to a named temporary file,
which a killed export leaves behind with the items' texts in it. So the rows are written straight
into the archive here.
"""

import re
from io import BytesIO
from itertools import chain
from typing import IO
from xml.sax.saxutils import escape
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

from verdict_ledger.adapters.files.output.sheets import Rows
from verdict_ledger.adapters.files.tables.grid import cell_text
from verdict_ledger.domain.errors import InvalidInput, quoted

_ROWS, _COLUMNS, _CELL_CHARACTERS = 1_048_576, 16_384, 32_767
# XML cannot hold these, so a workbook writes them as _xHHHH_. Text that already looks like that has
# its first character written so too.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")

_SHEET = "xl/worksheets/sheet1.xml"


def _write_other_parts(archive: ZipFile) -> None:
    """Everything but the sheet comes from an empty workbook, whose style 1 is bold."""
    from openpyxl import Workbook
    from openpyxl.styles import Font

    book = Workbook()
    book.properties.creator, book.worksheets[0].title = None, "Sheet1"
    book.worksheets[0]["A1"].font = Font(name="Calibri", size=11, bold=True)
    book.save(saved := BytesIO())
    with ZipFile(saved) as empty:
        for name in empty.namelist():
            if name != _SHEET:
                archive.writestr(name, empty.read(name))


def write_xlsx(file: IO[bytes], columns: list[str], rows: Rows) -> int:
    from openpyxl.utils import get_column_letter

    if len(columns) > _COLUMNS:
        raise _too_large(f"A sheet holds {_COLUMNS:,} columns.")
    letters = {name: get_column_letter(place) for place, name in enumerate(columns, 1)}
    # The header's row and the first column stay in view.
    opening = (
        '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetViews>'
        '<sheetView workbookViewId="0"><pane xSplit="1" ySplit="1" topLeftCell="B2" '
        'activePane="bottomRight" state="frozen"/></sheetView></sheetViews>'
        f'<cols><col min="1" max="{len(columns)}" width="17" customWidth="1"/></cols><sheetData>'
    )
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        _write_other_parts(archive)
        with archive.open(_SHEET, "w") as sheet:
            size = sheet.write(opening.encode())
            for number, row in enumerate(chain([{name: name for name in columns}], rows), 1):
                cells = "".join(
                    f'<c r="{letter}{number}" s="{int(number == 1)}"{_value(row, name)}</c>'
                    for name, letter in letters.items()
                    if row.get(name) is not None
                )
                line = f'<row r="{number}">{cells}</row>'.encode()
                if number > _ROWS or (size := size + len(line)) > ZIP64_LIMIT - 100:
                    raise _too_large(f"A sheet holds {_ROWS:,} rows, and 2 GiB.")
                sheet.write(line)
            sheet.write(b"</sheetData></worksheet>")
    return number - 1


def _value(row: dict[str, object], name: str) -> str:
    """The rest of a cell's tag, and its content.

    Text is typed as text, so it is never a formula.
    """
    if isinstance(value := row[name], bool):
        return f' t="b"><v>{int(value)}</v>'
    if isinstance(value, int | float):
        return f"><v>{value!r}</v>"
    if len(text := cell_text(value)) > _CELL_CHARACTERS:
        raise _too_large(
            f"The {name} of {quoted(row['item'])} does not fit: a cell holds "
            f"{_CELL_CHARACTERS:,} characters."
        )
    text = _UNWRITABLE.sub(lambda found: f"_x{ord(found.group()):04X}_", escape(text))
    return f' t="inlineStr"><is><t xml:space="preserve">{text}</t></is>'


def _too_large(cause: str) -> InvalidInput:
    return InvalidInput(f"{cause} Export as .csv or .jsonl.")
