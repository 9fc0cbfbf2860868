"""What a projection is. List a new one in `fold.PROJECTIONS`."""

from collections.abc import Collection
from typing import Any, ClassVar

from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.record import Record
from verdict_ledger.projections.engine.store import Store, Table


class Projection:
    """Its rows must not depend on how the events were split between flushes."""

    tables: ClassVar[tuple[Table[Any], ...]]

    def __init__(self, store: Store, governance: Governance) -> None:
        self.store = store
        self.governance = governance

    def see(self, record: Record[Any], revision: Revision | None) -> None:
        """Called for each event, once it is applied. An item's event comes with its revision."""

    def prepare(self) -> None:
        """Read any rows that `flush` will need, before other projections' writes are in the way."""

    def flush(self, items: Collection[Item]) -> None:
        """Write rows, given the items that changed since the last flush."""

    def erased(self, records: Collection[Record[Any]], items: Collection[Item]) -> None:
        """Write again any rows that hold free text, given what has just lost some."""
