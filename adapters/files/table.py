"""A table with a row per rating, or per item."""

from collections.abc import Callable
from datetime import datetime
from functools import lru_cache
from operator import itemgetter

from verdict_ledger.adapters.files.dates import date_order, read_time
from verdict_ledger.adapters.files.grid import Rows, delimited_rows
from verdict_ledger.adapters.files.header import CONTENT_FIELDS, RATING_FIELDS, find_header
from verdict_ledger.adapters.files.ordering import arrange
from verdict_ledger.adapters.files.reading import (
    Context,
    Counted,
    Problem,
    Reading,
    folded,
    kind_of,
)
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.domain.catalogue import requirement_id
from verdict_ledger.domain.commands import Command, Origin, Rate, Submit
from verdict_ledger.domain.decide import check_content
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.item_events import Content
from verdict_ledger.domain.rubric import Kind
from verdict_ledger.domain.text import check_text, clean_id, counted


def read_delimited(source: Source, context: Context) -> Reading:
    return read_table(source, lambda: delimited_rows(source, context.options), context)


def read_table(source: Source, open_rows: Callable[[], Rows], context: Context) -> Reading:
    rubric = context.options.rubric
    if rubric is None:
        raise source.fault(
            "say which rubric this table is rated under, with --rubric NAME. "
            "`vledger rubric list` shows them"
        )
    return _Table(source, open_rows, context, rubric).read()


class _Table:
    def __init__(
        self, source: Source, open_rows: Callable[[], Rows], context: Context, rubric: str
    ) -> None:
        self.source, self.context, self.rubric = source, context, rubric
        self.options = options = context.options
        self.reading = Reading(source.name)
        self.rows = open_rows()
        self.versions = context.versions(rubric)
        dimensions = list({name: None for v in reversed(self.versions) for name in v.scales})
        self.header = header = find_header(source, self.rows, dimensions, options, self.reading)
        self.width = len(header.cells)
        self.missing = {"", *map(folded, options.missing)}
        self._check_columns()
        # A field with no column reads from an empty cell that is added to each row.
        place = dict.fromkeys((*RATING_FIELDS, *CONTENT_FIELDS), -1) | header.fields
        self.item_at, self.time_at, self.note_at = place["item"], place["rated_at"], place["note"]
        self.score_cells = itemgetter(*header.dimensions.values(), -1)
        self.rater_cells = itemgetter(*(place[f] for f in ("rater", "kind", "model", "run")))
        self.content_cells = itemgetter(*(place[field] for field in CONTENT_FIELDS))
        self.has_content = bool(header.fields.keys() & {"text", "query"})
        self.dates = options.dates
        if self.time_at >= 0 and not self.dates:
            at = self.time_at
            self.dates = date_order(row[at] for _, row in open_rows() if len(row) > at)
        # Cells repeat from row to row, so each is read once and the result is shared.
        self.item = lru_cache(maxsize=1024)(lambda cell: clean_id(cell, "item"))
        self.scores = lru_cache(maxsize=50_000)(self._scores)
        self.rater = lru_cache(maxsize=50_000)(self._rater)
        self.content = lru_cache(maxsize=1024)(self._content)
        self.time = lru_cache(maxsize=1024)(self._time)

    def _check_columns(self) -> None:
        header, notes = self.header, self.reading.notes
        if not header.fields.keys() & {"text", "query"}:
            unused = [header.cells[header.fields[f]] for f in CONTENT_FIELDS if f in header.fields]
            self.reading.ignored_columns += unused
        if not header.dimensions:
            if "rater" in header.fields or self.options.rater:
                notes.append("No column holds scores, so only the items' text was read.")
            return
        if "rater" not in header.fields and not self.options.rater:
            raise self.source.fault(
                "it has no rater column. Name it with --column rater=HEADER or, "
                "if one rater gave all the scores, give --rater NAME"
            )
        for field in ("rater", "kind", "run"):
            if field in header.fields and getattr(self.options, field):
                notes.append(f"It has a {field} column, so --{field} only fills its blank cells.")
        if "model" in header.fields and "kind" not in header.fields and not self.options.kind:
            notes.append("It has a model column, but its raters count as people. See --kind.")
        if absent := [name for name in self.versions[-1].scales if name not in header.dimensions]:
            notes.append(f"It has no column for {', '.join(absent)}, so its ratings are partial.")

    def read(self) -> Reading:
        reading, commands = self.reading, []
        for number, row in self.rows:
            try:
                if command := self._command(number, row):
                    commands.append(command)
            except InvalidInput as error:
                self._refuse(number, row, error)
        undated = sum(isinstance(c, Rate) and not c.occurred_at for c in commands)
        if undated and any(command.occurred_at for command in commands):
            reading.notes.append(f"{counted(undated, 'rating')} with no time went before the rest.")
        reading.commands = arrange(commands, in_order=self.options.in_order)
        return reading

    def _command(self, number: int, row: list[str]) -> Command | None:
        if len(row) > self.width and any(cell.strip() for cell in row[self.width :]):
            raise InvalidInput(
                f"it has {len(row)} cells under {self.width} headings. "
                "Put quotation marks around any cell that holds the separator."
            )
        row += [""] * (max(self.width - len(row), 0) + 1)
        scores = self.scores(self.score_cells(row))
        content = self.content(self.content_cells(row)) if self.has_content else None
        if not scores and not content:
            if not self.header.dimensions and row[self.item_at].strip():
                check_content(Content())
            self.reading.blank += bool(row[self.item_at].strip())
            return None
        item, origin = self.item(row[self.item_at]), Origin(self.source.name, number)
        when = self.time(row[self.time_at])
        if not scores:
            assert content is not None
            if row[self.item_at].strip() == self.header.cells[self.item_at] and self._is_header(
                row
            ):
                return None
            return Submit(
                rubric=self.rubric, item=item, content=content, occurred_at=when, origin=origin
            )
        rater, kind, model, run = self.rater(self.rater_cells(row))
        note = row[self.note_at]
        return Rate(
            rubric=self.rubric,
            item=item,
            rater=rater,
            scores=scores,
            kind=kind,
            note=self._text(note, "note") if note else None,
            model=model,
            run=run,
            revision=content,
            occurred_at=when,
            origin=origin,
        )

    def _refuse(self, number: int, row: list[str], error: InvalidInput) -> None:
        if self._is_header(row):
            return
        header = self.header
        what: Counted = "ratings" if header.dimensions else "items"
        self.reading.refuse(what, number, error, header.heading(error.field))
        if error.field not in header.dimensions:
            return
        # Name the row's other bad scores too, so that one pass over the file mends it.
        for name, index in header.dimensions.items():
            try:
                if name != error.field and folded(row[index]) not in self.missing:
                    self.context.scores(self.rubric, {name: row[index]})
            except InvalidInput as other:
                problem = Problem(self.source.name, number, header.cells[index], str(other))
                self.reading.problems.append(problem)

    def _is_header(self, row: list[str]) -> bool:
        """Files that were joined end to end repeat it."""
        return [cell.strip("\ufeff \t") for cell in row[: self.width]] == self.header.cells

    def _scores(self, cells: tuple[str, ...]) -> dict[str, str]:
        given = zip(self.header.dimensions, cells, strict=False)
        raw = {name: cell for name, cell in given if folded(cell) not in self.missing}
        return self.context.scores(self.rubric, raw)

    def _rater(self, cells: tuple[str, ...]) -> tuple[str, Kind, str | None, str | None]:
        rater, kind, model, run = (cell.strip() for cell in cells)
        return (
            self.context.handle(self.rubric, rater or self.options.rater or ""),
            kind_of(kind or self.options.kind or "human"),
            self._text(model, "model"),
            self._text(run or self.options.run or "", "run"),
        )

    def _content(self, cells: tuple[str, ...]) -> Content | None:
        said = {f: self._text(cell, f) for f, cell in zip(CONTENT_FIELDS, cells, strict=True)}
        if not (said["text"] or said["query"]):
            return None
        said["requirement"] = requirement_id(said["requirement"] or "") or None
        # A column that the file lacks leaves that part of the item as it was.
        return Content.model_validate({f: said[f] for f in said if f in self.header.fields})

    def _time(self, cell: str) -> datetime | None:
        text = self._text(cell, "rated_at")
        return read_time(text, "rated_at", self.dates) if text else None

    def _text(self, cell: str, field: str) -> str | None:
        # Line ends inside a cell change with the system that saved the file; its text does not.
        text = check_text(cell, field).strip().replace("\r\n", "\n").replace("\r", "\n")
        return None if len(text) < 100 and folded(text) in self.missing else text
