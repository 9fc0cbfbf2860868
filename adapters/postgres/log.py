"""The log as one transaction sees it, up to a position.

eventsourcing's recorder reads on a connection of its own, which cannot see the uncommitted events
of a restore or a migration. Reading here also fetches a page in a third of the time.
"""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator, Sequence
from copy import copy
from operator import itemgetter
from typing import Any

from psycopg import Connection
from psycopg.rows import tuple_row

from verdict_ledger.adapters.postgres.application import (
    CLEARED,
    COLUMNS,
    EVENTS,
    MONITORS,
    NAME,
    TRACKING,
    WATCHER,
    SealedRow,
)
from verdict_ledger.adapters.postgres.first_read import (
    FirstRead,
    first_read,
    recording_time,
    table_name,
)
from verdict_ledger.adapters.postgres.mapper import StoredRow, decode, sharing_reader
from verdict_ledger.adapters.postgres.settings import lift_time_limits
from verdict_ledger.adapters.postgres.stream_cache import (
    CACHED_STREAMS,
    Records,
    State,
    StreamCache,
)
from verdict_ledger.domain.documents.events import TEXT_STREAMS
from verdict_ledger.domain.errors import DamagedLog
from verdict_ledger.domain.proofs.merkle import Frontier, peaks
from verdict_ledger.domain.proofs.paths import Range
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.remedies import RUN_VERIFY

PAGE = 5_000


class Log:
    def __init__(
        self,
        connection: Connection[Any],
        schema: str,
        *,
        exists: bool,
        tracked: bool = True,
        has_texts: bool = True,
        cache: StreamCache | None = None,
        appending: bool = False,
        snapshot: bool = False,
    ) -> None:
        """Open the log with one statement.

        `exists` is false before the first write. `tracked` is false if the tracking table is
        damaged, and `has_texts` is false for a ledger of format 1 that is not migrated yet.
        `appending` also fetches what a writer needs. `snapshot` says that the transaction sees no
        later commits of others.
        """
        self._texts = "texts" if has_texts else "NULL::bytea"
        self._columns = f"{COLUMNS}, {self._texts}"
        self.connection, self.schema, self.exists = connection, schema, exists
        self._table, self._tracking = table_name(schema, EVENTS), table_name(schema, TRACKING)
        self._eraser = table_name(schema, "erase_text")
        self._cursor = connection.cursor(row_factory=tuple_row, binary=True)
        self._cache, self._snapshot = cache if exists else None, snapshot
        statement = first_read(schema, exists, tracked, cache is not None, appending)
        [row] = self._cursor.execute(statement)
        self._first = first = FirstRead(*row)
        # The last position in the table, and the last that the inline projections reflect.
        self.head, self.projected = first.head, first.projected
        self.server_time = first.server_time
        # Reads stop here.
        self.size = self.head

    def until(self, position: int) -> "Log":
        """The same log as it was at an earlier position."""
        earlier = copy(self)
        earlier.size = position
        return earlier

    def grown_to(self, position: int) -> "Log":
        """The log once this transaction has appended and projected events up to a position."""
        later = copy(self)
        later.size = later.head = later.projected = position
        # The new events are not committed, so they must not be cached.
        later._cache = None
        return later

    @property
    def tail(self) -> int:
        """How many events the monitors' stored rows did not reflect when this was opened."""
        return self.head - (self._first.followed or 0)

    def claim_tail(self) -> bool:
        """Claim the job of catching the monitors up. False if another transaction has it."""
        [(claimed,)] = self._cursor.execute(
            "SELECT pg_try_advisory_xact_lock(hashtext('monitors'), hashtext(%s))", [self.schema]
        )
        return bool(claimed)

    def hold_monitors(self) -> int | None:
        """Give the position that the monitors' stored rows reflect, and keep it from moving."""
        if self._snapshot:
            return self._first.followed
        # A process that would move the position finds this row locked, and gives up.
        self._cursor.execute(
            f"SELECT notification_id FROM {self._tracking} WHERE application_name = %s FOR SHARE",
            [MONITORS],
        )
        return next((int(position) for (position,) in self._cursor), None)

    def folded(self, streams: Sequence[str], fold: Callable[[Records], State]) -> State:
        """`fold` applied to the events of `CACHED_STREAMS`. The result may be shared."""
        if self._cache is None:
            return fold(self.streams(streams))
        seals = dict(zip(CACHED_STREAMS, self._first.last_seals, strict=True))
        if self.size < self.head:
            records = self._cache.records(streams, seals, self._stream_from)
            if records and records[-1].position > self.size:
                return fold([record for record in records if record.position <= self.size])
        return self._cache.folded(streams, fold, seals, self._stream_from)

    def _stream_from(self, stream: str, version: int) -> Records:
        condition = "originator_id = %s AND originator_version >= %s ORDER BY originator_version"
        rows = self._select(self._columns, condition, stream, version)
        return [decode(*row) for row in rows if 0 < (row[0] or 0) <= self.head]

    def streams(self, names: Collection[str]) -> list[Record[Any]]:
        """The events of these streams, in log order."""
        return [decode(*row) for row in self.stored_streams(names, self.size)]

    def stored_streams(self, names: Collection[str], until: int) -> list[StoredRow]:
        if not (names and self.head):
            return []
        # OFFSET makes the server look each name up in the index. Given a plain list of many names,
        # it reads the whole of a log that has grown since it last took statistics.
        # No name holds a line feed, and one string crosses the wire much faster than an array.
        rows = self._cursor.execute(
            "SELECT found.* FROM unnest(string_to_array(%s, E'\\n')) name, LATERAL ("
            f"SELECT {self._columns} FROM {self._table} WHERE originator_id = name OFFSET 0) found",
            ["\n".join(set(names))],
        ).fetchall()
        # A row outside the log's positions is no event of it. `verify` reports such rows.
        return sorted((row for row in rows if 0 < (row[0] or 0) <= until), key=itemgetter(0))

    def has_stream_longer_than(self, prefix: str, length: int) -> bool:
        """Whether any stream under a prefix has more than `length` events."""
        condition = "originator_version = %s AND starts_with(originator_id, %s) LIMIT 1"
        return bool(self._select("1", condition, length + 1, prefix))

    def format_1_size(self) -> int:
        """How many events come before the first one of format 2, whose text lies outside its hash.

        An event with no text is stored alike in both formats, so only its position can date it.
        """
        position = self._first_of_format_2("notification_id")
        return self.size if position is None else int(position) - 1

    def _first_of_format_2(self, column: str) -> Any:
        rows = self._select(column, f"{self._texts} IS NOT NULL ORDER BY notification_id LIMIT 1")
        return rows[0][0] if rows else None

    def stream_names(self, prefix: str, after: int = 0) -> list[str]:
        """The streams under a prefix that have an event after a position, in order of name."""
        rows = self._select(
            "DISTINCT originator_id",
            "originator_id >= %s AND originator_id < %s AND notification_id BETWEEN %s AND %s"
            + ("" if after else " AND originator_version = 1"),
            prefix,
            prefix[:-1] + chr(ord(prefix[-1]) + 1),
            after + 1,
            self.size,
        )
        return sorted(name for (name,) in rows)

    def length(self, stream: str) -> int:
        rows = self._select("coalesce(max(originator_version), 0)", "originator_id = %s", stream)
        return int(rows[0][0]) if rows else 0

    def between(self, after: int, until: int) -> list[Record[Any]]:
        return [decode(*row) for row in self._range(after, until, self._texts)]

    def pages(self, after: int = 0) -> Iterator[list[Record[Any]]]:
        read = sharing_reader()
        for page in self.stored_pages(after, documents=True):
            yield [decode(*row, read) for row in page]

    def stored_pages(self, after: int, *, documents: bool = False) -> Iterator[list[StoredRow]]:
        """No projection reads a document's text, so it is left out unless it is asked for."""
        if self.size - after > PAGE:
            lift_time_limits(self.connection)
        is_document = f"starts_with(originator_id, '{TEXT_STREAMS}')"
        texts = self._texts if documents else f"CASE WHEN NOT {is_document} THEN {self._texts} END"
        return (self._range(start, start + PAGE, texts) for start in range(after, self.size, PAGE))

    def every_row(self, progress: Callable[[int, int], None] | None = None) -> Iterator[SealedRow]:
        """The whole table in order, undecoded. A damaged row may hold None anywhere.

        It is one scan with no condition, because paging by position would skip a row that shares
        its position with another, or has none.
        """
        if not self.exists:
            return
        with self.connection.cursor("every_row", row_factory=tuple_row, binary=True) as cursor:
            cursor.execute(
                f"SELECT {COLUMNS}, seal, {self._texts} FROM {self._table} ORDER BY notification_id"
            )
            while rows := cursor.fetchmany(PAGE):
                yield from rows
                if progress and self.size:
                    progress(min(cursor.rownumber or 0, self.size), self.size)

    def row_count(self) -> int:
        [(count,)] = self._cursor.execute(f"SELECT count(*) FROM {self._table}")
        return int(count)

    def frontier(self) -> Frontier:
        """The state of the Merkle tree at this log's size."""
        if self.size == self._first.head and (roots := self._first.peaks) is not None:
            if len(roots) != self.size.bit_count():
                raise DamagedLog("Events are missing from the log." + RUN_VERIFY)
            return Frontier(self.size, list(roots))
        return Frontier.from_seals(self._seals([(0, self.size)]), self.size)

    def roots(self, ranges: Collection[Range]) -> dict[Range, bytes]:
        """The Merkle root of each range of leaves, from the seals."""
        seals = self._seals(ranges)
        return {
            (start, end): Frontier.from_seals(seals, end, start).root() for start, end in ranges
        }

    def _seals(self, ranges: Collection[Range]) -> dict[int, bytes]:
        positions = list({position for span in ranges for position, _ in peaks(*span)})
        seals = dict(self._select("notification_id, seal", "notification_id = ANY(%s)", positions))
        if len(seals) < len(positions) or None in seals.values():
            raise DamagedLog("Events are missing from the log." + RUN_VERIFY)
        return seals

    def stored(self, positions: list[int]) -> list[StoredRow]:
        return sorted(
            self._select(self._columns, "notification_id = ANY(%s)", positions), key=itemgetter(0)
        )

    def at(self, positions: list[int]) -> list[Record[Any]]:
        return [decode(*row) for row in self.stored(positions)]

    def first_texts(self) -> bytes | None:
        """The `texts` column of the first event of format 2, if there is one."""
        texts: bytes | None = self._first_of_format_2(self._texts)
        return texts

    def may_erase(self) -> bool:
        [(allowed,)] = self._cursor.execute(
            "SELECT has_function_privilege(%s, 'EXECUTE')", [f"{self._eraser}(bigint)"]
        )
        return bool(allowed)

    def erase(self, erasure: int) -> None:
        """Remove the texts that the erasure at this position lists."""
        self._cursor.execute(f"SELECT {self._eraser}(%s::bigint)", [erasure])

    def writable(self) -> bool:
        if not self.head:
            return True
        [(allowed,)] = self._cursor.execute(
            "SELECT has_table_privilege(%s, 'INSERT') AND NOT pg_is_in_recovery()", [self._table]
        )
        return bool(allowed)

    def recorded_at(self, position: int) -> str:
        records = self.between(position - 1, position)
        return records[0].recorded_at if records else ""

    @property
    def last_recorded_at(self) -> str:
        state = self._first.last_state if self.size == self._first.head else None
        return recording_time(self.size, state) if state else self.recorded_at(self.size)

    def position_at(self, stamp: str) -> int:
        """The last position recorded by a time. Recording times never run backwards."""
        return bisect_right(range(1, self.size + 1), stamp, key=self.recorded_at)

    def watcher_position(self, watcher: str) -> int:
        """The position up to which a watcher has delivered every notice."""
        return self._tracked(WATCHER + watcher)

    def cleared_to(self) -> int:
        """The position up to which erased text is gone from a private server's files too."""
        return self._tracked(CLEARED)

    def last_of(self, stream: str) -> int:
        """The position of a stream's last event, or 0."""
        condition = "originator_id = %s ORDER BY originator_version DESC LIMIT 1"
        rows = self._select("notification_id", condition, stream)
        return int(rows[0][0]) if rows else 0

    def _tracked(self, name: str) -> int:
        if not self.exists:
            return 0
        [(position,)] = self._cursor.execute(
            f"SELECT max(notification_id) FROM {self._tracking} WHERE application_name = %s",
            [name],
        )
        return int(position or 0)

    def mark_projected(self) -> None:
        """Move the inline projections' position to the end of the log."""
        self._set_tracked(NAME)

    def mark_followed(self) -> None:
        """Move the monitors' position to the end of the log.

        Call it before writing the monitors' tables, since it locks out any other writer of them.
        """
        self._set_tracked(MONITORS)

    def _set_tracked(self, name: str) -> None:
        """Set a position outright. eventsourcing's own method only ever moves it forward."""
        self._cursor.execute(
            f"INSERT INTO {self._tracking} VALUES (%s, %s) "
            "ON CONFLICT (application_name) "
            "DO UPDATE SET notification_id = excluded.notification_id",
            [name, self.size],
        )

    def _range(self, after: int, until: int, texts: str) -> list[StoredRow]:
        condition = "notification_id > %s AND notification_id <= %s ORDER BY notification_id"
        after, until = max(after, 0), min(until, self.size)
        rows = self._select(f"{COLUMNS}, {texts}", condition, after, until)
        if [row[0] for row in rows] != list(range(after + 1, until + 1)):
            raise DamagedLog(
                f"An event from position {after + 1} to {until} is missing or is there twice."
                + RUN_VERIFY
            )
        return rows

    def _select(self, columns: str, condition: str, *values: object) -> list[Any]:
        if not self.head:
            return []
        statement = f"SELECT {columns} FROM {self._table} WHERE {condition}"
        return self._cursor.execute(statement, values).fetchall()
