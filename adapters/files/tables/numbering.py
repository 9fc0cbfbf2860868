"""Ids made from row numbers. They hold only while the rows stay where they were."""

from zlib import crc32

from verdict_ledger.adapters.files.reading import Context, plain
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.domain.items.commands import Origin
from verdict_ledger.domain.research.catalogue import ROWS_STREAMS, Describe, RowsNumbered
from verdict_ledger.domain.rubrics.scales import spelling
from verdict_ledger.domain.text import clean_id


class Numbering:
    def __init__(self, source: Source, context: Context, rubric: str, headings: list[str]) -> None:
        self.source, self.headings = source, [plain(heading) for heading in headings]
        self.prefix = clean_id(
            context.options.id_prefix or source.name.rsplit(".", 1)[0], "--id-prefix", 400
        )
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
        """A column that was added since is no change to the rows."""
        cells = dict(zip(self.headings, row, strict=False))
        if (before := self.unseen.pop(str(number), None)) and before != _print(
            cells, self.earlier.columns
        ):
            self._refuse(number)
        if recorded or before:
            self.rows[str(number)] = _print(cells, self.columns)

    def finish(self) -> Describe:
        for number in self.unseen:
            self._refuse(int(number))
        event = RowsNumbered(columns=self.columns, rows=self.rows)
        return Describe(self.stream, event, Origin(self.source.name, "all"))

    def _refuse(self, number: int) -> None:
        raise self.source.fault(
            f"row {number} has changed since it was imported as {self.id_of(number)}, and these "
            "ids are row numbers. Put the rows back, and correct a rating with `vledger rate`. "
            "If this is another set of items, give it its own --id-prefix"
        )


def _print(cells: dict[str, str], columns: list[str]) -> str:
    """The same however the file was saved."""
    values = [spelling(cells.get(column, "")) for column in columns]
    return f"{crc32(ascii(values).encode()):08x}"
