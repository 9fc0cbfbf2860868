"""Idempotency keys. They are part of the events, so they survive a rebuild and a restore."""

from collections.abc import Collection
from typing import Any, NamedTuple

from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.state import Revision
from verdict_ledger.domain.record import Record
from verdict_ledger.projections.engine.projection import InOrder, Notes
from verdict_ledger.projections.engine.store import Store, Table


class KeyRow(NamedTuple):
    key: str
    digest: str
    position: int


KEYS = Table("keys", KeyRow, erasable=("digest",))


class _NewKeys(Notes):
    def __init__(self) -> None:
        self.rows: list[KeyRow] = []

    def see(self, record: Record[Any], revision: Revision | None, governance: Governance) -> None:
        if record.key and record.digest:
            self.rows.append(KeyRow(record.key, record.digest, record.position))


class Keys(InOrder):
    tables = (KEYS,)
    notes = _NewKeys

    def __init__(self, store: Store, governance: Governance) -> None:
        super().__init__(store, governance)
        self._new = _NewKeys()

    def take(self, notes: _NewKeys) -> None:
        self._new.rows += notes.rows

    def flush(self) -> None:
        self.store.put(KEYS, self._new.rows)
        self._new = _NewKeys()

    def erased(self, records: Collection[Record[Any]]) -> None:
        for record in records:
            self._new.see(record, None, self.governance)
        self.flush()
