"""Commands on disk, to be read back in the order of recording, or item by item.

Packing and unpacking cost more than all else here. So a step unpacks only the commands that it may
change, and most commands are packed once and unpacked once.
"""

import pickle
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from hashlib import sha256
from itertools import chain, groupby
from operator import itemgetter
from sqlite3 import Cursor
from typing import Any, Literal

from verdict_ledger.adapters.files.scratch.packing import is_usual, pack_usual, unpack
from verdict_ledger.adapters.files.scratch.space import Scratch
from verdict_ledger.domain.items.commands import Command, Find, Submit, content_in
from verdict_ledger.domain.items.events import Content
from verdict_ledger.domain.items.state import stream_of

UNDATED = datetime.min.replace(tzinfo=UTC)
# What to sort by, before the order of arrival. An item's lot is a hash of its id.
Order = tuple[Literal["position", "time", "lot"], ...]
# It takes the commands of some items, each item's together, and gives those that replace them.
Revising = Callable[[list[list[Command]]], Iterable[list[Command]]]
# The arguments of `unpack`.
Packed = tuple[bytes, Content | None]
_Row = tuple[Any, ...]

NO_POSITION = 2**63 - 1
_MICROSECOND = timedelta(microseconds=1)
_WRITTEN_AT_ONCE, _REVISED_AT_ONCE, _TEXTS_IN_MEMORY = 200, 2_000, 1_024
# Arrivals are this far apart, to leave room for an item's text and then for its tags.
_SPACING = 4
# `text` is a row of the table of texts. It and `text_hash` are 0 for a command with no content.
_COLUMNS = "lot, position, time, arrival, stream, rater, usual, text_hash, text, packed"
_LOT, _STREAM, _RATER, _TEXT_HASH, _TEXT, _PACKED, _ROWID = 0, 4, 5, 7, 8, 9, 10
# In place of a rater's hash, which is made odd, for the commands that only give text.
_GIVING_TEXT: dict[type, int] = {Submit: 0, Find: 2}
# True of an item's commands if a rater comes twice, or if there are two texts.
_REPEATS = "(count(DISTINCT rater) < count(*) OR count(DISTINCT nullif(text_hash, 0)) > 1)"


@lru_cache(maxsize=1024)
def _lot(item: str) -> int:
    return int.from_bytes(sha256(item.encode()).digest()[:7])


class Spool:
    """It gives copies, so only `revise` and `revise_firsts` can change a command."""

    def __init__(self, scratch: Scratch, commands: Iterable[Command] = ()) -> None:
        self.order: Order = ()
        self.rubrics: set[str] = set()
        self._scratch, self._table = scratch, scratch.table(_COLUMNS)
        self._unwritten: list[_Row] = []
        self._length = 0
        self._texts = scratch.table("packed")
        self._content = lru_cache(_TEXTS_IN_MEMORY)(self._read_content)
        # By `id`, the latest contents to be stored or read, each with its `text_hash` and `text`.
        self._stored: dict[int, tuple[Content, int, int]] = {}
        for command in commands:
            self.append(command)

    def append(
        self, command: Command, time: datetime | None = None, position: int = NO_POSITION
    ) -> None:
        self.rubrics.add(command.rubric)
        moment = (time - UNDATED) // _MICROSECOND if time else 0
        if len(self._stored) > _TEXTS_IN_MEMORY:
            self._stored.clear()
        self._add(command, _lot(command.item), position, moment, _SPACING * self._length)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Command]:
        rows = self._select("packed, text", f"ORDER BY {self._in_order}")
        return (unpack(packed, self._content(text)) for packed, text in rows)

    def items(self) -> Iterator[tuple[int, str, bool]]:
        """Each item's lot and stream, and whether its commands are routine.

        They are routine if all are usual, no rater comes twice, and there is at most one text.
        """
        routine = f"min(usual) AND min(stream) = max(stream) AND NOT {_REPEATS}"
        return self._select(f"lot, min(stream), {routine}", "GROUP BY lot")

    def some_items(self, lots: Iterable[int]) -> "Spool":
        """A spool of only these lots' commands."""
        some, chosen = Spool(self._scratch), self._scratch.table("lot INTEGER PRIMARY KEY")
        some.order, some._content = self.order, self._content
        self._scratch.execute_many(f"INSERT INTO {chosen} VALUES (?)", zip(lots))
        copying = f"INSERT INTO {some._table} SELECT * FROM {self._table} WHERE lot IN {chosen}"
        some._length = self._scratch.execute(copying).rowcount
        return some

    def whole_items(self, size: int) -> Iterator[list[Packed]]:
        """In chunks of about that size. Items come in the order of their first commands."""
        firsts = [f"min({column}) OVER (PARTITION BY lot)" for column in (*self.order, "arrival")]
        # With the lot first, each item's commands are together already.
        by_item = [] if self.order[:1] == ("lot",) else [*firsts, "lot"]
        clauses = f"ORDER BY {', '.join([*by_item, self._in_order])}"
        chunk: list[Packed] = []
        last = None
        for lot, packed, text in self._select("lot, packed, text", clauses):
            if lot != last and len(chunk) >= size:
                yield chunk
                chunk = []
            chunk.append((packed, self._content(text)))
            last = lot
        if chunk:
            yield chunk

    def revise(self, revising: Revising, *, every_text: bool = False) -> None:
        """Go through each item that has text, or that one rater may have rated twice.

        Unless `every_text` is set, two common cases are cut short. An item whose one command only
        gives it text is passed over. And where the only text is one that ratings name, `revising`
        gets just the first of those ratings.
        """
        wanted = "max(text_hash != 0 AND rater % 2) OR (max(text_hash != 0) AND count(*) > 1)"
        wanted = "max(text_hash != 0)" if every_text else wanted
        lots = f"SELECT lot FROM {self._table} GROUP BY lot HAVING {_REPEATS} OR {wanted}"
        waiting: list[_Row] = []
        for rows in self._grouped("lot", _LOT, f"lot IN ({lots})"):
            waiting += rows if every_text else _first_with_text(rows) or rows
            if len(waiting) >= _REVISED_AT_ONCE:
                self._revise_some(waiting, revising)
                waiting = []
        self._revise_some(waiting, revising)

    def _revise_some(self, rows: list[_Row], revising: Revising) -> None:
        commands = self._take_out(rows)
        places = {id(command): row[:4] for command, row in zip(commands, rows, strict=True)}
        items: dict[str, list[Command]] = {}
        for command in commands:
            items.setdefault(command.item, []).append(command)
        place: _Row = ()
        for command in reversed([*chain.from_iterable(revising(list(items.values())))]):
            # A command that is put in takes its place just ahead of the one that follows it.
            place = places.get(id(command)) or (*place[:3], place[3] - _SPACING // 2)
            self._add(command, *place)

    def revise_firsts(self, revising: Callable[[Command, int], list[Command]]) -> None:
        """`revising` gets each item's first command, and how many of its commands are a `Submit`.

        It gives that command back, with at most one more on either side.
        """
        for rows in self._grouped("stream", _STREAM):
            [first], (lot, position, time, arrival) = self._take_out(rows[:1]), rows[0][:4]
            submits = [row[_RATER] for row in rows].count(_GIVING_TEXT[Submit])
            revised = revising(first, submits)
            for offset, command in enumerate(revised, 0 if revised[0] is first else -1):
                self._add(command, lot, position, time, arrival + offset)

    def _grouped(self, column: str, at: int, condition: str = "1") -> Iterator[list[_Row]]:
        """SQLite sorts every row before it gives one, so the caller may change the table."""
        clauses = f"WHERE {condition} ORDER BY {column}, {self._in_order}"
        rows = self._select(f"{_COLUMNS}, rowid", clauses)
        return (list(group) for _, group in groupby(rows, itemgetter(at)))

    def _take_out(self, rows: list[_Row]) -> list[Command]:
        statement = f"DELETE FROM {self._table} WHERE rowid = ?"
        self._scratch.execute_many(statement, [row[_ROWID:] for row in rows])
        self._length -= len(rows)
        self._stored, commands = {}, []
        for row in rows:
            if content := self._content(row[_TEXT]):
                self._stored[id(content)] = content, row[_TEXT_HASH], row[_TEXT]
            commands.append(unpack(row[_PACKED], content))
        return commands

    @property
    def _in_order(self) -> str:
        return ", ".join([*self.order, "arrival"])

    def _add(self, command: Command, *place: int) -> None:
        content, text_hash, text = content_in(command), 0, 0
        if usual := is_usual(command):
            packed = pack_usual(command)
            if content:
                _, text_hash, text = self._stored.get(id(content)) or self._store(content)
        else:
            packed = pickle.dumps(command, pickle.HIGHEST_PROTOCOL)
            text_hash = hash(packed) | 1 if content else 0
        # Raters who share a hash only send an item to be revised and rehearsed needlessly.
        rater = _GIVING_TEXT.get(type(command), hash(getattr(command, "rater", None)) | 1)
        stream = stream_of(command.rubric, command.item)
        # sqlite3 binds an int or a bytearray at once, and looks for an adapter for a bool or bytes.
        row = *place, stream, rater, int(usual), text_hash, text, bytearray(packed)
        self._unwritten.append(row)
        self._length += 1
        if len(self._unwritten) >= _WRITTEN_AT_ONCE:
            self._write()

    def _store(self, content: Content) -> tuple[Content, int, int]:
        given = {name: content.__dict__[name] for name in sorted(content.model_fields_set)}
        packed = pickle.dumps(given, pickle.HIGHEST_PROTOCOL)
        added = self._scratch.execute(f"INSERT INTO {self._texts} VALUES (?)", [bytearray(packed)])
        stored = self._stored[id(content)] = content, hash(packed) | 1, added.lastrowid or 0
        return stored

    def _read_content(self, text: int) -> Content | None:
        query = f"SELECT packed FROM {self._texts} WHERE rowid = ?"
        row = self._scratch.execute(query, [text]).fetchone()
        return Content(**pickle.loads(row[0])) if row else None

    def _write(self) -> None:
        statement = f"INSERT INTO {self._table} VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        self._scratch.execute_many(statement, self._unwritten)
        self._unwritten = []

    def _select(self, columns: str, clauses: str) -> Cursor:
        self._write()
        return self._scratch.execute(f"SELECT {columns} FROM {self._table} {clauses}")


def _first_with_text(rows: list[_Row]) -> list[_Row]:
    """Nothing, unless the rows are by different raters and name one text between them."""
    raters = {row[_RATER] for row in rows}.difference(_GIVING_TEXT.values())
    with_text = [row for row in rows if row[_TEXT_HASH]]
    is_simple = len(raters) == len(rows) and len({row[_TEXT_HASH] for row in with_text}) == 1
    return with_text[:1] if is_simple and len({row[_STREAM] for row in rows}) == 1 else []


def spooled(scratch: Scratch, commands: Iterable[Command]) -> Spool:
    return commands if isinstance(commands, Spool) else Spool(scratch, commands)
