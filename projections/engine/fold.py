"""The one fold, first stage: events to items, their rows, and notes for the second stage.

It needs no store and only the rubrics of governance, so processes can share it.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from verdict_ledger.domain.errors import DamagedLog
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.events import ItemEvent
from verdict_ledger.domain.items.state import Item, Revision, evolve
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.remedies import RUN_VERIFY
from verdict_ledger.projections.agreement.table import VOTE_ROWS
from verdict_ledger.projections.cards.table import CARD_ROWS
from verdict_ledger.projections.drift.fold import Drift
from verdict_ledger.projections.engine.handles import FirstSpellings
from verdict_ledger.projections.engine.keys import Keys
from verdict_ledger.projections.engine.projection import InOrder, Notes, PerItem
from verdict_ledger.projections.judges.table import JUDGED_ROWS
from verdict_ledger.projections.judges.tracking import Tracker
from verdict_ledger.projections.rounds.table import Rounds

PER_ITEM: tuple[PerItem[Any], ...] = (VOTE_ROWS, CARD_ROWS, JUDGED_ROWS)
# Drift reads the tracker's rows, so it comes after that.
IN_ORDER: tuple[type[InOrder], ...] = (Tracker, Drift, Rounds, Keys, FirstSpellings)
TABLES = (*(each.table for each in PER_ITEM), *(t for kind in IN_ORDER for t in kind.tables))
LONG = 1_000


class Leg(NamedTuple):
    """A run of events, which any event that is not about an item brings to an end."""

    # One for each of `IN_ORDER`.
    notes: list[Notes]
    end: Record[Any] | None


class Folded(NamedTuple):
    legs: list[Leg]
    # For each of `PER_ITEM`. Made as they are asked for, so the server stores some meanwhile.
    rows: Iterable[list[Any]]


class Fold:
    def __init__(self, governance: Governance, *, noting: bool = False) -> None:
        """Without `noting`, it only keeps state."""
        self.governance = governance
        self.items: dict[str, Item] = {}
        self._changed: dict[str, Item] = {}
        self._legs: list[Leg] = []
        self._notes = [kind.notes() for kind in IN_ORDER] if noting else []
        self._watch()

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
        revision, governance = None, self.governance
        if isinstance(record.event, ItemEvent):
            revision = self._evolve(record)
            self._changed[record.originator_id] = self.items[record.originator_id]
        else:
            governance.evolve(record)
        for see in self._watchers:
            see(record, revision, governance)
        if revision is None and self._notes:
            self._end_leg(record)
        return revision

    def hand_over(self) -> Folded:
        """All that has come since the last time. It forgets the items, so memory stays level."""
        self._end_leg(None)
        legs, items = self._legs, self._changed.values()
        # An item with a very long history is likely to go on, and is costly to read again.
        self.items = {item.stream: item for item in items if len(item.records) > LONG}
        self._legs, self._changed = [], {}
        return Folded(legs, (each.rows(items) for each in PER_ITEM))

    def _end_leg(self, record: Record[Any] | None) -> None:
        self._legs.append(Leg(self._notes, record))
        self._notes = [type(notes)() for notes in self._notes]
        self._watch()

    def _watch(self) -> None:
        self._watchers = [notes.see for notes in self._notes if type(notes) is not Notes]

    def _evolve(self, record: Record[Any]) -> Revision:
        try:
            return evolve(self.item(record.originator_id), record)
        except (LookupError, AttributeError, ValueError) as error:
            raise DamagedLog(
                f"The event at position {record.position} does not follow from those before it. "
                "The log may have been altered." + RUN_VERIFY
            ) from error
