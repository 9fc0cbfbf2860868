"""Commands on disk, to be read back in the order of recording, or item by item.

Packing and unpacking cost more than all else here. So a step unpacks only the commands that it may
change, and most commands are packed once and unpacked once.
"""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from hashlib import sha256
from itertools import chain, groupby
from operator import itemgetter
from sqlite3 import Cursor
from typing import Any, Literal

from verdict_ledger.adapters.files.scratch.packing import NAMED_TEXT, WHOLE, Packed, pack, unpack
from verdict_ledger.adapters.files.scratch.space import Scratch
from verdict_ledger.domain.items.commands import Command, Find, Rate, Submit, content_in
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.state import stream_of

UNDATED = datetime.min.replace(tzinfo=UTC)
# What to sort by, before the order of arrival. `position` is from an export's `ledger_position`.
Order = tuple[Literal["position", "time", "id_hash"], ...]
# A function that takes several items' commands, a list for each item, and gives their replacements.
Revising = Callable[[list[list[Command]]], Iterable[list[Command]]]
_Row = tuple[Any, ...]

NO_POSITION = 2**63 - 1
_MICROSECOND = timedelta(microseconds=1)
_WRITTEN_AT_ONCE, _REVISED_AT_ONCE, _TEXTS_IN_MEMORY = 200, 2_000, 1_024
# The gap between arrival numbers, which leaves room to insert an item's text and its tags.
_SPACING = 4
_PLACE = "id_hash, position, time, arrival"
# `text` is a row of the table of texts. It and `text_hash` are 0 for a command with no content.
_COLUMNS = f"{_PLACE}, stream, rater, text_hash, text, form, packed"
# The column `rater` holds an odd hash of the rater. Commands that only give text get these even
# numbers instead, so `rater & 1` tells the two apart.
_GIVING_TEXT: dict[type, int] = {Submit: 0, Find: 2}
_TWO_TEXTS = "min(nullif(text_hash, 0)) IS NOT max(nullif(text_hash, 0))"
# True of an item's commands if a rater comes twice, or if there are two texts.
_REPEATS = f"(count(DISTINCT rater) < count(*) OR {_TWO_TEXTS})"
# True if they are all of the usual forms, and under one rubric.
_USUAL = f"(min(form) != {WHOLE} AND min(stream) = max(stream))"
# A placeholder for content that is not needed, and so is not read from disk.
_UNREAD = Content()


@lru_cache(maxsize=1024)
def _hash_of_id(item: str) -> int:
    return int.from_bytes(sha256(item.encode()).digest()[:7])


class Spool:
    """A list of commands on disk.

    Reading gives copies, so only `revise` and `revise_firsts` can change a stored command.
    """

    def __init__(self, scratch: Scratch, commands: Iterable[Command] = ()) -> None:
        self.order: Order = ()
        self.rubrics: set[str] = set()
        # Pairs of a rubric and a rater.
        self.raters: set[tuple[str, str]] = set()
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
        if type(command) is Rate:
            self.raters.add((command.rubric, command.rater))
        moment = (time - UNDATED) // _MICROSECOND if time else 0
        self._add(
            command, _hash_of_id(command.item), position, moment, _SPACING * (self._length + 1)
        )

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Command]:
        rows = self._select("form, packed, text", f"ORDER BY {self._in_order}")
        return (unpack(form, packed, self._content(text)) for form, packed, text in rows)

    def items(self) -> Iterator[tuple[int, str, bool]]:
        """Each item's id hash and stream, and whether its commands are routine.

        They are routine if none is packed whole, no rater comes twice, and there is at most one
        text.
        """
        return self._select(
            f"id_hash, min(stream), {_USUAL} AND NOT {_REPEATS}", "GROUP BY id_hash"
        )

    def some_items(self, id_hashes: Iterable[int]) -> "Spool":
        """A new spool with the commands of only these items."""
        subset, chosen = Spool(self._scratch), self._scratch.table("id_hash INTEGER PRIMARY KEY")
        subset.order, subset._content = self.order, self._content
        self._scratch.execute_many(f"INSERT INTO {chosen} VALUES (?)", zip(id_hashes))
        copying = (
            f"INSERT INTO {subset._table} SELECT * FROM {self._table} WHERE id_hash IN {chosen}"
        )
        subset._length = self._scratch.execute(copying).rowcount
        return subset

    def whole_items(self, size: int) -> Iterator[list[Packed]]:
        """Chunks of about `size` commands. Items stay whole, in order of their first commands."""
        firsts = [
            f"min({column}) OVER (PARTITION BY id_hash)" for column in (*self.order, "arrival")
        ]
        # When the order starts with the id hash, each item's commands are together already.
        by_item = [] if self.order[:1] == ("id_hash",) else [*firsts, "id_hash"]
        clauses = f"ORDER BY {', '.join([*by_item, self._in_order])}"
        chunk: list[Packed] = []
        last = None
        for id_hash, form, packed, text in self._select("id_hash, form, packed, text", clauses):
            if id_hash != last and len(chunk) >= size:
                yield chunk
                chunk = []
            chunk.append((form, packed, self._content(text)))
            last = id_hash
        if chunk:
            yield chunk

    def revise(self, revising: Revising, *, every_text: bool = False) -> None:
        """Pass to `revising` each item that has text, or that one rater may have rated twice.

        Unless `every_text` is set, two common cases are handled here without unpacking. An item
        whose only command gives it text stays as it is. An item whose only text comes with its
        ratings gets a `Submit` of that text ahead of the first such rating.
        """
        only_ratings = "min(rater & 1)"
        simple = f"({only_ratings} AND {_USUAL}) OR (NOT {only_ratings} AND count(*) = 1)"
        wanted = f"max(text_hash != 0) AND NOT ({'0' if every_text else simple})"
        id_hashes = self._scratch.table("id_hash INTEGER PRIMARY KEY")
        self._write()
        self._scratch.execute(
            f"INSERT INTO {id_hashes} SELECT id_hash FROM {self._table} "
            f"GROUP BY id_hash HAVING {_REPEATS} OR {wanted}"
        )
        self._length += self._scratch.execute(
            f"INSERT INTO {self._table} SELECT id_hash, position, time, arrival - {_SPACING // 2}, "
            f"stream, {_GIVING_TEXT[Submit]}, text_hash, text, {NAMED_TEXT}, packed "
            f"FROM (SELECT *, {self._first} FROM {self._table} "
            f"WHERE text AND rater & 1 AND id_hash NOT IN {id_hashes} GROUP BY id_hash)"
        ).rowcount
        # SQLite sorts every row before it gives one, so the table may change meanwhile.
        clauses = f"WHERE id_hash IN {id_hashes} ORDER BY id_hash, {self._in_order}"
        rows = self._select(f"{_PLACE}, form, packed, text, rowid", clauses)
        waiting: list[_Row] = []
        for _, item_rows in groupby(rows, itemgetter(0)):
            waiting += item_rows
            if len(waiting) >= _REVISED_AT_ONCE:
                self._revise_batch(waiting, revising)
                waiting = []
        self._revise_batch(waiting, revising)

    def _revise_batch(self, rows: list[_Row], revising: Revising) -> None:
        statement = f"DELETE FROM {self._table} WHERE rowid = ?"
        self._scratch.execute_many(statement, [row[-1:] for row in rows])
        self._length -= len(rows)
        places: dict[int, Sequence[int]] = {}
        items: dict[str, list[Command]] = {}
        for *place, form, packed, text, _ in rows:
            command = unpack(form, packed, self._content(text))
            places[id(command)] = place
            items.setdefault(command.item, []).append(command)
        # A copy keeps each command alive, so that no new one can take its `id`.
        revised = chain.from_iterable(revising([commands[:] for commands in items.values()]))
        at: Sequence[int] = ()
        for command in reversed([*revised]):
            # A command that is put in takes its place just ahead of the one that follows it.
            at = places.get(id(command)) or (*at[:3], at[3] - _SPACING // 2)
            self._add(command, *at)

    def revise_firsts(self, revising: Callable[[Command, int], list[Command]]) -> None:
        """Call `revising` with each item's first command, and the item's number of `Submit`s.

        It must return that command, with at most one more on either side. The command's content is
        a placeholder.
        """
        submits = f"sum(rater = {_GIVING_TEXT[Submit]})"
        columns = f"{_PLACE}, form, packed, rowid, {submits}, {self._first}"
        firsts = self._select(columns, "GROUP BY stream")
        statement = f"UPDATE {self._table} SET form = ?, packed = ? WHERE rowid = ?"
        while batch := firsts.fetchmany(_REVISED_AT_ONCE):
            updates = []
            for *place, arrival, form, packed, row, count, _ in batch:
                revised = revising(first := unpack(form, packed, _UNREAD), count)
                for offset, command in enumerate(revised, 0 if revised[0] is first else -1):
                    if offset:
                        self._add(command, *place, arrival + offset)
                form, packed = pack(first)
                updates.append((form, bytearray(packed), row))
            self._scratch.execute_many(statement, updates)

    @property
    def _first(self) -> str:
        """An SQL aggregate that makes SQLite take a group's other columns from its first row."""
        keys = [*(column for column in self.order if column != "id_hash"), "arrival"]
        return f"min(printf('{'%20d' * len(keys)}', {', '.join(keys)}))"

    @property
    def _in_order(self) -> str:
        return ", ".join([*self.order, "arrival"])

    def _add(self, command: Command, *place: int) -> None:
        (form, packed), text_hash, text = pack(command), 0, 0
        if (content := content_in(command)) and form == WHOLE:
            text_hash = hash(packed) | 1
        elif content:
            _, text_hash, text = self._stored.get(id(content)) or self._store(content)
        # If two raters share a hash, the only cost is that an item is checked needlessly.
        rater = _GIVING_TEXT.get(type(command), hash(getattr(command, "rater", None)) | 1)
        stream = stream_of(command.rubric, command.item)
        # sqlite3 binds a bytearray faster than bytes, for which it looks for an adapter.
        row = *place, stream, rater, text_hash, text, form, bytearray(packed)
        self._unwritten.append(row)
        self._length += 1
        if len(self._unwritten) >= _WRITTEN_AT_ONCE:
            self._write()

    def _store(self, content: Content) -> tuple[Content, int, int]:
        given = {name: content.__dict__[name] for name in sorted(content.model_fields_set)}
        packed = pickle.dumps(given, pickle.HIGHEST_PROTOCOL)
        added = self._scratch.execute(f"INSERT INTO {self._texts} VALUES (?)", [bytearray(packed)])
        return self._remember(content, packed, added.lastrowid or 0)

    def _read_content(self, text: int) -> Content | None:
        query = f"SELECT packed FROM {self._texts} WHERE rowid = ?"
        row = self._scratch.execute(query, [text]).fetchone()
        return self._remember(Content(**pickle.loads(row[0])), row[0], text)[0] if row else None

    def _remember(self, content: Content, packed: bytes, text: int) -> tuple[Content, int, int]:
        if len(self._stored) > _TEXTS_IN_MEMORY:
            self._stored.clear()
        return self._stored.setdefault(id(content), (content, hash(packed) | 1, text))

    def _write(self) -> None:
        statement = f"INSERT INTO {self._table} VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        self._scratch.execute_many(statement, self._unwritten)
        self._unwritten = []

    def _select(self, columns: str, clauses: str) -> Cursor:
        self._write()
        return self._scratch.execute(f"SELECT {columns} FROM {self._table} {clauses}")


def spooled(scratch: Scratch, commands: Iterable[Command]) -> Spool:
    return commands if isinstance(commands, Spool) else Spool(scratch, commands)
