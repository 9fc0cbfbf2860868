"""Which earlier imports a later one relies on, because it skipped rows that they had recorded.

Withdrawing an import must not take away a text that a later import also brought.
"""

from collections.abc import Hashable
from typing import Any

from verdict_ledger.domain.handles import handle_key, named_by
from verdict_ledger.domain.imports.events import ImportRepeated
from verdict_ledger.domain.imports.sources import causing_events, import_key
from verdict_ledger.domain.items.commands import Command, Find, Submit, Tag
from verdict_ledger.domain.items.events import ItemFound, ItemSubmitted, ItemTagged
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.record import Record

_LONG_HISTORY = 100


class Repeats:
    """Gathers, for one import, the earlier imports that had recorded its skipped rows."""

    def __init__(self) -> None:
        self._imports_seen: set[Hashable] = set()
        # An item with a long history may have thousands of rows on one subject. Its events need to
        # be searched only once for all of them.
        self._looked_at: set[tuple[str, Hashable]] = set()
        self._texts: list[int] = []
        self._others: list[int] = []

    def see(self, item: Item, skipped: Command, import_id: int) -> None:
        if (item_subject := (item.stream, _subject_of_command(skipped))) in self._looked_at:
            return
        if len(item.history) > _LONG_HISTORY:
            self._looked_at.add(item_subject)
        records = item.records_by(_subject_of_record)[item_subject[1]]
        causes = {} if all(record.origin for record in records) else causing_events(item)
        for record in records:
            source = causes.get(record.position, record)
            key = import_key(source), type(skipped) is Submit
            if source.origin and source.import_id != import_id and key not in self._imports_seen:
                self._imports_seen.add(key)
                (self._texts if key[1] else self._others).append(source.position)

    def take_event(self, import_id: int) -> ImportRepeated | None:
        """An event for the imports seen since the last call, or None if there are none."""
        texts, others, self._texts, self._others = self._texts, self._others, [], []
        self._looked_at = set()
        if not (texts or others):
            return None
        return ImportRepeated(import_id=import_id, texts=texts, others=others)


def _subject_of_command(command: Command) -> Hashable:
    """What a command is about: the item's text, its tags, a search, or one rater's work."""
    match command:
        case Submit():
            return ("text",)
        case Tag():
            return ("tags",)
        case Find():
            return "search", command.search
    return handle_key(getattr(command, "rater", ""))


def _subject_of_record(record: Record[Any]) -> Hashable:
    match event := record.event:
        case ItemSubmitted():
            return ("text",)
        case ItemTagged():
            return ("tags",)
        case ItemFound():
            return "search", event.search
    return handle_key(named_by(event) or "") if record.origin else None
