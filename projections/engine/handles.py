"""The first spelling of each name in the ledger."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.handles import handle_key, named_by
from verdict_ledger.domain.items.state import Revision
from verdict_ledger.domain.record import Record
from verdict_ledger.projections.engine.projection import InOrder, Notes
from verdict_ledger.projections.engine.store import Store, Table


class HandleRow(NamedTuple):
    key: str
    name: str


HANDLES = Table("handles", HandleRow, reread=True)


def first_spellings(store: Store, names: Iterable[str]) -> dict[str, str]:
    """The first spelling of each of these names that the ledger knows, by `handle_key`."""
    return dict(store.get(HANDLES, {handle_key(name) for name in names}).values())


class _NewNames(Notes):
    def __init__(self) -> None:
        self.rows: list[HandleRow] = []

    def see(self, record: Record[Any], revision: Revision | None, governance: Governance) -> None:
        known = governance.handles.first
        if (name := named_by(record.event)) and (key := handle_key(name)) not in known:
            known[key] = name
            self.rows.append(HandleRow(key, name))


class FirstSpellings(InOrder):
    tables = (HANDLES,)
    notes = _NewNames

    def __init__(self, store: Store, governance: Governance) -> None:
        super().__init__(store, governance)
        self._new: dict[str, HandleRow] = {}

    def take(self, notes: _NewNames) -> None:
        for row in notes.rows:
            self._new.setdefault(row.key, row)

    def flush(self) -> None:
        for key, name in self.store.get(HANDLES, list(self._new)).values():
            self.governance.handles.first[key] = name
            del self._new[key]
        self.store.put(HANDLES, self._new.values())
        self._new = {}
