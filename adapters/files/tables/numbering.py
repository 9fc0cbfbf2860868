"""Ids made from row numbers. Checksums of the rows show later whether any has changed or moved."""

from zlib import crc32

from verdict_ledger.adapters.files.reading import Context, plain
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.domain.erasure.blanks import ERASED
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.items.commands import Origin
from verdict_ledger.domain.items.systems import prefix_for
from verdict_ledger.domain.remedies import Job, Option, remedy
from verdict_ledger.domain.research.catalogue import ROWS_STREAMS, Describe, RowsNumbered
from verdict_ledger.domain.rubrics.scales import spelling
from verdict_ledger.domain.text import clean_id


class Numbering:
    def __init__(self, source: Source, context: Context, rubric: str, headings: list[str]) -> None:
        self.source, self.headings = source, [plain(heading) for heading in headings]
        source.used_options.add("id_prefix")
        self.prefix = _prefix(context.options.id_prefix or source.name.rsplit(".", 1)[0])
        self.prefix = prefix_for(context.options.system, [self.prefix]) + self.prefix
        self.stream = f"{ROWS_STREAMS}{rubric}/{self.prefix}"
        earlier = context.last_event(self.stream)
        self.earlier = (
            earlier if isinstance(earlier, RowsNumbered) else RowsNumbered(columns=[], rows={})
        )
        self.unseen = dict(self.earlier.rows)
        self.columns = sorted(set(self.headings) - {""})
        self.rows: dict[str, str] = {}

    def id_of(self, number: int) -> str:
        return f"{self.prefix}-{number}"

    def see(self, number: int, row: list[str], *, recorded: bool) -> None:
        """Check a row against its checksum from an earlier import.

        Columns added since are ignored.
        """
        cells = dict(zip(self.headings, row, strict=False))
        before = self.unseen.pop(str(number), None)
        if before == ERASED:
            self.rows[str(number)] = ERASED
        elif before and before != _checksum(cells, self.earlier.columns):
            self._refuse(number)
        elif recorded or before:
            self.rows[str(number)] = _checksum(cells, self.columns)

    def was_erased(self, number: int) -> bool:
        return self.earlier.rows.get(str(number)) == ERASED

    def finish(self) -> Describe:
        for number in self.unseen:
            self._refuse(int(number))
        event = RowsNumbered(columns=self.columns, rows=self.rows)
        return Describe(self.stream, event, Origin(self.source.name, "all"))

    def _refuse(self, number: int) -> None:
        raise self.source.fault(
            f"row {number} has changed since it was imported as {self.id_of(number)}, and these "
            "ids are row numbers."
            + remedy("Put the rows back, and correct a rating with ", Job("rate"), ".")
            + remedy("If this is another set of items, give it its own ", Option("id_prefix"), ".")
        )


def _prefix(text: str) -> str:
    try:
        return clean_id(text, "The prefix of the ids", 400)
    except InvalidInput as error:
        advice = remedy("Give another with ", Option("id_prefix"), ".")
        raise InvalidInput(error.message + advice, "id_prefix") from None


def _checksum(cells: dict[str, str], columns: list[str]) -> str:
    """A checksum of the cells' plain spellings, which survives saving the file again."""
    values = [spelling(cells.get(column, "")) for column in columns]
    return f"{crc32(ascii(values).encode()):08x}"
