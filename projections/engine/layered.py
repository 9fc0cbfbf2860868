"""A store that keeps changes in memory, over stored rows that it leaves alone."""

from collections.abc import Collection, Mapping, Sequence
from operator import attrgetter
from typing import Any

from verdict_ledger.projections.engine.store import MemoryStore, Piece, Row, Store, Table, Where


class LayeredStore:
    indexed = False

    def __init__(self, stored: Store) -> None:
        self._stored = stored
        self.changes = MemoryStore()

    def put(self, table: Table[Row], rows: Collection[Row]) -> None:
        self.changes.put(table, rows)

    def get(self, table: Table[Row], keys: Collection[str]) -> dict[str, Row]:
        changed = self.changes.get(table, keys)
        return self._stored.get(table, [key for key in keys if key not in changed]) | changed

    def select(
        self,
        table: Table[Row],
        where: Where,
        order: Sequence[str] = ("key",),
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Row]:
        changed = self.changes.rows(table)
        rows = [row for row in self._stored.select(table, where) if row[0] not in changed]
        rows += self.changes.select(table, where)
        return sorted(rows, key=attrgetter(*order))[offset:][:limit]

    def tally(
        self, table: Table[Any], columns: Sequence[str | Piece], where: Where
    ) -> Mapping[tuple[Any, ...], int]:
        matching = MemoryStore()
        matching.put(table, self.select(table, where))
        return matching.tally(table, columns, {})
