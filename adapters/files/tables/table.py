"""A table with a row per rating, per item, per dimension, or with raters side by side."""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice
from operator import itemgetter
from typing import Any

from verdict_ledger.adapters.files.dates import date_order
from verdict_ledger.adapters.files.formats.history_verdicts import read_verdict
from verdict_ledger.adapters.files.reading import (
    Context,
    Counted,
    DateOrder,
    Reading,
    plain,
)
from verdict_ledger.adapters.files.tables.cells import Cells, ids_may_be_rounded
from verdict_ledger.adapters.files.tables.column_notes import SEE_KIND, check_columns
from verdict_ledger.adapters.files.tables.conversations import without_plain_messages
from verdict_ledger.adapters.files.tables.gathering import TableCommands
from verdict_ledger.adapters.files.tables.grid import ROWS_ABOVE_HEADER, Grid, Rows
from verdict_ledger.adapters.files.tables.header import (
    ASPECT_FIELD,
    CONTENT_FIELDS,
    EXPORT_FIELDS,
    RATING_FIELDS,
    TALL_FIELDS,
    find_header,
)
from verdict_ledger.adapters.files.tables.ids import Ids
from verdict_ledger.adapters.files.tables.prompt_ids import PromptIds
from verdict_ledger.adapters.files.tables.stated_zones import use_stated_zone
from verdict_ledger.adapters.files.tables.surveys import stated_zone, survey_rows
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.items.commands import Command, Origin, Rate, RecordLegacyVerdict, Submit
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.revisions import check_content
from verdict_ledger.domain.items.tags import TAG_COLUMN
from verdict_ledger.domain.text import counted


def read_table(grid: Grid, context: Context) -> Reading:
    reading, chosen = Reading(grid.source.name), context.options.rubric
    if not grid.has(*EXPORT_FIELDS):
        _Table(grid, grid.rows(), context, context.need_rubric(reading.file), reading).read()
        return reading
    # An export names each row's rubric.
    rubrics = Counter(row["rubric"] for _, row in grid.records(*EXPORT_FIELDS))
    for rubric in [chosen] if chosen else rubrics:
        rows = grid.rows() if rubrics.keys() <= {rubric} else _rows_under(grid, rubric)
        _Table(grid, rows, context, rubric, reading).read()
    if chosen and (others := rubrics.total() - rubrics[chosen]):
        reading.notes.append(f"{counted(others, 'row')} under other rubrics were left out.")
    reading.ignored_columns = []
    return reading


def _rows_under(grid: Grid, rubric: str) -> Rows:
    """An export's rows, without those that name another rubric."""
    others = (number for number, row in grid.records(*EXPORT_FIELDS) if row["rubric"] != rubric)
    skipped = next(others, None)
    for number, row in grid.rows():
        if number == skipped:
            skipped = next(others, None)
        else:
            yield number, row


@dataclass(frozen=True, slots=True)
class _RaterColumns:
    """Where a row holds one rater's scores. Only a table with raters side by side has several."""

    rater: str | None
    columns: dict[str, int]
    dimensions: tuple[str, ...]
    cells: Any


class _Table:
    """Reads one table's rows under one rubric, into a `Reading`."""

    def __init__(
        self, grid: Grid, rows: Rows, context: Context, rubric: str, reading: Reading
    ) -> None:
        self.grid, self.context = grid, context
        self.rubric, self.reading, self.options = rubric, reading, context.options
        dimensions = context.dimensions(rubric)
        top = list(islice(rows, ROWS_ABOVE_HEADER))
        index, header = find_header(
            grid.source, [row for _, row in top], dimensions, self.options, reading
        )
        below = [row for _, row in top[index + 1 :]]
        if survey := below[: survey_rows(header.cells, below)]:
            reading.notes.append(f"Rows of a survey's header were passed over: {len(survey)}.")
        self._header_ends = top[index + len(survey)][0]
        header = without_plain_messages(header, self._rows_again(), self.options, reading)
        self.header, self.rows = header, chain(top[index + 1 + len(survey) :], rows)
        context.tagging.saw_table(header.cells, header.tags)
        self.has_tags = bool(header.tags or self.options.tags.fixed)
        # The two extra indexes make `itemgetter` return a tuple, however few tags there are.
        self.tag_cells = itemgetter(*header.tags.values(), -1, -1)
        # In a table of ratings, an unrated row adds its item only if there is a `tag:NAME` column,
        # as in an export.
        self.tags_add_items = not header.has_scores or any(
            header.cells[at].startswith(TAG_COLUMN) for at in header.tags.values()
        )
        self.width, self.has_content = len(header.cells), header.has_content
        self.spellings = {plain(name): name for name in dimensions}
        check_columns(header, grid, context, rubric, reading)
        reading.columns |= header.uses(reading.ignored_columns)
        # A field with no column reads from an empty cell that is added to each row.
        fields = ("item", *RATING_FIELDS, *CONTENT_FIELDS, *TALL_FIELDS, *EXPORT_FIELDS)
        self.at = at = dict.fromkeys(fields, -1) | header.fields
        self.rater_cells = itemgetter(*(at[field] for field in ("rater", "kind", "model", "run")))
        self.content_cells = itemgetter(*(at[field] for field in CONTENT_FIELDS))
        self.other_cells = itemgetter(at["item"], at["rated_at"], at["note"], at["stated_verdict"])
        sides = header.wide.items() or [("", header.dimensions)]
        self.sides = [
            _RaterColumns(name or None, c, tuple(c), itemgetter(*c.values(), -1, -1))
            for name, c in sides
        ]
        self._date_note_at = len(reading.notes)
        self.cells = Cells(grid.source, context, rubric, header, cache(self._date_order))
        if self.cells.may_be_rounded and grid.has(*EXPORT_FIELDS):
            self.cells.may_be_rounded = ids_may_be_rounded(grid)
        self.ids = Ids(self.cells, self._rows_again())
        if not self.options.zone and (zone := stated_zone(survey, at["rated_at"])):
            reading.notes.append(use_stated_zone(zone, grid, self.cells, self.ids))
        trusted = grid.has(*EXPORT_FIELDS) or "promptid" in map(plain, self.options.columns)
        self.prompts = PromptIds(self.cells, trusted=trusted) if at["prompt_id"] >= 0 else None

    def _rows_again(self) -> Rows:
        yield from (each for each in self.grid.rows() if each[0] > self._header_ends)

    def _date_order(self) -> DateOrder | None:
        """The order of day and month. This reads the whole file, so ISO 8601 times avoid it."""
        if self.options.dates:
            return self.options.dates
        at = self.at["rated_at"]
        if order := date_order(row[at] for _, row in self.grid.rows() if len(row) > at):
            note = f"Its dates were read as {order}, as some of them must be."
            self.reading.notes.insert(self._date_note_at, note)
        return order

    def read(self) -> None:
        reading, width, numbering = self.reading, self.width, self.ids.numbering
        commands, position = TableCommands(self.context, self.header), self.at["ledger_position"]
        for number, row in self.rows:
            used, problems = False, len(reading.problems)
            if len(row) > width and any(cell.strip() for cell in row[width:]):
                self._refuse(number, row, self.sides[0], too_many_cells(row, width))
                continue
            row += [""] * (max(width - len(row), 0) + 1)
            tagged, sides = None, self.sides
            try:
                tagged = self._tags(number, row) if self.has_tags else None
            except InvalidInput as error:
                at = self.header.tags[error.field or ""]
                reading.refuse("tags", number, error, self.header.cells[at])
                sides = []
            for side in sides:
                try:
                    if command := self._command(number, row, side):
                        if numbering and command.origin:
                            command.origin.unchecked = numbering.was_erased(number)
                        commands.add(command, row[position])
                        used = True
                except InvalidInput as error:
                    self._refuse(number, row, side, error)
            if tagged and (used or len(reading.problems) == problems):
                origin = Origin(reading.file, number)
                self.context.tagging.add_row(*tagged, origin, create=self.tags_add_items)
            used = used or bool(tagged and self.tags_add_items)
            if numbering:
                numbering.see(number, row, recorded=used)
            if not used and len(reading.problems) == problems:
                reading.blank += any(map(str.strip, row)) and not self.header.is_repeated_in(row)
        if numbering:
            reading.descriptions.append(numbering.finish())
        if self.prompts:
            self.prompts.finish(reading)
        reading.notes += commands.finish(self.grid)
        earlier, spool = reading.commands, commands.spool
        reading.commands = chain(earlier, spool) if earlier else spool

    def _tags(self, number: int, row: list[str]) -> tuple[tuple[str, str], dict[str, str]] | None:
        """The rubric and id of the row's item, and the row's tags."""
        if not any(map(str.strip, row)):
            return None
        try:
            item = self.ids.of(number, row)
        except InvalidInput:
            # `_command` refuses it.
            return None
        if self.header.is_repeated_in(row):
            return None
        key, tags = (self.rubric, item), self.cells.tags(self.tag_cells(row))
        self.context.tagging.check_row(key, tags)
        return (key, tags) if tags or self.options.tags.fixed else None

    def _command(self, number: int, row: list[str], side: _RaterColumns) -> Command | None:
        cells, at, prompts = self.cells, self.at, self.prompts
        if at["dimension"] < 0:
            scores = cells.scores(side.dimensions, side.cells(row))
        else:
            named = row[at["dimension"]].strip()
            scores = cells.scores((self.spellings.get(plain(named), named),), (row[at["score"]],))
        content = cells.content(self.content_cells(row)) if self.has_content else None
        item, when, note, stated = self.other_cells(row)
        if not (scores or content or stated.strip()):
            tagged = self.tags_add_items and any(map(str.strip, self.tag_cells(row)))
            if tagged or (item.strip() and not self.header.has_scores):
                self.ids.of(number, row)
                if self.has_content and not self.header.tags:
                    check_content(Content())
            return None
        item = self.ids.of(number, row)
        origin, moment = Origin(self.reading.file, number), cells.time(when) if when else None
        has_verdict = stated and cells.text(stated, "stated_verdict")
        verdict = read_verdict(stated, "stated_verdict") if has_verdict else None
        statuses = row[at.get(ASPECT_FIELD, -1)].strip()
        if not (scores or verdict or statuses):
            if content is None or self.header.is_repeated_in(row):
                return None
            return Submit(
                rubric=self.rubric, item=item, content=content, occurred_at=moment, origin=origin
            )
        rater, kind, model, run = cells.rater(side.rater, self.rater_cells(row))
        note = cells.text(note, "note") if note else None
        if verdict and kind != "judge":
            raise InvalidInput("Only a judge states a verdict." + SEE_KIND, "stated_verdict")
        if verdict and not (scores or statuses):
            return RecordLegacyVerdict(
                rubric=self.rubric,
                item=item,
                rater=rater,
                verdict=verdict,
                note=note,
                revision=content,
                occurred_at=moment,
                origin=origin,
            )
        return Rate(
            rubric=self.rubric,
            item=item,
            rater=rater,
            scores=scores,
            kind=kind,
            note=note,
            model=model,
            run=run,
            prompt_id=prompts.of(row, item, rater, model) if prompts and kind == "judge" else None,
            stated_verdict=verdict,
            aspects=[s.strip() or None for s in statuses.split(",")] if statuses else None,
            revision=content,
            occurred_at=moment,
            origin=origin,
        )

    def _refuse(
        self, number: int, row: list[str], side: _RaterColumns, error: InvalidInput
    ) -> None:
        if self.header.is_repeated_in(row):
            return
        header, at = self.header, side.columns.get(error.field or "")
        what: Counted = "ratings" if header.has_scores else "items"
        self.reading.refuse(
            what, number, error, header.heading(error.field) if at is None else header.cells[at]
        )
        # Name the row's other bad scores too, so that one pass over the file mends it.
        for name, index in side.columns.items() if at is not None else ():
            try:
                self.cells.scores((name,), (row[index] * (index != at),))
            except InvalidInput as other:
                self.reading.add_problem(number, other, header.cells[index])


def too_many_cells(row: list[str], width: int) -> InvalidInput:
    return InvalidInput(
        f"it has {len(row)} cells under {width} headings. "
        "Put quotation marks around any cell that holds the separator."
    )
