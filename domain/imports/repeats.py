"""Which earlier imports a later one relied on, by skipping the rows that they had recorded."""

from collections.abc import Hashable
from typing import Any

from verdict_ledger.domain.handles import handle_key, named_by
from verdict_ledger.domain.imports.events import ImportRepeated
from verdict_ledger.domain.imports.sources import import_key, leaders
from verdict_ledger.domain.items.commands import Command, Find, Submit, Tag
from verdict_ledger.domain.items.events import ItemFound, ItemSubmitted, ItemTagged
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.record import Record

_CROWDED = 100


class Repeats:
    """Gathers, for one import, what its skipped rows had repeated."""

    def __init__(self) -> None:
        self._known: set[Hashable] = set()
        # A crowded item may have thousands of rows on one subject, and one look serves them all.
        self._looked_at: set[tuple[str, Hashable]] = set()
        self._texts: list[int] = []
        self._others: list[int] = []

    def see(self, item: Item, skipped: Command, import_id: int) -> None:
        if (place := (item.stream, _subject_in(skipped))) in self._looked_at:
            return
        if len(item.history) > _CROWDED:
            self._looked_at.add(place)
        records = item.records_by(_subject_of)[place[1]]
        led_by = {} if all(record.origin for record in records) else leaders(item)
        for record in records:
            source = led_by.get(record.position, record)
            key = import_key(source), type(skipped) is Submit
            if source.origin and source.import_id != import_id and key not in self._known:
                self._known.add(key)
                (self._texts if key[1] else self._others).append(source.position)

    def news(self, import_id: int) -> ImportRepeated | None:
        """The event for what has been seen since the last one, if anything has."""
        texts, others, self._texts, self._others = self._texts, self._others, [], []
        self._looked_at = set()
        if not (texts or others):
            return None
        return ImportRepeated(import_id=import_id, texts=texts, others=others)


def _subject_in(command: Command) -> Hashable:
    match command:
        case Submit():
            return ("text",)
        case Tag():
            return ("tags",)
        case Find():
            return "search", command.search
    return handle_key(getattr(command, "rater", ""))


def _subject_of(record: Record[Any]) -> Hashable:
    match event := record.event:
        case ItemSubmitted():
            return ("text",)
        case ItemTagged():
            return ("tags",)
        case ItemFound():
            return "search", event.search
    return handle_key(named_by(event) or "") if record.origin else None
