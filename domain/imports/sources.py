"""Which import an event came from."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from verdict_ledger.domain.errors import NotFound, Refused, quoted
from verdict_ledger.domain.items.events import ItemAdvanced, ItemSubmitted, ItemTagged
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.text import listed

# Earlier releases gave an import's events no `import_id`. Two such events count as parts of
# different imports if more than this time passed between them.
LONGEST_PAUSE = timedelta(minutes=5)
_UP_TO_AN_ENDING = re.compile(r"(.*?\.\w{1,8}), ", re.DOTALL)
_IMPORTS_LISTED = 20


@dataclass(frozen=True, slots=True)
class Imported:
    """One import, with what is needed to recognise its events.

    `first` and `last` are the positions of its first and last events that name a file. `import_id`
    is null for an import by an earlier release, which then has only one file.
    """

    number: int
    files: list[str]
    by: str
    first: int
    last: int
    import_id: int | None
    withdrawn: bool

    def made(self, record: Record[Any]) -> bool:
        """Whether the event came from a row of this import."""
        if self.import_id or record.import_id:
            return record.import_id == self.import_id
        return (
            self.first <= record.given_at <= self.last
            and record.origin is not None
            and (record.by, [file_in(record.origin)]) == (self.by, self.files)
        )


def file_in(origin: str) -> str:
    """The file's name in an origin such as `votes.csv, row 3`.

    Both the name and a place in a JSON document may hold commas.
    """
    file, _, row = origin.rpartition(", row ")
    if file and row.isdigit():
        return file
    found = _UP_TO_AN_ENDING.match(origin)
    return found[1] if found else origin.partition(", ")[0]


def import_key(record: Record[Any]) -> Hashable:
    """A key that only one import's events share. An import with no `import_id` may have several."""
    return record.import_id or (record.by, record.recorded_at, file_in(record.origin or ""))


def is_unbroken(earlier: str, later: str) -> bool:
    """Whether consecutive events with no `import_id`, at these times, may be of one import."""
    return datetime.fromisoformat(later) - datetime.fromisoformat(earlier) <= LONGEST_PAUSE


def causing_events(item: Item) -> dict[int, Record[Any]]:
    """By position, the event that caused each of the item's events. Most are their own cause.

    Only a row's own event names its file. The text, tags and flags that follow from the row do not,
    and nor do the text and tags that an item brings from the stage before.
    """
    found: dict[int, Record[Any]] = {}
    for record in item.history:
        cause = None if record.origin else found.get(record.position - 1)
        follows = cause and (
            record.channel == "import"
            or (
                type(cause.event) is ItemAdvanced
                and type(record.event) in (ItemSubmitted, ItemTagged)
                and record.recorded_at == cause.recorded_at
            )
        )
        found[record.position] = cause if cause and follows else record
    return found


def import_named(imports: Sequence[Imported], name: int | str) -> Imported:
    """Find an import by its number, or by one of its files' names, with or without a folder."""
    text = str(name).strip()
    file = re.split(r"[/\\]", text)[-1]
    fitting = [each for each in imports if str(each.number) == text] or [
        each for each in imports if not {text, file}.isdisjoint(each.files)
    ]
    if not fitting:
        known = [
            f"{each.number} ({listed(each.files)}{', withdrawn' * bool(each.withdrawn)})"
            for each in imports[-_IMPORTS_LISTED:]
        ]
        which = "The latest are" if len(imports) > _IMPORTS_LISTED else "There are"
        advice = f"{which} {listed(known)}." if known else "Nothing has been imported."
        raise NotFound(f"There is no import {quoted(name)}. {advice}")
    standing = [each for each in fitting if not each.withdrawn] or fitting[-1:]
    if len(standing) > 1:
        numbers = listed([str(each.number) for each in standing[-_IMPORTS_LISTED:]])
        raise Refused(
            f"{len(standing):,} imports have a file {quoted(file)}: {numbers}. Give one's number."
        )
    return standing[0]
