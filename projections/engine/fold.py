"""The first stage of the fold: from events to items, their rows, and notes for the second stage.

It needs the rubrics but no store, so worker processes can run it.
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
LONG_HISTORY = 1_000
_NO_PROJECTIONS = Projections()


class ItemEventRun(NamedTuple):
    """Consecutive events about items. Any other event, such as a ruling, ends the run."""

    # One for each ordered projection.
    notes: list[Notes]
    # The event that ended the run, or None if the batch ended first.
    end: Record[Any] | None


class Folded(NamedTuple):
    """What the first stage hands to the second."""

    runs: list[ItemEventRun]
    # The rows of a chunk of items, as one list for each per-item projection, and then the same for
    # the next chunk. The lists are made lazily, so that the server stores one while the next is
    # made.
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
        """Fold a new event. For an item's event, return the revision that it is about."""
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
        """Give all that was folded since the last call, and forget the items to save memory."""
        self._end_run(None)
        runs, items = self._runs, list(self._changed.values())
        self.items = {item.stream: item for item in items if len(item.history) > LONG_HISTORY}
        cleared, self._cleared, self._runs, self._changed = self._cleared, {}, [], {}
        chunks = (items[start : start + at_once] for start in range(0, len(items), at_once))
        rows = (projection.rows_of(chunk) for chunk in chunks for projection in self._per_item)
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
