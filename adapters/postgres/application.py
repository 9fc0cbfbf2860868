"""A ledger as an eventsourcing application, whose recorder appends sealed events in bulk."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

from eventsourcing.application import Application
from eventsourcing.persistence import (
    IntegrityError,
    JSONTranscoder,
    Mapper,
    Notification,
    StoredEvent,
    Tracking,
)
from eventsourcing.postgres import PostgresDatastore, PostgresProcessRecorder
from eventsourcing.utils import Environment, EnvType
from psycopg import Connection, sql
from psycopg.types.string import BytesBinaryDumper

from verdict_ledger.adapters.postgres.mapper import decode, encode
from verdict_ledger.domain.errors import Refused
from verdict_ledger.domain.record import Record

EVENTS = "ledger_events"
# A view of the log, with each text filled in.
READABLE = "ledger_readable"
TRACKING = "ledger_tracking"
# The rows of the tracking table that say how far the inline and the following projections are.
NAME = "Ledger"
MONITORS = "monitors"
# The prefix of each watcher's row, so that no watcher's name can collide with the other rows.
WATCHER = "watch:"
# The row that says up to which erasure a private server's files have been cleared.
CLEARED = "cleared"
COLUMNS = "notification_id, originator_id, originator_version, topic, state"

# Position, stream, version in the stream, event name, hashed bytes, seal and texts.
SealedRow = tuple[int, str, int, str, bytes, bytes, bytes | None]


class SealedRecorder(PostgresProcessRecorder):
    def __init__(self, datastore: PostgresDatastore) -> None:
        super().__init__(datastore, events_table_name=READABLE, tracking_table_name=TRACKING)
        self._copy = sql.SQL(
            f"COPY {{}} ({COLUMNS}, seal, texts) FROM STDIN (FORMAT BINARY)"
        ).format(sql.Identifier(datastore.schema, EVENTS))

    def insert_events(self, stored_events: Sequence[StoredEvent], **kwargs: Any) -> NoReturn:
        # The stock method would commit events with no lock, decision, seal or projection.
        raise Refused("Events are recorded only through Ledger, which decides and seals them.")

    @contextmanager
    def appending(self, connection: Connection[Any]) -> Iterator[Callable[[SealedRow], None]]:
        """A function that appends a row. The caller holds the ledger's lock, and commits."""
        cursor = connection.cursor()
        # For bytea, psycopg would choose a wrapper in Python over this one in C.
        cursor.adapters.register_dumper(None, BytesBinaryDumper)
        with cursor.copy(self._copy) as copy:
            copy.set_types(["bigint", "text", "bigint", "text", "bytea", "bytea", "bytea"])
            yield copy.write_row

    def announce(self, connection: Connection[Any], position: int) -> None:
        """Mark the inline projections as current to here, and wake subscribers at the commit."""
        cursor = connection.cursor()
        # A subscriber listens on the name of the table or view that it reads.
        cursor.execute(f"SELECT pg_notify('{EVENTS}', ''), pg_notify('{READABLE}', '')")
        self._insert_tracking(cursor, Tracking(NAME, position))

    def save_position(self, connection: Connection[Any], name: str, position: int) -> None:
        # The library refuses to move a position back, as when another watcher of the same name is
        # further on. The later position then stands.
        with suppress(IntegrityError):
            self._insert_tracking(connection.cursor(), Tracking(name, position))


class RecordMapper(Mapper[str]):
    def __init__(self) -> None:
        super().__init__(JSONTranscoder())

    def to_stored_event(self, domain_event: Any) -> StoredEvent:
        return StoredEvent(
            domain_event.originator_id,
            domain_event.originator_version,
            domain_event.event.topic,
            encode(domain_event),
        )

    def to_domain_event(self, stored_event: StoredEvent) -> Record[Any]:
        """eventsourcing gives a position only with a notification; otherwise it is 0."""
        return decode(
            stored_event.id if isinstance(stored_event, Notification) else 0,
            str(stored_event.originator_id),
            stored_event.originator_version,
            stored_event.topic,
            stored_event.state,
        )


class LedgerApplication(Application[str]):
    name = NAME
    log_section_size = 10_000
    recorder: SealedRecorder
    mapper: RecordMapper

    def __init__(self, datastore: PostgresDatastore) -> None:
        self._datastore = datastore
        super().__init__()

    def construct_env(self, name: str, env: EnvType | None = None) -> Environment:
        # The default reads POSTGRES_* and other variables that are meant for other programs.
        return Environment(name, {})

    def construct_mapper(self) -> RecordMapper:
        return RecordMapper()

    def construct_recorder(self) -> SealedRecorder:
        return SealedRecorder(self._datastore)
