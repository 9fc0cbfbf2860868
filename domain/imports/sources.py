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

# Earlier releases did not mark an import's events. After a pause this long, they are another's.
LONGEST_PAUSE = timedelta(minutes=5)
_UP_TO_AN_ENDING = re.compile(r"(.*?\.\w{1,8}), ", re.DOTALL)
_NAMED = 20


@dataclass(frozen=True, slots=True)
class Imported:
    """One import, and how to know its events."""

    number: int
    files: list[str]
    by: str
    # The positions of its first and last events that name a file.
    first: int
    last: int
    # None if its events carry none. It then has one file.
    import_id: int | None
    withdrawn: bool

    def made(self, record: Record[Any]) -> bool:
        """Whether a row of this import gave the event."""
        if self.import_id or record.import_id:
            return record.import_id == self.import_id
        return (
            self.first <= record.given_at <= self.last
            and record.origin is not None
            and (record.by, [file_in(record.origin)]) == (self.by, self.files)
        )


def file_in(origin: str) -> str:
    """From `votes.csv, row 3`. Both the name and a place in a JSON document may hold commas."""
    file, _, row = origin.rpartition(", row ")
    if file and row.isdigit():
        return file
    found = _UP_TO_AN_ENDING.match(origin)
    return found[1] if found else origin.partition(", ")[0]


def import_key(record: Record[Any]) -> Hashable:
    """Events with the same key are of one import, though an unmarked import may have several."""
    return record.import_id or (record.by, record.recorded_at, file_in(record.origin or ""))


def is_unbroken(earlier: str, later: str) -> bool:
    """Whether two consecutive events, recorded at these times, may be of one unmarked import."""
    return datetime.fromisoformat(later) - datetime.fromisoformat(earlier) <= LONGEST_PAUSE


def leaders(item: Item) -> dict[int, Record[Any]]:
    """By position, the event that each event came with, which is mostly itself.

    A row's own event names its file. The text, tags and flags that follow from it do not, and
    nor do the text and tags that an item brings from the stage before.
    """
    found: dict[int, Record[Any]] = {}
    for record in item.history:
        leader = None if record.origin else found.get(record.position - 1)
        follows = leader and (
            record.channel == "import"
            or (
                type(leader.event) is ItemAdvanced
                and type(record.event) in (ItemSubmitted, ItemTagged)
                and record.recorded_at == leader.recorded_at
            )
        )
        found[record.position] = leader if leader and follows else record
    return found


def import_named(imports: Sequence[Imported], name: int | str) -> Imported:
    """By its number, or by the name of one of its files, with or without a folder."""
    text = str(name).strip()
    file = re.split(r"[/\\]", text)[-1]
    fitting = [each for each in imports if str(each.number) == text] or [
        each for each in imports if not {text, file}.isdisjoint(each.files)
    ]
    if not fitting:
        known = [
            f"{each.number} ({listed(each.files)}{', withdrawn' * bool(each.withdrawn)})"
            for each in imports[-_NAMED:]
        ]
        which = "The latest are" if len(imports) > _NAMED else "There are"
        there = f"{which} {listed(known)}." if known else "Nothing has been imported."
        raise NotFound(f"There is no import {quoted(name)}. {there}")
    standing = [each for each in fitting if not each.withdrawn] or fitting[-1:]
    if len(standing) > 1:
        numbers = listed([str(each.number) for each in standing[-_NAMED:]])
        raise Refused(
            f"{len(standing):,} imports have a file {quoted(file)}: {numbers}. Give one's number."
        )
    return standing[0]
