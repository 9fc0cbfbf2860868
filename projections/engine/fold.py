"""The one fold from events to state and rows. Writes, rebuilds and as-of queries all use it."""

from collections.abc import Iterable
from typing import Any

from verdict_ledger.domain.errors import DamagedLog
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.events import ItemEvent
from verdict_ledger.domain.items.state import Item, Revision, evolve
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.remedies import RUN_VERIFY
from verdict_ledger.projections.agreement.table import Votes
from verdict_ledger.projections.cards.table import Cards
from verdict_ledger.projections.drift.fold import Drift
from verdict_ledger.projections.engine.handles import FirstSpellings
from verdict_ledger.projections.engine.keys import Keys
from verdict_ledger.projections.engine.projection import Projection
from verdict_ledger.projections.engine.store import Store
from verdict_ledger.projections.judges.table import Judged
from verdict_ledger.projections.judges.tracking import Tracker
from verdict_ledger.projections.rounds.table import Rounds

# Largest first, so that the server stores one projection's rows while Python makes the next's.
# Drift reads the tracker's rows, so it comes after that.
PROJECTIONS: tuple[type[Projection], ...] = (
    Votes,
    Cards,
    Judged,
    Tracker,
    Drift,
    Rounds,
    Keys,
    FirstSpellings,
)
LONG = 1_000
TABLES = tuple(table for projection in PROJECTIONS for table in projection.tables)


class Fold:
    def __init__(self, governance: Governance, store: Store | None = None) -> None:
        """With no store, it keeps state and writes no rows."""
        self.governance = governance
        self.items: dict[str, Item] = {}
        self._changed: dict[str, Item] = {}
        self._projections = [kind(store, governance) for kind in PROJECTIONS] if store else []
        self._watchers = [p.see for p in self._projections if type(p).see is not Projection.see]

    def item(self, stream: str) -> Item:
        item = self.items.get(stream)
        if item is None:
            item = self.items[stream] = Item(stream, self.governance.rubrics)
        return item

    def recall(self, records: Iterable[Record[Any]]) -> None:
        """Restore items from events that the rows already reflect."""
        for record in records:
            self._evolve(record)

    def apply(self, record: Record[Any]) -> Revision | None:
        revision = None
        if isinstance(record.event, ItemEvent):
            revision = self._evolve(record)
            self._changed[record.originator_id] = self.items[record.originator_id]
        else:
            self.governance.evolve(record)
        for see in self._watchers:
            see(record, revision)
        return revision

    def flush(self) -> None:
        """Write the rows and forget the items, so that memory stays level."""
        for projection in self._projections:
            projection.prepare()
        for projection in self._projections:
            projection.flush(self._changed.values())
        # An item with a very long history is likely to go on, and is costly to read again.
        self.items = {s: item for s, item in self._changed.items() if len(item.records) > LONG}
        self._changed = {}

    def _evolve(self, record: Record[Any]) -> Revision:
        try:
            return evolve(self.item(record.originator_id), record)
        except (LookupError, AttributeError, ValueError) as error:
            raise DamagedLog(
                f"The event at position {record.position} does not follow from those before it. "
                "The log may have been altered." + RUN_VERIFY
            ) from error
