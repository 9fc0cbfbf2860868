"""A store that keeps changes in memory, over stored rows that it leaves alone."""

from collections.abc import Collection, Iterable

from verdict_ledger.projections.engine.store import MemoryStore, Row, Store, Table, Where


class LayeredStore(MemoryStore):
    """Reads see the stored rows with the changes on top. `rows` gives only the changes."""

    def __init__(self, stored: Store) -> None:
        super().__init__()
        self._stored = stored

    def get(self, table: Table[Row], keys: Collection[str]) -> dict[str, Row]:
        changed = super().get(table, keys)
        return self._stored.get(table, [key for key in keys if key not in changed]) | changed

    def _matching(self, table: Table[Row], where: Where) -> Iterable[Row]:
        changed = self.rows(table)
        unchanged = [row for row in self._stored.select(table, where) if row[0] not in changed]
        return [*unchanged, *super()._matching(table, where)]
