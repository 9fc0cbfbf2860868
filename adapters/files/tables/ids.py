"""The id of each row's item: from one column, from several, or from the row's number."""

from collections.abc import Iterator
from contextlib import suppress

from verdict_ledger.adapters.files.tables.cells import Cells
from verdict_ledger.adapters.files.tables.grid import Rows
from verdict_ledger.adapters.files.tables.numbering import Numbering
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.items.systems import prefix_for
from verdict_ledger.domain.text import clean_id


class Ids:
    """Gives each row's item id, with any system's name in front."""

    def __init__(self, cells: Cells, rows: Rows) -> None:
        """`rows` are those under the header. They are read only if the import names a system."""
        context, header = cells.context, cells.header
        self._cells, self._header, self._at = cells, header, header.fields.get("item", -1)
        self.numbering, self._prefix = None, ""
        if self._at < 0:
            self.numbering = Numbering(cells.source, context, cells.rubric, header.cells)
        else:
            self._prefix = prefix_for(context.options.system, self._as_written(rows))

    def of(self, number: int, row: list[str]) -> str:
        if self.numbering:
            return self.numbering.id_of(number)
        cells = self._cells
        item = cells.joined_item(row) if self._header.id_parts else cells.item(row[self._at])
        return clean_id(self._prefix + item, "item") if self._prefix else item

    def _as_written(self, rows: Rows) -> Iterator[str]:
        for number, row in rows:
            if not self._header.is_repeated_in(row):
                # A row with a bad id is refused later.
                with suppress(InvalidInput):
                    yield self.of(number, row + [""] * len(self._header.cells))
