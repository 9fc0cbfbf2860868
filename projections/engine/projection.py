"""What a projection is. List a new one in `fold.PER_ITEM` or `fold.IN_ORDER`.

Either way, its rows must not depend on how the events were split between flushes.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, ClassVar, Generic

from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.record import Record
from verdict_ledger.projections.engine.store import Row, Store, Table

# The column in which a row of an item holds the position of that item's last event.
CHANGED_AT = "changed_at"


@dataclass(frozen=True)
class PerItem(Generic[Row]):
    """Rows that follow from one item's events alone, so that any process can make them."""

    table: Table[Row]
    rows: Callable[[Collection[Item]], list[Row]]
    # Whether an erasure must write them again.
    holds_text: bool = False


class Notes:
    """What an ordered projection needs to know of a run of events. It must pickle."""

    def see(self, record: Record[Any], revision: Revision | None, governance: Governance) -> None:
        """Called for each event, once it is applied. An item's event comes with its revision."""


class InOrder:
    """Rows that depend on the order of events across items. It gets notes, and never an item."""

    tables: ClassVar[tuple[Table[Any], ...]]
    notes: ClassVar[type[Notes]] = Notes

    def __init__(self, store: Store, governance: Governance) -> None:
        self.store = store
        self.governance = governance

    def take(self, notes: Any) -> None:
        """Those of the next run of events."""

    def govern(self, record: Record[Any]) -> None:
        """An event that is not about an item, after the notes of all events up to it."""

    def is_ripe(self) -> bool:
        """False if a long fold would save much by taking more notes before it flushes."""
        return True

    def prepare(self) -> None:
        """Read any rows that `flush` will need, before other projections' writes are in the way."""

    def flush(self) -> None:
        """Write the rows."""

    def erased(self, records: Collection[Record[Any]]) -> None:
        """Write again any rows that hold free text, given the events that have just lost some."""
