"""The one fold, first stage: events to items, their rows, and notes for the second stage.

It needs no store and only the rubrics of governance, so processes can share it.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from verdict_ledger.domain.errors import DamagedLog
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.events import ItemEvent
from verdict_ledger.domain.items.evolving import evolve
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.remedies import RUN_VERIFY
from verdict_ledger.projections.engine.projection import Notes, Projections

# An item with more events than this is kept between batches, as it is costly to read again.
LONG = 1_000
_NO_PROJECTIONS = Projections()


class ItemEventRun(NamedTuple):
    """Consecutive events about items. Any other event, such as a ruling, ends the run."""

    # One for each ordered projection.
    notes: list[Notes]
    end: Record[Any] | None


class Folded(NamedTuple):
    runs: list[ItemEventRun]
    # For some items, a list for each per-item projection; then the same for the next items.
    # Each is made only when it is asked for, so the server stores one while the next is made.
    rows: Iterable[list[Any]]
    # The items that had events withdrawn, with the most revisions that each had. Their old rows
    # are removed first, since some may have no successor.
    cleared: dict[str, int]


class Fold:
    def __init__(self, governance: Governance, projections: Projections = _NO_PROJECTIONS) -> None:
        """With no projections, it only keeps the items' state."""
        self._per_item = projections.per_item
        self.governance = governance
        self.items: dict[str, Item] = {}
        self._changed: dict[str, Item] = {}
        self._cleared: dict[str, int] = {}
        self._runs: list[ItemEventRun] = []
        self._notes = [projection.notes() for projection in projections.in_order]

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
        # For a pydantic class, `isinstance` takes several times as long.
        if ItemEvent in type(record.event).__mro__:
            revision, stream = self._evolve(record), record.originator_id
            self._changed[stream] = self.items[stream]
            if revision is None:
                self._cleared[stream] = max(self._cleared.get(stream, 0), record.event.revision)
                for notes in self._notes:
                    notes.see_withdrawal(record, self.items[stream])
                return None
        else:
            governance.evolve(record)
        for notes in self._notes:
            notes.see(record, revision, governance)
        if revision is None and self._notes:
            self._end_run(record)
        return revision

    def hand_over(self, at_once: int = 200) -> Folded:
        """All that has come since the last time. It forgets the items, so memory stays level."""
        self._end_run(None)
        runs, items = self._runs, list(self._changed.values())
        self.items = {item.stream: item for item in items if len(item.history) > LONG}
        cleared, self._cleared, self._runs, self._changed = self._cleared, {}, [], {}
        parts = (items[start : start + at_once] for start in range(0, len(items), at_once))
        rows = (each.rows_of(part) for part in parts for each in self._per_item)
        return Folded(runs, rows, cleared)

    def _end_run(self, record: Record[Any] | None) -> None:
        self._runs.append(ItemEventRun(self._notes, record))
        self._notes = [type(notes)() for notes in self._notes]

    def _evolve(self, record: Record[Any]) -> Revision | None:
        try:
            stream = record.originator_id
            return evolve(self.items.get(stream) or self.item(stream), record)
        except (LookupError, AttributeError, ValueError) as error:
            raise DamagedLog(
                f"The event at position {record.position} does not follow from those before it. "
                "The log may have been altered." + RUN_VERIFY
            ) from error
