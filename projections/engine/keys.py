"""Idempotency keys. They are part of the events, so they survive a rebuild and a restore."""

from collections.abc import Collection
from typing import Any, NamedTuple

from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.state import Revision
from verdict_ledger.domain.record import Record
from verdict_ledger.projections.engine.projection import InOrder, Notes
from verdict_ledger.projections.engine.store import Table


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

    def take(self, notes: _NewKeys) -> None:
        self.store.put(KEYS, notes.rows)

    def erased(self, records: Collection[Record[Any]]) -> None:
        notes = _NewKeys()
        for record in records:
            notes.see(record, None, self.governance)
        self.take(notes)
