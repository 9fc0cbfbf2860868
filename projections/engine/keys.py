"""Idempotency keys. They are part of the events, so they survive a rebuild and a restore."""

from collections.abc import Collection
from typing import Any, NamedTuple

from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.record import Record
from verdict_ledger.projections.engine.projection import Projection
from verdict_ledger.projections.engine.store import Store, Table


class KeyRow(NamedTuple):
    key: str
    digest: str
    position: int


KEYS = Table("keys", KeyRow)


class Keys(Projection):
    tables = (KEYS,)

    def __init__(self, store: Store, governance: Governance) -> None:
        super().__init__(store, governance)
        self._rows: list[KeyRow] = []

    def see(self, record: Record[Any], revision: Revision | None) -> None:
        if record.key and record.digest:
            self._rows.append(KeyRow(record.key, record.digest, record.position))

    def flush(self, items: Collection[Item]) -> None:
        self.store.put(KEYS, self._rows)
        self._rows = []

    def erased(self, records: Collection[Record[Any]], items: Collection[Item]) -> None:
        for record in records:
            self.see(record, None)
        self.flush(items)
