"""What a projection is. List a new one in `kinds.py`, as inline or as following.

Either way, its rows must not depend on how the events were split between flushes.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple

from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.record import Record
from verdict_ledger.projections.engine.store import Row, Store, Table

# The column in which a row of an item holds the position of that item's last event.
CHANGED_AT = "changed_at"


def _the_stream(stream: str, revisions: int) -> list[str]:
    return [stream]


@dataclass(frozen=True)
class PerItem(Generic[Row]):
    """Rows that follow from one item's events alone, so that any process can make them."""

    table: Table[Row]
    # It is sent to workers, so it cannot be a lambda.
    rows: Callable[[Collection[Item]], list[Row]]
    # Whether an erasure must write them again.
    holds_text: bool = False
    # The keys that an item's rows may have, given its stream and how many revisions it has.
    keys: Callable[[str, int], list[str]] = _the_stream
    # Whether an item keeps its rows once a withdrawal has left nothing of it.
    outlasts_item: bool = False

    def rows_of(self, items: Iterable[Item]) -> list[Row]:
        return self.rows([item for item in items if item.revisions or self.outlasts_item])


class Notes:
    """What an ordered projection needs to know of a run of events. It must pickle."""

    def see(self, record: Record[Any], revision: Revision | None, governance: Governance) -> None:
        """Called for each event, once it is applied. An item's event comes with its revision."""

    def see_withdrawal(self, record: Record[Any], item: Item) -> None:
        """Called in place of `see` for an item's withdrawal, which is about no one revision."""


class InOrder:
    """A projection whose rows depend on the order of events across items.

    It never sees an item, only the `Notes` that the first stage took.
    """

    tables: ClassVar[tuple[Table[Any], ...]]
    notes: ClassVar[type[Notes]] = Notes

    def __init__(self, store: Store, governance: Governance) -> None:
        self.store = store
        self.governance = governance

    def take(self, notes: Any) -> None:
        """Take the notes on the next run of events."""

    def govern(self, record: Record[Any]) -> None:
        """Take an event that is not about an item. The notes on all events up to it come first."""

    def should_flush(self) -> bool:
        """Whether to flush now. False if a long fold would save much by taking more notes first."""
        return True

    def flush(self) -> None:
        """Write the rows, reading first any that they build on."""

    def erased(self, records: Collection[Record[Any]]) -> None:
        """Write again any rows that hold free text, given the events that have just lost some."""


class Projections(NamedTuple):
    """Some projections that are folded together."""

    per_item: tuple[PerItem[Any], ...] = ()
    in_order: tuple[type[InOrder], ...] = ()

    @property
    def tables(self) -> list[Table[Any]]:
        ordered = [table for projection in self.in_order for table in projection.tables]
        return [projection.table for projection in self.per_item] + ordered
