"""The rows that Qualtrics puts under its header: each question's text, and then its id."""

import re

from verdict_ledger.adapters.files.reading import plain

# Older exports have single quotation marks.
_ID = re.compile(r"""\s*\{\s*["']ImportId["']""")
_ZONE = re.compile(r"""["']timeZone["']\s*:\s*["']([^"']{1,100})["']""")
# Qualtrics adds these columns. In the row of question texts, each repeats its own name.
_QUALTRICS_COLUMNS = ("startdate", "enddate", "recordeddate", "responseid")


def survey_rows(header: list[str], below: list[list[str]]) -> int:
    """How many of the rows below the header belong to it. A workbook has no row of ids."""
    filled = [(count, row) for count, row in enumerate(below, 1) if any(map(str.strip, row))][:2]
    for count, row in filled:
        # Someone may have added a column of their own.
        if 2 * sum(bool(_ID.match(cell)) for cell in row) > sum(map(bool, row)):
            return count
    for count, row in filled[:1]:
        pairs = zip(map(plain, header), row, strict=False)
        if any(name in _QUALTRICS_COLUMNS and plain(cell) == name for name, cell in pairs):
            return count
    return 0


def stated_zone(rows: list[list[str]], column: int) -> str | None:
    """The zone that a survey's header rows state for a column of times."""
    found = (_ZONE.search(row[column]) for row in rows if 0 <= column < len(row))
    return next((each[1] for each in found if each), None)
