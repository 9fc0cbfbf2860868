"""The first spelling of each name in the ledger."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.handles import handle_key, named_by
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.record import Record
from verdict_ledger.projections.engine.projection import Projection
from verdict_ledger.projections.engine.store import Store, Table


class HandleRow(NamedTuple):
    key: str
    name: str


HANDLES = Table("handles", HandleRow, reread=True)


def first_spellings(store: Store, names: Iterable[str]) -> dict[str, str]:
    """By key, for those of the names that the ledger knows."""
    return dict(store.get(HANDLES, {handle_key(name) for name in names}).values())


class FirstSpellings(Projection):
    tables = (HANDLES,)

    def __init__(self, store: Store, governance: Governance) -> None:
        super().__init__(store, governance)
        self._known = governance.handles.first
        self._new: dict[str, HandleRow] = {}

    def see(self, record: Record[Any], revision: Revision | None) -> None:
        if (name := named_by(record.event)) and (key := handle_key(name)) not in self._known:
            self._known[key] = name
            self._new[key] = HandleRow(key, name)

    def prepare(self) -> None:
        for key, name in self.store.get(HANDLES, list(self._new)).values():
            self._known[key] = name
            del self._new[key]

    def flush(self, items: Collection[Item]) -> None:
        self.store.put(HANDLES, self._new.values())
        self._new = {}
