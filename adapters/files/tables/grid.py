"""A table as numbered rows of text cells, whatever kind of file holds it."""

import json
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain, islice
from typing import Any

from verdict_ledger.adapters.files.reading import Options, plain
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.adapters.files.tables.delimited import Delimited
from verdict_ledger.adapters.files.tables.surveys import survey_rows
from verdict_ledger.domain import limits
from verdict_ledger.domain.items.tags import TAG_COLUMN

# Each row with the number that a spreadsheet shows for it.
Rows = Iterator[tuple[int, list[str]]]

ROWS_ABOVE_HEADER = 50


class Grid:
    def __init__(self, source: Source, options: Options) -> None:
        self.source, self.options = source, options
        self.notes = source.notes

    def rows(self) -> Rows:
        """The rows, starting from the top again on each call."""
        return self._opener()

    @cached_property
    def _opener(self) -> Callable[[], Rows]:
        source = self.source
        if source.is_archive:
            from verdict_ledger.adapters.files.tables.workbook import open_sheet

            source.used_options.add("sheet")
            return open_sheet(source, self.options, self.notes)
        if source.is_json_lines:
            return lambda: self._objects(self.json_lines)
        if source.is_json:
            return lambda: self._objects(
                lambda: enumerate(listed_objects(source.document) or (), 1)
            )
        source.used_options |= {"separator", "quotes"}
        return Delimited(source, self.options).rows

    @cached_property
    def top(self) -> list[tuple[int, list[str]]]:
        top = list(islice(self.rows(), ROWS_ABOVE_HEADER))
        if any(len(row) > limits.COLUMNS for _, row in top):
            raise self.source.fault(f"it has more than the limit of {limits.COLUMNS:,} columns")
        return top

    def has(self, *headings: str) -> bool:
        return any({*map(plain, headings)} <= {*map(plain, row)} for _, row in self.top)

    def records(self, *headings: str) -> Iterator[tuple[int, dict[str, str]]]:
        """The rows under the header that has these headings, by each heading's plain spelling."""
        if not self.has(*headings):
            raise self.source.fault(f"it needs the columns {', '.join(headings)}")
        rows, wanted = self.rows(), {*map(plain, headings)}
        header = next(names for _, row in rows if wanted <= set(names := [*map(plain, row)]))
        below = list(islice(rows, ROWS_ABOVE_HEADER))
        for number, row in chain(below[survey_rows(header, [row for _, row in below]) :], rows):
            if any(cell.strip() for cell in row[len(header) :]):
                raise self.source.fault(f"row {number} has more cells than there are headings")
            cells = [cell.strip() for cell in row]
            # Files that were joined end to end repeat the header.
            if any(cells) and not all(
                plain(c) == h for c, h in zip(cells, header[:2], strict=False)
            ):
                yield number, dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))

    def json_lines(self) -> Iterator[tuple[int, Any]]:
        for number, line in enumerate(self.source.lines(), 1):
            if line := line.lstrip("\ufeff").strip():
                yield number, self.source.parse_json(line, number)

    def _objects(self, entries: Callable[[], Iterator[tuple[int, Any]]]) -> Rows:
        """JSON objects as rows. Each key is a column, and so is each key under `scores`."""

        def flattened() -> Iterator[tuple[int, dict[str, Any]]]:
            for number, entry in entries():
                if not isinstance(entry, dict):
                    raise self.source.fault(f"entry {number} is not a JSON object")
                if isinstance(scores := entry.get("scores"), dict):
                    entry = {key: v for key, v in entry.items() if key != "scores"} | scores
                yield number, entry

        spellings = {_column(key): key for _, entry in flattened() for key in entry}
        yield 0, list(spellings.values())
        for number, entry in flattened():
            cells = {_column(key): cell_text(value) for key, value in entry.items()}
            if len(cells) < len(entry):
                raise self.source.fault(f"entry {number} has one key in two spellings")
            yield number, [cells.get(key, "") for key in spellings]


def _column(key: str) -> str:
    """A key's plain spelling. A tag's key is kept as it is, since punctuation matters in it."""
    return key if key.startswith(TAG_COLUMN) else plain(key)


def listed_objects(document: Any) -> list[Any] | None:
    """A JSON table is a list of objects, bare or under `data`."""
    rows = document.get("data") if isinstance(document, dict) else document
    return rows if isinstance(rows, list) and all(isinstance(r, dict) for r in rows) else None


def cell_text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return json.dumps(value, ensure_ascii=False)
