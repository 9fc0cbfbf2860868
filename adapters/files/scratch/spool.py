"""Commands on disk, to be read back in the order of recording, or item by item."""

from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from hashlib import sha256
from itertools import groupby
from operator import itemgetter
from typing import Any, Literal

from verdict_ledger.adapters.files.scratch.packing import pack, unpack
from verdict_ledger.adapters.files.scratch.space import Scratch
from verdict_ledger.domain.items.commands import Command, Find, Submit

UNDATED = datetime.min.replace(tzinfo=UTC)
# What to sort by, before the order of arrival.
Order = tuple[Literal["position", "time", "lot"], ...]
# The commands of some items, each item's together and in order, to those that replace them.
Revising = Callable[[list[list[Command]]], Iterable[list[Command]]]

NO_POSITION = 2**63 - 1
# In place of a rater's hash, which is made odd, for a command that only gives text.
_NOBODY = 0
_MICROSECOND = timedelta(microseconds=1)
_WRITTEN_AT_ONCE, _REVISED_AT_ONCE = 200, 2_000
_COLUMNS = "lot, position, time, arrival, rater, has_text, packed"


@lru_cache(maxsize=1024)
def _lot(item: str) -> int:
    return int.from_bytes(sha256(item.encode()).digest()[:7])


class Spool:
    """It gives copies, so only `revise` can change a command."""

    def __init__(self, scratch: Scratch, commands: Iterable[Command] = ()) -> None:
        self.order: Order = ()
        self.rubrics: set[str] = set()
        self._scratch, self._table = scratch, scratch.table(_COLUMNS)
        self._unwritten: list[tuple[Any, ...]] = []
        self._length = 0
        for command in commands:
            self.append(command)

    def append(
        self, command: Command, time: datetime | None = None, position: int = NO_POSITION
    ) -> None:
        self._length += 1
        self.rubrics.add(command.rubric)
        moment = (time - UNDATED) // _MICROSECOND if time else 0
        # Even numbers, to leave room for what `revise` puts in.
        self._add(command, _lot(command.item), position, moment, 2 * self._length)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Command]:
        return (unpack(packed) for (packed,) in self._select("packed", self._in_order))

    def giving_text(self) -> Iterator[Command]:
        return (unpack(row[0]) for row in self._select("packed", "rowid", f"rater = {_NOBODY}"))

    def whole_items(self, size: int) -> Iterator[list[bytes]]:
        """Packed, in chunks of about that size. Items come in the order of their first commands."""
        firsts = [f"min({column}) OVER (PARTITION BY lot)" for column in (*self.order, "arrival")]
        # With the lot first, each item's commands are together already.
        order = [] if self.order[:1] == ("lot",) else [*firsts, "lot"]
        chunk: list[bytes] = []
        last = None
        for lot, packed in self._select("lot, packed", ", ".join([*order, self._in_order])):
            if lot != last and len(chunk) >= size:
                yield chunk
                chunk = []
            chunk.append(packed)
            last = lot
        if chunk:
            yield chunk

    def revise(self, revising: Revising, *, lone: bool = False) -> None:
        """Go through each item that has text, or that one rater may have rated twice.

        An item whose one command only gives it text is passed over, unless `lone` is set.
        A command that is put in takes its place just ahead of the one that follows it.
        """
        self._write()
        run, table, lots = self._scratch.execute, self._table, self._scratch.table("lot")
        [(last,)] = run(f"SELECT max(rowid) FROM {table}")
        run(
            f"INSERT INTO {lots} SELECT lot FROM {table} GROUP BY lot "
            f"HAVING (max(has_text) AND (count(*) > 1 OR max(rater) != {_NOBODY} OR {lone:d})) "
            "OR count(DISTINCT rater) < count(*)"
        )
        if not run(f"SELECT 1 FROM {lots} LIMIT 1").fetchall():
            return
        chosen = f"rowid <= {last} AND lot IN {lots}"
        waiting: list[tuple[Any, ...]] = []
        rows = self._select(_COLUMNS, f"lot, {self._in_order}", chosen)
        for _, alike in groupby(rows, itemgetter(0)):
            waiting += alike
            if len(waiting) >= _REVISED_AT_ONCE:
                self._replace(waiting, revising)
                waiting = []
        self._replace(waiting, revising)
        self._write()
        run(f"DELETE FROM {table} WHERE {chosen}")

    def _replace(self, rows: list[tuple[Any, ...]], revising: Revising) -> None:
        commands = [unpack(row[-1]) for row in rows]
        places = {id(command): row[:4] for command, row in zip(commands, rows, strict=True)}
        items: dict[str, list[Command]] = {}
        for command in commands:
            items.setdefault(command.item, []).append(command)
        self._length -= len(commands)
        for revised in revising(list(items.values())):
            self._length += len(revised)
            place: tuple[int, ...] = ()
            for command in reversed(revised):
                place = places.get(id(command)) or (*place[:3], place[3] - 1)
                self._add(command, *place)

    @property
    def _in_order(self) -> str:
        return ", ".join([*self.order, "arrival"])

    def _add(self, command: Command, *place: int) -> None:
        gives_text = isinstance(command, (Submit, Find))
        has_text = gives_text or bool(getattr(command, "revision", None))
        # Raters who share a hash only send an item to be revised needlessly.
        rater = _NOBODY if gives_text else hash(getattr(command, "rater", None)) | 1
        # sqlite3 binds an int or a bytearray at once, and looks for an adapter for a bool or bytes.
        self._unwritten.append((*place, rater, int(has_text), bytearray(pack(command))))
        if len(self._unwritten) >= _WRITTEN_AT_ONCE:
            self._write()

    def _write(self) -> None:
        statement = f"INSERT INTO {self._table} VALUES (?, ?, ?, ?, ?, ?, ?)"
        self._scratch.execute_many(statement, self._unwritten)
        self._unwritten = []

    def _select(self, columns: str, order: str, condition: str = "1") -> Iterator[Any]:
        self._write()
        return self._scratch.execute(
            f"SELECT {columns} FROM {self._table} WHERE {condition} ORDER BY {order}"
        )


def spooled(scratch: Scratch, commands: Iterable[Command]) -> Spool:
    return commands if isinstance(commands, Spool) else Spool(scratch, commands)
